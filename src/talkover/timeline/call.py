"""The one account of a call. `from_live` and `from_audio` build it, and it holds no samples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Literal, NamedTuple

from talkover.agents.interface import StageName, ToolStatus
from talkover.audio.transcribe import Word
from talkover.calls.log import BadEventEntry, CommitEntry, LineEntry, Log, TransferEntry, entries
from talkover.core.spans import Span, Timeline
from talkover.platforms.log import Ending

Sign = Literal["clear", "sudden_end", "said_again", "timing", "kept_going", "own_end"]
DefectKind = Literal[
    "no_speech",
    "choppy",
    "self_interruption",
    "repeated_reply",
    "cut_off",
    "clipped_start",
    "wrong_speed",
    "garbled",
    "too_quiet",
    "voice_changed",
    "clicks",
    "clipping",
]
# Such speech can pass for a loud background, so these hold in a call that seems to have one.
LIKE_A_BACKGROUND: tuple[DefectKind, ...] = ("wrong_speed", "garbled")
Role = Literal["answer", "holding_line", "idle_prompt", "repeat"]
Excuse = Literal["holding_line", "caller_went_on", "counted_as_unanswered"]


class Turn(NamedTuple):
    """The caller's speech, after which a reply is due."""

    start: float
    end: float
    least_last_wait_s: float = 0.0  # if the call ends sooner after it, it may have been a goodbye
    ignored: bool = False  # it is known not to have interrupted the agent
    is_over: bool = True  # a recording may not show that the caller had finished


class Stop(NamedTuple):
    """Whether the agent gave way to a sound of the caller's."""

    stopped: bool
    after_ms: float | None = None
    sign: Sign | None = None  # what told


class Overlap(NamedTuple):
    """A sound of the caller's over the agent's speech."""

    kind: str  # "cut_in", "backchannel" or "noise"
    span: Span
    stop: Stop | None  # None if the call cannot tell
    text: str | None = None
    falls_silent: Stop | None = None  # in a recording: whether its speech soon ended, for whatever cause
    void: Literal["the_agent_had_just_finished", "too_short_to_be_a_word"] | None = None


class Reply(NamedTuple):
    """The agent's speech, over the pauses between its sentences."""

    span: Span
    role: Role
    words: str | None = None  # those that were played
    asks_to_wait: bool = False  # so the silence after it is the agent's
    is_guessed: bool = False  # a holding line that only its sound and what followed show


class Wait(NamedTuple):
    """What followed a turn, up to the caller's next speech or the end of the call."""

    turn: Turn
    until_s: float
    reply: Span | None  # the first after the turn
    talked_on: bool  # the agent spoke through the turn, or past its end, so it may not have heard it
    held: bool = False  # the reply was a holding line
    answer: Span | None = None  # the first reply that is one
    unanswered: bool = False

    @property
    def span(self) -> Span:
        return Span(self.turn.end, self.until_s)

    @property
    def met(self) -> bool:
        return self.reply is not None or self.talked_on

    @property
    def latency_s(self) -> float | None:
        return self.reply.start - self.turn.end if self.reply and self.reply.start >= self.turn.end else None


class Silence(NamedTuple):
    """A long one, in which neither side speaks."""

    span: Span
    waiting_for: Literal["agent", "caller"]
    excuse: Excuse | None = None

    @property
    def is_dead_air(self) -> bool:
        return self.waiting_for == "agent" and not self.excuse


class Defect(NamedTuple):
    """Something that is wrong with the agent's sound."""

    kind: DefectKind
    span: Span
    holes: int | None = None  # of choppy audio
    speed: float | None = None  # as a multiple of the right one
    under_db: int | None = None  # how much too quiet
    due_to: Literal["cut_in", "fade", "tone"] | None = None


class HangUp(NamedTuple):
    at_s: float
    unplayed_s: float | None  # of the speech that it cut off: 0 in the middle of a word, or None
    is_early: bool  # the caller was waiting for it, or still speaking


