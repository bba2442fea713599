"""When each turn got its answer, past any holding line and however late."""

from collections.abc import Sequence

from talkover.suites.end_of_turn.kinds import TurnEnd
from talkover.suites.end_of_turn.match import EARLY_S
from talkover.timeline.call import CallTimeline


def time_answers(ends: Sequence[TurnEnd], call: CallTimeline) -> None:
    waits = {wait.turn.end: wait for wait in call.waits}
    for end in ends:
        wait = waits.get(end["at_s"])
        end["held"], end["answer_ms"] = bool(wait and wait.held), None
        # If it answered before the turn was over, what comes later is not its answer.
        if wait and wait.answer and (wait.held or not end["over_agent"]):
            seconds = round(wait.answer.start, 3) - end["at_s"]
            end["answer_ms"] = seconds * 1000 if seconds >= -EARLY_S else None
