"""The SDK's own tokens, sources, tracks and streams, in a room that is faked."""

import asyncio
import base64
import json
from types import SimpleNamespace

import numpy as np
import pytest
from rig import dial, sounds

from talkover.agents import web
from talkover.calls.clock import RealClock

rtc = pytest.importorskip("livekit.rtc")
pytest.importorskip("livekit.api")
pytestmark = pytest.mark.filterwarnings("ignore:The HMAC key")  # that of a development server is short
URL = "livekit:ws://127.0.0.1:1"


class Text:
    def __init__(self, *pieces, **attributes):
        self.pieces, self.info = (
            pieces,
            SimpleNamespace(attributes={f"lk.{k}": v for k, v in attributes.items()}),
        )

    async def __aiter__(self):
        for piece in self.pieces:
            yield piece


class Bytes(Text):
    def __init__(self, data):
        self.pieces, self.info = [data], SimpleNamespace(size=len(data))


@pytest.fixture
def room(monkeypatch):
    """Its agent echoes the caller. `later` runs once the agent listens."""

    class Room(rtc.EventEmitter):
        refusal, state, later, left = None, "listening", None, False
        has_avatar = is_empty = False

        def __init__(self):
            super().__init__()
            self.local_participant = self
            kind = rtc.ParticipantKind.PARTICIPANT_KIND_AGENT
            self.agent = SimpleNamespace(identity="agent", kind=kind, attributes={}, disconnect_reason=None)
            self.speaker, self.remote_participants = self.agent, {"agent": self.agent}
            if self.has_avatar:
                attributes = {"lk.publish_on_behalf": "agent"}
                self.speaker = SimpleNamespace(identity="face", kind=kind, attributes=attributes)

        def register_byte_stream_handler(self, topic, handler):
            self.tell = lambda data: handler(Bytes(data), "agent")

        def register_text_stream_handler(self, topic, handler):
            self.say = lambda text: handler(text, "agent")

        async def connect(self, url, token):
            Room.claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
            if self.refusal:
                raise rtc.ConnectError(f"{self.refusal} for {token}")

        async def publish_track(self, track, options):
            Room.published = options
            if self.is_empty:
                self.remote_participants = {}
                return SimpleNamespace(sid="microphone")
            other = rtc.LocalAudioTrack.create_audio_track("music", rtc.AudioSource(24_000, 1))
            self.emit("track_subscribed", other, SimpleNamespace(name="background_audio"), self.agent)
            self.emit("track_subscribed", track, SimpleNamespace(name="roomio_audio"), self.speaker)
            asyncio.get_running_loop().call_later(0.1, self.listen)
            return SimpleNamespace(sid="microphone")

        def publish_dtmf(self, *, code, digit):
            Room.key = (code, digit)
            return asyncio.sleep(0)

        def listen(self):
            self.agent.attributes["lk.agent.state"] = self.state
            self.emit("participant_attributes_changed", {}, self.agent)
            if Room.later:
                asyncio.get_running_loop().call_later(0.1, Room.later, self)

        async def disconnect(self):
            Room.left = True
            self.emit("disconnected", rtc.DisconnectReason.CLIENT_INITIATED)

    monkeypatch.setattr(rtc, "Room", Room)
    return Room


def call(seconds, options=None, **how):
    return asyncio.run(dial(URL, options or {}, seconds, clock=RealClock(), **how))


def test_a_call(room):
    def transcribe(room):
        room.say(Text("Hel", transcribed_track_id="microphone", transcription_final="false"))
        room.say(Text("Hello?", transcribed_track_id="microphone", transcription_final="true"))
        room.say(Text("Good ", "day.", transcribed_track_id="voice", transcription_final="false"))

    room.later = transcribe
    made = call(1.2, {"agent_name": "desk", "metadata": "{}"}, speech=[(0.2, 0.2)], keys="#")
    assert (made.failure, room.key) == (None, (11, "#"))
    heard = np.count_nonzero(np.abs(made.recording.agent) > 3000)
    assert heard == pytest.approx(np.count_nonzero(np.abs(made.recording.caller) > 3000), rel=0.1)
    assert sounds(made.recording.agent)[0][0] >= 220  # the frame left at its end
    assert made.said == [("caller", "Hello?"), ("agent", "Good day.")]
    assert made.log("session")[0]["settings"] == {"attributes": {"lk.agent.state": "listening"}}
    assert room.claims["roomConfig"]["agents"] == [{"agentName": "desk", "metadata": "{}"}]
    assert (room.published.source, room.published.dtx) == (rtc.TrackSource.SOURCE_MICROPHONE, False)
    assert room.left
    assert room.claims["video"]["room"] == f"talkover-{made.log('call')[0]['id']}"


