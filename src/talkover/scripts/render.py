"""Turning a line into audio with its pauses inserted, and measuring those pauses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from talkover.audio import kokoro
from talkover.audio.edges import faded, normalise, sounds, trimmed
from talkover.audio.kokoro import RATE
from talkover.audio.pcm import Pcm, to_samples
from talkover.core.errors import InputError
from talkover.core.spans import Span
from talkover.scripts.clip import Clip
from talkover.scripts.markup import split_line

TOLERANCE_S = 0.03
# The voice's own gaps, after a comma or a full stop, stay clearly under the shortest written pause (0.3 s).
MAX_GAP_S = 0.2


@dataclass(frozen=True, eq=False)
class RenderedLine:
    """A voiced line at 24 kHz, and where each of its pauses was inserted."""

    samples: Pcm
    pauses: tuple[Span, ...] = ()


def render(text: str, voice: str, speed: float = 1.0) -> RenderedLine:
    """Voice the line whole: a fragment said alone ends on a falling pitch, as if the turn were over."""
    segments, pauses = split_line(text)
    waves = kokoro.speak(segments, voice, speed)
    cuts = list(accumulate(map(len, waves[:-1])))
    pieces = [trimmed(p, RATE, MAX_GAP_S) for p in np.split(normalise(np.concatenate(waves), RATE), cuts)]
    for segment, piece in zip(segments, pieces, strict=True):
        if not len(piece):
            raise InputError(f"the voice {voice} made no sound for '{segment}'. Reword it.")
    return assemble(pieces, pauses)


def assemble(pieces: Sequence[Pcm], pauses_s: Sequence[float]) -> RenderedLine:
    """Join trimmed pieces with exactly these silences."""
    parts, pauses = [pieces[0]], []
    for seconds, piece in zip(pauses_s, pieces[1:], strict=True):
        start, length = sum(map(len, parts)), to_samples(seconds, RATE)
        pauses.append(Span(start / RATE, (start + length) / RATE))
        parts += [np.zeros(length, np.int16), piece]
    return RenderedLine(np.concatenate(parts), tuple(pauses))


def measure(rendered: RenderedLine, sha256: str) -> Clip:
    """Find the speech in the audio itself, check the pauses against it, and silence everything else."""
    middles = [(pause.start + pause.end) / 2 * RATE for pause in rendered.pauses]
    found = sounds(rendered.samples, RATE)
    segments: list[tuple[int, int]] = []
    for low, high in pairwise([0.0, *middles, float(len(rendered.samples))]):
        inside = [(start, end) for start, end in found if low <= start < high]
        if not inside:
            raise InputError(f"part {len(segments) + 1} of the line came out silent. Reword it.")
        segments.append((inside[0][0], inside[-1][1]))

    first = segments[0][0]
    samples = np.zeros(segments[-1][1] - first, np.int16)
    for start, end in segments:
        samples[start - first : end - first] = faded(rendered.samples[start:end], RATE)
    clip = Clip(
        samples, RATE, tuple(Span((a - first) / RATE, (b - first) / RATE) for a, b in segments), sha256
    )

    for scripted, detected in zip(rendered.pauses, detected_pauses(clip), strict=True):
        if round(abs(detected - scripted.duration), 6) > TOLERANCE_S:
            raise InputError(
                f"a pause of {scripted.duration:g} s came out as {detected:g} s, over 30 ms off. "
                "Move it by a word, or set 'splice_breaks: true'."
            )
    return clip


def detected_pauses(clip: Clip) -> list[float]:
    return [round(after.start - before.end, 4) for before, after in pairwise(clip.segments)]
