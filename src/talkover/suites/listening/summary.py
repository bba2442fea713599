"""Figures across windows: medians, with the mid-speech share pooled. Intervals resample sessions."""

from collections.abc import Hashable, Sequence
from typing import Literal, NotRequired, get_args

from talkover.core.figures import Bootstrap, Figure, Sample, Values, in_id_order
from talkover.core.result import Summary
from talkover.core.typed import Stored
from talkover.suites.listening.metrics import ListenerMetrics
from talkover.suites.listening.play import planned_call
from talkover.suites.listening.published import published_rows
from talkover.suites.listening.score import ListeningScore
from talkover.suites.silence import why_silent
from talkover.suites.suite import Call

Name = Literal[
    "backchannels_per_min",
    "full_turns_per_90s",
    "talk_share",
    "latency_s",
    "latency_in_silence_s",
    "mid_speech_share",
]
NAMES: tuple[Name, ...] = get_args(Name)
POOLED = "mid_speech_share"

Rows = Sequence[tuple[Hashable, ListenerMetrics]]  # each window with its session
ListenerFigures = dict[Name, Figure | None]


class ScoredWindow(Stored):
    id: str
    session: str
    agent: ListenerMetrics
    human: ListenerMetrics | None


class WordRule(Stored):
    """Whether the two-word rule was applied to each listener."""

    agent: bool
    human: bool


class ListeningFigures(Stored):
    config: str
    planned: int
    scored: int
    partial: bool
    agent: ListenerFigures
    # The agent's backchannels by the published rule, parted into these two.
    whole_backchannels_per_min: NotRequired[Figure | None]
    false_starts_per_min: NotRequired[Figure | None]
    human: ListenerFigures | None
    difference: ListenerFigures | None
    published: dict[str, dict[str, float]]
    windows: list[ScoredWindow]
    prompt: str | None
    word_rule: WordRule


def summarise(
    calls: Sequence[Call], scored: Sequence[tuple[Call, ListeningScore]]
) -> Summary[ListeningFigures]:
    """A live run's figures. A silent agent gets none, since it may not have received the audio."""
    planned = [planned_call(call) for call in calls]
    windows = [
        ScoredWindow(
            id=call.name,
            session=planned_call(call)["session"],
            agent=score["metrics"],
            human=planned_call(call)["human"],
        )
        for call, score in scored
    ]
    notes = [*dict.fromkeys(note for window in planned for note in window["notes"])]
    notes.append(
        "the two-word rule was left out for the agent, since a live run has no transcripts. "
        "To apply it, give the run's outputs to `talkover score listening` with --transcribe."
    )
    cause = why_silent([score for _, score in scored])
    word_rule = WordRule(agent=False, human=all(window["human_words"] for window in planned))
    figures = window_figures(
        [] if cause else windows, planned[0]["config"], len(calls), planned[0]["prompt"], word_rule
    )
    return Summary(figures, notes, [cause] if cause else [])


def window_figures(
    windows: list[ScoredWindow], config: str, planned: int, prompt: str | None, word_rule: WordRule
) -> ListeningFigures:
    bootstrap = Bootstrap(in_id_order({window["session"] for window in windows}))
    pairs = [(w["session"], w["agent"], w["human"]) for w in windows if w["human"]]
    rates = [
        (w["session"], w["agent"]["backchannels_per_min"], w["agent"]["false_starts_per_min"])
        for w in windows
        if "false_starts_per_min" in w["agent"]
    ]
    return {
        "config": config,
        "planned": planned,
        "scored": len(windows),
        "partial": len(windows) < planned,
        "agent": listener_figures([(w["session"], w["agent"]) for w in windows], bootstrap),
        "whole_backchannels_per_min": bootstrap.percentile([(s, every - cut) for s, every, cut in rates], 50),
        "false_starts_per_min": bootstrap.percentile([(s, cut) for s, _, cut in rates], 50),
        "human": listener_figures([(s, human) for s, _, human in pairs], bootstrap) if pairs else None,
        "difference": _differences(pairs, bootstrap) if pairs else None,
        "published": published_rows(config),
        "windows": windows,
        "prompt": prompt,
        "word_rule": word_rule,
    }


def listener_figures(rows: Rows, bootstrap: Bootstrap) -> ListenerFigures:
    samples = {key: _samples(rows, key) for key in NAMES}
    return {
        key: bootstrap.rate(own) if key == POOLED else bootstrap.percentile(own, 50)
        for key, own in samples.items()
    }


def _samples(rows: Rows, key: Name) -> list[Sample]:
    if key == POOLED:
        return [(s, turn < m["mid_speech_turns"]) for s, m in rows for turn in range(m["full_turns"])]
    return [(session, value) for session, metrics in rows if (value := metrics[key]) is not None]


def _differences(
    pairs: Sequence[tuple[str, ListenerMetrics, ListenerMetrics]], bootstrap: Bootstrap
) -> ListenerFigures:
    """The agent's figure less the human's, on the same windows in every draw."""

    def draws(rows: Rows, key: Name) -> Values:
        samples = _samples(rows, key)
        return bootstrap.means(samples) if key == POOLED else bootstrap.percentiles(samples, 50)

    differences = {}
    for key in NAMES:
        both = [pair for pair in pairs if key == POOLED or None not in (pair[1][key], pair[2][key])]
        values = draws([(s, agent) for s, agent, _ in both], key) - draws(
            [(s, human) for s, _, human in both], key
        )
        differences[key] = bootstrap.figure(values, [(session, 0) for session, _, _ in both])
    return differences
