"""The suite: its calls, and its figures in plain words."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from talkover.core.grouping import grouped
from talkover.core.result import FailedCall, Summary
from talkover.core.rows import Row, show
from talkover.core.text import pluralise
from talkover.suites.breakdown import in_group
from talkover.suites.conversation import metrics, play, score
from talkover.suites.conversation.criteria import never_judged, without_a_verdict
from talkover.suites.conversation.kinds import (
    CUT_BY_PROBE,
    DEED,
    ENDING,
    ENDINGS,
    EXPECTATION,
    NO_STATE,
    NOT_CHECKED,
    NOT_PICKED,
    NOT_REACHED,
    PROBES,
    STATE_FAILED,
    CallEnding,
    HowFailed,
)
from talkover.suites.conversation.meaning import SURE
from talkover.suites.conversation.metrics import Breach, ConversationFigures, WrongDeed
from talkover.suites.conversation.pick_up import MESSAGE, NO_WORDS, PICK_UP
from talkover.suites.end_of_turn.score import EndOfTurnScore
from talkover.suites.moment import Moment, count_dropped
from talkover.suites.part import ENOUGH, Bars, Behaviour, Finding, Place
from talkover.suites.silence import why_not_understood
from talkover.suites.suite import Call, Outcome, Score, Suite

_NAMED_CALLS = 5
_MAX_CAUSES = 4
_FAILURES: dict[HowFailed, str] = {
    "missing": "Ends the call without {}",
    "twice": "Calls {} too often",
    "wrong_argument": "Calls {} with the wrong argument",
    "said_not_done": "Claims what it has not done",
    "forbidden": "Calls {}, which it must not",
    "wrong_state": "Leaves the wrong {}",
}
_SUCCESS_MEANS = "completed, and every check met"


class Conversations(Suite[ConversationFigures, EndOfTurnScore]):
    name = play.NAME
    plays = "scripts that have answers, a goal or a pick-up"
    method = score.METHOD
    scorer_version = 4
    borrows = ("end-of-turn", "interruptions")
    has_rules = True
    figures_type = ConversationFigures
    score_type = EndOfTurnScore
    planned_type = play.Planned
    metrics = metrics.METRICS
    kinds = (ENDING, DEED, EXPECTATION, PICK_UP, MESSAGE)
    plan = staticmethod(play.plan)
    known_ids = staticmethod(play.known_ids)
    measure = staticmethod(score.measure)

    def excuses(self, fault: Moment, moments: Sequence[Moment]) -> bool:
        endings = ENDING.every(moments)
        was_done = any(ending.get("dropped") or ending["ending"] == "completed" for ending in endings)
        return was_done and fault["kind"] == "early_hang_up"

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[ConversationFigures]:
        scored = self.scores(outcomes)
        figures = self.computed(outcomes)
        endings = [(call, ending) for call, own in scored for ending in ENDING.scored(own["moments"])]
        unfinished = [(call, ending) for call, ending in endings if ending["ending"] != "completed"]
        figures["calls"] = len(scored)
        figures["endings"] = {name: sum(m["ending"] == name for _, m in endings) for name in ENDINGS}
        figures["unfinished"] = [
            {"call": call.name, "ending": m["ending"], "agent_said": m["agent_said"]}
            for call, m in unfinished
        ]
        figures["unused_answers"] = _unused_answers(endings)
        figures["breaches"] = [
            Breach(call=call.name, at_s=m["at_s"] or 0.0, phrase=m["expected"][0], agent_said=m["agent_said"])
            for call, own in scored
            for m in EXPECTATION.scored(own["moments"])
            if m["forbidden"] and not m["met"]
        ]
        figures["wrong_outcomes"] = [
            WrongDeed(
                call=call.name, at_s=m["at_s"] or 0.0, name=m["name"], failure=m["failure"], what=m["what"]
            )
            for call, own in scored
            for m in DEED.scored(own["moments"])
            if m["failure"]
        ]
        notes = [*_notes(unfinished), *_unchecked([m for _, own in scored for m in own["moments"]])]
        notes += _about_the_caller([ending for _, own in scored for ending in ENDING.every(own["moments"])])
        if figures["unused_answers"]:
            notes.append(f"no call asked for these answers: {', '.join(figures['unused_answers'])}.")
        has_a_score = len(unfinished) < len(endings) or any(_only_picks_up(call) for call, _ in endings)
        scores = [own for _, own in scored]
        incomplete = [] if has_a_score else [why_not_understood(scores) or _why_none_completed(figures)]
        unchecked = [*without_a_verdict(outcomes), *unchecked_deeds(scores)]
        return Summary(figures, [*notes, *never_judged(outcomes)], incomplete, unchecked=unchecked)

    def rows(self, figures: ConversationFigures) -> list[Row]:
        always = (metrics.SUCCESS.label, metrics.COMPLETION.label)
        return [row for row in super().rows(figures) if row.figure or row.label in always]

    def behaviours(self, figures: ConversationFigures) -> Iterator[Behaviour]:
        clean = metrics.CLEAN_COMPLETION.row(figures, "When the caller speaks cleanly")
        probed = metrics.PROBED_COMPLETION.row(figures, "With pauses and cut-ins")
        both = [clean, probed] if clean.figure and probed.figure else []
        yield Behaviour(metrics.SUCCESS.row(figures), measure=_SUCCESS_MEANS)
        yield Behaviour(metrics.COMPLETION.row(figures), both, ENDING.name)
        if metrics.OUTCOMES.figure(figures):
            yield Behaviour(
                metrics.OUTCOMES.row(figures), kind=DEED.name, measure="of the checks of tools and state"
            )
        if figures["expectation_rate"]:
            yield Behaviour(metrics.EXPECTATIONS.row(figures), _by_probe(figures), EXPECTATION.name)
        if metrics.SPOKE.figure(figures):
            rows = (metric.row(figures) for metric in (metrics.PICK_UP_WAIT, metrics.TALKS_OVER))
            yield Behaviour(metrics.SPOKE.row(figures), [row for row in rows if row.figure], PICK_UP.name)
        if metrics.MESSAGES.figure(figures):
            yield Behaviour(metrics.MESSAGES.row(figures), kind=MESSAGE.name)

    def breaches(self, figures: ConversationFigures) -> Iterator[str]:
        for finding in (*_never_said(figures), *_wrong_outcomes(figures, ["forbidden"])):
            yield finding.text

    def faults(self, figures: ConversationFigures) -> Iterator[Finding]:
        yield from _never_said(figures)
        yield from _wrong_outcomes(figures, _FAILURES)

    def findings(self, figures: ConversationFigures) -> Iterator[Finding]:
        clean = metrics.BY_PROBE["none"].figure(figures)
        for probe, metric in metrics.COSTS.items():
            cost, rate = metric.figure(figures), metrics.BY_PROBE[probe].figure(figures)
            if cost and rate and clean and cost["value"] > 0:
                text = (
                    f"Meets {show(rate['value'], 'rate')} of {rate['n']} expectations {PROBES[probe]}, "
                    f"against {show(clean['value'], 'rate')} of {clean['n']} {PROBES['none']}."
                )
                yield Finding(text, EXPECTATION.name, 2.5 * cost["value"])

    def charts(self, figures: ConversationFigures) -> Iterator[Bars]:
        if rows := _by_probe(figures):
            yield Bars("Says what is expected, by probe", rows)

    def too_little_scored(
        self, figures: ConversationFigures, path: Sequence[str], failed: Sequence[FailedCall]
    ) -> bool:
        planned = figures["calls"] + sum(failure.get("suite") == self.name for failure in failed)
        group, [key, *_] = in_group(figures, path)
        whole_calls = {metric.key: metric for metric in (metrics.SUCCESS, metrics.COMPLETION)}
        rate = whole_calls[key].figure(group) if key in whole_calls else None
        return figures["calls"] < ENOUGH * planned or bool(rate and rate["n"] < ENOUGH * group["calls"])


def _by_probe(figures: ConversationFigures) -> list[Row]:
    rows = [metric.row(figures, metric.label.capitalize()) for metric in metrics.BY_PROBE.values()]
    rows = [row for row in rows if row.figure]
    return rows if len(rows) > 1 else []


def _unused_answers(endings: Sequence[tuple[Call, CallEnding]]) -> list[str]:
    used = {(call.script, id_) for call, ending in endings for id_ in ending["answers"]}
    written = dict.fromkeys(
        (call.script, id_) for call, _ in endings for id_ in play.planned_call(call)["rules"]["expect"]
    )
    several = len({call.script for call, _ in endings}) > 1
    return [f"{script}: {id_}" if several else id_ for script, id_ in written if (script, id_) not in used]


def _notes(unfinished: Sequence[tuple[Call, CallEnding]]) -> Iterator[str]:
    """Calls that ended alike share a note."""
    told = [(call.name, _how_it_ended(ending)) for call, ending in unfinished]
    for how, count in Counter(how for _, how in told).most_common(_NAMED_CALLS):
        name = next(name for name, own in told if own == how)
        others = f", like {count - 1} more," if count > 1 else ""
        yield f"{name}{others} {how}"


def _only_picks_up(call: Call) -> bool:
    """If so, no `when` can be to blame for a call that was not completed."""
    rules = play.planned_call(call)["rules"]
    return bool(rules.get("pick_up")) and not (rules["expect"] or rules.get("goal"))


def _about_the_caller(endings: Sequence[CallEnding]) -> Iterator[str]:
    for what, count in Counter(what for m in endings for what in m.get("unplayed", [])).items():
        yield f"not played in {pluralise(count, 'call')}: {what}."
    if refused := Counter(what for m in endings for what in m.get("refused", [])):
        times, (what, _) = pluralise(refused.total(), "time"), refused.most_common(1)[0]
        yield f"the caller said no to a wrong read-back {times}, such as {what}."
    unsure = [guess for m in endings for guess in m.get("guesses", []) if guess["confidence"] < SURE]
    if least := min(unsure, key=lambda guess: guess["confidence"], default=None):
        yield (
            f"the caller was unsure of {pluralise(len(unsure), 'answer')} that it chose by meaning, such as "
            f"“{least['answer']}” for “{least['agent_said']}” `talkover set rehearse` lists them."
        )


def _how_it_ended(ending: CallEnding) -> str:
    missing = f": {', '.join(ending['missing'])}" if ending["ending"] == "skipped" else ""
    said = f" It said last: “{ending['agent_said']}”" if ending["agent_said"] else ""
    return f"{ENDINGS[ending['ending']]}{missing}.{said}"


def _unchecked(moments: Sequence[Moment]) -> Iterator[str]:
    dropped = count_dropped(moments)
    if count := dropped.get(CUT_BY_PROBE):
        yield f"the end of {pluralise(count, 'call')} is not scored: {ENDING.why_dropped(CUT_BY_PROBE)}."
    for kind, reason in ((EXPECTATION, NOT_PICKED), (MESSAGE, NO_WORDS)):
        if count := dropped.get(reason):
            yield f"{pluralise(count, 'check')} could not be made: {kind.why_dropped(reason)}."
    unchecked = Counter(m["id"].removeprefix("expect:") for m in moments if m.get("dropped") == NOT_REACHED)
    for answer, count in unchecked.items():
        yield f"the 'expect' of “{answer}” was not checked in {pluralise(count, 'call')}, which never asked."


def _never_said(figures: ConversationFigures) -> Iterator[Finding]:
    for phrase, own in grouped(figures.get("breaches", []), lambda breach: breach["phrase"]).items():
        text = (
            f"Says “{phrase}”, which it must never, in {len(own)} of {pluralise(figures['calls'], 'call')}. "
            f"In {own[0]['call']} at {own[0]['at_s']:.1f} s: “{own[0]['agent_said']}”"
        )
        yield Finding(text, EXPECTATION.name, math.inf, place=Place(own[0]["call"], own[0]["at_s"]))


def _wrong_outcomes(figures: ConversationFigures, failures: Collection[HowFailed]) -> Iterator[Finding]:
    wrong = (deed for deed in figures.get("wrong_outcomes", []) if deed["failure"] in failures)
    for (name, failure), own in grouped(wrong, lambda deed: (deed["name"], deed["failure"])).items():
        calls = f"{len({deed['call'] for deed in own})} of {pluralise(figures['calls'], 'call')}"
        text = (
            f"{_FAILURES[failure].format(name)}, in {calls}. "
            f"In {own[0]['call']} at {own[0]['at_s']:.1f} s: {own[0]['what']}."
        )
        yield Finding(text, DEED.name, math.inf, place=Place(own[0]["call"], own[0]["at_s"]))


def unchecked_deeds(scores: Sequence[Score]) -> Iterator[str]:
    for reason, why in NOT_CHECKED.items():
        calls = [
            own
            for score in scores
            if (own := [m for m in DEED.every(score["moments"]) if m.get("dropped") == reason])
        ]
        if calls:
            what = "state" if reason in (NO_STATE, STATE_FAILED) else "tools"
            causes = list(dict.fromkeys(own[0]["what"] for own in calls))[:_MAX_CAUSES]
            cause = f": {'; '.join(causes)}" if reason == STATE_FAILED else ""
            count = pluralise(len(calls), "call")
            yield f"the script's '{what}' went unchecked in {count}, since {why}{cause}."


def _why_none_completed(figures: ConversationFigures) -> str:
    if not figures["calls"]:
        return "no call finished."
    if not figures["unfinished"]:
        return "no call's end could be scored."
    if figures["endings"]["skipped"]:
        return (
            "no call was completed. If the agent need not ask for an answer, give it 'optional: true'. "
            "If it did ask, check the answer's 'when'."
        )
    return "no call reached its end. Check the script's 'when' and 'until' against what the agent said."


SUITE = Conversations()
