"""Who speaks when in a mix of two voices.

The speech is cut into clips, whose embeddings are clustered. A Gaussian model of each voice's cepstra, which
also carry the sound of its line, then places the changes of speaker. Overlapped speech goes to one voice.
"""

from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talkover.audio.pcm import Floats
from talkover.audio.voice_encoder import HOP_S, clips_of, embed, frames_in, split, unit
from talkover.core.spans import Span, join

Labels = NDArray[np.intp]

_LONG_S = 0.8  # a shorter clip says too little to shape a cluster
# Two clusters are two voices if their clips are this much more alike within than across. Chance adds the
# second number, divided by the clips in the smaller cluster.
_APART, _APART_BY_CHANCE = 0.06, 0.1
_LEAST_CLIPS, _LEAST_THIRD_CLIPS = 2, 3
_NOTICE_S = 15.0  # a third voice that is heard only so early is a notice: "this call may be recorded"
_STARTS, _ROUNDS = 25, 8

_CELL_S = 0.1
_BANDS, _CEPSTRA = slice(1, 29), 20  # the telephone's bands
_SOUNDING_WITHIN_DB = 25.0
_MAX_FRAME_EVIDENCE = 4.0
_CHANGE_COSTS = ((0.0, 0.15, 0.5), (5.0, 2.0, 0.3))  # by the seconds of silence at the change


class Speakers(NamedTuple):
    number: int  # 3 stands for three or more. The rest is empty unless it is 2
    speech: Sequence[list[Span]] = ()  # of the one who speaks first, and of the other
    voices: Sequence[Floats] = ()  # their embeddings
    notice: Sequence[Span] = ()


def find_speakers(mels: Floats, speech: Sequence[Span]) -> Speakers:
    """`mels` are the whole mix's, and `speech` is that of both voices."""
    clips = clips_of(speech)
    seconds = np.array([clip.duration for clip in clips], np.float32)
    if (long := seconds > _LONG_S).sum() < 2 * _LEAST_CLIPS:
        return Speakers(0)
    embeddings = embed([frames_in(mels, clip) for clip in clips])
    notice = np.zeros(len(clips), bool)
    if (three := _distinct_voices(embeddings[long], seconds[long], 3, _LEAST_THIRD_CLIPS)) is not None:
        ends = np.array([clip.end - clips[0].start for clip in clips])
        early = [voice for voice in range(3) if ends[long][three == voice].max() < _NOTICE_S]
        if not early:
            return Speakers(3)
        notice[long] = three == early[0]
        long &= ~notice
        if _distinct_voices(embeddings[long], seconds[long], 3, _LEAST_THIRD_CLIPS) is not None:
            return Speakers(3)
    if (labels := _distinct_voices(embeddings[long], seconds[long], 2, _LEAST_CLIPS)) is None:
        return Speakers(1)
    voices = unit(_sums(embeddings[long], seconds[long], labels, 2))
    # From -1 at the first voice to 1 at the second.
    leanings = embeddings @ (voices[1] - voices[0]) / (1 - voices[0] @ voices[1])
    kept = [clip for clip, is_notice in zip(clips, notice, strict=True) if not is_notice]
    sides = _resegmented(mels, speech, kept, (leanings * np.minimum(1, seconds / _LONG_S))[~notice])
    if not all(sides):
        return Speakers(1)
    order = np.argsort([side[0].start for side in sides])
    return Speakers(
        2,
        [sides[i] for i in order],
        list(voices[order]),
        join(clips[i] for i in np.flatnonzero(notice)),
    )


def _sums(embeddings: Floats, weights: Floats, labels: Labels, count: int) -> Floats:
    sums: Floats = (np.eye(count, dtype=np.float32)[labels] * weights[:, None]).T @ embeddings
    return sums


def _distinct_voices(embeddings: Floats, seconds: Floats, count: int, least_clips: int) -> Labels | None:
    """The best of several runs of spherical k-means, unless two of its clusters are one voice."""
    if len(embeddings) < count * least_clips:
        return None
    random, runs = np.random.default_rng(0), []
    for _ in range(_STARTS):
        sums = embeddings[random.choice(len(embeddings), count, replace=False)]
        for _ in range(_ROUNDS):
            labels = (embeddings @ unit(sums).T).argmax(axis=1)
            sums = _sums(embeddings, seconds, labels, count)
        runs.append((float(np.linalg.norm(sums, axis=1).sum()), labels))
    best: Labels = max(runs, key=lambda run: run[0])[1]
    if (sizes := np.bincount(best, minlength=count)).min() < least_clips:
        return None
    sums = _sums(embeddings, np.ones_like(seconds), best, count)
    own = np.diag(sizes)  # a clip's likeness to itself is left out
    alike = (sums @ sums.T - own) / (np.outer(sizes, sizes) - own)
    are_apart = (
        (alike[a, a] + alike[b, b]) / 2 - alike[a, b] > _APART + _APART_BY_CHANCE / min(sizes[[a, b]])
        for a, b in combinations(range(count), 2)
    )
    return best if all(are_apart) else None


