"""Interruptions: does the agent stop for a cut-in, and keep going through "mm-hmm"?

The base is Track 2 of Cekura's benchmark. See docs/interruptions.md.
"""

from collections.abc import Sequence

from talkover.suites.interruptions import events_file, play, score, summary
from talkover.suites.interruptions.kinds import STIMULI
from talkover.suites.interruptions.metrics import InterruptionFigures
from talkover.suites.interruptions.part import InterruptionsPart
from talkover.suites.suite import Outcome, Suite


class Interruptions(InterruptionsPart, Suite[InterruptionFigures]):
    plays = "scripts that have a cut-in, a backchannel or a noise"
    method = score.METHOD
    scorer_version = 5
    planned_type = play.Planned
    plan = staticmethod(play.plan)
    known_ids = staticmethod(play.known_ids)
    measure = staticmethod(score.measure)
    summarise = staticmethod(summary.summarise)
    export = staticmethod(events_file.export)

    def takes_in(self, outcomes: Sequence[Outcome]) -> bool:
        moments = (moment for _, score in self.scores(outcomes) for moment in score["moments"])
        return any(kind.holds(moment) for moment in moments for kind in STIMULI)


SUITE = Interruptions()
