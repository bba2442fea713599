"""The few things in a result that matter most, each with the counts that it rests on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

from talkover.core.result import Result
from talkover.core.rows import Notice, show
from talkover.report.advice import OPPOSED, advice, for_a_split, for_a_wait, how_to_find_the_delay
from talkover.report.page import Page
from talkover.report.verdicts import JudgedMoment, verdicts
from talkover.runs.health import RISES_WITH_LOAD
from talkover.suites.actions.stages import largest_share
from talkover.suites.faults.part import short_name
from talkover.suites.moment import Remedy
from talkover.suites.part import SLOW_MS, AnyKind, Finding, Tally, clearly_worst
from talkover.suites.registry import parts_of
from talkover.suites.replies import REPLY

MAX_FINDINGS = 5


class StoredFinding(TypedDict):
    text: str
    kind: str | None
    advice: str


def add_findings(page: Page) -> None:
    """Findings need the moments, which a result does not hold, so they are stored in it."""
    page.result["findings"] = _stored(findings(page.result, verdicts(page)))


def stored_findings(result: Result) -> list[StoredFinding]:
    return result.get("findings") or _stored(findings(result, []))


def _stored(found: Sequence[Finding]) -> list[StoredFinding]:
    return [StoredFinding(text=finding.text, kind=finding.kind, advice=finding.advice) for finding in found]


def faults(result: Result) -> list[Finding]:
    found = [fault for part, figures in parts_of(result) for fault in part.faults(figures)]
    found.sort(key=lambda fault: -fault.weight)
    if "recorded" in result:  # in production, the commonest comes first
        found.sort(key=lambda fault: -result["faults"][fault.kind or ""]["calls"])
    return found


def worst_calls(result: Result) -> Notice:
    worst = result["recorded"].get("worst", []) if "recorded" in result else []
    return Notice("The worst calls", [f"{short_name(call['path'])}: {call['why']}" for call in worst])


def findings(result: Result, moments: Sequence[JudgedMoment]) -> list[Finding]:
    by_kind: dict[AnyKind, list[JudgedMoment]] = defaultdict(list)
    for verdict in moments:
        if verdict.outcome in ("wrong", "right") and verdict.kind.finding:
            by_kind[verdict.kind].append(verdict)
    found = [finding for part, figures in parts_of(result) for finding in part.findings(figures)]
    for kind, own in by_kind.items():
        part = own[0].part
        figures = part.figures(result) if part else None
        chance = part.chance_rate(figures, kind) if part and figures else 0.0
        # Going wrong no more often than it does with no cause says nothing about these moments.
        if _tally(own)[0] > len(own) * chance:
            found.append(_count(kind, own, moments) if kind.only_wrong else _rate(kind, own, chance))
    if "recorded" in result:
        found = [_by_calls_touched(finding, moments) for finding in found]
    return _with_advice(sorted(found, key=lambda finding: -finding.weight)[:MAX_FINDINGS], result)


def _by_calls_touched(finding: Finding, moments: Sequence[JudgedMoment]) -> Finding:
    """The callers of recorded calls are real, so what matters most is how many of them met it."""

    def is_touched(verdict: JudgedMoment) -> bool:
        is_slow = any(reply["latency_ms"] > SLOW_MS for reply in REPLY.scored([verdict.moment]))
        return verdict.kind.name == finding.kind and (verdict.outcome == "wrong" or is_slow)

    touched, calls = ({id(v.call) for v in own} for own in (filter(is_touched, moments), moments))
    is_told = len(calls) < 2 or " calls." in finding.text
    text = finding.text if is_told else f"{finding.text} It touches {len(touched):,} of {len(calls):,} calls."
    return replace(finding, text=text, weight=len(touched) + finding.weight / 10)


def _with_advice(found: Sequence[Finding], result: Result) -> list[Finding]:
    """Each piece is given once, with the finding that matters most, and never after its opposite."""
    given: dict[str, Remedy] = {}
    advised = []
    for finding in found:
        if finding.remedy:
            remedy, text = _for_the_cause(finding.remedy, result)
            if remedy in OPPOSED and OPPOSED[remedy][0] in given.values():
                text = advice(remedy := OPPOSED[remedy][1], result.get("agent"))
            if remedy not in given.values() and text not in given:
                given[text], finding = remedy, replace(finding, advice=text)
        advised.append(finding)
    return advised


def _for_the_cause(remedy: Remedy, result: Result) -> tuple[Remedy, str]:
    """A slow reply has many causes, so only a measured one is named."""
    agent, stages = result.get("agent"), result.get("stages")
    if remedy == "wait_longer":
        return remedy, for_a_split(stages, agent)
    if remedy not in ("reply_sooner", "find_the_delay"):
        return remedy, advice(remedy, agent)
    if any(note.startswith(RISES_WITH_LOAD) for note in result["notes"]):
        return "lighten_the_load", advice("lighten_the_load", agent)
    if not stages:
        return remedy, how_to_find_the_delay(agent)
    share, ms = largest_share(stages, of_typical_waits=remedy == "reply_sooner")
    return "decide_sooner" if share == "endpointing" else remedy, for_a_wait(stages, share, ms, agent)


def _rate(kind: AnyKind, own: Sequence[JudgedMoment], chance: float) -> Finding:
    wrong, n = _tally(own)
    moments = [(v.moment, v.outcome == "wrong") for v in own]
    text = kind.explain(moments) or (kind.finding or "").format(f"{wrong} of {n}")
    remedy = kind.diagnose(moments) if kind.diagnose else kind.remedy
    anyway = f" With no sound at all, it stops {show(chance, 'rate')} of the time." if chance else ""
    return Finding(f"{text}.{_worst_group(own)}{anyway}", kind.name, kind.weight * wrong / n, remedy)


def _count(kind: AnyKind, own: Sequence[JudgedMoment], moments: Sequence[JudgedMoment]) -> Finding:
    """Such a kind has no right outcome to count against, so it ranks by the share of calls that have one."""
    suites = {v.call.suite for v in own}
    calls = len({id(v.call) for v in own})
    among = len({id(v.call) for v in moments if v.call.suite in suites})
    times = "once" if len(own) == 1 else f"{len(own)} times, in {calls} of {among} calls"
    return Finding(
        f"{(kind.finding or '').format(times)}.", kind.name, kind.weight * calls / among, kind.remedy
    )


def _tally(moments: Sequence[JudgedMoment]) -> Tally:
    return sum(verdict.outcome == "wrong" for verdict in moments), len(moments)


def _worst_group(moments: Sequence[JudgedMoment]) -> str:
    groups = defaultdict(list)
    for verdict in moments:
        for name, value in verdict.call.tags.items():
            groups[f"with the {name} {value}"].append(verdict)
        if verdict.call.title:
            groups[f"in “{verdict.call.title}”"].append(verdict)
    tallies = {name: _tally(own) for name, own in groups.items()}
    worst = clearly_worst(tallies, _tally(moments))
    return f" Worst {worst}: {tallies[worst][0]} of {tallies[worst][1]}." if worst else ""
