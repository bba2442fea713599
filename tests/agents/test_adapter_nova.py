"""Nova's events against a faked stream, and the stream against the real SDK over a faked HTTP client."""

import asyncio
import json
import sys
from types import SimpleNamespace

import pytest
from rig import LockStep, dial, tone

from talkover.agents import registry, remote
from talkover.agents.faults import Fault
from talkover.agents.interface import Briefing, Failure
from talkover.agents.wire import pcm_bytes, to_base64
from talkover.calls.clock import RealClock

LOOPBACK = {"url": "https://127.0.0.1:1"}


def event(name, **body):
    return json.dumps({"event": {name: body}}).encode()


def audio(seconds):
    return event("audioOutput", content=to_base64(pcm_bytes(tone(seconds, 24_000))))


@pytest.fixture
def stream(monkeypatch):
    class Stream:
        """`script` holds what to send after so many frames of the call."""

        hangs = closed = False

        def __init__(self, *_):
            self.inbox, self.frames, self.idle = asyncio.Queue(), -1, False
            Stream.last = self

        async def open(self):
            pass

        async def accepted(self):
            if self.hangs:
                await asyncio.Future()

        async def send(self, data):
            Stream.got.append(*json.loads(data)["event"].items())
            self.frames += Stream.got[-1][0] == "audioInput"
            for thing in Stream.script.pop(self.frames, []):
                self.inbox.put_nowait(thing)

        async def receive(self):
            self.idle = True
            thing = await self.inbox.get()
            self.idle = False
            if isinstance(thing, Failure):
                raise Fault(thing)
            return thing

        async def close(self):
            Stream.closed = True

    Stream.got, Stream.script = [], {}
    monkeypatch.setitem(
        sys.modules, "talkover.agents.adapters.bedrock", SimpleNamespace(BedrockStream=Stream)
    )
    monkeypatch.setattr(registry, "_installed", lambda module: True)
    monkeypatch.setattr(LockStep, "at_rest", lambda _: Stream.last.idle and Stream.last.inbox.empty())
    return Stream


def call(seconds=1.0, options=None, **how):
    return asyncio.run(dial("nova", LOOPBACK | (options or {}), seconds, **how))


def test_the_order_of_its_events(stream):
    assert call(0.04, {"end_sensitivity": "low"}, briefing=Briefing(prompt="Mine.")).failure is None
    text = ["contentStart", "textInput", "contentEnd"]
    opening = ["sessionStart", "promptStart", *text, "contentStart", "audioInput", *text]
    assert [name for name, _ in stream.got] == [
        *opening,
        "audioInput",
        "audioInput",
        "contentEnd",
        "promptEnd",
        "sessionEnd",
    ]
    bodies = [body for _, body in stream.got]
    assert bodies[0]["turnDetectionConfiguration"] == {"endpointingSensitivity": "LOW"}
    assert (bodies[2]["role"], bodies[3]["content"]) == ("SYSTEM", "Mine.")
    assert (bodies[7]["role"], bodies[7]["interactive"]) == ("USER", True)
    assert len({body["promptName"] for body in bodies[1:-1]}) == 1
    assert len({bodies[i]["contentName"] for i in (5, 6, 10, 12)}) == 1
    assert stream.closed


def test_interruptions_and_transcripts(stream):
    def text(stage, role, words):
        stage = event("contentStart", additionalModelFields=json.dumps({"generationStage": stage}))
        return [stage, event("textOutput", role=role, content=words)]

    stopped = event("contentEnd", stopReason="INTERRUPTED")
    stream.script = {
        5: [*text("FINAL", "USER", "Hi."), *text("SPECULATIVE", "ASSISTANT", "Hello there."), audio(2)],
        15: [
            *text("FINAL", "ASSISTANT", "Hello"),
            event("textOutput", content='{ "interrupted" : true }'),
            stopped,
        ],
        25: [audio(2)],
        30: [stopped],
    }
    made = call()
    assert (made.sounds, len(made.log("clear"))) == ([(100, 300), (500, 600)], 2)
    assert made.said == [("caller", "Hi."), ("agent", "Hello")]


