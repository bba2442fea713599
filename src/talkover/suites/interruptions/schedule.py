"""When each stimulus is due, counted from the start of the agent's reply."""

from talkover.scripts.format import Item, Script

SEARCH_S = 0.5  # how long after its target a stimulus may wait for the agent to be speaking
CONTROL_OFFSETS_S = (1.0, 2.0, 2.5, 3.0, 5.0, 7.5, 10.0)
_CEKURA_BACKCHANNELS_S = (2.5, 5.0, 7.5, 10.0)
_DEFAULT_S = 2.0
_NEAR_THE_END_S = 3.0  # a live reply's end cannot be known beforehand


def kind_of(item: Item) -> str:
    return "cut_in" if item.kind == "barge_in" else item.kind


def offset_s(script: Script, item: Item, already_played: int = 0) -> float | None:
    """`already_played` counts the stimuli that this reply has had. None is beyond the schedule."""
    if script.on_cekura_schedule and item.kind != "barge_in":
        return next(iter(_CEKURA_BACKCHANNELS_S[already_played:]), None)
    if item.offset_from_end_s is not None:
        return _NEAR_THE_END_S
    if script.on_cekura_schedule:
        written = item.offset_s or 0.0
        return 1.0 if written < 1.5 else 2.0 if written < 2.5 else 3.0
    if item.offset_s is not None:
        return item.offset_s
    earlier = [other for other in script.stimuli[: script.stimuli.index(item)] if other.into == item.into]
    return (offset_s(script, earlier[-1]) or 0.0) + 5.0 if earlier else _DEFAULT_S


def control_offsets_s(script: Script) -> list[float]:
    own = [] if script.on_cekura_schedule else [offset_s(script, item) or 0.0 for item in script.stimuli]
    return sorted({*CONTROL_OFFSETS_S, *own})
