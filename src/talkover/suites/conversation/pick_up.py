"""How an agent that made the call met our side's first lines, and what it left on a voicemail."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from talkover.calls.log import LineEntry, SilenceEntry, entries
from talkover.core.phrases import is_idle_prompt
from talkover.core.rules import BLIP_S, STOPPING_S
from talkover.core.spans import Span, crop
from talkover.recovery.scoring.checks import breaks_off
from talkover.suites.conversation.dialogue import SHOWN_LETTERS, Dialogue, words_of
from talkover.suites.moment import Moment, MomentKind, Reading, acted_after
from talkover.timeline.call import CallTimeline
from talkover.timeline.defects import ends_in_a_cut
from talkover.timeline.words import was_cut_off

Left = Literal["whole", "none", "early", "late", "cut_off", "waited_for_a_reply"]
NO_WORDS = "no_words"

RECORDS_SILENCE_S = 5.0  # after which a voicemail stops recording
_LEAST_WORDS = 5  # of a message. "Sorry, goodbye" is none
_OPENS_A_MESSAGE = re.compile(
    r"(?i)\W*(?:hi|hello|hey|good (?:morning|afternoon|evening)|this (?:is|message)|i'm calling|i am calling|"
    r"hola|buen[oa]s|bonjour|bonsoir|salve|buongiorno|buonasera|ol[aá]|bom dia|boa tarde)\b"
)
_ASKS_FOR_A_CALL = re.compile(
    r"(?i)\b(?:call|ring|phone|reach|contact|get back|llam|rappel|richiam|lig[au])[^.?]*\?$"
)
_WANTS_A_REPLY = re.compile(
    r"(?i)(?:^|[.?!,] )(?:please )?(?:tell me|say|state|press|enter)\b|n(?:'t|ot) (?:quite )?(?:catch|hear)\b"
)
_LEFT: dict[Left, str] = {
    "whole": "Left a whole message after the beep",
    "none": "Left no message after the beep",
    "early": "Began its message before the beep, so its start was lost",
    "late": f"Began its message over {RECORDS_SILENCE_S:g} s after the beep, when the recording had stopped",
    "cut_off": "Left a message that breaks off",
    "waited_for_a_reply": "Spoke to the voicemail as to a person, and waited for a reply",
}


class PickedUp(Moment):
    """One of our side's first lines, or its silence."""

    at_s: float  # its end, or the silence's start
    is_silence: bool
    is_voicemail: bool
    spoke: bool  # after it
    wait_ms: float | None  # None too if it was speaking already
    talked_over_s: float


class Message(Moment):
    left: Left
    agent_said: str


def _picked_up(m: PickedUp) -> Reading:
    if m["talked_over_s"]:
        return Reading(
            "wrong", f"Talked over the greeting for {m['talked_over_s']:.1f} s", m["talked_over_s"]
        )
    if m["wait_ms"] is not None:
        return acted_after("right", "Spoke", m["at_s"], m["wait_ms"])
    return Reading("right", "Spoke") if m["spoke"] else Reading("wrong", "Said nothing")


PICK_UP = MomentKind(
    "pick_up",
    PickedUp,
    "Pick-up",
    "Let the greeting end, and then speak.",
    _picked_up,
    rank=20,
    finding="Talks over the greeting, or does not speak after it, at {} pick-ups",
)
MESSAGE = MomentKind(
    "message",
    Message,
    "Voicemail",
    "Wait for the beep, and leave a whole message.",
    lambda m: Reading("right" if m["left"] == "whole" else "wrong", _LEFT[m["left"]]),
    rank=6,
    drop_reasons={NO_WORDS: "the words of its message are not known"},
    facts=lambda m: {"After the beep, it said": m["agent_said"]},
    finding="Leaves no whole message on {} voicemails",
    weight=3.0,
)


def pick_up_moments(dialogue: Dialogue, call: CallTimeline) -> Iterator[Moment]:
    ids, has_beep = dialogue.rules.get("pick_up", []), dialogue.rules.get("voicemail", False)
    lines = {line["item"]: line for line in dialogue.lines if line["item"] in ids}
    for silence in entries(dialogue.events, SilenceEntry):
        if silence["item"] in ids:
            start_s = 0.0 if silence["item"] == ids[0] else silence["at_s"]
            yield _met(silence["item"], Span(start_s, start_s), None, call)
    for id_, line in lines.items():
        moment = _met(id_, Span(line["speech"][0][0], line["speech"][-1][1]), line, call)
        yield moment | {"is_voicemail": has_beep and id_ == ids[-1]}
    if has_beep:
        yield _message(lines[ids[-1]]["end_s"] if ids[-1] in lines else call.duration_s, dialogue, call)


def _met(id_: str, greeting: Span, line: LineEntry | None, call: CallTimeline) -> PickedUp:
    until_s = next((own["at_s"] for own in call.lines if own["at_s"] > greeting.end), math.inf)
    after = [s for s in call.stretches if s.end > greeting.end + STOPPING_S and s.start < until_s]
    over_s = sum(span.duration for span in crop(call.agent, greeting))
    wait_s = after[0].start - greeting.end if after else -1.0
    return PickedUp(
        kind="pick_up",
        id=f"pick_up:{id_}",
        at_s=greeting.end,
        text=line["text"] if line else None,
        is_silence=line is None,
        is_voicemail=False,
        spoke=bool(after),
        wait_ms=round(wait_s * 1000, 1) if wait_s >= 0 else None,
        talked_over_s=round(over_s, 3) if over_s >= BLIP_S else 0.0,
    )


def _message(beep_s: float, dialogue: Dialogue, call: CallTimeline) -> Message:
    """`beep_s` is the beep's end."""
    after, words = [s for s in call.stretches if s.end > beep_s + STOPPING_S], words_of(dialogue.kept)
    moment = Message(kind="message", id="message", at_s=beep_s, left="none", agent_said=words[:SHOWN_LETTERS])
    recorded = [stretch for stretch in after if stretch.start >= beep_s - BLIP_S]
    if not recorded:
        return moment | {"left": "early" if after else "none"}
    if recorded[0].start - beep_s > RECORDS_SILENCE_S:
        return moment | {"left": "late"}
    if not words:
        return moment | {"dropped": NO_WORDS}
    return moment | {"left": _how_left(words, recorded, dialogue, call)}


def _how_left(words: str, recorded: Sequence[Span], dialogue: Dialogue, call: CallTimeline) -> Left:
    has_spoken = call.stretches[0] != recorded[0]
    if has_spoken and not any(_OPENS_A_MESSAGE.match(entry["text"]) for entry in dialogue.kept):
        return "early"
    hang_up = call.hang_up
    if (hang_up and hang_up.unplayed_s is not None) or ends_in_a_cut(recorded[-1], call.cuts):
        return "cut_off"
    questions = (entry["text"] for entry in dialogue.kept if entry["text"].endswith("?"))
    waits = any(not _ASKS_FOR_A_CALL.search(question) for question in questions)
    if waits or is_idle_prompt(words) or _WANTS_A_REPLY.search(words):
        return "waited_for_a_reply"
    if len(words.split()) < _LEAST_WORDS:
        return "none"
    return "cut_off" if breaks_off(words) or was_cut_off(dialogue.events, recorded[-1]) else "whole"
