"""Conversations: a caller who follows the agent, and chooses among a few written answers.

See docs/conversations.md.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

from talkover.core.figures import Bootstrap, in_id_order
from talkover.core.result import FailedCall, Summary
from talkover.core.rows import Row, show
from talkover.suites.conversation import metrics, play, score
from talkover.suites.conversation.kinds import ENDING, ENDINGS, EXPECTATION, PROBES, CallEnding
from talkover.suites.conversation.metrics import ConversationFigures
from talkover.suites.end_of_turn.score import EndOfTurnScore
from talkover.suites.interruptions.kinds import STIMULI
from talkover.suites.metric import compute_figures
from talkover.suites.part import ENOUGH, Bars, Behaviour, Finding
from talkover.suites.suite import Call, Outcome, Suite

_NAMED_CALLS = 5


class Conversations(Suite[ConversationFigures, EndOfTurnScore]):
    name = play.NAME
    plays = "scripts that have answers"
    method = score.METHOD
    figures_type = ConversationFigures
    score_type = EndOfTurnScore
    planned_type = play.Planned
    metrics = metrics.METRICS
    kinds = (ENDING, EXPECTATION)
    plan = staticmethod(play.plan)
    known_ids = staticmethod(play.known_ids)
    score = staticmethod(score.score_call)

    def also_counts_in(self, outcomes: Sequence[Outcome]) -> list[str]:
        moments = (moment for _, own in self.scores(outcomes) for moment in own["moments"])
        interrupted = any(kind.holds(moment) for moment in moments for kind in STIMULI)
        return ["end-of-turn", "interruptions"] if interrupted else ["end-of-turn"]

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[ConversationFigures]:
        scored = self.scores(outcomes)
        rows = [(call.id, moment) for call, own in scored for moment in own["moments"]]
        bootstrap = Bootstrap(in_id_order({call.id for call, _ in scored}))
        figures = cast(ConversationFigures, compute_figures(self.metrics, rows, bootstrap))
        endings = [(call, ending) for call, own in scored for ending in ENDING.scored(own["moments"])]
        unfinished = [(call, ending) for call, ending in endings if ending["ending"] != "completed"]
        figures["calls"] = len(scored)
        figures["endings"] = {name: sum(m["ending"] == name for _, m in endings) for name in ENDINGS}
        figures["unfinished"] = [
            {"call": call.name, "ending": m["ending"], "agent_said": m["agent_said"]}
            for call, m in unfinished
        ]
        figures["unused_answers"] = _unused_answers(endings)
        notes = list(_notes(unfinished))
        if figures["unused_answers"]:
            notes.append(f"no call asked for these answers: {', '.join(figures['unused_answers'])}.")
        if len(unfinished) < len(endings):
            return Summary(figures, notes)
        cause = "no call reached its end. Check the script's 'when' and 'until' against what the agent said."
        return Summary(figures, notes, [cause if endings else "no call finished."])

    def rows(self, figures: ConversationFigures) -> list[Row]:
        return [row for row in super().rows(figures) if row.figure or row.label == metrics.COMPLETION.label]

    def behaviours(self, figures: ConversationFigures) -> Iterator[Behaviour]:
        clean = metrics.CLEAN_COMPLETION.row(figures, "When the caller speaks cleanly")
        probed = metrics.PROBED_COMPLETION.row(figures, "With pauses and cut-ins")
        both = [clean, probed] if clean.figure and probed.figure else []
        yield Behaviour(metrics.COMPLETION.row(figures), both, ENDING.name)
        if figures["expectation_rate"]:
            yield Behaviour(metrics.EXPECTATIONS.row(figures), _by_probe(figures), EXPECTATION.name)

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
        return figures["calls"] < ENOUGH * planned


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
    alike = Counter((ending["ending"], ending["agent_said"]) for _, ending in unfinished)
    for (how, said), count in alike.most_common(_NAMED_CALLS):
        name = next(call.name for call, m in unfinished if (m["ending"], m["agent_said"]) == (how, said))
        others = f", like {count - 1} more," if count > 1 else ""
        yield f"{name}{others} {ENDINGS[how]}." + (f" It said last: “{said}”" if said else "")


SUITE = Conversations()
