"""Who speaks when in a mix of two voices.

The speech is cut into clips, whose embeddings are clustered. A Gaussian model of each voice's cepstra, which
also carry the sound of its line, then places the changes of speaker. Overlapped speech goes to one voice.
"""

from collections.abc import Callable, Sequence
from itertools import combinations, compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talkover.audio.pcm import Floats, runs
from talkover.audio.voice_encoder import HOP_S, clips_of, embed, frames_in, split, unit
from talkover.core.spans import Span, Timeline, join

Labels = NDArray[np.intp]
# Who speaks at each of these times, by a log: from -1 for the caller to 1 for the agent, or NaN for nobody.
Logged = Callable[[NDArray[np.float64]], NDArray[np.float64]]

_LONG_S = 0.8  # a shorter clip says too little to shape a cluster
# Two clusters are two voices if their clips are this much more alike within than across. Chance adds the
# second number, divided by the clips in the smaller cluster.
_APART, _APART_BY_CHANCE = 0.06, 0.1
_LEAST_CLIPS, _LEAST_THIRD_CLIPS = 2, 3
_NOTICE_S = 15.0  # a third voice that is heard only so early is a notice: "this call may be recorded"
_MOST_OTHERS, _MOST_TURNS = 3, 2  # voices that take no part, and how often each may be heard
_ONE_VOICE, _OTHER_VOICE = 0.85, 0.7  # cosines: of two clusters, and of a clip with a voice
_MIXED = 0.05  # the likeness that a voice loses with another sound under it
_RUNS_ON_S = 0.15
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
    others: Sequence[Span] = ()  # a notice, an announcement or music
    agreement: float = 0.0  # with a log: the share of its speech that sounds like the speaker that it names


def find_speakers(mels: Floats, speech: Sequence[Span]) -> Speakers:
    """`mels` are the whole mix's, and `speech` is that of both voices."""
    clips = clips_of(speech)
    seconds = np.array([clip.duration for clip in clips], np.float32)
    if (long := seconds > _LONG_S).sum() < 2 * _LEAST_CLIPS:
        return Speakers(0)
    embeddings = embed([frames_in(mels, clip) for clip in clips])
    if (others := _other_voices(clips, embeddings, seconds)) is None:
        return Speakers(3)
    long &= ~others
    labels = _distinct_voices(embeddings[long], seconds[long], 2, _LEAST_CLIPS)
    if labels is None or np.count_nonzero(np.diff(labels)) < 2:  # one that never takes turns is no speaker
        return Speakers(1)
    voices = unit(_sums(embeddings[long], seconds[long], labels, 2))
    is_strange = (embeddings @ voices.T).max(axis=1) < _OTHER_VOICE
    for n in np.flatnonzero(is_strange[1:]).tolist():  # another voice's last few words
        others[n + 1] |= others[n] and clips[n + 1].start - clips[n].end < _LONG_S
    kept = list(compress(clips, ~others))
    sides = _resegmented(mels, speech, kept, _leanings(embeddings, seconds, voices)[~others])
    if not all(sides):
        return Speakers(1)
    likeness = embeddings @ voices.T
    if over_it := _over_a_notice(sides, list(compress(clips, long)), likeness[long]):
        others |= np.array([clip.overlaps(over_it) and clip.end <= over_it.end + _CELL_S for clip in clips])
        sides = [list(Timeline(side).without([over_it])) for side in sides]
    order = [0, 1] if _first_speaker(sides, clips, others, likeness) == 0 else [1, 0]
    other_speech = join([*compress(clips, others), *filter(None, [over_it])])
    return Speakers(2, [sides[i] for i in order], list(voices[order]), other_speech)


def speakers_by_log(mels: Floats, speech: Sequence[Span], logged: Logged) -> Speakers:
    """The caller and the agent, in that order. Their voices settle what the log's times leave open."""
    clips = clips_of(speech)
    seconds = np.array([clip.duration for clip in clips], np.float32)
    by_log = np.array([logged(np.linspace(*clip, 10)).mean() for clip in clips])
    others = np.isnan(by_log)
    by_log = np.nan_to_num(by_log)
    if by_log.min(initial=0) >= 0 or by_log.max() <= 0:
        return Speakers(1)
    embeddings, labels = embed([frames_in(mels, clip) for clip in clips]), (by_log > 0).astype(np.intp)
    weights = (seconds * abs(by_log)).astype(np.float32)
    sums = _sums(embeddings, weights, labels, 2)
    own = unit(sums[labels] - weights[:, None] * embeddings)  # each clip's speaker, without that clip
    agrees = np.einsum("ij,ij->i", embeddings, own - unit(sums)[1 - labels]) > 0
    voices = unit(sums)
    leanings = _leanings(embeddings, seconds, voices)
    # A log leaves out many a short sound, but also whatever is neither speaker's.
    others &= (seconds > _LONG_S) & ((embeddings @ voices.T).max(axis=1) < _OTHER_VOICE)
    sides = _resegmented(mels, speech, list(compress(clips, ~others)), leanings[~others], logged)
    agreement = float(np.average(agrees, weights=weights))
    return (
        Speakers(2, sides, list(voices), join(compress(clips, others)), agreement)
        if all(sides)
        else Speakers(1)
    )