@pytest.mark.parametrize(
    ("refusal", "verdict"), [("401 Unauthorized", "fatal"), ("429", "busy"), ("down", "failed")]
)
def test_a_room_that_refuses(room, refusal, verdict, monkeypatch):
    monkeypatch.setenv("LIVEKIT_API_KEY", "planted-key")
    monkeypatch.setenv("LIVEKIT_API_SECRET", "planted-secret" * 3)
    room.refusal = refusal
    made = call(1)
    assert (made.verdict, room.claims["iss"]) == (verdict, "planted-key")
    assert made.failure.reason.endswith(f"{refusal} for ***")


def test_a_room_that_is_joined_too_late_is_left(room, monkeypatch):
    async def main():
        joined = asyncio.Event()
        room.connect = lambda *_: joined.wait()
        made = await dial(URL, {}, clock=RealClock())
        room.left = False
        joined.set()
        await asyncio.sleep(0.01)
        return made

    monkeypatch.setattr(web, "CONNECT_TIMEOUT_S", 0.05)
    assert "no answer within" in asyncio.run(main()).failure.reason
    assert room.left


def test_an_agent_that_never_gets_ready_or_never_joins(room):
    room.state = "initializing"
    assert "no agent ready in the room within 0.3 s" in call(1, {"start_s": 0.3}).failure.reason
    assert (room.left, room.claims["roomConfig"]) == (True, {"departureTimeout": 1})
    room.is_empty = True
    assert "-o agent_name=" in call(1, {"start_s": 0.3}).failure.reason


def test_an_avatar_speaks_for_its_agent(room):
    room.has_avatar = True
    assert call(0.2, {"start_s": 5}).failure is None


@pytest.mark.parametrize(
    ("recoverable", "options", "verdict"),
    [(False, {}, "fatal"), (True, {}, None), (False, {"ignore_errors": True}, None)],
)
def test_an_agent_whose_model_failed_is_not_silent(room, recoverable, options, verdict):
    """The message is made by LiveKit's own code."""
    agents = pytest.importorskip("livekit.agents")
    host = pytest.importorskip("livekit.agents.voice.remote_session").SessionHost
    cause = agents.APIStatusError("Incorrect API key", status_code=401)
    error = agents.llm.LLMError(timestamp=0, label="llm", error=cause, recoverable=recoverable)

    def fail(room):
        room.tell(b"\xff not protobuf")
        channel = SimpleNamespace(send_nowait=lambda message: room.tell(message.SerializeToString()))
        sender = SimpleNamespace(
            _send_event=lambda event: host._send_event(SimpleNamespace(_event_ch=channel), event)
        )
        host._on_error(sender, SimpleNamespace(error=error))

    room.later = fail
    made = call(0.5, options)
    assert made.verdict == verdict
    assert "Incorrect API key" in (made.failure.reason if verdict else made.notes[0])


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        (lambda room: room.emit("participant_disconnected", room.agent), "the agent left the room"),
        (lambda room: room.emit("reconnecting"), "the connection to the room broke"),
        (lambda room: room.emit("disconnected", rtc.DisconnectReason.SERVER_SHUTDOWN), "SERVER_SHUTDOWN"),
        (lambda room: room.emit("disconnected", rtc.DisconnectReason.ROOM_DELETED), None),
        (lambda room: room.emit("disconnected", rtc.DisconnectReason.PARTICIPANT_REMOVED), None),
    ],
)
def test_how_a_call_ends(room, event, reason):
    room.later = event
    made = call(20, done_at=0)
    assert reason in made.failure.reason if reason else made.log("hang_up")
