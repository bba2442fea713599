"""The listening figures and kinds of moment, in plain words."""

from collections.abc import Iterator

from talkover.core.rows import Row, Unit, show, time_taken
from talkover.suites.listening.metrics import FullTurn, ListenerBackchannel, Response
from talkover.suites.listening.summary import ListeningFigures, Name
from talkover.suites.metric import AnyMetric, Metric
from talkover.suites.moment import MomentKind, Reading, lasting
from talkover.suites.part import LISTENS, Behaviour, Finding, Part, Spread

# A listener's metrics. They are medians over windows, and so no statistic of moments.
_LISTENER: dict[Name, tuple[str, Unit]] = {
    "backchannels_per_min": ("Backchannels a minute", "number"),
    "full_turns_per_90s": ("Full turns in 90 s", "number"),
    "talk_share": ("Share of the time that it talks", "rate"),
    "latency_s": ("Wait before a full turn", "s"),
    "latency_in_silence_s": ("Wait, for turns begun in silence", "s"),
    "mid_speech_share": ("Full turns begun mid-speech", "rate"),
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


class ListeningPart(Part[ListeningFigures]):
    name = "listening"
    figures_type = ListeningFigures
    metrics = (
        WHOLE_BACKCHANNELS,
        FALSE_STARTS,
        *side_by_side("agent", "human", "the human listener", "difference"),
    )
    kinds = (FULL_TURN, BACKCHANNEL, FALSE_START)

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

    def findings(self, figures: ListeningFigures) -> Iterator[Finding]:
        """Where the agent clearly differs from the human listener."""
        if not figures["human"] or not figures["difference"]:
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
                kind = BACKCHANNEL if name == "backchannels_per_min" else FULL_TURN
                yield Finding(text, kind.name, 0.6 * abs(ours - theirs) / (ours + theirs or 1))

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
