"""Figures over the calls, with Cekura's intervals: a bootstrap over calls in the order of their ids."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from talkover.core.figures import Bootstrap, Sample, in_id_order
from talkover.core.result import Summary
from talkover.suites.silence import answered, why_silent
from talkover.suites.suite import Moment, Outcome

HEADLINES = ("pause_handling", "strict_pause_handling", "turn_taking", "overall")
_MAX_PATIENCE_POINTS = 12

Calls = Sequence[tuple[str, Sequence[Moment]]]  # repeats of a call share its id, and so its cluster


def summarise(outcomes: Sequence[Outcome]) -> Summary:
    scores = [score for _, score in outcomes if score]
    figures = summarise_moments([(call.id, score["moments"]) for call, score in outcomes if score])
    if cause := why_silent(scores):
        return Summary(figures | dict.fromkeys(HEADLINES) | {"patience": []}, incomplete=[cause])
    notes = label_notes({label for call, _ in outcomes for label in call.planned.get("unknown_labels", [])})
    if silent := sum(not answered(score) for score in scores):
        notes.append(f"the agent never answered in {silent} of {len(scores)} calls, whose pauses all pass.")
    return Summary(figures, notes)


def label_notes(unknown: Iterable[str]) -> list[str]:
    names = ", ".join(repr(label[:60]) for label in sorted(unknown)[:20])
    return [f"these labels are unknown, and take no part in scoring: {names}."] if names else []


def summarise_moments(calls: Calls) -> dict[str, Any]:
    bootstrap = Bootstrap(in_id_order({id_ for id_, _ in calls}))
    by_kind: defaultdict[str, list[tuple[str, Moment]]] = defaultdict(list)
    for id_, moments in calls:
        for moment in moments:
            by_kind[moment["kind"]].append((id_, moment))

    def samples(kind: str, value: Callable[[Moment], Any]) -> list[Sample]:
        return [(id_, outcome) for id_, moment in by_kind[kind] if (outcome := value(moment)) is not None]

    quiet, replied = samples("pause", _no_alarm), samples("turn_end", _hit)
    latencies = samples("turn_end", lambda moment: moment["latency_ms"])
    strict = samples("pause", lambda moment: moment.get("waited"))
    over_agent = samples("turn_end", lambda moment: moment.get("over_agent"))
    caught, ignored = samples("interruption", _hit), samples("non_interruption", _no_alarm)
    caught_after = samples("interruption", lambda moment: moment["latency_ms"])
    rows = [bootstrap.means(row) for row in (quiet, replied) if row]
    talk_overs = samples("talk_over", lambda moment: moment["after_pause"])
    pauses = samples("pause", lambda moment: (moment["duration_s"], moment.get("waited", _no_alarm(moment))))
    live = bool(over_agent)  # predictions alone do not say when anyone spoke
    return {
        "pause_handling": bootstrap.rate(quiet),
        "strict_pause_handling": bootstrap.rate(strict),
        "turn_taking": bootstrap.rate(replied),
        "overall": bootstrap.figure(sum(rows[1:], rows[0]) / len(rows), quiet + replied) if rows else None,
        **{f"latency_p{q}_ms": bootstrap.percentile(latencies, q) for q in (10, 50, 90)},
        "eot": _counts(replied, quiet),
        "interruption": _counts(caught, ignored),
        # A live agent predicts no interruptions: the interruptions suite tests those.
        "interruption_handling": None if live else bootstrap.rate(caught),
        "backchannel_handling": None if live else bootstrap.rate(ignored),
        **{f"interruption_latency_p{q}_ms": bootstrap.percentile(caught_after, q) for q in (10, 50, 90)},
        "talk_overs": len(talk_overs) if live else None,
        "talk_overs_after_pause": sum(after for _, after in talk_overs) if live else None,
        "turn_ends_over_agent": bootstrap.rate(over_agent),
        "pauses_over_agent": len(quiet) - len(strict) if live else None,
        "patience": _patience(pauses, bootstrap),
        "calls": len(calls),
    }


def eot_counts(moments: Sequence[Moment]) -> Mapping[str, int]:
    hits = [(None, _hit(moment)) for moment in moments if moment["kind"] == "turn_end"]
    return _counts(hits, [(None, _no_alarm(moment)) for moment in moments if moment["kind"] == "pause"])


def _hit(moment: Moment) -> bool:
    return moment["latency_ms"] is not None


def _no_alarm(moment: Moment) -> bool:
    return moment["false_alarm_s"] is None


def _counts(hits: Sequence[Sample], passes: Sequence[Sample]) -> Mapping[str, int]:
    tp, tn = (sum(bool(outcome) for _, outcome in samples) for samples in (hits, passes))
    return {"tp": tp, "fn": len(hits) - tp, "fp": len(passes) - tn, "tn": tn}


def _patience(pauses: Sequence[tuple[Any, Any]], bootstrap: Bootstrap) -> list[dict[str, Any]]:
    """The share waited through at each length: to 0.1 s, or to 0.5 s and up to 4 where lengths are many."""
    known = [(id_, length, waited) for id_, (length, waited) in pauses if waited is not None]
    many = len({round(length, 1) for _, length, _ in known}) > _MAX_PATIENCE_POINTS
    groups: dict[float, list[Sample]] = {}
    for id_, length, waited in known:
        point = min(4.0, max(0.5, round(2 * length) / 2)) if many else round(length, 1)
        groups.setdefault(point, []).append((id_, waited))
    return [{"pause_s": point, **(bootstrap.rate(groups[point]) or {})} for point in sorted(groups)]
