"""End of turn: does the agent wait through a pause, and reply when the caller is done?

The scoring is that of Sesame's TurnBench, as Cekura's benchmark uses it. See docs/end-of-turn.md.
"""

from collections.abc import Sequence

from talkover.core.result import Summary
from talkover.suites.end_of_turn import export, play, score, summary
from talkover.suites.end_of_turn.metrics import EndOfTurnFigures
from talkover.suites.end_of_turn.part import EndOfTurnPart
from talkover.suites.end_of_turn.score import EndOfTurnScore
from talkover.suites.suite import Outcome, Suite


class EndOfTurn(EndOfTurnPart, Suite[EndOfTurnFigures, EndOfTurnScore]):
    plays = "scripts with no cut-in, backchannel or noise, or a dataset"
    method = score.METHOD
    scorer_version = 2
    score_type = EndOfTurnScore
    planned_type = play.Planned
    takes_detectors = True
    plan = staticmethod(play.plan)
    known_ids = staticmethod(play.known_ids)
    planted = staticmethod(score.planted)
    measure = staticmethod(score.measure)
    export = staticmethod(export.export)

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[EndOfTurnFigures]:
        return summary.summarise(self.scores(outcomes))

    def why_incomparable(self, base: Sequence[Outcome], new: Sequence[Outcome]) -> str | None:
        if len({any(score["detector"] for _, score in self.scores(run)) for run in (base, new)}) > 1:
            return "one is a detector, timed at its decisions, and the other an agent, timed at its sound"
        return None


SUITE = EndOfTurn()
