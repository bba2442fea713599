"""The few things in a result that matter most, each with the counts that it rests on."""

from collections import defaultdict
from collections.abc import Sequence

from talkover.core.result import Result
from talkover.core.rows import show
from talkover.report.verdicts import Verdict
from talkover.suites.part import AnyKind, Finding, Tally, clearly_worst
from talkover.suites.registry import parts_of

MAX_FINDINGS = 5


def findings(result: Result, verdicts: Sequence[Verdict]) -> list[Finding]:
    by_kind: dict[AnyKind, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.outcome in ("wrong", "right") and verdict.kind.finding:
            by_kind[verdict.kind].append(verdict)
    found = [finding for part, figures in parts_of(result) for finding in part.findings(figures)]
    for kind, own in by_kind.items():
        part = own[0].part
        figures = part.figures(result) if part else None
        chance = part.chance_rate(figures, kind) if part and figures else 0.0
        # Going wrong no more often than it does with no cause says nothing about these moments.
        if _tally(own)[0] > len(own) * chance:
            found.append(_count(kind, own, verdicts) if kind.only_wrong else _rate(kind, own, chance))
    return sorted(found, key=lambda finding: -finding.weight)[:MAX_FINDINGS]


def _rate(kind: AnyKind, own: Sequence[Verdict], chance: float) -> Finding:
    wrong, n = _tally(own)
    text = kind.explain([(v.moment, v.outcome == "wrong") for v in own])
    text = text or (kind.finding or "").format(f"{wrong} of {n}")
    anyway = f" With no sound at all, it stops {show(chance, 'rate')} of the time." if chance else ""
    return Finding(f"{text}.{_worst_group(own)}{anyway}", kind.name, kind.weight * wrong / n, kind.remedy)


def _count(kind: AnyKind, own: Sequence[Verdict], verdicts: Sequence[Verdict]) -> Finding:
    """Such a kind has no right outcome to count against, so it ranks by the share of calls that have one."""
    suites = {v.call.suite for v in own}
    calls = len({id(v.call) for v in own})
    among = len({id(v.call) for v in verdicts if v.call.suite in suites})
    times = "once" if len(own) == 1 else f"{len(own)} times, in {calls} of {among} calls"
    return Finding(
        f"{(kind.finding or '').format(times)}.", kind.name, kind.weight * calls / among, kind.remedy
    )


def _tally(verdicts: Sequence[Verdict]) -> Tally:
    return sum(verdict.outcome == "wrong" for verdict in verdicts), len(verdicts)


def _worst_group(verdicts: Sequence[Verdict]) -> str:
    groups = defaultdict(list)
    for verdict in verdicts:
        for name, value in verdict.call.tags.items():
            groups[f"with the {name} {value}"].append(verdict)
        if verdict.call.title:
            groups[f"in “{verdict.call.title}”"].append(verdict)
    tallies = {name: _tally(own) for name, own in groups.items()}
    worst = clearly_worst(tallies, _tally(verdicts))
    return f" Worst {worst}: {tallies[worst][0]} of {tallies[worst][1]}." if worst else ""
