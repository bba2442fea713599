"""How a call ended, and whether it succeeded."""

from collections.abc import Sequence

from talkover.calls.log import EndingEntry, TranscriptEntry, entries
from talkover.core.matching import has_phrase
from talkover.suites.conversation.dialogue import SHOWN_LETTERS, Dialogue, words_of
from talkover.suites.conversation.expectations import expectations
from talkover.suites.conversation.kinds import CUT_BY_PROBE, ENDING, EXPECTATION, CallEnding
from talkover.suites.moment import Moment
from talkover.timeline.words import cuts_off


def outcome_moments(script: str, dialogue: Dialogue, duration_s: float) -> list[Moment]:
    ending = _ending(dialogue, duration_s)
    moments = [ending, *expectations(script, dialogue, ending["at_s"])]
    set_success(moments, has_unjudged_criteria=bool(dialogue.rules["criteria"]))
    return moments


def ending_of(moments: Sequence[Moment]) -> CallEnding:
    """Also if it was dropped."""
    [ending] = ENDING.every(moments)
    return ending


def set_success(moments: Sequence[Moment], *, has_unjudged_criteria: bool) -> None:
    """One check that failed settles it. Otherwise, every check must have been made."""
    ending = ending_of(moments)
    is_known = not ending.get("dropped")
    if any(not m["met"] for m in EXPECTATION.scored(moments)) or (
        is_known and ending["ending"] != "completed"
    ):
        ending["succeeded"] = False
    else:
        ending["succeeded"] = True if is_known and not has_unjudged_criteria else None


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


def _probe_cut_its_last_words(dialogue: Dialogue) -> bool:
    """A stimulus did, or the rest of an answer whose pause it had taken for the end."""
    if not dialogue.heard:
        return False
    probes = (line for line in dialogue.lines if line["kind"] != "turn" or len(line["speech"]) > 1)
    last = dialogue.heard[-1]
    return any(cuts_off(line, last["start_s"], last["end_s"]) for line in probes)


def _meant_to_end(dialogue: Dialogue) -> bool:
    """By its own transcript of the reply to the last answer, which holds more than was played."""
    since_s = dialogue.given[-1].at_s if dialogue.given else 0.0
    sent = (e for e in entries(dialogue.events, TranscriptEntry) if e["speaker"] == "agent")
    text = " ".join(entry["text"] for entry in sent if entry["at_s"] >= since_s)
    return has_phrase("|".join(dialogue.rules.get("until", [])), text, dialogue.rules["language"])
