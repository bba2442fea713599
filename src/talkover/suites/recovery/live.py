"""The measure of what a live agent said after it was interrupted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

from talkover.core.figures import Bootstrap
from talkover.core.grouping import grouped
from talkover.core.result import FailedCall, Summary
from talkover.core.rows import Row, plain
from talkover.recovery.scoring import checks
from talkover.recovery.scoring.identical import IdenticalReplies, identical_replies
from talkover.recovery.sets.conversations import TYPES
from talkover.suites.conversation.dialogue import Dialogue
from talkover.suites.conversation.play import follows_the_agent
from talkover.suites.moment import Moment
from talkover.suites.part import ENOUGH, RECOVERS, Bars, Behaviour, Finding
from talkover.suites.recovery import unjudged
from talkover.suites.recovery.metrics import (
    CUT_TOO_SOON,
    JUDGE_PASS_RATE,
    METRICS,
    NEVER_STOPPED,
    NOTHING_TO_RESUME,
    PASS_RATE,
    RECOVERY,
    LiveFigures,
    Recovered,
)
from talkover.suites.recovery.remarks import usage_remarks
from talkover.suites.recovery.score import NOT_TRANSCRIBED, expectations, recovery_of
from talkover.suites.recovery.unjudged import check_rows, details, limit_note, wrong_bars, wrong_rows
from talkover.suites.recovery.words import AS_HEARD, CallWords
from talkover.suites.recovery.workflow import evidence_of
from talkover.suites.suite import Call, CallMeasure, CallScore, Outcome
from talkover.suites.summary import compute_figures

_RIGHT_NEXT = "Says the right thing next"
_KEEPS_ITS_PLACE = "Recovers from an interruption"


def with_recovery(
    call: Call, score: CallScore, words: CallWords, has_judge: bool, dialogue: Dialogue | None = None
) -> CallScore:
    """Each typed moment gets its "recovery". `dialogue` is a conversation's."""
    expected = expectations(call)

    def judged(moment: Moment) -> Moment:
        if (id_ := moment.get("id", "")) not in words.moments or id_ not in expected:
            return moment
        evidence = evidence_of(expected[id_], moment, dialogue, score["moments"]) if dialogue else None
        recovery = recovery_of(expected[id_], words.moments[id_], has_judge, evidence)
        return cast(Recovered, {**moment, "recovery": recovery})

    moments = list(map(judged, score["moments"]))
    return {**score, "moments": moments, "transcriber": words.transcriber, "judge": words.judge}


def _rests_on_the_workflow(figures: LiveFigures) -> bool:
    return figures.get("by_workflow", 0) == figures["scored"] > 0


class LiveRecovery(CallMeasure[LiveFigures]):
    name = "live-recovery"
    figures_type = LiveFigures
    metrics = METRICS
    kinds = (RECOVERY,)

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[LiveFigures] | None:
        if not (heard := [score for _, score in outcomes if score and "transcriber" in score]):
            return None
        transcribers = sorted({score["transcriber"] for score in heard} - {AS_HEARD})
        judges = sorted({score["judge"] or "none" for score in heard})
        if not transcribers:  # nobody asked for the figure, so it is given only where there is one
            outcomes = [outcome for outcome in outcomes if outcome.score and follows_the_agent(outcome.call)]
        summary = _summary(outcomes, None if judges == ["none"] else "+".join(judges))
        summary.failed.extend(_unanswered_requests(outcomes))
        if not (transcribers or summary.failed or summary.figures["scored"]):
            return None
        if len(transcribers) > 1 or len(judges) > 1:
            summary.incomplete.append(
                "its calls had different judges or transcribers. Run the last step again."
            )
        words = "+".join(transcribers) or AS_HEARD
        summary.figures["signature"] = f"words={words},judge={'+'.join(judges)}|{checks.METHOD}"
        return summary

    def rows(self, figures: LiveFigures) -> list[Row]:
        checked = check_rows(figures["checks"])
        if _rests_on_the_workflow(figures) and not figures["judge"]:
            return [PASS_RATE.row(figures, _KEEPS_ITS_PLACE), *details(figures["by_type"]), *checked[1:]]
        if not figures["judge"]:
            return [*wrong_rows(figures["pass_rate"], figures["by_type"]), *checked]
        return [
            PASS_RATE.row(figures, _RIGHT_NEXT),
            *details(figures["by_type"]),
            JUDGE_PASS_RATE.row(figures),
            *checked,
        ]

    def remarks(self, figures: LiveFigures) -> Iterator[str]:
        how = "the checks in code and the judge" if figures["judge"] else "the checks in code alone"
        how = "its workflow" if _rests_on_the_workflow(figures) and not figures["judge"] else how
        yield f"Scored {figures['scored']} of {figures['planned']} moments, by {how}."
        yield from self.basis(figures)
        yield from (f"Not scored, {count}: {reason}." for reason, count in figures["dropped"].items())
        yield from usage_remarks(figures.get("usage", {}))

    def behaviours(self, figures: LiveFigures) -> Iterator[Behaviour]:
        if figures["judge"]:
            beside = [JUDGE_PASS_RATE.row(figures)]
            yield Behaviour(PASS_RATE.row(figures, RECOVERS), beside, RECOVERY.name)
        elif _rests_on_the_workflow(figures):
            row = PASS_RATE.row(figures, _KEEPS_ITS_PLACE)
            yield Behaviour(row, kind=RECOVERY.name, measure="by what it did next", stands_for=RECOVERS)
        else:
            yield unjudged.headline(figures["pass_rate"], RECOVERY.name)

    def basis(self, figures: LiveFigures) -> Iterator[str]:
        if not (figures["judge"] or _rests_on_the_workflow(figures)):
            yield from unjudged.tally(figures["pass_rate"])

    def limit_notes(self, figures: LiveFigures, path: Sequence[str]) -> Iterator[str]:
        if _rests_on_the_workflow(figures):
            return
        if path[0] == "checks" or (path[0] in ("pass_rate", "by_type") and not figures["judge"]):
            yield limit_note(self, path)

    def why_unlike(self, base: LiveFigures, new: LiveFigures) -> str | None:
        if base["judge"] == new["judge"]:
            return None
        return (
            f"the judge went from {base['judge'] or 'none'} to {new['judge'] or 'none'}. "
            "Give both runs the same one, with talkover score recovery --run RUN --judge MODEL"
        )

    def findings(self, figures: LiveFigures) -> Iterator[Finding]:
        """Not left to the kind, whose count would leave out the replies that are neither right nor wrong."""
        yield from unjudged.identical_finding(figures.get("identical_replies"))
        if not (passed := figures["pass_rate"]) or passed["value"] == 1:
            return
        kind = RECOVERY
        if figures["judge"]:
            wrong, replies = unjudged.count_replies(passed)
            text = f"Says the wrong thing after {wrong} of {replies} interruptions."
            yield Finding(text, kind.name, wrong / replies, kind.remedy)
        else:
            yield from unjudged.wrong_replies(passed, figures["checks"]["by_check"], kind.remedy)

    def charts(self, figures: LiveFigures) -> Iterator[Bars]:
        if not figures["judge"]:
            yield from wrong_bars(figures["by_type"])
        elif rows := [Row(plain(name), rate) for name, rate in figures["by_type"].items()]:
            yield Bars(f"{_RIGHT_NEXT}, by type of interruption", rows)

    def too_little_scored(
        self, figures: LiveFigures, path: Sequence[str], failed: Sequence[FailedCall]
    ) -> bool:
        if path[-1] in ("correction", "uses_new_value") and _lost_many_corrections(figures):
            return True
        is_count = path[0] in ("planned", "scored", "dropped", "usage")
        not_due = sum(figures["dropped"].get(why, 0) for why in (NEVER_STOPPED, NOTHING_TO_RESUME))
        return not is_count and figures["scored"] < ENOUGH * (figures["planned"] - not_due)


