"""The plots that a result has the data for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from talkover.core.result import Result
from talkover.report.behaviours import STOPS, behaviours
from talkover.report.document import card
from talkover.report.markup import Html, tag
from talkover.report.plots import Axis, Point, bars, bounds, line, spread
from talkover.report.rows import Row
from talkover.report.sections.listening import METRICS
from talkover.report.verdicts import Verdict, plain

_SPREAD = "The band runs from p10 to p90, and the line is the median."
_INTERVALS = "The whiskers are 95% intervals."
# Not the mid-speech share: it is pooled over all turns, so a median of windows would be another figure.
_BY_WINDOW = ("backchannels_per_min", "full_turns_per_90s", "talk_share", "latency_s")
# Each time's name, its kind of moment and its field.
_TIMES = (
    ("From the caller's end to a reply", ("turn_end", "reply"), "latency_ms"),
    ("From a cut-in to a stop", ("cut_in", "recorded_cut_in"), "stop_ms"),
    ("From a backchannel to a stop", ("backchannel",), "stop_ms"),
)


def charts(result: Result, verdicts: Sequence[Verdict]) -> list[Html]:
    others = (*_listening(result), *_recovery(result), *_live_recovery(result))
    return [*_patience(result), *_times(verdicts), *others]


def _patience(result: Result) -> Iterator[Html]:
    if patience := (result.get("end_of_turn") or {}).get("patience"):
        points = [Point(point["pause_s"], point["value"], bounds(point)) for point in patience]
        plot = line({"": points}, Axis("Length of the pause", "s"), Axis("Pauses waited through", "rate"))
        yield card("How long a pause it waits through", plot, caption=_INTERVALS)


def _times(verdicts: Sequence[Verdict]) -> Iterator[Html]:
    scored = [v for v in verdicts if v.outcome != "dropped"]
    groups = {
        name: [v.moment[field] for v in scored if v.kind in kinds and v.moment.get(field) is not None]
        for name, kinds, field in _TIMES
    }
    if any(groups.values()):
        yield card("How soon it replies and stops", spread(groups, Axis("Time", "ms")), caption=_SPREAD)


def _listening(result: Result) -> Iterator[Html]:
    part = result.get("listening") or {}
    for metric, (label, unit) in METRICS.items():
        groups = {
            name: [
                value
                for w in part.get("windows") or []
                if (value := (w.get(who) or {}).get(metric)) is not None
            ]
            for name, who in (("The agent", "agent"), ("The human listener", "human"))
        }
        if any(groups.values()) and metric in _BY_WINDOW:
            caption = "Dots are windows, the band is p10 to p90, and the line is the median."
            yield card(f"Listening: {label.lower()}", spread(groups, Axis(label, unit)), caption=caption)


def _recovery(result: Result) -> Iterator[Html]:
    part = result.get("recovery") or {}
    for key, title in (
        ("rq_pass_rate", "Says the right thing"),
        ("tf_win_rate", "Beats the baseline's reply"),
    ):
        for axis, by in (("by_type", "by type of interruption"), ("by_depth", "by turns into the call")):
            rows = [Row(plain(name), group.get(key)) for name, group in (part.get(axis) or {}).items()]
            if any(row.figure for row in rows):
                yield card(f"{title}, {by}", bars(rows), caption=_INTERVALS)


def _live_recovery(result: Result) -> Iterator[Html]:
    by_type = (result.get("live_recovery") or {}).get("by_type") or {}
    if any(by_type.values()):
        rows = [Row(plain(name), rate) for name, rate in by_type.items()]
        yield card("Says the right thing next, by type of interruption", bars(rows), caption=_INTERVALS)


def breakdowns(result: Result) -> Iterator[Html]:
    """The behaviours side by side for each condition, voice and family, where there is more than one."""
    for axis in ("condition", "voice", "family"):
        by_behaviour: dict[str, list[Row]] = {}
        for suite in ("end_of_turn", "interruptions"):
            for name, figures in ((result.get(suite) or {}).get(f"by_{axis}") or {}).items():
                for row in (behaviour.row for behaviour in behaviours({suite: figures})):
                    if row.label == STOPS:  # a bar has no room for the controls' rate beside it
                        row = Row(
                            "Stops for a cut-in, over the controls",
                            figures["cut_in"]["excess_stop_rate"],
                            "points",
                        )
                    if row.figure:
                        by_behaviour.setdefault(row.label, []).append(replace(row, label=name))
        panels = [
            tag("div", "", tag("h4", "", label), bars(rows, width=240))
            for label, rows in by_behaviour.items()
            if len(rows) > 1
        ]
        if panels:
            yield card(f"By {axis}", tag("div", "panels", panels), caption=_INTERVALS)
