"""An agent in a LiveKit room. WebRTC's codec and jitter buffer are part of every time measured."""

import asyncio
import contextlib
import re
from collections.abc import Coroutine
from datetime import timedelta
from typing import Any

import numpy as np
from pydantic import Field

from talkover.agents import web
from talkover.agents.faults import UNREACHABLE, Fault, classify, refusal
from talkover.agents.interface import KEYPAD, Audio, Failure, HangUp, Note, Session, Transcript
from talkover.agents.keys import Keys
from talkover.agents.kind import Extra, Kind
from talkover.agents.options import Options
from talkover.agents.remote import Remote
from talkover.agents.users_data import MAX_TEXT
from talkover.agents.wire import pcm_bytes
from talkover.audio.pcm import Pcm
from talkover.core import http

RATE = 24_000
_CALLER = "talkover"
_STATE, _ON_BEHALF = "lk.agent.state", "lk.publish_on_behalf"
_READY = "agent ready in the room"
_MAX_EVENT_BYTES = 1_000_000
_KEYS = {"LIVEKIT_API_KEY": "devkey", "LIVEKIT_API_SECRET": "secret"}  # those of `livekit-server --dev`


class LiveKitOptions(Options):
    agent_name: str | None = Field(None, description="the agent to dispatch, if its worker has a name")
    metadata: str = Field("", description="the job's metadata, for an agent with a name")
    start_s: float = Field(60, gt=0, le=600, description="how long the agent may take to join and listen")
    ignore_errors: bool = Field(False, description="go on after an error of the agent's models")

    def needs_keys(self, target: str) -> bool:
        return "://" in target and not http.is_loopback(target)  # a wrong address is named first


