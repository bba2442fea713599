"""Listening: while a person talks at length, does the agent listen as the human listener did?

The method is that of LISTENER-BENCH. See docs/listening.md.
"""

from talkover.suites.listening import play, score, summary
from talkover.suites.suite import Suite

SUITE = Suite(
    play.NAME,
    "the built-in monologues, or a dataset of windows",
    score.METHOD,
    play.plan,
    score.score_call,
    summary.summarise,
    export_call=score.export_call,
)