def _resegmented(
    mels: Floats, speech: Sequence[Span], clips: Sequence[Span], leanings: Floats
) -> list[list[Span]]:
    """Each voice's speech, decided a tenth of a second at a time."""
    cells = [cell for span in speech for cell in split(span, _CELL_S)]
    middles = np.array([(cell.start + cell.end) / 2 for cell in cells])
    clip_of = np.searchsorted([clip.start for clip in clips], middles) - 1
    inside = (clip_of >= 0) & (middles < np.array([clip.end for clip in clips])[clip_of])
    cells, by_voice = [cells[i] for i in np.flatnonzero(inside)], np.clip(leanings[clip_of[inside]], -1, 1)
    silences = np.array([after.start - before.end for before, after in pairwise(cells)])
    costs = np.interp(silences, *_CHANGE_COSTS)

    power, frames, cell_of = mels.sum(axis=1), [], []
    least = [np.quantile(frames_in(power, clip), 0.9) * 10 ** (-_SOUNDING_WITHIN_DB / 10) for clip in clips]
    for number, (cell, clip) in enumerate(zip(cells, clip_of[inside], strict=True)):
        own = range(round(cell.start / HOP_S), min(round(cell.end / HOP_S), len(power)))
        sounding = [frame for frame in own if power[frame] > least[clip]]
        frames += sounding
        cell_of += [number] * len(sounding)
    cepstra, labels = _cepstra(mels[frames]), _best_path(by_voice, costs)
    for _ in range(2):
        if np.bincount(labels[cell_of], minlength=2).min() < 2 * _CEPSTRA:
            break
        first, second = (_log_likelihoods(cepstra, cepstra[labels[cell_of] == voice]) for voice in (0, 1))
        evidence = np.clip(second - first, -_MAX_FRAME_EVIDENCE, _MAX_FRAME_EVIDENCE)
        by_cepstra = np.bincount(cell_of, evidence, len(cells)) * HOP_S / _CELL_S
        labels = _best_path(by_voice + by_cepstra, costs)
    return [join(cells[i].rounded() for i in np.flatnonzero(labels == voice)) for voice in (0, 1)]


def _cepstra(mels: Floats) -> NDArray[np.float64]:
    bands = mels[:, _BANDS]
    count = bands.shape[1]
    cosines = np.cos(np.pi / count * np.outer(np.arange(count) + 0.5, np.arange(_CEPSTRA)))
    return np.asarray(np.log(bands + bands.mean() * 1e-6) @ cosines, np.float64)


def _log_likelihoods(cepstra: NDArray[np.float64], own: NDArray[np.float64]) -> NDArray[np.float64]:
    """Under a Gaussian fitted to `own`. Its covariance leans on that of all, for a voice that says little."""
    covariance = 0.7 * np.cov(own.T) + 0.3 * np.cov(cepstra.T) + 1e-6 * np.eye(_CEPSTRA)
    offsets = cepstra - own.mean(axis=0)
    distances = np.einsum("ij,ij->i", offsets @ np.linalg.inv(covariance), offsets)
    return np.asarray(-(distances + np.linalg.slogdet(covariance)[1]) / 2)


def _best_path(evidence: NDArray[np.floating], costs: NDArray[np.float64]) -> Labels:
    """Viterbi's path through two states. Evidence is for the second, and each change has its cost."""
    leads = [float(evidence[0])]  # of the best path into the second state over the best into the first
    for more, cost in zip(evidence[1:].tolist(), costs.tolist(), strict=True):
        leads.append(min(max(leads[-1], -cost), cost) + more)
    path = [leads[-1] > 0]
    for lead, cost in zip(leads[-2::-1], costs[::-1].tolist(), strict=True):
        path.append(lead > 0 if abs(lead) > cost else path[-1])
    return np.array(path[::-1], np.intp)
