"""A call's log: one type for each kind of entry. docs/formats.md describes them."""

from collections.abc import Sequence
from typing import Literal, NotRequired, ReadOnly, cast, get_args, get_type_hints

from talkover.agents.interface import PacketFaultKind, StageName, ToolStatus
from talkover.core.spans import Span
from talkover.core.typed import Stored, as_type


class Entry(Stored):
    type: ReadOnly[str]
    at_s: float  # a position in the recording


Log = list[Entry]


class LineEntry(Entry):
    type: Literal["line"]
    item: str
    kind: str  # "turn", or the kind of stimulus
    text: str | None
    end_s: float
    speech: list[Span]
    keys: NotRequired[str]
    ends_turn: NotRequired[bool]  # for a turn, in the end-of-turn suite
    offset_s: NotRequired[float | None]  # for a stimulus: how long after the anchor it was due
    anchor_s: NotRequired[float | None]  # and where the reply that it was aimed at began
    aimed_at: NotRequired[str]  # the kind of that anchor, where the script named one
    queued_s: NotRequired[float]  # and how much of the agent's audio had arrived and not yet played


class ReplyEntry(Entry):
    type: Literal["reply"]
    item: str
    start_s: float
    has_controls: bool


class DroppedEntry(Entry):
    type: Literal["dropped"]
    item: str
    reason: str
    offset_s: float | None
    anchor_s: float | None


class UnsaidEntry(Entry):
    """A line of the caller's that a hang-up came before."""

    type: Literal["unsaid"]
    item: str
    text: str | None
    pauses: int
    ends_turn: bool


HoldingSign = Literal["words", "script", "tool", "sound"]


class HoldingEntry(Entry):
    """A reply that the caller took for a holding line."""

    type: Literal["holding"]
    start_s: float
    end_s: float
    known_by: HoldingSign


class SilenceEntry(Entry):
    """The script had the caller stay silent where a turn was due."""

    type: Literal["silence"]
    item: str


Ending = Literal["completed", "diverged", "turn_limit", "hung_up", "silent", "misread"]


class EndingEntry(Entry):
    """How a call that followed the agent came to its end."""

    type: Literal["ending"]
    ending: Ending


class GaveUpEntry(Entry):
    type: Literal["gave_up_waiting"]


class ClearEntry(Entry):
    type: Literal["clear"]
    discarded_s: float
    idle_s: NotRequired[float]  # since the last of the agent's audio played


class TranscriptEntry(Entry):
    type: Literal["transcript"]
    speaker: str
    text: str


TRANSCRIPT = "transcript"  # the source of words that no recogniser heard


class HeardEntry(Entry):
    """What the caller took the agent to have said, while the call went on."""

    type: Literal["heard"]
    start_s: float
    end_s: float
    text: str
    source: str  # "transcript", or the recogniser's name


ChosenBy = Literal[
    "phrase", "meaning", "model", "written_by_model", "asked_again", "read_back", "stock_phrase", "no_match"
]


class ChoiceEntry(Entry):
    """How the caller came to the line that it says next."""

    type: Literal["choice"]
    item: str
    by: ChosenBy
    because: str  # the phrase that matched, or the agent's words that it went by
    confidence: NotRequired[float]  # of a choice by meaning, from 0 to 1
    sets: NotRequired[dict[str, str]]  # values that the script could not know, such as a picked option


class NoteEntry(Entry):
    type: Literal["note"]
    text: str
    warning: NotRequired[bool]  # the run's notes repeat it


class SessionEntry(Entry):
    type: Literal["session"]
    model: str | None
    settings: dict[str, object]  # as the server reported them


class HangUpEntry(Entry):
    type: Literal["hang_up"]
    unplayed_s: NotRequired[float]  # the agent's audio that was still queued


class DetectorEntry(Entry):
    type: Literal["detector"]


class DecisionEntry(Entry):
    type: Literal["decision"]
    kind: Literal["eot", "interruption"]


class LateSendEntry(Entry):
    type: Literal["late_send"]
    late_ms: float


class PacingEntry(Entry):
    type: Literal["pacing"]
    p50_ms: float
    p99_ms: float
    max_ms: float


class RoundTripEntry(Entry):
    type: Literal["round_trip"]
    ms: float


class PacketFaultEntry(Entry):
    type: Literal["packet_fault"]
    kind: PacketFaultKind
    packets: int
    end_s: float


class LoadEntry(Entry):
    type: Literal["load"]
    open_calls: int


class AudioEntry(Entry):
    """The agent's first."""

    type: Literal["audio"]
    rate: int  # as it was declared


class OtherRateEntry(Entry):
    type: Literal["other_rate"]
    declared: int
    likely: int


class CallEntry(Entry):
    type: Literal["call"]
    id: str
    started_at: float  # the wall-clock time of the recording's start, in seconds since 1970
    connect_s: NotRequired[float]  # how long the agent took to take the call


class ToolsShownEntry(Entry):
    """The agent reports every tool call, so a call with none has run no tool."""

    type: Literal["tools_shown"]


class ToolCallEntry(Entry):
    type: Literal["tool_call"]
    id: str
    name: str | None  # None where it is withheld, as are the arguments
    arguments: dict[str, object] | None


class ToolResultEntry(Entry):
    type: Literal["tool_result"]
    id: str
    result: object
    status: ToolStatus


class CommitEntry(Entry):
    type: Literal["turn_committed"]
    text: str


class StageEntry(Entry):
    """It is logged where it ends."""

    type: Literal["stage"]
    name: StageName
    duration_s: float


class TransferEntry(Entry):
    type: Literal["transfer"]
    to: str


Problem = Literal["missing", "late", "repeated", "malformed"]


class BadEventEntry(Entry):
    type: Literal["bad_event"]
    problem: Problem
    event: str  # its kind, such as "ToolCall" or "trace"


class StateEntry(Entry):
    """What the user's own system held after the call."""

    type: Literal["state"]
    call_id: str
    state: NotRequired[dict[str, object]]
    error: NotRequired[str]  # why it is not known


def _name(entry_type: type[Entry]) -> str:
    return str(get_args(get_type_hints(entry_type)["type"])[0])


def entries[E: Entry](events: Sequence[Entry], entry_type: type[E]) -> list[E]:
    name = _NAMES[entry_type]
    return [cast(E, event) for event in events if event["type"] == name]


def late_sends(events: Log) -> list[Span]:
    """Each stretch for which a frame was overdue."""
    return [Span(e["at_s"], e["at_s"] + e["late_ms"] / 1000) for e in entries(events, LateSendEntry)]


def validate_log(data: object) -> Log:
    """Raises pydantic's ValidationError. An entry of a type that we do not know is kept."""
    return [as_type(_TYPES.get(entry["type"], Entry), entry) for entry in as_type(Log, data)]


_TYPES: dict[str, type[Entry]] = {
    _name(value): value
    for name, value in dict(globals()).items()
    if name.endswith("Entry") and name != "Entry"
}
_NAMES = {entry_type: name for name, entry_type in _TYPES.items()}
