"""End of turn: does the agent wait through a pause, and reply when the caller is done?

The scoring is that of Sesame's TurnBench, as Cekura's benchmark uses it. See docs/end-of-turn.md.
"""

from talkover.suites.end_of_turn import export, play, score, summary
from talkover.suites.suite import Suite

SUITE = Suite(
    play.NAME,
    "scripts with no cut-in, backchannel or noise, or a dataset",
    score.METHOD,
    play.plan,
    score.score_call,
    summary.summarise,
    export.export,
)