class LiveKitAgent(Remote):
    input_rate = RATE
    continuous = paced = keypad = True

    def __init__(self, url: str, options: LiveKitOptions, keys: Keys) -> None:
        from livekit import rtc

        web.check_address(url, ("ws", "wss"), "livekit:wss://NAME.livekit.cloud or livekit-agent:agent.py")
        self._url, self._options, self._keys, self._token = url, options, keys, ""
        super().__init__(url, keys)
        self.connect_timeout_s = options.start_s + 2 * web.CONNECT_TIMEOUT_S
        self._rtc: Any = rtc
        self._room: Any = None
        self._source: Any = None
        self._speaker: Any = None  # the participant whose track we hear
        self._microphone_sid = ""
        self._tasks: set[asyncio.Task[None]] = set()
        self._joining: asyncio.Task[Exception | None] | None = None
        self._closing = False

    def _new_token(self) -> str:
        """The room's name holds the call's id."""
        from livekit import api

        grants = api.VideoGrants(room_join=True, room=f"talkover-{self.briefing.call_id}")
        token = api.AccessToken(*(self._keys.get(name, default) for name, default in _KEYS.items()))
        token = token.with_identity(_CALLER).with_grants(grants).with_ttl(timedelta(hours=1))
        room = api.RoomConfiguration(departure_timeout=1)  # or the agent stays, and is billed, for 20 s more
        if self._options.agent_name:
            metadata = self.briefing.with_call_id({"metadata": self._options.metadata})["metadata"]
            room.agents.add(agent_name=self._options.agent_name, metadata=metadata)
        return str(token.with_room_config(room).to_jwt())

    async def open(self) -> None:
        rtc, self._token = self._rtc, self._new_token()
        self.scrubber.add_values({"token": self._token})
        self._room = room = rtc.Room()
        room.on("track_subscribed", self._subscribed)
        room.on("participant_attributes_changed", lambda *_: self._check_ready())
        room.on("participant_disconnected", self._left)
        room.on("disconnected", lambda reason: self._end("we were put out of the room", reason))
        room.on("reconnecting", lambda: self._end("the connection to the room broke", None))
        room.register_text_stream_handler(
            "lk.transcription", lambda reader, _: self._start(self._read_text(reader))
        )
        room.register_byte_stream_handler(
            "lk.agent.session", lambda reader, _: self._start(self._read_session_event(reader))
        )
        try:
            async with asyncio.timeout(web.CONNECT_TIMEOUT_S):
                self._joining = asyncio.create_task(self._join())
                if refused := await asyncio.shield(self._joining):
                    raise refused
                self._source = rtc.AudioSource(RATE, 1, queue_size_ms=0)  # a queue would delay the caller
                track = rtc.LocalAudioTrack.create_audio_track("microphone", self._source)
                how = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE, dtx=False)
                self._microphone_sid = (await room.local_participant.publish_track(track, how)).sid
        except Exception as error:
            fault = web.unreachable(self._url, error)
            status = re.search(r"\b(401|402|403|429|503)\b", str(error))
            raise Fault(refusal(str(fault), int(status[1]), provider=True)) if status else fault from None
        if not await self.wait_for_step(_READY, self._options.start_s):
            raise Fault(self._not_ready())
        self.report(Session(None, {"attributes": dict(self._agent.attributes)}))

    def _not_ready(self) -> Failure:
        waited = f"within {self._options.start_s:g} s"
        if self._room.remote_participants:
            return Failure(f"no {_READY} {waited}. Look at its log, or raise -o start_s=")
        fix = "Check that its worker runs, and that -o agent_name= is its name, if it has one"
        return Failure(f"no agent joined the room {waited}. {fix}", code=UNREACHABLE)

    async def _join(self) -> Exception | None:
        """The SDK goes on joining when it is cancelled, so let it finish, and leave if it is too late."""
        try:
            await self._room.connect(self._url, self._token)
            if self._closing:
                await self._room.disconnect()
        except Exception as error:
            return error
        return None

    async def send_audio(self, frame: Pcm) -> None:
        for half in np.split(frame, 2):  # without a queue, it takes 10 ms at a time
            await self._source.capture_frame(self._rtc.AudioFrame(pcm_bytes(half), RATE, 1, len(half)))

    async def press(self, key: str) -> None:
        self._start(self._room.local_participant.publish_dtmf(code=KEYPAD.index(key), digit=key))

    async def close(self) -> None:
        self._closing = True
        for task in self._tasks:
            task.cancel()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(5):
                await asyncio.gather(*self._tasks, return_exceptions=True)
                if self._room:
                    await self._room.disconnect()
                if self._source:
                    await self._source.aclose()

    def _subscribed(self, track: Any, publication: Any, participant: Any) -> None:
        if (
            track.kind == self._rtc.TrackKind.KIND_AUDIO
            and publication.name != "background_audio"
            and not self._speaker
        ):
            self._speaker = participant
            self._start(self._listen(track))
            self._check_ready()

    def _check_ready(self) -> None:
        """LiveKit's own agents say when they listen. Any other participant is ready once it has a voice."""
        if agent := self._agent:
            is_agent = agent.kind == self._rtc.ParticipantKind.PARTICIPANT_KIND_AGENT
            if agent.attributes.get(_STATE, "initializing" if is_agent else "") != "initializing":
                self.step_done(_READY)

    @property
    def _agent(self) -> Any:
        """An avatar speaks on its behalf."""
        name = self._speaker and self._speaker.attributes.get(_ON_BEHALF)
        return self._room.remote_participants.get(name, self._speaker)

    async def _read_session_event(self, reader: Any) -> None:
        """An agent whose model has failed stays in the room, and its silence is not its choice."""
        from google.protobuf.message import DecodeError
        from livekit.protocol.agent_pb.agent_session import AgentSessionMessage

        if (reader.info.size or 0) > _MAX_EVENT_BYTES:
            return
        with contextlib.suppress(DecodeError):
            event = AgentSessionMessage.FromString(b"".join([piece async for piece in reader])).event
            if event.HasField("error"):
                text = f"the agent reported an error: {event.error.message}"
                goes_on = self._options.ignore_errors or "recoverable=True" in text
                self.report(Note(text) if goes_on else classify(text))

    async def _listen(self, track: Any) -> None:
        stream = self._rtc.AudioStream(track, sample_rate=RATE, num_channels=1)
        try:
            async for event in stream:
                if self.connected:  # the silence from before would be queued, and delay all that follows
                    await self.deliver([Audio(np.frombuffer(event.frame.data, np.int16).copy(), RATE)])
            await asyncio.sleep(0.5)  # the room may be about to say why
            self.report(Failure("the agent's audio track ended"))
        finally:
            await stream.aclose()

    async def _read_text(self, reader: Any) -> None:
        attributes, text = reader.info.attributes or {}, ""
        is_caller = attributes.get("lk.transcribed_track_id") == self._microphone_sid
        with contextlib.suppress(Exception):  # a reply that is cut off may abort its text
            async for piece in reader:
                text = (text + piece)[: 2 * MAX_TEXT]
        if text and not (is_caller and attributes.get("lk.transcription_final") == "false"):
            self.report(Transcript(text, "caller" if is_caller else "agent"))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._end(f"reading the agent's audio raised {type(error).__name__}: {error}", None)

    def _left(self, participant: Any) -> None:
        if self._speaker and (
            participant.identity in (self._speaker.identity, self._speaker.attributes.get(_ON_BEHALF))
        ):
            self._end("the agent left the room", participant.disconnect_reason)

    def _end(self, what: str, reason: int | None) -> None:
        """An agent hangs up by deleting the room or removing the caller. One that leaves may have crashed."""
        reasons = self._rtc.DisconnectReason
        if self._closing:
            return
        if reason in (reasons.ROOM_DELETED, reasons.PARTICIPANT_REMOVED):
            self.report(HangUp())
        else:
            self.report(Failure(f"{what} ({reasons.Name(reason)})" if reason in reasons.values() else what))


KIND = Kind(
    "An agent in a LiveKit room",
    LiveKitAgent,
    LiveKitOptions,
    target="URL",
    keys=tuple(_KEYS),
    extra=Extra("livekit", ("livekit.rtc", "livekit.api")),
)
