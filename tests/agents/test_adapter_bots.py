"""The protocols of a user's own bot: Twilio's and Pipecat's."""

import asyncio
import io
import json
import subprocess
import sys
import wave
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from rig import call, dial, http_server, interrupt, say, tone

from talkover.agents.adapters import pipecat_frames
from talkover.agents.adapters.pipecat_frames import rtvi_frame
from talkover.agents.adapters.twiml import signature
from talkover.agents.standins.pipecat import PipecatSide
from talkover.calls.clock import RealClock


def mark(name):
    return lambda side: side.send_event("mark", mark={"name": name})


def test_twilio_messages_and_marks():
    script = {
        0.1: [mark("idle"), say(0.25), mark("played")],
        0.5: [say(2), mark("cleared")],
        0.7: [interrupt],
    }
    messages = call("twilio", script, options={"param.team": "a"}).server.json()
    assert [m["event"] for m in (*messages[:3], messages[-1])] == ["connected", "start", "media", "stop"]
    assert [m["sequenceNumber"] for m in messages[1:]] == [str(n) for n in range(1, len(messages))]
    assert messages[1]["start"]["customParameters"] == {"team": "a"}
    assert (messages[3]["media"]["chunk"], messages[3]["media"]["timestamp"]) == ("2", "20")
    frames_before = {
        m["mark"]["name"]: sum(earlier["event"] == "media" for earlier in messages[:i])
        for i, m in enumerate(messages)
        if m["event"] == "mark"
    }
    # They are due after 5, 17.5 and 35 frames. One that falls due as it arrives may wait for a frame.
    assert frames_before["idle"] in (5, 6)
    assert frames_before["played"] == 17
    assert frames_before["cleared"] in (35, 36)


def test_the_signature_is_twilios():
    """The worked example in Twilio's documentation."""
    form = {"CallSid": "CA1234567890ABCDE", "Caller": "+12349013030", "Digits": "1234"}
    form |= {"From": "+12349013030", "To": "+18005551212"}
    assert (
        signature("12345", "https://mycompany.com/myapp.php?foo=1&bar=2", form)
        == "0/KCTR6DLpKmkAf8muzZqo1nDgQ="
    )


def test_a_webhook_is_followed_to_its_stream():
    Path(".env").write_text("TWILIO_AUTH_TOKEN=planted-token\n")
    stream = '<Stream url="ws://127.0.0.1:0/"><Parameter name="a" value="1"/></Stream>'
    pages = {"/": "<Redirect>/next</Redirect>", "/next": f"<Say>Hi</Say><Connect>{stream}</Connect>"}
    with http_server(lambda path: (200, f"<Response>{pages[path]}</Response>")) as (url, requests):
        made = call(
            "twilio",
            seconds=0.1,
            agent=f"twilio:{url}/",
            options=lambda port: {"stream_url": f"ws://127.0.0.1:{port}", "form.From": "+1", "param.b": "2"},
        )
    form = dict(parse_qsl(requests[1]["body"].decode()))
    assert requests[1]["headers"]["X-Twilio-Signature"] == signature("planted-token", f"{url}/next", form)
    start = made.server.json("start")[0]["start"]
    assert start["customParameters"] == {"a": "1", "b": "2"}
    assert (form["CallSid"], form["From"]) == (start["callSid"], "+1")


@pytest.mark.parametrize(
    ("status", "page", "verdict", "reason"),
    [
        (403, "", "failed", "TWILIO_AUTH_TOKEN"),
        (503, "", "busy", "HTTP 503"),
        (200, "hello", "failed", "did not answer with TwiML"),
        (200, '<!DOCTYPE r [<!ENTITY a "b">]><Response/>', "failed", "did not answer with TwiML"),
        (200, "<Response><Say/></Response>", "failed", "without <Connect><Stream>"),
        (200, "<Response><Reject/></Response>", "failed", "<Reject>"),
        (200, "<Response><Redirect>/</Redirect></Response>", "failed", "more than 5 times"),
        (200, "<Response><Redirect>data:,x</Redirect></Response>", "failed", "not an http address"),
        (200, '<Response><Connect><Stream url="x"/></Connect></Response>', "failed", "not a WebSocket"),
    ],
)
def test_a_webhook_that_leads_nowhere(status, page, verdict, reason):
    with http_server(lambda path: (status, page)) as (url, _):
        made = asyncio.run(dial(f"twilio:{url}/", {}))
    assert made.verdict == verdict
    assert reason in made.failure.reason


@pytest.fixture(scope="module")
def frames():
    return pytest.importorskip("pipecat.frames.frames")


