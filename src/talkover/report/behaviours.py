"""The six behaviours that talkover tests, each by the one figure that says the most about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from talkover.core.result import Result
from talkover.report.rows import Row

WAITS, REPLIES, STOPS, KEEPS_GOING, LISTENS, RECOVERS = SIX = (
    "Waits through a pause",
    "Replies when the caller is done",
    "Stops when cut in on",
    "Keeps going through “mm-hmm”",
    "Listens as a person would",
    "Says the right thing after an interruption",
)
_NO_JUDGE = "by checks in code, with no judge"


@dataclass(frozen=True)
class Behaviour:
    row: Row
    beside: Sequence[Row] = ()  # what it must be read with
    kind: str | None = None  # of the moments behind it
    measure: str = ""  # what the value is, where the name does not say


def behaviours(result: Result) -> list[Behaviour]:
    """Those that were run. One that could not be scored has no figure."""
    parts = (_end_of_turn, _interruptions, _listening, _recovery, _recorded)
    return [behaviour for part in parts for behaviour in part(result)]


def not_tested(result: Result) -> list[str]:
    tested = {behaviour.row.label for behaviour in behaviours(result)}
    return [] if "recorded" in result or not tested else [name for name in SIX if name not in tested]


def _end_of_turn(result: Result) -> Iterator[Behaviour]:
    if not (part := result.get("end_of_turn")):
        return
    published = part.get("pause_handling")
    if part.get("talk_overs") is not None or part.get("strict_pause_handling"):
        strict = Row(WAITS, part.get("strict_pause_handling"))
        yield Behaviour(strict, [Row("By the published rule", published)], "pause")
    else:
        yield Behaviour(Row(WAITS, published), [], "pause")
    wait = Row("Typical wait", part.get("latency_p50_ms"), "ms")
    yield Behaviour(Row(REPLIES, part.get("turn_taking")), [wait], "turn_end")


def _interruptions(result: Result) -> Iterator[Behaviour]:
    for name, kind, key, sound in (
        (STOPS, "cut_in", "stop_rate", "cut-in"),
        (KEEPS_GOING, "backchannel", "continuation_rate", "backchannel"),
    ):
        if (part := (result.get("interruptions") or {}).get(kind) or {}).get("planned"):
            beside = [Row(f"Stops with no {sound}", part.get("control_stop_rate"))]
            if kind == "cut_in":
                beside.append(Row("Typical time to stop", part.get("stop_p50_ms"), "ms"))
            yield Behaviour(Row(name, part.get(key)), beside, kind)


def _listening(result: Result) -> Iterator[Behaviour]:
    if not (part := result.get("listening")):
        return
    agent, human = part.get("agent") or {}, part.get("human") or {}
    beside = [
        Row("The human listener", human.get("backchannels_per_min"), "number"),
        Row("Time talking", agent.get("talk_share")),
        Row("The human's time talking", human.get("talk_share")),
    ]
    row = Row(LISTENS, agent.get("backchannels_per_min"), "number")
    yield Behaviour(row, [r for r in beside if r.figure], "listener_backchannel", "backchannels a minute")


def _recovery(result: Result) -> Iterator[Behaviour]:
    """Checks in code see only a reply's form, so a figure that rests on them alone says so."""
    if part := result.get("recovery"):
        checks = (part.get("checks") or {}).get("pass_rate")
        if checks and not part.get("judged"):
            yield Behaviour(Row(RECOVERS, checks), measure=_NO_JUDGE)
        else:
            beside = [
                Row("Beats the baseline's reply", part.get("tf_win_rate")),
                Row("Passes the checks in code", checks),
            ]
            yield Behaviour(Row(RECOVERS, part.get("rq_pass_rate")), [row for row in beside if row.figure])
    if part := result.get("live_recovery"):
        judged = [Row("Meets the judge's criteria", part["judge_pass_rate"])] if part["judge"] else []
        yield Behaviour(Row(RECOVERS, part["pass_rate"]), judged, "recovery", "" if judged else _NO_JUDGE)


def _recorded(result: Result) -> Iterator[Behaviour]:
    """A recording has no right answers to count against, so some of these are times and frequencies."""
    if not (part := result.get("recorded")):
        return
    slow = Row("Slow wait (p90)", part["latency_p90_ms"], "ms")
    yield Behaviour(Row(REPLIES, part["latency_p50_ms"], "ms"), [slow], "reply", "typical wait")
    within, anyway = (
        f"within {part['stop_within_s']:g} s",
        Row("Ends that soon anyway", part["base_stop_rate"]),
    )
    time = Row("Typical time to stop", part["cut_in"]["stop_p50_ms"], "ms")
    yield Behaviour(Row(STOPS, part["cut_in"]["stop_rate"]), [anyway, time], "recorded_cut_in", within)
    row = Row("Stops after “mm-hmm”", part["backchannel"]["stop_rate"])
    yield Behaviour(row, [anyway], "recorded_backchannel", within)
    row = Row("Talks over the caller", part["talk_overs_per_min"], "number")
    dead_air = Row("Dead air, times a minute", part["dead_air_per_min"], "number")
    yield Behaviour(row, [dead_air], "talk_over", "times a minute")
