"""A loopback stand-in for both speech services. Its "words" are tones, so their edges are known."""

import io
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import soundfile

from talkover.api.sets import build_set

LEAD_S = 0.1


def tones(text, rate=24_000, word_s=0.3, break_scale=1.0):
    """Each word is a tone and then 50 ms of silence, which a break replaces."""
    parts = [np.zeros(int(LEAD_S * rate))]
    for token in re.findall(r"<break[^>]*>|[^\s<]+", text):
        if pause := re.search(r'time="([\d.]+)(m?s)"', token):
            seconds = float(pause[1]) / (1000 if pause[2] == "ms" else 1)
            parts[-1] = np.zeros(round(seconds * break_scale * rate))
        else:
            parts += [np.sin(np.arange(round(word_s * rate)) * 2 * np.pi * 200 / rate), np.zeros(rate // 20)]
    return (np.concatenate(parts) * 8000).astype("<i2")


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server = self.server
        server.requests.append((self.path, dict(self.headers), body))
        if server.answers:
            status, kind, data = server.answers.pop(0)
        elif self.path.endswith("/audio/speech"):
            wav = io.BytesIO()
            soundfile.write(wav, tones(body["input"], 48_000), 48_000, format="WAV")
            status, kind, data = 200, "audio/wav", wav.getvalue()
        else:
            status, kind, data = (
                200,
                "audio/pcm",
                tones(body["text"], 24_000, server.word_s, server.break_scale).tobytes(),
            )
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data) + server.withheld))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


def serve(folder):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Service)
    server.requests, server.answers, server.break_scale, server.withheld = [], [], 1.0, 0
    server.word_s = 0.3
    server.url = f"http://127.0.0.1:{server.server_port}/v1"

    def build(scripts, out, renderer="elevenlabs", options=None, **more):
        return build_set(
            scripts, out=out, renderer=renderer, options={"url": server.url, **(options or {})}, **more
        )

    server.build = build
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TALKOVER_CACHE", str(folder))
        patch.setenv("ELEVENLABS_API_KEY", "eleven-test-key")
        patch.setenv("OPENAI_API_KEY", "openai-test-key")
        yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def service(tmp_path_factory):
    yield from serve(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def small_set(tmp_path_factory):
    """Five scripts of one family and two of another, in one voice each. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("small")
    (folder / "scripts").mkdir()
    for n in range(1, 8):
        last = f"Line {n} <0.7s> ends." if n < 6 else f"Stop {n}., kind: cut_in, offset_s: 0.2"
        (folder / "scripts" / f"s{n}.yaml").write_text(
            f"conversation_id: '{n}0'\nfamily: {'pauses' if n < 6 else 'barge_in'}\n"
            "pairings: [{caller: f-us, agent: m-us}]\n"
            f"items: [{{agent: One two three.}}, {{caller: {last}}}]\n"
        )
    for server in serve(folder / "cache"):
        server.build(folder / "scripts", folder / "set")
    return folder / "set"
