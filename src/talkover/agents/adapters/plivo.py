"""Plivo's bidirectional audio streams."""

import base64
import hmac
import time
import uuid
from typing import Literal
from urllib.parse import parse_qsl, urlsplit

from pydantic import Field

from talkover.agents.adapters.telephone import TelephoneAgent, TelephoneOptions, checked_mark
from talkover.agents.interface import Audio, Clear, Mark
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.wire import Json
from talkover.core.files import dig

_TOKEN = "PLIVO_AUTH_TOKEN"


class PlivoOptions(TelephoneOptions):
    content_type: Literal["audio/x-mulaw;rate=8000", "audio/x-l16;rate=8000", "audio/x-l16;rate=16000"] = (
        Field("audio/x-mulaw;rate=8000", description="the contentType of the bot's <Stream>")
    )


class PlivoAgent(TelephoneAgent):
    kind = "plivo"
    stream_key, sequence_key = "streamId", "sequenceNumber"
    media_event, clear_event, mark_event = "playAudio", "clearAudio", "checkpoint"
    quoted_numbers = False
    refusal_hint = f"If it checks signatures, set {_TOKEN}"

    def __init__(self, url: str, options: PlivoOptions, keys: Keys) -> None:
        super().__init__(url, options, keys)
        self._encoding, _, rate = options.content_type.partition(";rate=")
        self.mulaw, self.input_rate = self._encoding == "audio/x-mulaw", int(rate)
        self._marks_waiting = self._marks_cleared = 0
        if token := keys.get(_TOKEN):
            self.add_header("X-Plivo-Signature-V3-Nonce", nonce := str(uuid.uuid4().int)[:20])
            # The header is a list. Bots differ in which scheme they check, so both are signed.
            signed = (signature(token, address, nonce) for address in (url, "http" + url[2:]))
            self.add_header("X-Plivo-Signature-V3", ",".join(signed))

    async def handshake(self) -> None:
        self.first_timestamp_ms = round(time.time() * 1000)
        start = {
            "callId": str(uuid.uuid4()),
            "streamId": self.stream_id,
            "accountId": "MA" + 18 * "0",
            "tracks": ["inbound"],
            "mediaFormat": {"encoding": self._encoding, "sampleRate": self.input_rate},
        }
        extra = ";".join(f"{name}={value}" for name, value in self.parameters.items())
        await self.send(self.event("start", start=start, extra_headers=extra or "{}"))

    async def press(self, key: str) -> None:
        at_ms = self.first_timestamp_ms + round(self.sent_s * 1000)
        await self.send(self.event("dtmf", dtmf={"track": "inbound", "digit": key, "timestamp": str(at_ms)}))

    def audio(self, media: object) -> Audio:
        encoding = str(dig(media, "contentType") or self._encoding).partition(";")[0].lower()
        rate = str(dig(media, "sampleRate") or self.input_rate)
        if (encoding, rate) != (self._encoding, str(self.input_rate)):
            raise ValueError(f"its audio is {encoding};rate={rate}, unlike the stream's. Set -o content_type")
        return super().audio(media)

    def clear(self) -> Clear:
        self._marks_cleared = self._marks_waiting
        self.answer(self.event("clearedAudio"))
        return super().clear()

    def mark(self, content: Json) -> Mark:
        self._marks_waiting += 1
        return checked_mark(content.get("name"))

    async def mark_played(self, name: str) -> None:
        """Plivo confirms only the checkpoints whose audio has played, and not those that were cleared."""
        self._marks_waiting -= 1
        if self._marks_cleared:
            self._marks_cleared -= 1
        else:
            await self.send(self.event("playedStream", name=name))


def signature(token: str, url: str, nonce: str) -> str:
    """The X-Plivo-Signature-V3 of a GET request."""
    parts = urlsplit(url)
    query = "&".join(f"{name}={value}" for name, value in sorted(parse_qsl(parts.query, True)))
    signed = f"{parts._replace(query=query, fragment='').geturl()}.{nonce}"
    return base64.b64encode(hmac.digest(token.encode(), signed.encode(), "sha256")).decode()


KIND = Kind(
    "A bot behind Plivo's audio streams", PlivoAgent, PlivoOptions, target="URL", optional_keys=(_TOKEN,)
)
