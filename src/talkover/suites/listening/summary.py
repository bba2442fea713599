"""Figures across windows: medians, with the mid-speech share pooled. Intervals resample sessions."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from talkover.core.figures import Bootstrap, Figure, Sample, Values, in_id_order
from talkover.core.result import Summary
from talkover.suites.listening.metrics import Metrics
from talkover.suites.listening.published import published_rows
from talkover.suites.silence import why_silent
from talkover.suites.suite import Outcome

MEDIANS = ("backchannels_per_min", "full_turns_per_90s", "talk_share", "latency_s", "latency_in_silence_s")
POOLED = "mid_speech_share"

Rows = Sequence[tuple[Hashable, Metrics]]  # each window with its session


class ScoredWindow(NamedTuple):
    id: str
    session: str
    agent: Metrics
    human: Metrics | None


def summarise(outcomes: Sequence[Outcome]) -> Summary:
    """Of a live run. An agent that never makes a sound cannot be told from one that hears nothing."""
    facts = outcomes[0].call.planned
    windows = [
        ScoredWindow(call.name, call.planned["session"], score["metrics"], call.planned["human"])
        for call, score in outcomes
        if score
    ]
    notes = [*dict.fromkeys(note for call, _ in outcomes for note in call.planned["notes"])]
    notes.append(
        "the two-word rule was left out for the agent, since a live run has no transcripts. "
        "To apply it, give the run's outputs to `talkover score listening` with --transcribe."
    )
    cause = why_silent([score for _, score in outcomes if score])
    figures = window_figures([] if cause else windows, facts["config"], len(outcomes))
    word_rule = {"agent": False, "human": all(call.planned["human_words"] for call, _ in outcomes)}
    return Summary(
        figures | {"prompt": facts["prompt"], "word_rule": word_rule}, notes, [cause] if cause else []
    )


def window_figures(windows: Sequence[ScoredWindow], config: str, planned: int) -> dict[str, Any]:
    bootstrap = Bootstrap(in_id_order({window.session for window in windows}))
    pairs = [(w.session, w.agent, w.human) for w in windows if w.human]
    return {
        "config": config,
        "planned": planned,
        "scored": len(windows),
        "partial": len(windows) < planned,
        "agent": listener_figures([(w.session, w.agent) for w in windows], bootstrap),
        "human": listener_figures([(s, human) for s, _, human in pairs], bootstrap) if pairs else None,
        "difference": _differences(pairs, bootstrap) if pairs else None,
        "published": published_rows(config),
        "windows": [window._asdict() for window in windows],
    }


def listener_figures(rows: Rows, bootstrap: Bootstrap) -> dict[str, Figure | None]:
    medians = {key: bootstrap.percentile(_samples(rows, key), 50) for key in MEDIANS}
    return medians | {POOLED: bootstrap.rate(_samples(rows, POOLED))}


def _samples(rows: Rows, key: str) -> list[Sample]:
    if key == POOLED:
        return [(s, turn < m["mid_speech_turns"]) for s, m in rows for turn in range(m["full_turns"])]
    return [(session, metrics[key]) for session, metrics in rows if metrics[key] is not None]


def _differences(
    pairs: Sequence[tuple[str, Metrics, Metrics]], bootstrap: Bootstrap
) -> dict[str, Figure | None]:
    """The agent's figure less the human's, on the same windows in every draw."""

    def draws(rows: Rows, key: str) -> Values:
        samples = _samples(rows, key)
        return bootstrap.means(samples) if key == POOLED else bootstrap.percentiles(samples, 50)

    differences = {}
    for key in (*MEDIANS, POOLED):
        both = [pair for pair in pairs if key == POOLED or None not in (pair[1][key], pair[2][key])]
        values = draws([(s, agent) for s, agent, _ in both], key) - draws(
            [(s, human) for s, _, human in both], key
        )
        differences[key] = bootstrap.figure(values, [(session, 0) for session, _, _ in both])
    return differences