class ToolRun(NamedTuple):
    name: str | None  # None if it is not known, as are the arguments
    arguments: Mapping[str, object] | None
    span: Span  # of no length if its result never came
    status: ToolStatus | None = None  # and None
    result: object = None


class Actions(NamedTuple):
    """What the agent says that it did. They explain its times, and never measure them."""

    tools: Sequence[ToolRun] = ()
    shows_tools: bool = False  # it is known to report each one
    commits: Sequence[CommitEntry] = ()
    stages: Sequence[tuple[StageName, Span]] = ()
    transfers: Sequence[TransferEntry] = ()
    heard: Sequence[str] = ()  # its transcripts of the caller
    bad_events: Sequence[BadEventEntry] = ()


class Spoils(Enum):
    """What an exclusion keeps from being known."""

    EVERYTHING = auto()  # in its spans
    STIMULI = auto()  # there was no speech to play one into
    STOPS = auto()
    SUDDEN_ENDS = auto()  # a stop that only such an end shows
    MISSED_REPLIES = auto()  # a turn that seems to have got none may have
    REPLIES = auto()
    TURN_TAKING = auto()  # the call is over
    BLAME = auto()  # the agent had taken its leave
    OVERLAP = auto()  # the caller brought it about
    TIMES = auto()  # the edges of speech moved
    WORDS = auto()  # some speech is gone


class Exclusion(NamedTuple):
    reason: str  # as a dropped moment gives it
    spoils: Spoils
    spans: Timeline


@dataclass(frozen=True, eq=False)
class CallTimeline:
    duration_s: float
    caller: Timeline  # each side's speech
    agent: Timeline
    stretches: Timeline  # the agent's speech, joined over its breaths
    overlaps: Sequence[Overlap] = ()
    replies: Sequence[Reply] = ()
    waits: Sequence[Wait] = ()  # one for each turn
    silences: Sequence[Silence] = ()
    gone_silent_s: float | None = None  # its last word, if it never answered again
    defects: Sequence[Defect] = ()
    other_sounds: Timeline = field(default_factory=Timeline)  # its music or ringing
    masked: Timeline = field(default_factory=Timeline)  # where a background is too loud to measure the agent
    exclusions: Sequence[Exclusion] = ()

    # A live call has these.
    events: Log = field(default_factory=list)
    actions: Actions = field(default_factory=Actions)
    hang_up: HangUp | None = None
    caller_sound: Timeline = field(default_factory=Timeline)  # all that is audible, speech or not
    unclear: Timeline = field(default_factory=Timeline)  # where other sound may hide a soft word
    cuts: Sequence[float] = ()  # where the agent's speech ends in a loud sound

    # Only a recording has these.
    caller_words: Sequence[Word] = ()
    has_all_words: bool = False
    ending: Ending | None = None  # by its platform's log, which also gives it `actions` and `hang_up`
    talk_overs: Sequence[Span] = ()
    collision: Span | None = None  # the caller's first stretch, if both sides began the call at once

    @cached_property
    def lines(self) -> list[LineEntry]:
        return entries(self.events, LineEntry)

    @property
    def sent_no_speech(self) -> bool:
        """If so, it may well have answered where it seems not to have."""
        return any(defect.kind == "no_speech" for defect in self.defects)

    @property
    def is_mostly_clear(self) -> bool:
        return is_mostly_clear(self.masked, self.duration_s)

    def spans_of(self, kind: DefectKind) -> Timeline:
        """Those defects that no background puts in doubt."""
        return Timeline(d.span for d in self.defects if d.kind == kind and not self.masked.at(d.span.start))

    def overlap_at(self, t: float) -> Overlap | None:
        return next((overlap for overlap in self.overlaps if overlap.span.start == t), None)


def is_mostly_clear(masked: Sequence[Span], duration_s: float) -> bool:
    """Whether enough of a call can be heard to say that it has no fault."""
    return sum(end - start for start, end in masked) < duration_s / 2
