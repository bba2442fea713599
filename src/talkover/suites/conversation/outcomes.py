"""How a call ended, and whether it succeeded."""

from collections.abc import Iterator, Sequence

from talkover.calls.log import EndingEntry, SilenceEntry, TranscriptEntry, entries
from talkover.core.matching import has_phrase
from talkover.scripts.conversation import NOT_RIGHT
from talkover.suites.actions.tools import TOOL_RUN
from talkover.suites.conversation.deeds import deeds
from talkover.suites.conversation.dialogue import SHOWN_LETTERS, Dialogue, words_of
from talkover.suites.conversation.expectations import expectations
from talkover.suites.conversation.kinds import (
    CUT_BY_PROBE,
    DEED,
    ENDING,
    EXPECTATION,
    NO_RESULT,
    NOT_PICKED,
    NOT_SEEN,
    CallEnding,
    Guessed,
)
from talkover.suites.conversation.pick_up import MESSAGE, pick_up_moments
from talkover.suites.conversation.play import planned_call
from talkover.suites.conversation.rules import Placed
from talkover.suites.moment import Moment
from talkover.suites.suite import Outcome
from talkover.timeline.call import CallTimeline
from talkover.timeline.words import cuts_off


def outcome_moments(script: str, dialogue: Dialogue, call: CallTimeline) -> list[Moment]:
    ending = _ending(dialogue, call.duration_s)
    end_s = ending["at_s"]
    moments = [ending, *expectations(script, dialogue, end_s), *deeds(dialogue, call.actions, end_s)]
    moments += pick_up_moments(dialogue, call)
    set_success(moments, has_unjudged_criteria=bool(dialogue.rules["criteria"]))
    return moments


def ending_of(moments: Sequence[Moment]) -> CallEnding:
    """Also if it was dropped."""
    [ending] = ENDING.every(moments)
    return ending


def set_success(moments: Sequence[Moment], *, has_unjudged_criteria: bool) -> None:
    """One check that failed settles it. Otherwise, every check must have been made."""
    ending = ending_of(moments)
    failed = [
        not ending.get("dropped") and ending["ending"] != "completed",
        *(not m["met"] for m in EXPECTATION.scored(moments)),
        *(m["failure"] for m in DEED.scored(moments)),
        *(m["left"] != "whole" for m in MESSAGE.scored(moments)),
    ]
    unchecked = [
        has_unjudged_criteria,
        ending.get("dropped"),
        ending.get("untested"),
        *(m.get("dropped") for m in (*DEED.every(moments), *MESSAGE.every(moments))),
        *(m.get("dropped") == NOT_PICKED for m in moments),
    ]
    ending["succeeded"] = False if any(failed) else None if any(unchecked) else True


def with_what_the_run_shows(outcomes: Sequence[Outcome]) -> Iterator[Outcome]:
    """One call cannot tell a tool that did not run from one that cannot be seen. The other calls can."""
    runs = [run for _, score in outcomes if score for run in TOOL_RUN.every(score["moments"])]
    settled = [NOT_SEEN] * any(run["name"] for run in runs)  # so a call with none has run none
    settled += [NO_RESULT] * (not any(run["status"] for run in runs))  # it sends no results at all
    for call, score in outcomes:
        if score and any(m.get("dropped") in settled for m in DEED.every(score["moments"])):
            moments: list[Moment] = [
                {**m, "dropped": None} if m.get("dropped") in settled else m.copy() for m in score["moments"]
            ]
            set_success(moments, has_unjudged_criteria=bool(planned_call(call)["rules"]["criteria"]))
            score = {**score, "moments": moments}
        yield Outcome(call, score)


def _ending(dialogue: Dialogue, duration_s: float) -> CallEnding:
    [end] = entries(dialogue.events, EndingEntry)
    last_turn_s = max((line["at_s"] for line in dialogue.lines if line["kind"] == "turn"), default=0.0)
    last = dialogue.heard_between(last_turn_s) or dialogue.heard[-1:]
    ending = CallEnding(
        kind="ending",
        id="ending",
        at_s=last[0]["start_s"] if last else min(end["at_s"], duration_s),
        ending=end["ending"],
        agent_said=words_of(last)[-SHOWN_LETTERS:],
        answers=[one.id for one in dialogue.given],
        missing=dialogue.missing,
        probed=dialogue.rules["probed"],
        unplayed=list(_unplayed(dialogue)),
        untested=_lacks_its_test(dialogue),
        guesses=[
            Guessed(answer=e["item"], agent_said=e["because"], confidence=e["confidence"])
            for e in dialogue.choices
            if e["by"] == "meaning"
        ],
        refused=[e["because"] for e in dialogue.choices if e["item"] == NOT_RIGHT],
    )
    if dialogue.missing:
        if end["ending"] == "completed":
            ending["ending"] = "skipped"
    elif end["ending"] in ("hung_up", "silent") and _probe_cut_its_last_words(dialogue):
        if _meant_to_end(dialogue):
            ending["ending"] = "completed"
        elif end["ending"] == "hung_up":  # one that neither goes on nor hangs up has left the caller waiting
            return ending | {"dropped": CUT_BY_PROBE}
    return ending


def _lacks_its_test(dialogue: Dialogue) -> bool:
    """A call that was made for a correction, or to replay a race, shows nothing without it."""
    placed, played = dialogue.rules.get("placed"), {line["item"] for line in dialogue.lines}
    return placed is not None and not played.issuperset(placed["vital"])


def _unplayed(dialogue: Dialogue) -> Iterator[str]:
    """An answer that was never given is named elsewhere."""
    placed = dialogue.rules.get("placed", Placed(early=[], pauses=[], stimuli=[], vital=[]))
    first = {line["item"]: line for line in reversed(dialogue.lines)}
    for id_, line in first.items():
        if id_ in placed["early"] and line["kind"] == "turn":
            yield f"“{id_}” as an early answer (it needs a recogniser, and speech after the question)"
        if id_ in placed["pauses"] and len(line["speech"]) == 1:
            yield f"the pause in “{id_}” (the answer was given early)"
    for id_ in placed["stimuli"]:
        if id_ not in first:
            yield f"“{id_}” (its moment did not come)"
    silences = {entry["item"] for entry in entries(dialogue.events, SilenceEntry)}
    for id_ in dialogue.rules.get("pick_up", []):
        if id_ not in first and id_ not in silences:
            yield f"the line {id_} (the call had ended)"


def _probe_cut_its_last_words(dialogue: Dialogue) -> bool:
    """A stimulus did, or the rest of an answer whose pause it had taken for the end."""
    if not dialogue.heard:
        return False
    probes = (line for line in dialogue.lines if line["kind"] != "turn" or len(line["speech"]) > 1)
    last, final = dialogue.heard[-1], dialogue.lines[-1:]
    # One that was aimed at the wait for the goodbye may cut it off before its first word.
    if any("aimed_at" in line and last["start_s"] < line["at_s"] for line in final):
        return True
    return any(cuts_off(line, last["start_s"], last["end_s"]) for line in probes)


def _meant_to_end(dialogue: Dialogue) -> bool:
    """By its own transcript of the reply to the last answer, which holds more than was played."""
    since_s = dialogue.given[-1].at_s if dialogue.given else 0.0
    sent = (e for e in entries(dialogue.events, TranscriptEntry) if e["speaker"] == "agent")
    text = " ".join(entry["text"] for entry in sent if entry["at_s"] >= since_s)
    return has_phrase("|".join(dialogue.rules.get("until", [])), text, dialogue.rules["language"])
