"""One job of the agent's server, run as LiveKit's console runs it: unregistered, and in a mock room."""

import asyncio
import contextlib
import logging
import os
import threading
import time
from typing import Any

from livekit import agents, api, rtc
from livekit.agents.voice.transcription import TranscriptSynchronizer

from .actions import report_actions
from .audio import Captions, Microphone, Speaker
from .pipe import METADATA, Kind, Pipe, describe

_KEYPAD = "0123456789*#ABCD"
_START_S = 600.0  # a busy machine can miss LiveKit's 10 s, and the option start_s sets the limit
_SHUTDOWN_S = 3.0  # for the agent's own callbacks


def run_job(server: Any, pipe: Pipe) -> None:
    """It ends the process when the call is over."""
    if not isinstance(server, agents.AgentServer):
        server = agents.AgentServer.from_server_options(server)
    job = _Job(server._entrypoint_fnc, pipe)
    server._entrypoint_fnc = job.enter
    server._job_executor_type = agents.JobExecutorType.THREAD
    # Its health check and metrics would otherwise listen on every interface, and on one port for all calls.
    server._host, server._port, server._prometheus_port = "127.0.0.1", 0, None
    server._initialize_process_timeout = _START_S
    logging.basicConfig(level=logging.INFO)
    logging.getLogger().addHandler(_Log(pipe))

    async def launch() -> None:
        await started.wait()
        await server.simulate_job("talkover", agent_identity="agent", fake_job=True)
        await call_over.wait()
        with contextlib.suppress(Exception):
            await asyncio.wait_for(server.aclose(), _SHUTDOWN_S)
        os._exit(0)

    def read() -> None:
        for kind, data in pipe:
            job.receive(kind, data)
        loop.call_soon_threadsafe(call_over.set)
        time.sleep(_SHUTDOWN_S + 1)
        os._exit(0)  # an agent that hangs must not outlive talkover

    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    started, call_over = asyncio.Event(), asyncio.Event()
    server.once("worker_started", started.set)
    threading.Thread(target=read, daemon=True).start()
    loop.run_until_complete(asyncio.gather(server.run(devmode=True, unregistered=True), launch()))


class _Job:
    """The job has a thread and an event loop of its own."""

    def __init__(self, entrypoint: Any, pipe: Pipe) -> None:
        self._entrypoint, self._pipe = entrypoint, pipe
        self._microphone: Microphone | None = None
        self._room_events = rtc.EventEmitter()

    async def enter(self, context: Any) -> None:
        self._loop, self._room = asyncio.get_running_loop(), context.room
        context.room.on, context.room.off = self._room_events.on, self._room_events.off
        context.job.metadata = os.environ[METADATA]
        delete_room, start = context.delete_room, agents.AgentSession.start
        transfer_participant = context.transfer_sip_participant

        def transfer(participant: object, transfer_to: str, *args: object, **options: object) -> object:
            self._pipe.act("Transfer", transfer_to)
            return transfer_participant(participant, transfer_to, *args, **options)

        def hang_up(*args: object, **options: object) -> object:
            self._pipe.send(Kind.HANG_UP)
            return delete_room(*args, **options)

        async def start_on_pipe(session: Any, *args: object, **options: object) -> object:
            agents.AgentSession.start = start  # a second session, as in a transfer, is not the caller's
            options.pop("room", None)
            self._attach(session)
            return await start(session, *args, **options)

        context.delete_room, agents.AgentSession.start = hang_up, start_on_pipe
        context.transfer_sip_participant = transfer
        self._keep_from_the_server(context)
        try:
            await self._entrypoint(context)
        except Exception as error:
            self._pipe.say(Kind.CRASH, describe(error))
            raise

    def _keep_from_the_server(self, context: Any) -> None:
        """Many agents end or transfer a call through the server's API, which has no room of ours."""
        if not all(map(os.getenv, ("LIVEKIT_URL", "LIVEKIT_API_KEY", "LIVEKIT_API_SECRET"))):
            session = agents.utils.http_context.http_session()
            context.api = api.LiveKitAPI("http://127.0.0.1:9", "no key", "no secret", session=session)

        async def delete_room(*_: object, **__: object) -> object:
            self._pipe.send(Kind.HANG_UP)
            return api.DeleteRoomResponse()

        async def remove_participant(*_: object, **__: object) -> object:
            self._pipe.send(Kind.HANG_UP)
            return api.RemoveParticipantResponse()

        async def transfer(_: object, transfer: Any, **__: object) -> object:
            self._pipe.act("Transfer", transfer.transfer_to)
            return api.SIPParticipantInfo()

        api.room_service.RoomService.delete_room = delete_room
        api.room_service.RoomService.remove_participant = remove_participant
        api.sip_service.SipService.transfer_sip_participant = transfer

    def receive(self, kind: Kind, data: bytes) -> None:
        with contextlib.suppress(RuntimeError):  # the job is over, and its loop closed
            if self._microphone and kind is Kind.AUDIO:
                self._loop.call_soon_threadsafe(self._microphone.push, data)
            elif self._microphone:
                self._loop.call_soon_threadsafe(self._press, data.decode())

    def _press(self, key: str) -> None:
        (caller,) = self._room.remote_participants.values()
        self._room_events.emit("sip_dtmf_received", rtc.SipDTMF(_KEYPAD.index(key), key, caller))

    def _attach(self, session: Any) -> None:
        pipe = self._pipe
        synced = TranscriptSynchronizer(next_in_chain_audio=Speaker(pipe), next_in_chain_text=Captions(pipe))
        session.input.audio = self._microphone = Microphone()
        session.output.audio, session.output.transcription = synced.audio_output, synced.text_output

        def changed_state(event: Any) -> None:
            if event.old_state == "initializing" != event.new_state:
                pipe.say(Kind.READY, agents.__version__)

        def transcribed(event: Any) -> None:
            if event.is_final:
                pipe.say(Kind.CALLER_WORDS, event.transcript)

        def failed(event: Any) -> None:
            cause = describe(getattr(event.error, "error", event.error))
            recoverable = getattr(event.error, "recoverable", False)
            pipe.say(
                Kind.NOTE if recoverable else Kind.ERROR, f"{type(event.source).__name__} raised {cause}"
            )

        def closed(event: Any) -> None:
            if event.error:
                pipe.say(Kind.CRASH, f"its session closed after {describe(event.error.error)}")
            pipe.send(Kind.HANG_UP)

        session.on("agent_state_changed", changed_state)
        session.on("user_input_transcribed", transcribed)
        session.on(
            "agent_false_interruption", lambda _: pipe.say(Kind.NOTE, "LiveKit saw a false interruption")
        )
        session.on("error", failed)
        session.on("close", closed)
        report_actions(session, pipe)


class _Log(logging.Handler):
    """LiveKit only logs an exception in an agent's node or hook, and the agent then says nothing.

    That of a tool goes back to the model, which can still answer. Its log also tells of a slow VAD.
    """

    def __init__(self, pipe: Pipe) -> None:
        super().__init__(logging.WARNING)
        self._pipe, self._overloaded = pipe, False

    def emit(self, record: logging.LogRecord) -> None:
        if "slower than realtime" in str(record.msg) and not self._overloaded:
            self._overloaded = True
            self._pipe.send(Kind.OVERLOADED)
        error = record.exc_info and record.exc_info[1]
        if error and record.name == "livekit.agents" and record.levelno >= logging.ERROR:
            kind = Kind.NOTE if hasattr(record, "function") else Kind.ERROR
            self._pipe.say(kind, f"{record.getMessage()}: {describe(error)}")
