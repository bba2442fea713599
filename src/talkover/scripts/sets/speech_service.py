"""Lines voiced over HTTP, by ElevenLabs or by an endpoint that speaks OpenAI's speech API."""

import contextlib
import json
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import numpy as np
from pydantic import Field

from talkover.agents import web
from talkover.agents.defaults import SPEECH
from talkover.agents.keys import read_keys
from talkover.agents.options import Options, parse_options
from talkover.agents.secrets import Scrubber, hide_in_urls
from talkover.audio.files import decode_mono
from talkover.audio.pcm import Pcm, resample
from talkover.core import http
from talkover.core.errors import InputError
from talkover.core.files import MB, digest
from talkover.scripts.cache import Line, cache_folder
from talkover.scripts.sets.renders import RATE, Render, read_render, write_render
from talkover.scripts.sets.segments import loud_runs

TIMEOUT_S = 120.0
RETRY_WAITS_S = (1.0, 4.0, 15.0)
_MAX_BYTES = 50 * MB
_MAX_S = 600.0


class ServiceOptions(Options):
    url: str | None = None
    model: str | None = None
    voice: dict[str, str] = Field({})


class SpeechService:
    def __init__(self, name: str, given: Mapping[str, Any]) -> None:
        service = SPEECH[name]
        url, key_name = service.url, service.key
        try:
            options = parse_options(ServiceOptions, given, name)
            web.check_address(options.url or url, ("http", "https"), f"-o url={url}")
        except InputError as error:
            raise InputError(str(error).replace(" agent", " renderer")) from None
        self.model = options.model or service.model
        self.voices = service.voices | options.voice
        self._name, self._key_name = name, key_name
        self._url = (options.url or url).rstrip("/").removesuffix("/audio/speech")
        self._key = read_keys([key_name]).get(key_name, "")
        self._scrub = Scrubber(self._url, {}, [self._key] if self._key else [])
        self._needs_key = options.url is None
        self._retired = "" if options.url else service.retired
        self._cache = cache_folder() / "services" / digest(self._url)

    def speak(self, line: Line) -> Render:
        """Each line is paid for once: it is kept under the service's own name for the voice."""
        theirs = replace(line, voice=self.voices[line.voice])
        with contextlib.suppress(InputError):
            return read_render(self._cache, theirs)
        if self._retired:
            raise InputError(
                f"{self._retired}. Name a server that speaks it with -o url=, or choose another --renderer."
            )
        if self._needs_key and not self._key:
            raise InputError(f"{self._name} needs {self._key_name}, in the environment or in a .env file.")
        render = Render(self._elevenlabs(theirs) if self._name == "elevenlabs" else self._openai(theirs))
        loud_runs(render.samples, RATE)  # a silent answer must not be kept
        write_render(self._cache, theirs, render)
        return render

    def _elevenlabs(self, line: Line) -> Pcm:
        body: dict[str, Any] = {"text": line.text, "model_id": line.model}
        if line.speed != 1:
            body["voice_settings"] = {"speed": line.speed}
        path = f"text-to-speech/{quote(line.voice, safe='')}?output_format=pcm_{RATE}"
        data = self._post(path, body, {"xi-api-key": self._key})
        return np.frombuffer(data, "<i2", len(data) // 2)

    def _openai(self, line: Line) -> Pcm:
        # WAV, since raw PCM would not say its rate, and servers differ.
        body = {"model": line.model, "input": line.text, "voice": line.voice, "response_format": "wav"}
        headers = {"Authorization": f"Bearer {self._key}"}
        data = self._post("audio/speech", body | {"speed": line.speed}, headers)
        return resample(*decode_mono(data, f"the answer of {hide_in_urls(self._url)}", _MAX_S), RATE)

    def _post(self, path: str, body: dict[str, Any], key_header: dict[str, str]) -> bytes:
        headers = {"Content-Type": "application/json"} | (key_header if self._key else {})
        url, data, where = f"{self._url}/{path}", json.dumps(body).encode(), hide_in_urls(self._url)
        for wait_s in (*RETRY_WAITS_S, None):
            try:
                answer = http.request(url, headers, data, timeout_s=TIMEOUT_S, max_bytes=_MAX_BYTES)
            except http.TooLarge:
                limit = f"{_MAX_BYTES // MB} MB"
                raise InputError(f"{where} answered with over {limit}. Check the address.") from None
            except http.RequestFailed as error:
                raise InputError(
                    f"cannot reach {where} ({self._scrub(str(error))}). Build again: the lines voiced so far "
                    "are kept."
                ) from None
            status = answer.status
            if wait_s is None or not (status == 429 or status >= 500):
                break
            time.sleep(wait_s)
        media_type = answer.headers.get("Content-Type", "").lower()
        if status < 300 and not media_type.startswith(("application/json", "text/html")):
            return answer.body
        words = " ".join(self._scrub(answer.body[:10_000].decode(errors="replace")).split())[:300]
        fix = "Check -o url, or name another model with -o model=NAME or voice with -o voice.f-us=NAME"
        if status in (401, 403):
            fix = f"Check {self._key_name}"
        raise InputError(f"{where} answered HTTP {status} with no audio ({words}). {fix}, and build again.")
