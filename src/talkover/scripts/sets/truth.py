"""What a built call holds, and where: its labels, its planted events, and its entry in ground_truth.json."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from talkover.audio.edges import sounds
from talkover.core.gold import SPEAKERS
from talkover.core.spans import Span, gaps
from talkover.scripts.format import Script
from talkover.scripts.markup import split_line
from talkover.scripts.sets.timeline import RATE, Placed, Segment

Json = dict[str, Any]

TURN, CUT_IN = "Normal Turn", "Floor-taking Competitive Interruption"
_LABELS = {"backchannel": "Acknowledgement Backchannel", "noise": "Non-Speech Noise"}
# Each list of planted events, and its key among the counts.
PLANTED = {
    "eot_positive": "eot_pos",
    "eot_negative": "eot_neg",
    "int_positive": "int_pos",
    "int_negative": "int_neg",
}


def annotations(lines: Sequence[Placed], speaker: int) -> list[Json]:
    """One label a segment, in time order."""
    marks = [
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


def planted(lines: Sequence[Placed]) -> Json:
    """Worked out from the placed lines and not from their labels, so that the gold builder can prove it."""
    events: dict[str, list[Json]] = {name: [] for name in PLANTED}
    for speaker in SPEAKERS:
        for name, times in _events(lines, speaker):
            keys = ("time_s",) if len(times) == 1 else ("start_s", "end_s")
            seconds = {key: round(t / RATE, 4) for key, t in zip(keys, times, strict=True)}
            events[name].append({"speaker": speaker, **seconds})

    def counts(*speakers: int) -> dict[str, int]:
        return {short: sum(e["speaker"] in speakers for e in events[name]) for name, short in PLANTED.items()}

    return {**events, "counts": {"all": counts(*SPEAKERS), "speaker_1": counts(1), "speaker_2": counts(2)}}


def _events(lines: Sequence[Placed], speaker: int) -> Iterator[tuple[str, tuple[int, ...]]]:
    own = [line for line in lines if line.channel == speaker]
    floor = [line for line in lines if line.item.kind not in _LABELS]
    mine = sorted(s for line in floor if line.channel == speaker for s in line.segments)
    theirs = [s for line in floor if line.channel != speaker for s in line.segments]
    asides = sorted(s for line in own if line.item.kind in _LABELS for s in line.segments)
    for segment in mine:
        t = segment.end
        resumes = next((s.start for s in mine if s.start > t), None)
        if resumes is None or any(s.start < resumes and t < s.end and s.start != t for s in theirs):
            yield "eot_positive", (t,)
        else:
            yield "eot_negative", (t, min([resumes, *(s.start for s in asides if s.start > t)]))
    yield from (("int_positive", (line.start,)) for line in own if line.item.kind == "barge_in")
    yield from (("int_negative", (s.start, s.end)) for s in asides)


def items(script: Script, call_id: str, lines: Sequence[Placed]) -> list[Json]:
    by_id = {line.item.id: line for line in lines}
    described = []
    for line in lines:
        item, host = line.item, by_id.get(line.item.into or "")
        described.append(
            {
                "id": item.id,
                "speaker": item.speaker,
                "channel": line.channel,
                "kind": item.kind,
                "text": item.text,
                "speed": item.speed,
                "gap_s": None if host or line is lines[0] else script.gap_before(item, call_id),
                "offset_s": (line.start - host.start) / RATE if host else None,
                "offset_from_end_s": (host.uncut_end - line.start) / RATE if host else None,
                "render_sha256": line.clip.sha256,
                "onset_s": line.start / RATE,
                "end_s": line.end / RATE,
                "cut_at_s": line.cut_at and line.cut_at / RATE,
                "uncut_end_s": line.cut_at and line.uncut_end / RATE,
                "segments": [_segment(segment) for segment in line.segments],
                "dropped_segments": [segment._asdict() for segment in line.dropped],
            }
        )
    return described


def _segment(segment: Segment) -> Json:
    return segment._asdict() | {"start_s": segment.start / RATE, "end_s": segment.end / RATE}


def pauses(line: Placed, spliced: bool) -> list[Json]:
    """The line's pauses as written and as found in its clip, and long gaps that nobody asked for."""
    item, clip = line.item, line.clip
    texts, written = split_line(item.text) if "<" in item.text and item.kind != "noise" else ([], [])
    if len(written) != len(clip.segments) - 1:  # a recording's own pauses, or a stand-in for the text
        texts, written = [""] * len(clip.segments), []
    found: list[Json] = [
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
    heard = [Span(start / clip.rate, end / clip.rate) for start, end in sounds(clip.samples, clip.rate)]
    return found + [
        {"kind": "unscripted", "start_s": gap.start, "end_s": gap.end, "detected_s": round(gap.duration, 4)}
        for segment in clip.segments
        for gap in gaps(heard, segment)
        if gap.duration >= item.min_pause_s
    ]
