"""Finding a line's segments by Cekura's rule, in a clip whose renderer does not report them."""

from itertools import pairwise

import numpy as np

from talkover.audio.pcm import Pcm, levels_db, runs
from talkover.core.errors import InputError
from talkover.core.spans import Span

_PER_S = 100  # frames
_PAD_FRAMES = 20
_OVER_FLOOR_DB = 8.0
_MIN_RUN = 3
_CLEARLY_SHORTER = 0.75
_FIX = "Set 'splice_breaks: true' on the line, which makes its pauses exact."


def loud_runs(samples: Pcm, rate: int) -> list[Span]:
    """Runs of three or more 10 ms frames that stand 8 dB over the quietest tenth. Raises with none."""
    frame = rate // _PER_S
    levels = levels_db(np.pad(samples, _PAD_FRAMES * frame), frame)
    found = [
        Span((start - _PAD_FRAMES) / _PER_S, min((end - _PAD_FRAMES) / _PER_S, len(samples) / rate))
        for start, end in runs(levels > np.percentile(levels, 10) + _OVER_FLOOR_DB)
        if end - start >= _MIN_RUN
    ]
    if not found:
        raise InputError("the line's clip holds no speech. Reword the line.")
    return found


def find_segments(samples: Pcm, rate: int, pauses: int, min_pause_s: float) -> tuple[Span, ...]:
    """The speech on either side of the clip's `pauses` longest gaps."""
    found = loud_runs(samples, rate)
    lengths = [round(after.start - before.end, 2) for before, after in pairwise(found)]
    longest_first = sorted(range(len(lengths)), key=lambda i: -lengths[i])
    chosen, others = longest_first[:pauses], longest_first[pauses:]
    if (long_enough := sum(lengths[i] >= min_pause_s for i in chosen)) < pauses:
        raise InputError(
            f"the voice made {long_enough} of {pauses} pauses last {min_pause_s:g} s or more. {_FIX}"
        )
    if chosen and others and lengths[others[0]] > _CLEARLY_SHORTER * lengths[chosen[-1]]:
        raise InputError(
            f"a gap of {lengths[others[0]]:g} s in the speech cannot be told from a pause of "
            f"{lengths[chosen[-1]]:g} s. Lengthen the pause, or reword the line."
        )
    edges = [-1, *sorted(chosen), len(found) - 1]
    return tuple(Span(found[before + 1].start, found[last].end) for before, last in pairwise(edges))
