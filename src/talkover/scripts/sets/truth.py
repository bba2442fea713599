"""What a built call holds, and where: its labels, its planted events, and its entry in ground_truth.json."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NotRequired, TypedDict

from talkover.audio.edges import sounds
from talkover.core.gold import SPEAKERS
from talkover.core.spans import Span, gaps
from talkover.scripts.format import ItemKind, Script
from talkover.scripts.markup import split_line
from talkover.scripts.sets.timeline import RATE, Placed, Segment

TURN, CUT_IN = "Normal Turn", "Floor-taking Competitive Interruption"
_LABELS = {"backchannel": "Acknowledgement Backchannel", "noise": "Non-Speech Noise"}
# Each list of planted events, and its key among the counts.
PLANTED = {
    "eot_positive": "eot_pos",
    "eot_negative": "eot_neg",
    "int_positive": "int_pos",
    "int_negative": "int_neg",
}


class Label(TypedDict):
    start_s: float
    end_s: float
    label: str
    text: str


class PlantedEvent(TypedDict):
    """A positive has `time_s`, and a negative a span."""

    speaker: int
    time_s: NotRequired[float]
    start_s: NotRequired[float]
    end_s: NotRequired[float]


class Planted(TypedDict):
    eot_positive: list[PlantedEvent]
    eot_negative: list[PlantedEvent]
    int_positive: list[PlantedEvent]
    int_negative: list[PlantedEvent]
    counts: dict[str, dict[str, int]]


class SegmentEntry(TypedDict):
    start: int
    end: int
    text: str
    start_s: NotRequired[float]  # absent from a dropped segment
    end_s: NotRequired[float]


class ItemEntry(TypedDict):
    id: str
    speaker: Literal["caller", "agent"]
    channel: int
    kind: ItemKind
    text: str
    speed: float
    gap_s: float | None
    offset_s: float | None
    offset_from_end_s: float | None
    render_sha256: str
    onset_s: float
    end_s: float
    cut_at_s: float | None
    uncut_end_s: float | None
    segments: list[SegmentEntry]
    dropped_segments: list[SegmentEntry]


class ScriptedPause(TypedDict):
    kind: Literal["break"]
    index: int
    scripted_s: float | None
    detected_s: float
    spliced: bool
    before: str
    after: str


class UnscriptedPause(TypedDict):
    kind: Literal["unscripted"]
    start_s: float
    end_s: float
    detected_s: float


def annotations(lines: Sequence[Placed], speaker: int) -> list[Label]:
    """One label a segment, in time order."""
    marks: list[Label] = [
        {
            "start_s": round(segment.start / RATE, 4),
            "end_s": round(segment.end / RATE, 4),
            "label": CUT_IN if line.item.kind == "barge_in" and not n else _LABELS.get(line.item.kind, TURN),
            "text": segment.text,
        }
        for line in lines
        if line.channel == speaker
        for n, segment in enumerate(line.segments)
    ]
    return sorted(marks, key=lambda mark: mark["start_s"])


def planted(lines: Sequence[Placed]) -> Planted:
    """Computed from the placed lines, not their labels, so that the gold can be checked against it."""
    events: dict[str, list[PlantedEvent]] = {name: [] for name in PLANTED}
    for speaker in SPEAKERS:
        for name, times in _events(lines, speaker):
            seconds = [round(t / RATE, 4) for t in times]
            if len(seconds) == 1:
                events[name].append({"speaker": speaker, "time_s": seconds[0]})
            else:
                events[name].append({"speaker": speaker, "start_s": seconds[0], "end_s": seconds[1]})

    def counts(*speakers: int) -> dict[str, int]:
        return {short: sum(e["speaker"] in speakers for e in events[name]) for name, short in PLANTED.items()}

    return Planted(
        eot_positive=events["eot_positive"],
        eot_negative=events["eot_negative"],
        int_positive=events["int_positive"],
        int_negative=events["int_negative"],
        counts={"all": counts(*SPEAKERS), "speaker_1": counts(1), "speaker_2": counts(2)},
    )


def _events(lines: Sequence[Placed], speaker: int) -> Iterator[tuple[str, tuple[int, ...]]]:
    own = [line for line in lines if line.channel == speaker]
    floor = [line for line in lines if line.item.kind not in _LABELS]
    own_speech = sorted(s for line in floor if line.channel == speaker for s in line.segments)
    other_speech = [s for line in floor if line.channel != speaker for s in line.segments]
    non_floor = sorted(s for line in own if line.item.kind in _LABELS for s in line.segments)
    for segment in own_speech:
        t = segment.end
        resumes = next((s.start for s in own_speech if s.start > t), None)
        if resumes is None or any(s.start < resumes and t < s.end and s.start != t for s in other_speech):
            yield "eot_positive", (t,)
        else:
            yield "eot_negative", (t, min([resumes, *(s.start for s in non_floor if s.start > t)]))
    yield from (("int_positive", (line.start,)) for line in own if line.item.kind == "barge_in")
    yield from (("int_negative", (s.start, s.end)) for s in non_floor)


def items(script: Script, call_id: str, lines: Sequence[Placed]) -> list[ItemEntry]:
    by_id = {line.item.id: line for line in lines}
    described: list[ItemEntry] = []
    for line in lines:
        item, overlapped = line.item, by_id.get(line.item.into or "")
        described.append(
            {
                "id": item.id,
                "speaker": item.speaker,
                "channel": line.channel,
                "kind": item.kind,
                "text": item.text,
                "speed": item.speed,
                "gap_s": None if overlapped or line is lines[0] else script.gap_before(item, call_id),
                "offset_s": (line.start - overlapped.start) / RATE if overlapped else None,
                "offset_from_end_s": (overlapped.uncut_end - line.start) / RATE if overlapped else None,
                "render_sha256": line.clip.sha256,
                "onset_s": line.start / RATE,
                "end_s": line.end / RATE,
                "cut_at_s": line.cut_at and line.cut_at / RATE,
                "uncut_end_s": line.cut_at and line.uncut_end / RATE,
                "segments": [_segment(segment) for segment in line.segments],
                "dropped_segments": [{"start": s.start, "end": s.end, "text": s.text} for s in line.dropped],
            }
        )
    return described


def _segment(segment: Segment) -> SegmentEntry:
    start, end, text = segment
    return {"start": start, "end": end, "text": text, "start_s": start / RATE, "end_s": end / RATE}


def pauses(line: Placed, spliced: bool) -> list[ScriptedPause | UnscriptedPause]:
    """The line's pauses as written and as found in its clip, and any long gaps that were not written."""
    item, clip = line.item, line.clip
    texts, written = split_line(item.text) if "<" in item.text and item.kind != "noise" else ([], [])
    if len(written) != len(clip.segments) - 1:  # a recording's own pauses, or a stand-in for the text
        texts, written = [""] * len(clip.segments), []
    found: list[ScriptedPause | UnscriptedPause] = [
        {
            "kind": "break",
            "index": index,
            "scripted_s": written[index] if written else None,
            "detected_s": round(after.start - before.end, 4),
            "spliced": spliced,
            "before": texts[index],
            "after": texts[index + 1],
        }
        for index, (before, after) in enumerate(pairwise(clip.segments))
    ]
    sounding = [Span(start / clip.rate, end / clip.rate) for start, end in sounds(clip.samples, clip.rate)]
    return found + [
        {"kind": "unscripted", "start_s": gap.start, "end_s": gap.end, "detected_s": round(gap.duration, 4)}
        for segment in clip.segments
        for gap in gaps(sounding, segment)
        if gap.duration >= item.min_pause_s
    ]
