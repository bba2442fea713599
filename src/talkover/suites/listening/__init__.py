"""Listening: while a person talks at length, does the agent listen as the human listener did?

The method is that of LISTENER-BENCH. See docs/listening.md.
"""

from collections.abc import Sequence

from talkover.core.result import Summary
from talkover.suites.listening import play, score, summary
from talkover.suites.listening.part import ListeningPart
from talkover.suites.listening.score import ListeningScore
from talkover.suites.listening.summary import ListeningFigures
from talkover.suites.suite import Outcome, Suite


class Listening(ListeningPart, Suite[ListeningFigures, ListeningScore]):
    plays = "the built-in monologues, or a dataset of windows"
    method = score.METHOD
    scorer_version = 2
    score_type = ListeningScore
    planned_type = play.Planned
    takes_conditions = False
    has_breakdowns = False
    plan = staticmethod(play.plan)
    known_ids = staticmethod(play.known_ids)
    export_call = staticmethod(score.export_call)
    planted = staticmethod(score.planted)
    find_speech = staticmethod(score.find_speech)
    measure = staticmethod(score.measure)

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[ListeningFigures]:
        return summary.summarise([call for call, _ in outcomes], self.scores(outcomes))


SUITE = Listening()
