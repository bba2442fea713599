"""The suite: its calls, and its figures in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from talkover.core.result import Summary
from talkover.core.rows import Row, Table, Unit, bounds, show, time_taken
from talkover.suites.listening import play, score, summary
from talkover.suites.listening.metrics import FullTurn, ListenerBackchannel, Response
from talkover.suites.listening.published import published_humans
from talkover.suites.listening.score import ListeningScore
from talkover.suites.listening.summary import POOLED, ListenerFigures, ListeningFigures, Name
from talkover.suites.metric import AnyMetric, Metric
from talkover.suites.moment import MomentKind, Reading, lasting
from talkover.suites.part import LISTENS, Behaviour, Finding, Spread
from talkover.suites.suite import Outcome, Suite

# A listener's metrics. They are medians over windows, and so no statistic of moments.
_LISTENER: dict[Name, tuple[str, Unit]] = {
    "backchannels_per_min": ("Backchannels a minute", "number"),
    "full_turns_per_90s": ("Full turns in 90 s", "number"),
    "talk_share": ("Share of the time that it talks", "rate"),
    "latency_s": ("Wait before a full turn", "s"),
    "latency_in_silence_s": ("Wait, for turns begun in silence", "s"),
    "mid_speech_share": ("Full turns begun mid-speech", "rate"),
}
_MEANINGS: dict[Name, str] = {
    "backchannels_per_min": "Short sounds such as “mm-hmm” while the speaker goes on, but no false starts.",
    "full_turns_per_90s": "All its other responses, in which it takes the floor.",
    "talk_share": "How much of the time it is the one talking.",
    "latency_s": "From the speaker's last words to the start of its turn.",
    "mid_speech_share": "Its turns that began while the speaker was talking.",
}
# Not the mid-speech share: it is pooled over all turns, so a median of windows would be another figure.
_PLOTTED: tuple[Name, ...] = ("backchannels_per_min", "full_turns_per_90s", "talk_share", "latency_s")


def side_by_side(agent: str, other: str, label: str, difference: str | None = None) -> Iterator[AnyMetric]:
    """Each listener metric under the key `agent`, followed by its details under the other keys."""
    for name, (own_label, unit) in _LISTENER.items():
        yield Metric(f"{agent}.{name}", own_label, unit)
        yield Metric(f"{other}.{name}", label, unit, shown="detail")
        if difference:
            yield Metric(
                f"{difference}.{name}",
                "agent less human",
                "points" if unit == "rate" else unit,
                shown="detail",
            )


def _compared(metric: AnyMetric) -> AnyMetric:
    """Runs are compared on the agent's figures. Only taking the floor is plainly worse."""
    listener, name = metric.key.split(".")
    if listener != "agent":
        return metric
    gated = name in ("full_turns_per_90s", "mid_speech_share")
    return replace(
        metric,
        statistic="mean" if name == POOLED else "percentile",
        of_call=lambda call: call.stored["metrics"][name],
        compared_either_way=True,
        better="lower" if gated else None,
        gated=gated,
    )


def _read_turn(turn: FullTurn) -> Reading:
    what = f"Took the floor for {time_taken(turn['duration_s'])}"
    if turn["mid_speech"]:
        return Reading("noted", f"{what}, starting while the speaker was talking", 1000 + turn["duration_s"])
    return Reading("noted", what, turn["duration_s"])


def _facts(response: Response) -> dict[str, object]:
    return {"It said": response.get("reply_text")}


FULL_TURN = MomentKind("full_turn", FullTurn, "Listener's turn", "", _read_turn, rank=150, facts=_facts)
BACKCHANNEL = MomentKind(
    "listener_backchannel",
    ListenerBackchannel,
    "Listener's backchannel",
    "",
    lasting("noted", "Gave a backchannel"),
    rank=160,
    matches=lambda m: m["kind"] == "backchannel" and "false_start" not in m,
    facts=_facts,
)
FALSE_START = MomentKind(
    "false_start",
    ListenerBackchannel,
    "False start",
    "Wait for the speaker to finish.",
    lasting("wrong", "Began a reply that the speaker cut off, and spoke"),
    rank=90,
    matches=lambda m: "false_start" in m,
    facts=_facts,
    finding="Begins a reply in the speaker's pause and is cut off {}",
    remedy="wait_longer",
    only_wrong=True,
)
WHOLE_BACKCHANNELS: AnyMetric = Metric(
    "whole_backchannels_per_min", "Backchannels a minute, said in full", "number"
)
FALSE_STARTS: AnyMetric = Metric("false_starts_per_min", "False starts a minute", "number")