def test_pipecats_own_serializer_reads_us_and_we_read_it(frames):
    from pipecat.serializers.protobuf import ProtobufFrameSerializer

    def written(frame):
        return asyncio.run(ProtobufFrameSerializer().serialize(frame))

    def read(message):
        return asyncio.run(ProtobufFrameSerializer().deserialize(message))

    words = {"label": "rtvi-ai", "type": "user-transcription", "data": {"text": "Hi.", "final": True}}
    script = {
        0.1: [written(frames.OutputAudioRawFrame(tone(1, 24_000).tobytes(), 24_000, 1))],
        0.3: [written(frames.InterruptionFrame()), written(frames.OutputTransportMessageFrame(words))],
    }
    made = call("pipecat", script, 0.5, speech=[(0, 0.02)])
    assert (made.sounds, made.said) == ([(100, 300)], [("caller", "Hi.")])
    ready, audio = map(read, made.server.got[:2])
    assert ready.message["type"] == "client-ready"
    assert (audio.audio, audio.sample_rate, audio.num_channels) == (tone(0.02, 16_000).tobytes(), 16_000, 1)
    assert isinstance(read(pipecat_frames.interruption_frame()), frames.InterruptionFrame)


def test_a_key_press_is_rtvis_dtmf_message(frames):
    from pipecat.processors.frameworks.rtvi.models import DTMFInputData

    made = call("pipecat", seconds=0.1, keys="#")
    message = json.loads(pipecat_frames.read_frame(made.server.got[-1])[1].data)
    assert (message["type"], made.notes) == ("dtmf", [])
    assert [button.value for button in DTMFInputData.model_validate(message["data"]).buttons] == ["#"]


def test_a_real_pipecat_bot_is_ready_and_greets(frames):
    pytest.importorskip("uvicorn")
    command = [sys.executable, Path(__file__).parents[2] / "examples" / "pipecat_bot.py", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bot:
        try:
            url = bot.stdout.readline().split()[-1].removesuffix("/ws")
            made = asyncio.run(dial(f"pipecat:{url}/pipecat", {"ready_ms": "15000"}, 3, clock=RealClock()))
        finally:
            bot.kill()
    assert made.failure is None
    assert made.sounds
    assert made.log("session")[0]["settings"]["rtvi"]
    assert made.notes == []


def test_pipecat_audio_in_wav_files_and_in_stereo():
    with wave.open(file := io.BytesIO(), "wb") as wav:
        wav.setparams((2, 2, 24_000, 0, "NONE", ""))
        wav.writeframes(tone(0.04, 24_000).repeat(2).tobytes())
    frame = pipecat_frames._frame(audio={"audio": file.getvalue(), "sample_rate": 24_000, "num_channels": 2})
    assert call("pipecat", {0.1: [frame] * 10}).sounds == [(100, 500)]


def test_pipecat_clears_once_and_not_because_the_caller_spoke():
    interrupted = rtvi_frame("bot-interrupted", {})
    script = {
        0.1: [say(1)],
        0.2: [rtvi_frame("user-started-speaking", {})],
        0.3: [interrupted],  # an older bot has only this
        0.4: [say(1)],
        0.5: [interrupt],
        0.6: [say(0.2), interrupted],
    }
    assert call("pipecat", script).sounds == [(100, 300), (400, 500), (600, 800)]


def test_a_pipecat_bot_without_rtvi():
    class Plain(PipecatSide):
        def send(self, message):
            if b"bot-ready" not in message:
                super().send(message)

    class Greeting(Plain):
        def open(self):
            say(0.2)(self)

    script = {0.1: [pipecat_frames._frame(text={"text": "Hi."})]}
    made = call("pipecat", script, side=Plain, options={"ready_ms": "50"})
    assert (made.failure, made.said) == (None, [("agent", "Hi.")])
    assert "no bot-ready" in made.notes[0]
    made = call("pipecat", side=Greeting, options={"ready_ms": "15000"})
    assert (made.sounds, made.notes) == ([(0, 200)], [])


@pytest.mark.parametrize(
    ("data", "ignore", "verdict"),
    [
        ({"error": "TTS timed out", "fatal": False}, "false", "failed"),
        ({"error": "TTS timed out", "fatal": False}, "true", None),
        ({"error": "Rate limit reached", "fatal": True}, "true", "busy"),
    ],
)
def test_a_pipecat_bots_errors(data, ignore, verdict):
    made = call("pipecat", {0.1: [rtvi_frame("error", data)]}, 0.2, options={"ignore_errors": ignore})
    assert made.verdict == verdict
    assert data["error"] in json.dumps([made.notes, made.failure and made.failure.reason])


def test_pcm_with_an_output_rate_of_its_own():
    made = call("pcm", {0.1: [tone(0.2, 24_000).tobytes()]}, 0.5, options={"output_rate": "24000"})
    assert made.sounds == [(100, 300)]