@pytest.mark.parametrize(
    ("thing", "verdict", "reason"),
    [
        (None, "failed", "ended the stream"),
        (b"{", "failed", "cannot be read"),
        (event("audioOutput", content="?"), "failed", "not base64"),
        (Failure("slow down", busy=True), "busy", "slow down"),
    ],
)
def test_faults(stream, thing, verdict, reason):
    stream.script = {5: [thing]}
    made = call(done_at=0)
    assert (made.verdict, stream.closed) == (verdict, True)
    assert reason in made.failure.reason


def test_a_hanging_handshake(stream, monkeypatch):
    monkeypatch.setattr(remote, "HANDSHAKE_TIMEOUT_S", 0.1)
    stream.hangs = True
    assert "the handshake hung" in call().failure.reason


@pytest.fixture
def bedrock(monkeypatch):
    """Answers with `status`, `headers` and the parts of `body`, and then waits."""
    pytest.importorskip("aws_sdk_bedrock_runtime", reason="needs the nova extra, and Python 3.12")
    from smithy_http import tuples_to_fields
    from smithy_http.aio import HTTPResponse

    from talkover.agents.adapters import bedrock

    class Http(bedrock.AWSCRTHTTPClient):
        status, headers, body = 200, (), ()

        async def send(self, request, *, request_config=None):
            async def parts():
                await asyncio.sleep(0.2)
                for part in Http.body:
                    yield part

            async def drain():
                async for part in request.body:
                    Http.got += part

            Http.request, Http.draining = request, asyncio.create_task(drain())
            return HTTPResponse(status=Http.status, fields=tuples_to_fields(Http.headers), body=parts())

    Http.got = b""
    monkeypatch.setattr(bedrock, "AWSCRTHTTPClient", Http)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "AKIAPLANTED")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "planted-secret")
    monkeypatch.setenv("AWS_CONFIG_FILE", "none")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", "none")
    return Http


def framed(kind, name, payload):
    from smithy_aws_event_stream.events import EventMessage

    headers = {":message-type": kind, f":{kind}-type": name, ":content-type": "application/json"}
    return EventMessage(headers=headers, payload=json.dumps(payload).encode()).encode()


def test_the_sdk_carries_a_call(bedrock):
    words = event("textOutput", role="ASSISTANT", content="Hello.")
    bedrock.body = [
        framed("event", "chunk", {"bytes": to_base64(words)}),
        framed("exception", "throttlingException", {"message": "Slow down, AKIAPLANTED."}),
    ]
    made = call(20, {"region": "eu-north-1"}, clock=RealClock())
    assert (made.verdict, made.said) == ("busy", [("agent", "Hello.")])
    assert "Slow down, ***." in made.failure.reason
    assert bedrock.request.destination.path == "/model/amazon.nova-2-5-sonic/invoke-with-bidirectional-stream"
    assert "/eu-north-1/bedrock/" in bedrock.request.fields["Authorization"].as_string()
    assert to_base64(b'{"event": {"sessionStart"')[:32].encode() in bedrock.got


@pytest.mark.parametrize(
    ("status", "name", "verdict"),
    [
        (403, "UnrecognizedClientException", "fatal"),
        (403, "AccessDeniedException", "fatal"),
        (400, "ValidationException", "fatal"),
        (429, "ThrottlingException", "busy"),
        (503, "ServiceUnavailableException", "busy"),
        (500, "InternalServerException", "failed"),
    ],
)
def test_the_sdks_refusals(bedrock, status, name, verdict):
    bedrock.status, bedrock.headers, bedrock.body = (
        status,
        [("x-amzn-errortype", name)],
        [b'{"message": "No."}'],
    )
    made = call(clock=RealClock())
    assert (made.verdict, made.recording.duration_s) == (verdict, 0), made.failure.reason