def _identical(moments: Sequence[Recovered]) -> IdenticalReplies:
    """Fillers are left out: whichever one is said, the same answer should go on in the same words."""
    cut_ins = (moment for moment in moments if moment["recovery"]["type"] != "filler")
    return identical_replies((moment.get("text") or "", moment["recovery"]["next"]) for moment in cut_ins)


def _summary(outcomes: Sequence[Outcome], judge: str | None) -> Summary[LiveFigures]:
    """Clustered by script, since its voices say the same things."""
    scored: list[tuple[str, Recovered]] = []
    dropped: Counter[str] = Counter()
    for call, score in outcomes:
        moments = {moment.get("id"): moment for moment in (score["moments"] if score else [])}
        for id_ in expectations(call):
            if score and id_ not in moments:  # the call took a way on which it did not come due
                continue
            if id_ not in moments:
                dropped["the call failed"] += 1
            elif not (heard := RECOVERY.scored([moments[id_]])):
                dropped[(moments[id_]["dropped"] or NOT_TRANSCRIBED).replace("_", " ")] += 1
            elif why := heard[0]["recovery"]["unscored"]:
                dropped[why] += 1
            else:
                scored.append((call.cluster, heard[0]))
    bootstrap = Bootstrap(sorted({cluster for cluster, _ in scored}))
    by_type = grouped(scored, lambda row: row[1]["recovery"]["type"])
    figures = cast(LiveFigures, compute_figures(METRICS, scored, bootstrap))
    figures["by_type"] = {
        name: compute_figures([PASS_RATE], by_type[name], bootstrap)[PASS_RATE.key]
        for name in TYPES
        if name in by_type
    }
    figures["judge"], figures["dropped"] = judge, dict(dropped.most_common())
    figures["planned"], figures["scored"] = len(scored) + dropped.total(), len(scored)
    figures["by_workflow"] = sum(moment["recovery"].get("rests_on") is not None for _, moment in scored)
    figures["identical_replies"] = _identical([m for _, m in scored if m["recovery"].get("rests_on") is None])
    summary = Summary(figures)
    if dropped[NOT_TRANSCRIBED]:
        summary.incomplete.append(
            "some calls are not transcribed. Run talkover score recovery --run on them."
        )
    elif not scored:
        summary.incomplete.append("no moment could be given a verdict.")
    return summary


def _lost_many_corrections(figures: LiveFigures) -> bool:
    """Only a reply that lacks the value is cut off too soon, so those that are left flatter the agent."""
    scored = rate["n"] if (rate := figures["by_type"].get("correction")) else 0
    return scored < ENOUGH * (scored + figures["dropped"].get(CUT_TOO_SOON, 0))


def _unanswered_requests(outcomes: Sequence[Outcome]) -> Iterator[FailedCall]:
    """No answer came from the judge, so another run may get one."""
    for call, score in outcomes:
        for moment in RECOVERY.scored(score["moments"] if score else []):
            if (unscored := (moment["recovery"]["judge"] or {}).get("unscored")) and not unscored.get("raw"):
                yield {"id": f"{call.name} {moment['id']}", "suite": "recovery", "reason": unscored["reason"]}


MEASURE = LiveRecovery()
