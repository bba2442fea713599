"""Nova's events against a faked stream, and the real SDK against a local HTTP/2 server."""

import asyncio
import gc
import json
import ssl
import sys
import threading
from types import SimpleNamespace

import pytest
from rig import LockStep, dial, tone

from talkover.agents import registry, remote
from talkover.agents.faults import Fault
from talkover.agents.interface import Briefing, Failure, Tool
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
                await self.inbox.get()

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

        async def end_input(self):
            self.inbox.put_nowait(None)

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


class Bedrock(asyncio.Protocol):
    """Answers with `status`, `headers` and the parts of `body`. It ends a good stream after the client."""

    def connection_made(self, transport):
        from h2.config import H2Configuration
        from h2.connection import H2Connection

        self.transport, self.h2 = transport, H2Connection(H2Configuration(False, header_encoding="utf-8"))
        self.h2.initiate_connection()
        transport.write(self.h2.data_to_send())

    def data_received(self, data):
        from h2 import events

        received = self.h2.receive_data(data)
        if any(isinstance(happened, events.ConnectionTerminated) for happened in received):
            return
        for happened in received:
            match happened:
                case events.RequestReceived(stream_id=stream, headers=headers):
                    type(self).request = dict(headers)
                    self.h2.send_headers(stream, [(":status", str(self.status)), *self.headers])
                    for part in self.body:
                        self.h2.send_data(stream, part)
                    if self.status != 200:
                        self.h2.end_stream(stream)
                        self.h2.reset_stream(stream)
                case events.DataReceived(stream_id=stream):
                    type(self).got += happened.data
                    self.h2.acknowledge_received_data(happened.flow_controlled_length, stream)
                case events.StreamEnded(stream_id=stream) if self.status == 200 and self.ends:
                    self.h2.end_stream(stream)
        self.transport.write(self.h2.data_to_send())


@pytest.fixture
def bedrock(monkeypatch, tmp_path, capfd, caplog):
    pytest.importorskip("aws_sdk_bedrock_runtime", reason="needs the nova extra, and Python 3.12")
    import trustme
    from awscrt import io

    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(tls)
    tls.set_alpn_protocols(["h2"])
    trusting = io.TlsContextOptions()
    trusting.override_default_trust_store(authority.cert_pem.bytes())
    make_context, threads = io.ClientTlsContext.__init__, []

    def trusting_context(context, options):
        threads.append(threading.current_thread())
        make_context(context, trusting)

    monkeypatch.setattr(io.ClientTlsContext, "__init__", trusting_context)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "AKIAPLANTED")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "planted-secret")
    monkeypatch.setenv("AWS_CONFIG_FILE", "none")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", "none")

    class Server(Bedrock):
        status, headers, body, got, ends = 200, (), (), b"", True

        @classmethod
        def call(cls, seconds=1.0, **options):
            async def main():
                loop = asyncio.get_running_loop()
                async with await loop.create_server(cls, "127.0.0.1", 0, ssl=tls) as server:
                    url = f"https://localhost:{server.sockets[0].getsockname()[1]}"
                    made = await dial("nova", {"url": url, **options}, seconds, clock=RealClock())
                    await asyncio.sleep(0.1)  # for what the SDK's own thread prints
                    return made

            made = asyncio.run(main())
            gc.collect()
            assert (capfd.readouterr().err, caplog.text) == ("", "")
            assert threading.main_thread() not in threads  # loading certificates would delay other calls
            return made

    return Server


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
    made = bedrock.call(20, region="eu-north-1")
    assert (made.verdict, made.said) == ("busy", [("agent", "Hello.")])
    assert "Slow down, ***." in made.failure.reason
    assert (
        bedrock.request[":path"].rstrip("?")
        == "/model/amazon.nova-2-5-sonic/invoke-with-bidirectional-stream"
    )
    assert "/eu-north-1/bedrock/" in bedrock.request["authorization"]


@pytest.mark.parametrize("ends", [True, False])
def test_a_good_call_through_the_sdk_ends_in_order_and_prints_nothing(bedrock, ends):
    bedrock.ends = ends
    bedrock.body = [framed("event", "chunk", {"bytes": to_base64(audio(0.1))})]
    made = bedrock.call(0.3)
    assert (made.failure, len(made.sounds)) == (None, 1)
    for name in (b"sessionStart", b"sessionEnd"):
        assert to_base64(b'{"event": {"' + name)[:28].encode() in bedrock.got


def test_a_voice_that_is_refused_after_the_handshake_stops_the_run(bedrock):
    bedrock.body = [framed("exception", "validationException", {"message": "Received invalid id: 'bob'"})]
    assert bedrock.call(20).verdict == "fatal"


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
        [b'{"message": "Not for you."}'],
    )
    made = bedrock.call()
    assert "Not for you." in made.failure.reason
    assert (made.verdict, made.recording.duration_s) == (verdict, 0), made.failure.reason


def test_the_scripts_tools_are_declared_and_answered(stream):
    stream.script = {5: [event("toolUse", toolUseId="t", toolName="book", content='{"day": "Friday"}')]}
    made = call(briefing=Briefing(greet=False, tools=[Tool("book", "Book.", {"type": "object"}, "ok", 0)]))
    [declared] = dict(stream.got)["promptStart"]["toolConfiguration"]["tools"]
    assert declared["toolSpec"]["inputSchema"] == {"json": '{"type": "object"}'}
    assert made.log("tool_call")[0]["arguments"] == {"day": "Friday"}
    assert dict(stream.got)["toolResult"]["content"] == '{"result": "ok"}'