def _has_false_starts(figures: ListeningFigures) -> bool:
    return any(window["agent"].get("false_starts_per_min") for window in figures["windows"])


def _without_false_starts(figures: ListeningFigures) -> ListenerFigures:
    """The agent's figures, to hold against people's."""
    if not _has_false_starts(figures):
        return figures["agent"]
    return {**figures["agent"], "backchannels_per_min": WHOLE_BACKCHANNELS.figure(figures)}


def _human_range(name: Name, figures: ListeningFigures) -> str:
    values = sorted({row[name] for row in published_humans(figures["config"]).values()})
    unit = _LISTENER[name][1]
    return " to ".join(f"{value:g}" if unit == "number" else show(value, unit) for value in values)


def _unlike_published(figures: ListeningFigures) -> Iterator[Finding]:
    """Only a figure whose whole interval is under half, or over twice, what people did."""
    for name in _MEANINGS:
        (label, unit), figure = _LISTENER[name], _without_false_starts(figures)[name]
        people = [row[name] for row in published_humans(figures["config"]).values()]
        if figure and (ends := bounds(figure)) and (ends[1] < min(people) / 2 or ends[0] > 2 * max(people)):
            text = (
                f"{label}: {show(figure['value'], unit)}, against {_human_range(name, figures)} for people."
            )
            if name != "mid_speech_share" or ends[0] > max(people):  # cutting in less than people is no fault
                yield _finding(text, name, figure["value"], sum(people) / len(people))


_ADVICE: dict[tuple[Name, bool], str] = {  # by whether the agent's figure is the higher
    (
        "backchannels_per_min",
        False,
    ): "Use a model that can speak while it listens, or play short acknowledgements in pauses.",
    ("talk_share", True): "Ask for shorter answers while the caller is telling a story.",
}
_TOO_EAGER = {("full_turns_per_90s", True), ("latency_s", False), ("mid_speech_share", True)}


def _finding(text: str, name: Name, ours: float, theirs: float) -> Finding:
    kind, case = BACKCHANNEL if name == "backchannels_per_min" else FULL_TURN, (name, ours > theirs)
    weight = 0.6 * abs(ours - theirs) / (ours + theirs or 1)
    return Finding(
        text, kind.name, weight, "wait_longer" if case in _TOO_EAGER else None, _ADVICE.get(case, "")
    )


