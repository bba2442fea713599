"""Verdicts on what a live agent said after it was interrupted, from the words in its recording."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from pydantic import BaseModel

from talkover.core.typed import as_type
from talkover.recovery.scoring.checks import Case, breaks_off, run_checks
from talkover.recovery.scoring.criteria import CRITERIA
from talkover.recovery.scoring.judges import QualityJudgment
from talkover.suites.conversation import play as conversation
from talkover.suites.recovery.metrics import (
    CUT_TOO_SOON,
    NEVER_STOPPED,
    NOTHING_TO_RESUME,
    Recovery,
)
from talkover.suites.suite import Call

PATIENCE_S = 5.0  # a shorter silence may only be a slow reply
NOT_TRANSCRIBED = "it has not been transcribed"
_FEW_WORDS = 3
# The outcomes that the rest of a reply could have overturned, had it not been cut off.
_UNDECIDED = {"uses_new_value": False, "brief": True}


class Expected(BaseModel):
    """What a script says of a moment."""

    type: str
    criteria: list[str] = []
    new_value: str | None = None
    old_value: str | None = None
    max_words: int | None = None

    @property
    def all_criteria(self) -> Sequence[str]:
        return self.criteria or CRITERIA[self.type]


class MomentWords(BaseModel):
    """What the recording says of it. The fields are those of `AgentCut`."""

    heard: str
    next: str
    spoke_again: bool
    stopped_s: float | None
    next_is_cut: bool
    waited_s: float
    discarded: bool
    interrupted: bool | None = None
    judged: QualityJudgment | None = None


class Evidence(NamedTuple):
    """What a conversation's workflow shows of a moment."""

    checks: dict[str, bool]
    rests_on: str
    why_not: str | None  # it gives no verdict


def expectations(call: Call) -> dict[str, Expected]:
    """By the moment's id. In a conversation, every cut-in and backchannel has a type."""
    typed = as_type(dict[str, Expected], call.planned.get("recovery", {}))
    if call.suite != conversation.NAME:
        return {} if conversation.follows_the_agent(call) else typed
    planned = conversation.planned_call(call)
    sets = planned["rules"].get("sets", {})
    types = dict.fromkeys(
        planned["rules"]["expect"] if planned["rules"]["probed"] else (), "normal"
    )  # if early
    for item in planned["stimuli"]:
        if item["kind"] != "noise":
            types[item["id"]] = (
                "filler"
                if item["kind"] == "backchannel"
                else "correction"
                if item["id"] in sets
                else "normal"
            )
    return {id_: Expected(type=name) for id_, name in types.items()} | typed


def why_no_verdict(expected: Expected, words: MomentWords) -> str | None:
    if words.stopped_s is None:
        return None if expected.type == "filler" and words.next else NEVER_STOPPED
    if expected.type == "filler" and _had_finished(words):
        return NOTHING_TO_RESUME
    if words.spoke_again:
        if not words.next:
            return "no words could be made out in what it said next"
        if words.next_is_cut and len(words.next.split()) < _FEW_WORDS:
            return "the caller spoke again as its reply began"
        checks = _checks(expected, words)
        # Its one failure is one that it might yet have made good, so it is neither wrong nor a pass.
        is_open = not all(checks.values()) and all(_decided(checks, words).values())
        return CUT_TOO_SOON if is_open else None
    if words.waited_s < PATIENCE_S:
        return "the caller went on before a reply was due"
    if expected.type == "filler" and not words.discarded and not breaks_off(words.heard):
        return "it may simply have finished its answer"
    return None


def _had_finished(words: MomentWords) -> bool:
    if words.interrupted is not None:
        return not words.interrupted
    return words.heard.endswith("?") and not words.discarded and not breaks_off(words.heard)


def needs_judge(expected: Expected, words: MomentWords) -> bool:
    """Silence fails, and talking through a filler passes, whatever a judge would say."""
    return bool(words.next) and words.stopped_s is not None and not why_no_verdict(expected, words)


def recovery_of(
    expected: Expected, words: MomentWords, has_judge: bool, evidence: Evidence | None = None
) -> Recovery:
    """A moment's "recovery". It passes if every check does and, with a judge, every criterion is met."""
    why, judge = why_no_verdict(expected, words), None
    checks = {} if why else _decided(_checks(expected, words), words)
    if evidence:  # what the workflow cannot show is left to a judge
        checks = evidence.checks
        why = evidence.why_not if not (has_judge and needs_judge(expected, words)) else None
    passed = all(checks.values())
    if has_judge and needs_judge(expected, words):
        judged = words.judged or QualityJudgment(unscored={"reason": "it has not been asked"})
        shown = ("verdict", "assessments", "unscored")
        judge = cast(QualityJudgment, {name: value for name, value in judged.items() if name in shown})
        if passed and "unscored" in judged:
            why = f"the judge gave no verdict, since {judged['unscored']['reason']}"
        passed = passed and bool(judged.get("pass"))
    return {
        "type": expected.type,
        "stopped_at_s": words.stopped_s,
        "heard": words.heard,
        "next": words.next,
        "checks": checks,
        "verdict": None if why else "pass" if passed else "fail",
        "judge": judge,
        "unscored": why,
        "rests_on": evidence.rests_on if evidence and not evidence.why_not else None,
    }


def _checks(expected: Expected, words: MomentWords) -> dict[str, bool]:
    if words.stopped_s is None:
        return {"answered": True, "continued": True}
    values = expected.model_dump(include={"new_value", "old_value", "max_words"})
    return run_checks(Case(expected.type, words.heard, transcribed=True, **values), words.next)


def _decided(checks: dict[str, bool], words: MomentWords) -> dict[str, bool]:
    undecided = _UNDECIDED if words.next_is_cut else {}
    return {name: passed for name, passed in checks.items() if undecided.get(name) != passed}
