"""TurnBench's threshold sweep: what a detector's probabilities would score at each threshold."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

import numpy as np

from talkover.agents.detectors.causal import REFRACTORY_S
from talkover.core.gold import Gold, Task, gold_events
from talkover.core.result import Summary
from talkover.scripts.dataset import Dataset
from talkover.suites.end_of_turn.match import match
from talkover.suites.end_of_turn.metrics import EndOfTurnFigures
from talkover.suites.end_of_turn.predictions import left_out_note
from talkover.suites.end_of_turn.probs import Probs, Track
from talkover.suites.end_of_turn.score import published_moments
from talkover.suites.end_of_turn.summary import label_notes, summarise_moments
from talkover.suites.moment import Moment

_QUANTILES = 512
_KINDS = {"eot": ("turn_end", "pause"), "int": ("interruption", "non_interruption")}
_NOUNS = {"eot": ("turn ends", "pauses"), "int": ("cut-ins", "backchannels")}


class ThresholdScore(TypedDict):
    threshold: float
    recall: float | None
    false_alarm_rate: float | None
    latency_p50_ms: float | None


class Sweep(TypedDict):
    task: str
    budget: float
    operating_point: ThresholdScore | None
    curve: list[ThresholdScore]


def thresholds(tracks: Iterable[Track]) -> list[float]:
    """Every hundredth, and quantiles of the values, since a model's scale may be anything."""
    values = np.concatenate([track[track > 0] for track in tracks])
    quantiles = np.quantile(values, np.linspace(0, 1, _QUANTILES)).tolist() if len(values) else []
    return sorted({*quantiles, *(n / 100 for n in range(1, 100))})


def firings(track: Track, rate: float, threshold: float) -> list[float]:
    """The ends of the frames that rise above the threshold, 2 s or more after the last that fired."""
    above = track > threshold
    rises = np.flatnonzero(above > np.concatenate([[False], above])[:-1])
    rest, times, i = max(1, round(REFRACTORY_S * rate)), [], 0
    while i < len(rises):
        times.append((int(rises[i]) + 1) / rate)
        i = int(rises.searchsorted(rises[i] + rest))
    return times


def curve(
    channels: Sequence[tuple[Task, Track]], rate: float, tried: Sequence[float]
) -> list[ThresholdScore]:
    latencies: list[list[float]] = [[] for _ in tried]
    alarms = [0] * len(tried)
    for gold, track in channels:
        before = None
        for i, threshold in enumerate(tried):
            if (times := firings(track, rate, threshold)) != before:  # neighbours often fire alike
                before, matched = times, match(gold, times)
                hits = [(hit - t) * 1000 for t, hit in matched.hits if hit is not None]
                false = sum(alarm is not None for _, alarm in matched.alarms)
            latencies[i] += hits
            alarms[i] += false
    positives = sum(len(gold.positives) for gold, _ in channels)
    negatives = sum(len(gold.negatives) for gold, _ in channels)
    return [
        {
            "threshold": threshold,
            "recall": len(own) / positives if positives else None,
            "false_alarm_rate": false / negatives if negatives else None,
            "latency_p50_ms": float(np.median(own)) if own else None,
        }
        for threshold, own, false in zip(tried, latencies, alarms, strict=True)
    ]


def operating_point(points: Sequence[ThresholdScore], budget: float) -> ThresholdScore | None:
    """The highest recall within the budget; of equals, the lowest threshold. None if that finds nothing."""
    within = [
        p for p in points if p["recall"] and (rate := p["false_alarm_rate"]) is not None and rate <= budget
    ]
    return max(within, key=lambda p: p["recall"] or 0, default=None)


def sweep(
    dataset: Dataset, probs: Probs, speakers: Sequence[int], budget: float
) -> tuple[Sweep, Summary[EndOfTurnFigures]]:
    """The curve, and the usual figures at its operating point."""
    gold = {id_: gold_events(marks) for id_, marks in dataset.annotations(probs.tracks)}
    channels = [
        (gold[id_][s].eot if probs.task == "eot" else gold[id_][s].interruption, tracks[s])
        for id_, tracks in probs.tracks.items()
        for s in speakers
    ]
    points = curve(channels, probs.rate, thresholds(track for _, track in channels))
    best = operating_point(points, budget)
    swept = Sweep(task=probs.task, budget=budget, operating_point=best, curve=points)
    notes = label_notes(dataset.unknown_labels)
    if probs.left_out:
        notes.append(left_out_note(probs.left_out))
    if not best:
        return swept, Summary(summarise_moments([]), notes, [_why_none(points, probs.task, budget)])
    notes.append("the threshold was chosen on these calls, so expect lower figures on others.")
    calls = [
        (id_, [m for s in speakers for m in _moments(gold[id_][s], probs, tracks[s], best["threshold"])])
        for id_, tracks in probs.tracks.items()
    ]
    return swept, Summary(summarise_moments(calls), notes)


def _moments(gold: Gold, probs: Probs, track: Track, threshold: float) -> list[Moment]:
    """The moments of the file's task. The other task was not predicted, so it must not count as missed."""
    times = firings(track, probs.rate, threshold)
    return [m for m in published_moments(gold, times, times) if m["kind"] in _KINDS[probs.task]]


def _why_none(points: Sequence[ThresholdScore], task: str, budget: float) -> str:
    for rate, noun in zip((points[0]["recall"], points[0]["false_alarm_rate"]), _NOUNS[task], strict=True):
        if rate is None:
            return f"the calls hold no {noun}, so no threshold can be chosen."
    if least := min((p["false_alarm_rate"] or 0 for p in points if p["recall"]), default=None):
        return (
            f"no threshold finds anything within a budget of {budget:g}. The least that does is {least:.3f}."
        )
    return f"no threshold finds any of the {_NOUNS[task][0]}."