class Listening(Suite[ListeningFigures, ListeningScore]):
    name = "listening"
    figures_type = ListeningFigures
    metrics = (
        WHOLE_BACKCHANNELS,
        FALSE_STARTS,
        *map(_compared, side_by_side("agent", "human", "the human listener", "difference")),
    )
    kinds = (FULL_TURN, BACKCHANNEL, FALSE_START)
    plays = "the built-in monologues, or a dataset of windows"
    method = score.METHOD
    scorer_version = 2
    score_type = ListeningScore
    planned_type = play.Planned
    takes_conditions = False
    has_breakdowns = False
    plan = staticmethod(play.plan)
    known_ids = staticmethod(play.known_ids)
    export_call = staticmethod(score.export_call)
    planted = staticmethod(score.planted)
    find_speech = staticmethod(score.find_speech)
    measure = staticmethod(score.measure)

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[ListeningFigures]:
        return summary.summarise([call for call, _ in outcomes], self.scores(outcomes))

    def rows(self, figures: ListeningFigures) -> list[Row]:
        return [row for row in super().rows(figures) if figures["human"] or not row.detail]

    def remarks(self, figures: ListeningFigures) -> Iterator[str]:
        partial = "The result is partial. " if figures["partial"] else ""
        share = f"{figures['scored']} of the {figures['planned']}"
        yield f"{partial}Scored {share} windows of {figures['config']}."
        if figures["prompt"]:
            yield f"Role prompt: {figures['prompt']}"
        for listener, row in figures["published"].items():
            yield (
                f"Published, {listener}: {row['backchannels_per_min']:g} backchannels a minute, "
                f"{row['full_turns_per_90s']:g} full turns, talks {show(row['talk_share'], 'rate')}, "
                f"waits {row['latency_s']:g} s, {show(row['mid_speech_share'], 'rate')} mid-speech."
            )

    def behaviours(self, figures: ListeningFigures) -> Iterator[Behaviour]:
        agent, human = figures["agent"], figures["human"] or {}
        beside = [
            Row("The human listener", human.get("backchannels_per_min"), "number"),
            Row("Time talking", agent["talk_share"]),
            Row("The human's time talking", human.get("talk_share")),
        ]
        row = Row(LISTENS, agent["backchannels_per_min"], "number")
        if _has_false_starts(figures):
            beside.insert(0, Row("With its false starts, as published", row.figure, "number"))
            row = WHOLE_BACKCHANNELS.row(figures, LISTENS)
        yield Behaviour(row, [r for r in beside if r.figure], BACKCHANNEL.name, "backchannels a minute")

    def basis(self, figures: ListeningFigures) -> Iterator[str]:
        if figures["partial"]:
            yield f"Listening is partial: {figures['scored']} of {figures['planned']} windows were scored."
        if not figures["human"]:
            rate, share = (_human_range(name, figures) for name in ("backchannels_per_min", "talk_share"))
            yield f"People in LISTENER-BENCH give {rate} backchannels a minute, and talk {share} of the time."

    def tables(self, figures: ListeningFigures) -> Iterator[Table]:
        published = published_humans(figures["config"])
        measured = {"The agent": _without_false_starts(figures)}
        if figures["human"]:
            measured["The human listener"] = figures["human"]
        rows: list[list[str | Row]] = []
        for name, meaning in _MEANINGS.items():
            label, unit = _LISTENER[name]
            ours = (Row(label, own[name], unit) for own in measured.values())
            rows.append([label, meaning, *ours, *(show(row[name], unit) for row in published.values())])
        columns = ["", "", *measured, *(f"People: {config.replace('_', ' ')}" for config in published)]
        caption = "The figures for people are those that LISTENER-BENCH published, on its own conversations."
        yield Table("How it listens", columns, rows, text_columns=2, caption=caption)

    def findings(self, figures: ListeningFigures) -> Iterator[Finding]:
        """Where the agent clearly differs from the human listener, or with none, from the published ones."""
        if not figures["human"] or not figures["difference"]:
            yield from _unlike_published(figures)
            return
        for name, (label, unit) in _LISTENER.items():
            agent, human, gap = figures["agent"][name], figures["human"][name], figures["difference"][name]
            if name == "latency_in_silence_s" or not (agent and human and gap) or "caution" in gap:
                continue
            if name == "backchannels_per_min" and _has_false_starts(figures):
                continue
            if gap["ci95"] and not gap["ci95"][0] <= 0 <= gap["ci95"][1]:
                ours, theirs = agent["value"], human["value"]
                text = f"{label}: {show(ours, unit)}, against the human listener's {show(theirs, unit)}."
                yield _finding(text, name, ours, theirs)

    def charts(self, figures: ListeningFigures) -> Iterator[Spread]:
        listeners = {
            "The agent": [window["agent"] for window in figures["windows"]],
            "The human listener": [window["human"] for window in figures["windows"] if window["human"]],
        }
        for name in _PLOTTED:
            groups = {who: [v for m in own if (v := m[name]) is not None] for who, own in listeners.items()}
            if any(groups.values()):
                label, unit = _LISTENER[name]
                yield Spread(f"Listening: {label.lower()}", (label, unit), groups, dots="windows")


SUITE = Listening()
