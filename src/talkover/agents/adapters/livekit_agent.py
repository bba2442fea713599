"""A LiveKit agent file, run in a process of its own for each call. It needs no server and no LiveKit key."""

import asyncio
import contextlib
import json
import os
import shutil
import signal
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import numpy as np
from pydantic import Field

from talkover.agents import livekit_worker
from talkover.agents.code import with_imports
from talkover.agents.faults import classify
from talkover.agents.interface import Action, Audio, Clear, Event, Failure, HangUp, Note, Session, Transcript
from talkover.agents.keys import Keys
from talkover.agents.kind import Extra, Kind
from talkover.agents.livekit_worker import pipe
from talkover.agents.options import Options
from talkover.agents.remote import Remote
from talkover.agents.websocket import briefing_headers
from talkover.agents.wire import pcm_bytes
from talkover.audio.pcm import Pcm
from talkover.core.errors import CallError, InputError

_READY = "its session's start"
_EXIT_S = 5.0
_ACTIONS = {action.__name__: action for action in get_args(Action)}
_OVERLOADED = "LiveKit's VAD fell behind on this machine, so the agent may seem slow. Lower --parallel"
# The worker's package is imported without talkover, whose other modules must not shadow any of the agent's.
# It ignores Ctrl-C, so that we close the call in order.
_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "sys.path[0] = sys.exec_prefix; sys.path.append(sys.argv[1]); "
    "from livekit_worker.main import main; sys.path.pop(); main(sys.argv[2])"
)


class LiveKitAgentOptions(Options):
    python: str | None = Field(None, description="the agent's own Python, if it is not talkover's")
    start_s: float = Field(60, gt=0, le=600, description="how long the agent may take to start its session")
    metadata: str = Field("", description="the job's metadata")
    env: dict[str, str] = Field({}, description="an environment variable for the agent")
    show_log: bool = Field(False, description="pass on what the agent prints and logs")
    ignore_errors: bool = Field(False, description="go on after an error that leaves its session open")

    def needs_extra(self) -> bool:
        return not self.python


class LiveKitFileAgent(Remote):
    input_rate = pipe.RATE
    keypad = True
    shows_tools = True

    def __init__(self, file: str, options: LiveKitAgentOptions, keys: Keys) -> None:
        super().__init__(file, keys, {f"env.{name}": value for name, value in options.env.items()})
        self._file, self._options = Path(file).expanduser().absolute(), options
        if not self._file.is_file():
            raise InputError(f"There is no file '{file}'. Name the agent's own, as in livekit-agent:agent.py")
        python = shutil.which(Path(options.python).expanduser()) if options.python else sys.executable
        if not python:
            raise InputError(f"'{options.python}' is no program. Set -o python= to one like .venv/bin/python")
        self._python = python
        self.connect_timeout_s = options.start_s + _EXIT_S
        self._is_closing = False
        self._worker: asyncio.subprocess.Process | None = None

    async def open(self) -> None:
        wishes = {
            name.upper().replace("-", "_"): wish for name, wish in briefing_headers(self.briefing).items()
        }
        given = self.briefing.with_call_id({**self._options.env, pipe.METADATA: self._options.metadata})
        self._worker = await asyncio.create_subprocess_exec(
            *(self._python, "-c", _START, Path(livekit_worker.__file__).parents[1], self._file),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=None if self._options.show_log else asyncio.subprocess.DEVNULL,
            env={**os.environ, **wishes, **given},
        )
        assert self._worker.stdin
        self._input = self._worker.stdin
        self._reading = asyncio.create_task(self._read(self._worker))
        if not await self.wait_for_step(_READY, self._options.start_s):
            raise CallError(
                f"{self._file.name} started no AgentSession within {self._options.start_s:g} s. "
                "See why with -o show_log=true, or wait longer with -o start_s="
            )

    async def send_audio(self, frame: Pcm) -> None:
        await self._send(pipe.Kind.AUDIO, pcm_bytes(frame))

    async def press(self, key: str) -> None:
        await self._send(pipe.Kind.KEY, key.encode())

    async def close(self) -> None:
        if not (worker := self._worker):
            return
        self._is_closing = True
        self._input.close()
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_EXIT_S if self.connected else 0):
                    await self._reading  # for the result of a tool that is still running
        finally:
            self._reading.cancel()
            if worker.returncode is None:
                worker.kill()
                await worker.wait()

    async def _send(self, kind: pipe.Kind, data: bytes) -> None:
        if not self._input.is_closing():
            with contextlib.suppress(ConnectionError):  # the reader reports how it ended
                self._input.write(pipe.pack(kind, data))
                await self._input.drain()

    async def _read(self, worker: asyncio.subprocess.Process) -> None:
        assert worker.stdout
        with contextlib.suppress(asyncio.IncompleteReadError):
            while True:
                kind, length = pipe.HEADER.unpack(await worker.stdout.readexactly(pipe.HEADER.size))
                data = await worker.stdout.readexactly(length)
                if not self._is_closing or kind == pipe.Kind.ACTION:
                    await self.deliver(self._decode(kind, data))
        status = await worker.wait()
        if self._is_closing:
            return
        how = f"by a signal ({signal.strsignal(-status)})" if status < 0 else f"with status {status}"
        self.report(Failure(f"the agent's worker crashed: it ended {how}. See -o show_log=true"))

    def _decode(self, kind: int, data: bytes) -> Iterable[Event]:
        if kind == pipe.Kind.AUDIO:
            yield Audio(np.frombuffer(data, "<i2"), pipe.RATE)
            return
        text = data.decode(errors="replace")
        match pipe.Kind(kind):
            case pipe.Kind.READY:
                yield Session(None, {"livekit_agents": text})
                self.step_done(_READY)
            case pipe.Kind.ENVIRONMENT:
                self.scrubber.add_environment(json.loads(text))
            case pipe.Kind.ACTION:
                name, *fields = json.loads(text)
                yield _ACTIONS[name](*fields)
            case pipe.Kind.CLEAR:
                yield Clear()
            case pipe.Kind.AGENT_WORDS if text:
                self.add_words(text)
            case pipe.Kind.AGENT_WORDS:
                self.end_words()
            case pipe.Kind.CALLER_WORDS:
                yield Transcript(text, "caller")
            case pipe.Kind.ERROR if not self._options.ignore_errors:
                yield classify(f"the agent reported an error: {text}")
            case pipe.Kind.ERROR | pipe.Kind.NOTE:
                yield Note(text)
            case pipe.Kind.OVERLOADED:
                yield Note(_OVERLOADED, warning=True)
            case pipe.Kind.CRASH:
                yield classify(f"{self._file.name} crashed: {text}")
            case pipe.Kind.HANG_UP:
                yield HangUp()


KIND = Kind(
    "A LiveKit agent file, run here with no server",
    LiveKitFileAgent,
    LiveKitAgentOptions,
    target="FILE",
    extra=Extra("livekit-agent", ("livekit.agents",)),
    files=lambda file: with_imports([Path(file).expanduser()]),
)
