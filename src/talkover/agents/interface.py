"""What an agent is to the line: caller audio goes in, and events come out.

An agent does no pacing, playout or timing of its own. See docs/own-agent.md for writing one.
"""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from talkover.agents.decisions import Decision
from talkover.audio.pcm import Pcm

KEYPAD = "0123456789*#ABCD"  # in the order of their codes in RFC 4733
KEY_S = 0.1  # how long the caller holds a key down


@dataclass(frozen=True, eq=False)
class Audio:
    """Mono int16 samples of any length. They play at once, or after what is already queued."""

    samples: Pcm
    rate: int


@dataclass(frozen=True)
class Clear:
    """Discard the audio that has not played yet."""


@dataclass(frozen=True)
class Mark:
    """Asks for `Agent.mark_played` once the audio sent before it has played or been cleared."""

    name: str


@dataclass(frozen=True)
class Transcript:
    """Words for the record. No timing is taken from them."""

    text: str
    speaker: Literal["caller", "agent"] = "agent"


@dataclass(frozen=True)
class HangUp:
    """The agent ended the call on purpose."""


@dataclass(frozen=True)
class Failure:
    """The call broke."""

    reason: str
    busy: bool = False
    """There is no room for another call just now, as under a rate limit. The run backs off and retries."""

    fatal: bool = False
    """No other call can work either, as with a bad key or a spent quota. The run stops."""

    code: str | None = None
    """Names the cause for programs, so that none has to read `reason`."""


@dataclass(frozen=True)
class Note:
    """Anything else worth a line in the call's log, such as a message that we do not know."""

    text: str
    warning: bool = False
    """It bears on the figures, so the run's notes repeat it."""


@dataclass(frozen=True)
class RoundTrip:
    """The network's round-trip time, which is part of every latency."""

    ms: float


PacketFaultKind = Literal["lost", "late", "reordered", "lost_outbound"]  # the last are the caller's packets


@dataclass(frozen=True)
class PacketFault:
    """Packets that did not come as they were sent. A moment that they spoil is dropped."""

    kind: PacketFaultKind
    packets: int
    began_ago_s: float
    duration_s: float


@dataclass(frozen=True)
class Session:
    """The model and the settings that the server says it runs. They must hold no secret."""

    model: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ToolCall:
    """The agent began to run a tool. `name` and `arguments` are None where its framework withholds them."""

    id: str
    name: str | None
    arguments: Mapping[str, Any] | str | None  # text is read as JSON


ToolStatus = Literal["done", "error", "cancelled"]


@dataclass(frozen=True)
class ToolResult:
    """The tool call with this id has ended."""

    id: str
    result: Any = None
    status: ToolStatus = "done"


@dataclass(frozen=True)
class TurnCommitted:
    """The agent took the caller's turn to be over. `text` is what it made of the words."""

    text: str = ""


StageName = Literal["endpointing", "stt", "llm", "tts"]


@dataclass(frozen=True)
class Stage:
    """Sent when a step towards a reply ends. "llm" and "tts" count to their first output."""

    name: StageName
    duration_s: float
    ended_ago_s: float = 0.0  # where it can be sent only later


@dataclass(frozen=True)
class Transfer:
    """The agent asked for the call to be passed on, to this number or address."""

    to: str = ""


Action = ToolCall | ToolResult | TurnCommitted | Stage | Transfer  # what it does, beside its sound
Event = (
    Audio
    | Clear
    | Mark
    | Transcript
    | HangUp
    | Failure
    | Note
    | RoundTrip
    | PacketFault
    | Session
    | Decision
    | Action
)


@dataclass(frozen=True)
class Tool:
    """One that a hosted model is given. talkover answers each call of it with `result`, after `delay_s`."""

    name: str
    description: str
    parameters: Mapping[str, object]  # a JSON schema
    result: object
    delay_s: float

    @property
    def declaration(self) -> dict[str, object]:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}


@dataclass(frozen=True)
class Briefing:
    """What a suite asks of an agent that can be told."""

    answers: Literal["short", "long", "free"] = "short"
    greet: bool = True
    prompt: str | None = None  # in place of the default prompt for `answers`
    expected_s: float | None = None  # about how long the call will last
    tools: Sequence[Tool] = ()
    call_id: str = field(default_factory=lambda: uuid.uuid4().hex, compare=False)  # new for every call
    is_traced: bool = False  # the run takes its traces

    def with_call_id(self, values: Mapping[str, str]) -> dict[str, str]:
        """The values of a user's options, with the id in place of each `{call_id}`."""
        return {name: value.replace("{call_id}", self.call_id) for name, value in values.items()}


class Agent:
    """One call's connection to an agent. A new one is made for every call."""

    input_rate: int = 16_000
    """The rate of the frames that `hear` gets, in Hz: a multiple of 50."""

    sample_driven: bool = False
    """True if it emits only from within its methods and reads no clock. It then runs on a virtual one."""

    decides: bool = False
    """True for a turn detector, which emits decisions in place of audio."""

    continuous: bool = False
    """True if its audio comes in real time, silence included. The playout then skips silence to catch up."""

    keypad: bool = False
    """True if its protocol carries key presses as events, which `press` then sends."""

    shows_tools: bool = False
    """True if it emits every tool call and its result, so that a call with none has run no tool."""

    max_call_s: float | None = None
    """How long its provider lets a call last. A run with longer calls is refused before any is made."""

    connect_timeout_s: float | None = None
    """For one that may need over 30 s to connect."""

    phone_number: str | None = None
    """The number that it dials, if any. A run then needs the user's confirmation."""

    emit: Callable[[Event], None]
    """Sends an event to the line. Set before `connect`; call it on the event loop's thread."""

    briefing: Briefing = Briefing()

    async def connect(self) -> None:
        """Open the call. The recording starts when this returns."""

    async def hear(self, frame: Pcm, played_s: float) -> None:
        """Take 20 ms of the caller. `played_s` is how much of the agent's own audio has been heard."""
        raise NotImplementedError("an agent must define hear(frame, played_s)")

    async def press(self, key: str) -> None:
        """Send one key of the caller's, held for 100 ms. It is called between frames, and must not wait."""
        raise NotImplementedError("an agent that sets keypad must define press(key)")

    async def mark_played(self, name: str) -> None:
        """The audio before this mark has played, or was cleared."""

    async def close(self) -> None:
        """End the call. Called once, also after a failure."""