def _leanings(embeddings: Floats, seconds: Floats, voices: Floats) -> Floats:
    """From -1 at the first voice to 1 at the second. A short clip says less."""
    leanings = embeddings @ (voices[1] - voices[0]) / (1 + 1e-6 - voices[0] @ voices[1])
    return np.asarray(leanings * np.minimum(1, seconds / _LONG_S), np.float32)


def _over_a_notice(sides: Sequence[list[Span]], clips: Sequence[Span], likeness: Floats) -> Span | None:
    """An opening that sounds less like its voice than the rest does, and runs on into the other voice."""
    first = int(sides[1][0] < sides[0][0])
    opening = Span(sides[first][0].start, sides[1 - first][0].start)
    is_early = np.array([clip.end <= opening.end + _CELL_S for clip in clips])
    is_own = likeness.argmax(axis=1) == first
    runs_on = Timeline(sides[first]).at(opening.end - _CELL_S / 2) and opening.duration < _NOTICE_S
    if not runs_on or is_early.sum() < _LEAST_CLIPS or not (is_own & ~is_early).any():
        return None
    own = likeness[:, first]
    return opening if own[is_early].mean() < own[is_own & ~is_early].mean() - _MIXED else None


def _first_speaker(
    sides: Sequence[list[Span]], clips: Sequence[Span], others: NDArray[np.bool_], likeness: Floats
) -> int:
    """Whoever talks over a notice is second, since the agent's side had begun with it."""
    first = int(sides[1][0] < sides[0][0])
    notice = [n for n in np.flatnonzero(others).tolist() if clips[n].start < sides[first][0].start]
    if notice and sides[first][0].start - clips[notice[-1]].end < _RUNS_ON_S:
        return int(likeness[notice].sum(axis=0).argmin())
    return first


def _other_voices(clips: Sequence[Span], embeddings: Floats, seconds: Floats) -> NDArray[np.bool_] | None:
    """The clips of what takes no turns: a notice, an announcement or music. None for a third speaker."""
    others = np.zeros(len(clips), bool)
    for _ in range(_MOST_OTHERS):
        own = np.flatnonzero((seconds > _LONG_S) & ~others)
        found = (_distinct_voices(embeddings[own], seconds[own], count, _LEAST_CLIPS) for count in (3, 4))
        if (labels := next((one for one in found if one is not None), None)) is None:
            return others
        turns = [[clips[i] for i in own[labels == voice]] for voice in range(labels.max() + 1)]
        counts = [len(runs(labels == voice)) for voice in range(len(turns))]
        early = [voice for voice, said in enumerate(turns) if said[-1].end - clips[0].start < _NOTICE_S]
        voice = early[0] if early else int(np.argmin(counts))
        if not early and (counts[voice] > _MOST_TURNS or np.sort(counts)[1] == counts[voice] > 1):
            centres = unit(_sums(embeddings[own], seconds[own], labels, len(turns)))
            is_one_voice = np.triu(centres @ centres.T, 1).max() > _ONE_VOICE
            is_slight = np.bincount(labels).min() < _LEAST_THIRD_CLIPS
            return others if is_one_voice or is_slight else None
        heard = runs(labels == voice)
        for first, last in [(first, last) for first, last in heard if last - first > 1] or heard:
            others[own[first] : own[last - 1] + 1] = True
    return others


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
    mels: Floats,
    speech: Sequence[Span],
    clips: Sequence[Span],
    leanings: Floats,
    logged: Logged | None = None,
) -> list[list[Span]]:
    """Each voice's speech, decided a tenth of a second at a time."""
    cells = [cell for span in speech for cell in split(span, _CELL_S)]
    middles = np.array([(cell.start + cell.end) / 2 for cell in cells])
    clip_of = np.searchsorted([clip.start for clip in clips], middles) - 1
    inside = (clip_of >= 0) & (middles < np.array([clip.end for clip in clips])[clip_of])
    cells, by_voice = [cells[i] for i in np.flatnonzero(inside)], np.clip(leanings[clip_of[inside]], -1, 1)
    if logged:
        by_voice += np.nan_to_num(logged(middles[inside]))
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
