"""What an agent is to the line: caller audio goes in, and events come out.

An agent does no pacing, playout or timing of its own. See docs/own-agent.md for writing one.
"""

from collections.abc import Callable, Mapping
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


Event = (
    Audio | Clear | Mark | Transcript | HangUp | Failure | Note | RoundTrip | PacketFault | Session | Decision
)


@dataclass(frozen=True)
class Briefing:
    """What a suite asks of an agent that can be told."""

    answers: Literal["short", "long", "free"] = "short"
    greet: bool = True
    prompt: str | None = None  # in place of the default prompt for `answers`
    expected_s: float | None = None  # about how long the call will last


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
