"""Kyutai's Moshi and NVIDIA's PersonaPlex. The first byte of each binary message says what it is."""

from collections.abc import Iterable

from pydantic import Field
from websockets.frames import Close

from talkover.agents import remote
from talkover.agents.adapters.opus import RATE, OggOpus
from talkover.agents.faults import Fault, classify
from talkover.agents.interface import Audio, Event, Failure
from talkover.agents.keys import Keys
from talkover.agents.kind import Extra, Kind
from talkover.agents.prompts import prompt_for
from talkover.agents.web import check_address, with_query
from talkover.agents.websocket import SocketAgent, SocketOptions
from talkover.agents.wire import Message
from talkover.audio.pcm import Pcm

HANDSHAKE, AUDIO, TEXT, _ERROR, _PING = b"\0", b"\1", b"\2", b"\5", b"\6"


class MoshiOptions(SocketOptions):
    prompt: str | None = Field(None, description="PersonaPlex's prompt, in place of the default ones")
    voice: str = Field("NATF2.pt", description="PersonaPlex's voice")
    max_lag_ms: int = Field(
        1_000, ge=0, description="fail a call whose audio falls this far behind; 0 never does"
    )


class MoshiAgent(SocketAgent):
    input_rate = RATE
    continuous = paced = True

    def __init__(self, url: str, options: MoshiOptions, keys: Keys) -> None:
        check_address(url, ("ws", "wss"), "moshi:ws://localhost:8998/api/chat")
        super().__init__(url, options, keys)
        self.max_lag_s = options.max_lag_ms / 1000
        self._options = options
        self._codec = OggOpus()

    async def locate(self) -> None:
        """PersonaPlex needs both of these, and Moshi reads neither."""
        prompt = prompt_for(self.briefing, self._options.prompt)
        self.url = with_query(self.url, text_prompt=prompt, voice_prompt=self._options.voice)

    async def handshake(self) -> None:
        if not await self.wait_for_step("the handshake", remote.HANDSHAKE_TIMEOUT_S):
            reason = (
                f"no handshake within {remote.HANDSHAKE_TIMEOUT_S:g} s; the server takes one call at a time"
            )
            raise Fault(Failure(reason, busy=True))

    async def send_audio(self, frame: Pcm) -> None:
        if pages := self._codec.encode(frame):
            await self.send(AUDIO + pages)

    def decode(self, message: Message) -> Iterable[Event]:
        if not isinstance(message, bytes):
            raise ValueError("it is text, and this protocol has only binary messages")
        kind, body = message[:1], message[1:]
        if kind == AUDIO:
            yield from (Audio(samples, RATE) for samples in self._codec.decode(body))
        elif kind == TEXT:
            self.add_words(body.decode(errors="replace"))
        elif kind == HANDSHAKE:
            self.step_done("the handshake")
        elif kind == _ERROR:
            yield classify(f"the server reported {body.decode(errors='replace')}")
        elif kind != _PING:
            yield from self.unknown(kind.hex())

    def closed(self, close: Close) -> Failure:
        return Failure(f"the server closed the connection with code {close}; its own log says why")


KIND = Kind(
    "A Moshi or PersonaPlex server, full-duplex",
    MoshiAgent,
    MoshiOptions,
    target="URL",
    default_target="ws://localhost:8998/api/chat",
    extra=Extra("moshi", ("sphn",)),
)
