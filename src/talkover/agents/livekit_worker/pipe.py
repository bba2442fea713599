"""The messages between the adapter and the worker: a kind, a length, and that many bytes."""

import enum
import json
import os
import struct
import sys
import threading
import traceback
from collections.abc import Iterator

METADATA = "TALKOVER_METADATA"  # the environment variable that holds the job's
RATE = 24_000  # both ways, as in a room
HEADER = struct.Struct("!BI")


class Kind(enum.IntEnum):
    AUDIO = 1
    KEY = 2
    READY = 3  # with the version of livekit-agents
    CLEAR = 4
    AGENT_WORDS = 5
    CALLER_WORDS = 6
    NOTE = 7
    ERROR = 8  # the session goes on, but its silence would not be its choice
    CRASH = 9
    HANG_UP = 10
    OVERLOADED = 11
    ENVIRONMENT = 12  # as JSON
    ACTION = 13  # as JSON: the name of one of talkover's events, and then its fields


def pack(kind: Kind, data: bytes) -> bytes:
    return HEADER.pack(kind, len(data)) + data


def describe(error: BaseException) -> str:
    """With the last line of the agent's file that it went through."""
    frames = traceback.extract_tb(getattr(error, "__traceback__", None))
    lines = [frame.lineno for frame in frames if frame.filename == sys.argv[0]]
    return f"{type(error).__name__}: {error}" + (f" (line {lines[-1]})" if lines else "")


class Pipe:
    """The worker's end. It takes over standard input and output, and the agent prints to standard error."""

    def __init__(self) -> None:
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._lock = threading.Lock()
        self._environment: dict[str, str] = {}
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, kind: Kind, data: bytes = b"") -> None:
        with self._lock:
            self._output.write(pack(kind, data))
            self._output.flush()

    def say(self, kind: Kind, text: str) -> None:
        """Only this process knows the keys that the agent has loaded, so it first tells the adapter."""
        if (environment := dict(os.environ)) != self._environment:
            self.send(Kind.ENVIRONMENT, json.dumps(environment).encode())
            self._environment = environment
        self.send(kind, text.encode(errors="replace"))

    def act(self, *event: object) -> None:
        self.say(Kind.ACTION, json.dumps(event, default=str))

    def __iter__(self) -> Iterator[tuple[Kind, bytes]]:
        while len(header := self._input.read(HEADER.size)) == HEADER.size:
            kind, length = HEADER.unpack(header)
            yield Kind(kind), self._input.read(length)
