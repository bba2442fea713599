"""One call's moments: those of the two other suites, found by their own scorers, and its outcomes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from talkover.calls.log import DroppedEntry, LineEntry, ReplyEntry, entries
from talkover.core.spans import Span
from talkover.suites.conditions import CLEAN
from talkover.suites.conversation.dialogue import Dialogue
from talkover.suites.conversation.faults import questions_asked_again, skipped_questions
from talkover.suites.conversation.outcomes import ending_of, outcome_moments
from talkover.suites.conversation.play import Planned, planned_call
from talkover.suites.end_of_turn import score as end_of_turn
from talkover.suites.end_of_turn.score import EndOfTurnMoments
from talkover.suites.faults.kinds import FaultName
from talkover.suites.interruptions import score as interruptions
from talkover.suites.interruptions.kinds import CUT_IN, STIMULI, Slot
from talkover.suites.moment import Moment
from talkover.suites.suite import Call
from talkover.timeline.call import CallTimeline

METHOD = f"{end_of_turn.METHOD},{interruptions.METHOD}"
_EASY_TO_HEAR = (CLEAN, "telephone")  # under any other condition, an agent has reason to ask again


def measure(call: Call, timeline: CallTimeline) -> EndOfTurnMoments:
    events, lines, planned = timeline.events, timeline.lines, planned_call(call)
    stimuli = interruptions.find_moments(_due(planned, timeline), timeline)
    # A cut-in that the agent gave way to is a turn too, and a reply is due at its end.
    taken = {moment["at_s"] for moment in CUT_IN.scored(stimuli) if moment["interrupted"]}
    turns = _as_turns([line for line in lines if line["kind"] == "turn" or line["at_s"] in taken])
    score = end_of_turn.measure_lines(turns, timeline)
    dialogue = Dialogue(planned["rules"], events)
    outcomes = outcome_moments(call.script, dialogue, timeline)
    stops_s = {m["at_s"] for kind in STIMULI for m in kind.scored(stimuli) if m["interrupted"]}
    faults = list(skipped_questions(dialogue, ending_of(outcomes), stops_s))
    checked: list[FaultName] = ["skipped_question"]
    if call.condition in _EASY_TO_HEAR:
        faults += questions_asked_again(dialogue, stops_s)
        checked.append("asks_again")
    moments = [
        *_by_answer(score["moments"], turns),
        *_by_reply(stimuli, entries(events, ReplyEntry)),
        *outcomes,
        *faults,
    ]
    return {
        **score,
        "moments": moments,
        "more_faults_checked": checked,
        "guessed_holding_lines": 0,  # this caller goes by the words
    }


def _as_turns(lines: Sequence[LineEntry]) -> list[LineEntry]:
    """The breath between two lines of one turn is no pause, so the first reaches to the second."""
    turns: list[LineEntry] = [{"ends_turn": True, **line} for line in lines]
    for line, following in pairwise(turns):
        if not line["ends_turn"]:
            *speech, (start, _) = line["speech"]
            line["speech"] = [*speech, Span(start, following["speech"][0][0])]
    return turns


def _due(planned: Planned, timeline: CallTimeline) -> Planned:
    """The plan with those of its stimuli that came due, and with the answers that were given early.

    One that was aimed at a silence tests no stop.
    """
    events = timeline.events
    dropped = {entry["item"] for entry in entries(events, DroppedEntry)}
    stimuli = [item for item in planned["stimuli"] if item["id"] in dropped]
    for line in entries(events, LineEntry):
        if line["kind"] != "turn" and ("aimed_at" not in line or timeline.overlap_at(line["at_s"])):
            stimuli.append({"id": line["item"], "kind": line["kind"], "text": line["text"]})
    return {**planned, "stimuli": stimuli}


def _by_answer(moments: Sequence[Moment], turns: Sequence[LineEntry]) -> Iterator[Moment]:
    """With ids that name the answer and its probe, so that two calls pair whichever way each took."""
    uses: Counter[str] = Counter()
    names = []
    for line in turns:
        uses[line["item"]] += 1
        names.append(f"{line['item']}#{uses[line['item']]}")
    for moment in moments:
        if "id" not in moment:
            yield moment
            continue
        at_s = moment["at_s"] or 0.0
        name, line = [pair for pair in zip(names, turns, strict=True) if pair[1]["at_s"] <= at_s][-1]
        if moment["kind"] == "pause":
            name += f"@{sum(span[0] <= at_s for span in line['speech'])}"
        elif line["kind"] != "turn":
            name += "@cut_in"
        yield {**moment, "id": f"{moment['kind']}:{name}"}


def _by_reply(moments: Sequence[Slot], replies: Sequence[ReplyEntry]) -> Iterator[Slot]:
    names = {reply["start_s"]: reply["item"] for reply in replies}
    for moment in moments:
        if moment["kind"] == "control":
            yield {**moment, "id": f"control:{names[moment['anchor_s'] or 0.0]}@{moment['offset_s']:g}"}
        else:
            yield moment
