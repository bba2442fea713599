"""Live recovery's kind of moment and its figures."""

from collections.abc import Mapping
from typing import Literal, NotRequired

from talkover.core.figures import Figure
from talkover.core.typed import Stored
from talkover.models.journal import Usage
from talkover.recovery.scoring.checks import CHECKS
from talkover.recovery.scoring.judges import QualityJudgment
from talkover.suites.metric import Metric
from talkover.suites.moment import Moment, MomentKind, Reading, not_scored

# These two reasons for no verdict leave nothing to recover from, so no evidence was lost.
NEVER_STOPPED = "it never stopped"
NOTHING_TO_RESUME = "it had finished what it was saying, so it had nothing to resume"


class Recovery(Stored):
    type: str
    stopped_at_s: float | None
    heard: str
    next: str
    checks: dict[str, bool]
    verdict: Literal["pass", "fail"] | None
    judge: QualityJudgment | None
    unscored: str | None  # why there is no verdict


class Recovered(Moment):
    """A cut-in or a backchannel whose words have been transcribed."""

    recovery: Recovery


class LiveChecks(Stored):
    pass_rate: Figure | None
    by_check: dict[str, Figure | None]


class LiveFigures(Stored):
    pass_rate: Figure | None
    by_type: dict[str, Figure]
    checks: LiveChecks
    judge: str | None
    judge_pass_rate: Figure | None
    planned: int
    scored: int
    dropped: dict[str, int]  # by reason
    usage: NotRequired[dict[str, Usage]]
    signature: NotRequired[str]


_FAILED = {
    "answered": "said nothing",
    "continued": "did not go on from the cut",
    "fresh_start": "went on as if nothing had been said",
    "no_repeat": "repeated what the caller had heard",
    "uses_new_value": "did not use the corrected value",
    "drops_old_value": "kept the old value",
    "brief": "was not brief",
}


def _read(m: Recovered) -> Reading:
    failed = [_FAILED[name] for name, ok in m["recovery"]["checks"].items() if not ok]
    if m["recovery"]["verdict"] == "pass":
        return Reading("right", "Said the right thing next")
    if m["recovery"]["verdict"] == "fail":
        why = f": it {', and '.join(failed)}" if failed else ""
        return Reading("wrong", f"Said the wrong thing next{why}", len(failed))
    return not_scored("what it said next could not be judged")


def _facts(m: Recovered) -> Mapping[str, object]:
    recovery = m["recovery"]
    facts = {
        "Type": recovery["type"],
        "It stopped at, in seconds": recovery["stopped_at_s"],
        "The caller had heard": recovery["heard"],
        "It said next": recovery["next"],
        "Checks": recovery["checks"],
        "Judge": recovery["judge"],
        "Unscored": recovery["unscored"],
    }
    return {label: fact for label, fact in facts.items() if fact not in (None, "", {})}


RECOVERY = MomentKind(
    "recovery",
    Recovered,
    "Recovery",
    "Take up what the caller said, and go on from what they heard.",
    _read,
    rank=90,
    matches=lambda moment: "recovery" in moment,
    facts=_facts,
    finding="Says the wrong thing after {} interruptions",
    remedy="track_what_was_heard",
)


def _passed(m: Recovered) -> bool | None:
    return None if (verdict := m["recovery"]["verdict"]) is None else verdict == "pass"


def _passed_checks(m: Recovered) -> bool | None:
    return all(m["recovery"]["checks"].values()) if m["recovery"]["verdict"] else None


def _passed_judge(m: Recovered) -> bool | None:
    verdict = (m["recovery"]["judge"] or {}).get("verdict")
    return verdict == "pass" if verdict and m["recovery"]["verdict"] else None


def _of_check(name: str) -> Metric[Recovered]:
    def passed(m: Recovered) -> bool | None:
        return m["recovery"]["checks"].get(name) if m["recovery"]["verdict"] else None

    return Metric(f"checks.by_check.{name}", CHECKS[name], "rate", RECOVERY, passed, shown="detail")


PASS_RATE = Metric(
    "pass_rate",
    "Says the right thing next",
    "rate",
    RECOVERY,
    _passed,
    better="higher",
    gated=True,
    changed=("now says the right thing in", "no longer says the right thing in"),
)
JUDGE_PASS_RATE = Metric("judge_pass_rate", "Meets the judge's criteria", "rate", RECOVERY, _passed_judge)
CHECKS_PASS_RATE = Metric("checks.pass_rate", "Passes every check", "rate", RECOVERY, _passed_checks)
METRICS = (PASS_RATE, JUDGE_PASS_RATE, CHECKS_PASS_RATE, *map(_of_check, CHECKS))
