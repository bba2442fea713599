"""Interruptions: does the agent stop for a cut-in, and keep going through "mm-hmm"?

The base is Track 2 of Cekura's benchmark. See docs/interruptions.md.
"""

from talkover.suites.interruptions import events_file, play, score, summary
from talkover.suites.suite import Suite

SUITE = Suite(
    play.NAME,
    "scripts that have a cut-in, a backchannel or a noise",
    score.METHOD,
    play.plan,
    score.score_call,
    summary.summarise,
    events_file.export,
)
