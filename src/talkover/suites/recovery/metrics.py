"""Live recovery's kind of moment and its figures."""

from collections.abc import Mapping
from typing import Literal, NotRequired

from talkover.core.figures import Figure
from talkover.core.typed import Stored
from talkover.models.journal import Usage
from talkover.recovery.scoring.checks import LIVE_CHECKS, what_failed, what_was_checked
from talkover.recovery.scoring.identical import IdenticalReplies
from talkover.recovery.scoring.judges import QualityJudgment
from talkover.suites.metric import Metric
from talkover.suites.moment import Moment, MomentKind, Reading, not_scored

# These two reasons for no verdict leave nothing to recover from, so no evidence was lost.
NEVER_STOPPED = "it never stopped"
NOTHING_TO_RESUME = "it had finished what it was saying, so it had nothing to resume"

CUT_TOO_SOON = "its reply was cut off before it had used the corrected value"


class Recovery(Stored):
    type: str
    stopped_at_s: float | None
    heard: str
    next: str
    checks: dict[str, bool]
    verdict: Literal["pass", "fail"] | None  # with no judge, "pass" says only that no check failed
    judge: QualityJudgment | None
    unscored: str | None  # why there is no verdict
    rests_on: NotRequired[str | None]  # what a conversation's workflow showed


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
    by_workflow: NotRequired[int]  # of those
    dropped: dict[str, int]  # by reason
    identical_replies: NotRequired[IdenticalReplies]
    usage: NotRequired[dict[str, Usage]]
    signature: NotRequired[str]


def _read(m: Recovered) -> Reading:
    """Only a judge or a workflow can call a reply right."""
    recovery = m["recovery"]
    if recovery["verdict"] is None:
        return not_scored(recovery["unscored"] or "it has no verdict")
    if recovery["verdict"] == "fail":
        why = what_failed(recovery["checks"]) or "it did not meet the judge's criteria"
        why += (
            f" ({recovery['rests_on']})"
            if recovery.get("rests_on") and not all(recovery["checks"].values())
            else ""
        )
        failures = sum(not passed for passed in recovery["checks"].values())
        return Reading("wrong", f"Said the wrong thing next: {why}", failures)
    if _passed_judge(m):
        return Reading("right", "Said the right thing next")
    if rests_on := recovery.get("rests_on"):
        return Reading("right", f"Recovered: {rests_on}")
    if recovery["stopped_at_s"] is None:
        return Reading("noted", "Talked on through it, so there was no reply to judge")
    return Reading("noted", f"Not judged: checked only {what_was_checked(recovery['checks'])}")


def _facts(m: Recovered) -> Mapping[str, object]:
    recovery = m["recovery"]
    stopped_s = recovery["stopped_at_s"]
    checks = {} if stopped_s is None else recovery["checks"]  # no stop, so no words checked
    assessments = (recovery["judge"] or {}).get("assessments", [])
    return {
        "Type of interruption": recovery["type"].replace("_", " "),
        "It stopped at": None if stopped_s is None else f"{stopped_s:.1f} s",
        "The caller had heard": recovery["heard"],
        "It said next": recovery["next"],
        "The verdict rests on": recovery.get("rests_on"),
        "Checked in code": what_was_checked(checks),
        "What failed": what_failed(checks),
        "The judge found met": " ".join(a["criterion"] for a in assessments if a["met"]),
        "The judge found not met": " ".join(
            f"{a['criterion']} {a['rationale']}" for a in assessments if not a["met"]
        ),
    }


RECOVERY = MomentKind(
    "recovery",
    Recovered,
    "Recovery",
    "Take up what the caller said, and go on from what they heard.",
    _read,
    rank=90,
    matches=lambda moment: "recovery" in moment,
    facts=_facts,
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

    return Metric(
        f"checks.by_check.{name}", LIVE_CHECKS[name].wanted, "rate", RECOVERY, passed, shown="detail"
    )


# Comparisons and tunings show these words with a judge or without, so they claim only what both can.
PASS_RATE = Metric(
    "pass_rate",
    "No fault found in what it says next",
    "rate",
    RECOVERY,
    _passed,
    better="higher",
    gated=True,
    changed=("no fault is found now in", "now says the wrong thing in"),
)
JUDGE_PASS_RATE = Metric("judge_pass_rate", "Meets the judge's criteria", "rate", RECOVERY, _passed_judge)
CHECKS_PASS_RATE = Metric(
    "checks.pass_rate", "No fault found by checks in code", "rate", RECOVERY, _passed_checks
)
METRICS = (PASS_RATE, JUDGE_PASS_RATE, CHECKS_PASS_RATE, *map(_of_check, LIVE_CHECKS))
