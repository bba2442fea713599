"""Deepgram Flux, a speech-to-text service that also says when turns start and end."""

from collections.abc import Iterable

from pydantic import Field

from talkover.agents import defaults, web
from talkover.agents.decisions import Decision
from talkover.agents.faults import classify, describe
from talkover.agents.interface import Event, Note, Session, Transcript
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.provider import ProviderAgent, ProviderOptions
from talkover.agents.websocket import SocketOptions
from talkover.agents.wire import Message, pcm_bytes, read_json
from talkover.audio.pcm import Pcm


class FluxOptions(SocketOptions):
    url: str | None = Field(None, description="another server that speaks this protocol")
    threshold: float = Field(0.7, ge=0.5, le=1, description="how sure it must be that a turn is over")
    silence_ms: int = Field(
        5000, ge=500, le=60_000, description="the silence that ends a turn however unsure it is"
    )

    def connection(self) -> ProviderOptions:
        return ProviderOptions(url=self.url, header=self.header, prompt=None, voice=None, max_call_s=None)

    def needs_keys(self, target: str) -> bool:
        return self.connection().needs_keys(target)


class FluxAgent(ProviderAgent):
    named_as = "flux:MODEL"
    decides = True

    def __init__(self, model: str, options: FluxOptions, keys: Keys) -> None:
        super().__init__(defaults.FLUX, options.connection(), keys, "Authorization: Token")
        self._session = Session(
            model, {"eot_threshold": options.threshold, "eot_timeout_ms": options.silence_ms}
        )
        audio = {"encoding": "linear16", "sample_rate": self.input_rate}
        query = {"model": model, **audio, **self._session.settings}
        self.url = web.with_query(self.url, **{name: str(value) for name, value in query.items()})

    async def handshake(self) -> None:
        await self.expect("Connected")
        self.report(self._session)  # as asked for, since the server echoes nothing

    async def send_audio(self, frame: Pcm) -> None:
        await self.send(pcm_bytes(frame))

    async def say_goodbye(self) -> None:
        await self.send({"type": "CloseStream"})

    def decode(self, message: Message) -> Iterable[Event]:
        event = read_json(message)
        match event.get("type"), event.get("event"):
            case "TurnInfo", "StartOfTurn":
                yield Decision("interruption")
            case "TurnInfo", "EndOfTurn":
                yield Decision("eot")
                yield Transcript(str(event.get("transcript", "")), "caller")
            case "TurnInfo", _:
                pass
            case "Connected", _:
                self.step_done("Connected")
            case "Warning", _:
                yield Note(f"the server reported {describe(event)}")
            case "Error", _:
                yield classify(f"the server reported {describe(event)}")
            case kind, _:
                yield from self.unknown(kind)


KIND = Kind(
    "Deepgram Flux, as a turn detector",
    FluxAgent,
    FluxOptions,
    target="MODEL",
    default_target=defaults.FLUX.model,
    keys=("DEEPGRAM_API_KEY",),
)
