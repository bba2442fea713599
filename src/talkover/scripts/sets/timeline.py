"""Placing a script's lines on two channels. Positions are samples at 48 kHz, at the edges of speech."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from talkover.audio.kaiser import resample_kaiser
from talkover.audio.pcm import Pcm, to_samples
from talkover.scripts.clip import Clip
from talkover.scripts.format import Item, Script
from talkover.scripts.voiced import ScriptSource

RATE = 48_000
CHANNELS = {"caller": 1, "agent": 2}
MAX_S = 3600.0
_FIRST_OFFSET_S, _NEXT_OFFSET_S = 2.0, 5.0  # as in a live call


class Segment(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(eq=False)
class Placed:
    item: Item
    clip: Clip
    audio: Pcm
    audio_start: int  # below 0 where the clip's leading silence has no room
    segments: list[Segment]
    uncut_end: int
    cut_at: int | None = None
    dropped: list[Segment] = field(default_factory=list)

    @property
    def channel(self) -> int:
        return CHANNELS[self.item.speaker]

    @property
    def start(self) -> int:
        return self.segments[0].start

    @property
    def end(self) -> int:
        return self.segments[-1].end


def offset_s(script: Script, item: Item) -> float:
    """How long after the start of the line that it overlaps an item starts."""
    if item.offset_s is not None or script.on_cekura_schedule:
        return item.offset_s or 0.0
    earlier = [other for other in script.items[: script.items.index(item)] if other.into == item.into]
    return offset_s(script, earlier[-1]) + _NEXT_OFFSET_S if earlier else _FIRST_OFFSET_S


def place(
    file: ScriptSource, call_id: str, clips: Mapping[str, Clip], texts: Mapping[str, Sequence[str]]
) -> list[Placed]:
    """`clips` and the `texts` of their segments are by the item's id."""
    placed: dict[str, Placed] = {}
    for item in file.script.items:
        clip, onset = clips[item.id], _onset(file, call_id, item, placed)
        edges = [(to_samples(start, RATE), to_samples(end, RATE)) for start, end in clip.segments]
        shift = onset - edges[0][0]
        segments = [Segment(a + shift, b + shift, t) for (a, b), t in zip(edges, texts[item.id], strict=True)]
        if segments[-1].end > MAX_S * RATE:
            raise file.error(item, f"the call goes over the limit of {MAX_S:g} s here. Split the script.")
        audio = resample_kaiser(clip.samples, clip.rate, RATE).copy()
        placed[item.id] = Placed(item, clip, audio, shift, segments, segments[-1].end)
        if item.kind == "barge_in":
            _cut(placed[str(item.into)], onset + to_samples(item.stop_delay_s, RATE), item.fade_s)
    lines = list(placed.values())
    for number, line in enumerate(lines):
        for other in lines[:number]:
            if other.channel == line.channel and other.start < line.end and line.start < other.end:
                raise file.error(
                    line.item,
                    f"in call {call_id}, the {line.item.speaker} is still saying '{other.item.id}'. "
                    "Move one of the two.",
                )
    return lines


def _onset(file: ScriptSource, call_id: str, item: Item, placed: Mapping[str, Placed]) -> int:
    script = file.script
    if item.kind == "turn":
        if not placed:
            return to_samples(script.timing.start_s, RATE)
        previous_end = placed[item.after].end if item.after else max(line.end for line in placed.values())
        return previous_end + to_samples(script.gap_before(item, call_id), RATE)
    overlapped = placed[str(item.into)]
    if item.offset_from_end_s is None:
        onset = overlapped.start + to_samples(offset_s(script, item), RATE)
    else:
        onset = overlapped.end - to_samples(item.offset_from_end_s, RATE)
    needs_until = onset + (to_samples(item.stop_delay_s, RATE) if item.kind == "barge_in" else 0)
    leaves_nothing = item.kind == "barge_in" and needs_until == overlapped.start
    if onset < overlapped.start or needs_until >= overlapped.end or leaves_nothing:
        raise file.error(
            item,
            f"in call {call_id}, '{overlapped.item.id}' lasts "
            f"{(overlapped.end - overlapped.start) / RATE:.2f} s, and this "
            f"{'cut-in stops it' if item.kind == 'barge_in' else 'starts'} at "
            f"{(needs_until - overlapped.start) / RATE:.2f} s. Change the offset, or lengthen that line.",
        )
    return onset


def _cut(line: Placed, at: int, fade_s: float) -> None:
    kept = at - line.audio_start
    fade = min(to_samples(fade_s, RATE), kept)
    tail = line.audio[kept - fade : kept]
    tail[:] = np.rint(tail * np.linspace(1, 0, fade, endpoint=False))
    line.audio[kept:] = 0
    line.cut_at = at
    line.dropped[:0] = [segment for segment in line.segments if segment.start >= at]
    line.segments = [s._replace(end=min(s.end, at)) for s in line.segments if s.start < at]


def mix(lines: Sequence[Placed], tail_s: float) -> dict[int, Pcm]:
    """Both channels, of one length."""
    length = max(max(p.end + to_samples(tail_s, RATE), p.audio_start + len(p.audio)) for p in lines)
    channels = {channel: np.zeros(length, np.int32) for channel in CHANNELS.values()}
    for line in lines:
        start, end = line.audio_start, line.audio_start + len(line.audio)
        channels[line.channel][max(0, start) : end] += line.audio[max(0, -start) :]
    return {channel: summed.clip(-32768, 32767).astype(np.int16) for channel, summed in channels.items()}
