"""A script item's own recording (`audio:`) as a clip."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from talkover.audio import speech
from talkover.audio.files import decode_mono
from talkover.audio.pcm import Pcm, levels_db, resample, runs, to_samples
from talkover.core.errors import InputError
from talkover.core.files import MB, read_bytes
from talkover.core.spans import Span, gaps
from talkover.scripts.clip import Clip
from talkover.scripts.format import Item
from talkover.scripts.markup import split_line

MAX_S = 300.0
_MAX_BYTES = 250 * MB
_LEAD_S, _TRAIL_S = 0.02, 0.1
_UNDER_PEAK_DB = 35.0


def recorded_clip(item: Item, path: Path) -> Clip:
    """Trimmed to its sound, since a stop is timed from a clip's first sample."""
    data = read_bytes(path, _MAX_BYTES)
    samples, rate = decode_mono(data, str(path), MAX_S)
    track = resample(samples, rate, speech.RATE)
    spans = [] if item.kind == "noise" else speech.detect_speech(track).spans
    if not spans and item.kind in ("noise", "backchannel"):  # Silero misses many a hum
        spans = _sound(track)
    if not spans:
        raise InputError(f"{path}: no speech was found in it. Check that it is the right recording.")
    whole = Span(spans[0].start, spans[-1].end)
    first = to_samples(max(0.0, whole.start - _LEAD_S), rate)
    segments = gaps(_pauses(item, gaps(spans, whole), path), whole)
    return Clip(
        samples[first : to_samples(whole.end + _TRAIL_S, rate)],
        rate,
        tuple(segment.shift(-first / rate).rounded() for segment in segments),
        hashlib.sha256(data).hexdigest(),
    )


def _sound(track: Pcm) -> list[Span]:
    levels = levels_db(track, speech.RATE // 200, remove_offset=True)
    loud = runs(levels > max(levels.max(initial=-90) - _UNDER_PEAK_DB, -70))
    return [Span(loud[0][0] / 200, loud[-1][1] / 200)] if loud else []


def _pauses(item: Item, silences: Sequence[Span], path: Path) -> list[Span]:
    """Every long enough silence or, where the text marks its pauses, that many of the longest."""
    found = [silence for silence in silences if silence.duration >= item.min_pause_s]
    marked = len(split_line(item.text)[1]) if item.text else 0
    if len(found) < marked:
        raise InputError(
            f"{path}: has {len(found)} silences of {item.min_pause_s:g} s or more, but the text marks "
            f"{marked} pauses. Remove a marker, or lower 'min_pause_s'."
        )
    return sorted(found, key=lambda silence: -silence.duration)[: marked or None]
