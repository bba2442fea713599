"""Which of a caller's English words only show that they are listening, or still thinking."""

import re
from collections.abc import Sequence

from talkover.audio.transcribe import Word
from talkover.core.phrases import asks_to_wait, is_goodbye
from talkover.core.rules import LONGEST_ACKNOWLEDGEMENT_S, Rules
from talkover.core.spans import Span

MAX_WORDS = 4

_SOUND = r"m+|m*h+m+|m+h+|u+h+|u+m+|u+h+ h+u+h+|a+h+a*|o+h+|o+o+h*|(?:ha)+|uhhuh|mkay"
_WORD = (
    "ok|okay|k|yeah|yea|yep|yup|yes|yah|ya|right|alright|all right|sure|i see|got it|gotcha|i know|true|"
    "exactly|of course|absolutely|definitely|totally|indeed|good|great|cool|nice|fine|perfect|wow|really|"
    "understood|interesting|makes sense|that makes sense|sounds good|thats right|thats good|thats great|"
    "go on|thanks|thank you"
)
_ONLY_THESE = re.compile(rf"(?:(?:{_SOUND}|{_WORD}) )+")
_TAKES_THE_TURN = re.compile(
    r"\b(?:stop|wait|no|nope|sorry|hold|hang|what|why|how|when|who|hello|hey|actually|but|excuse|pardon)\b"
)
_HESITATES = re.compile(r"(?:^|[\s,.])(?:u+m+|u+h+|e+r+m*|hmm+|let me think|wait)[\s,.!…]*$")


def is_backchannel(stretch: Span, words: Sequence[Word], rules: Rules) -> bool:
    """By its words, or else by its length."""
    if not words:
        return stretch.duration < rules.backchannel_s
    return is_acknowledgement([word.text for word in words]) and stretch.duration < LONGEST_ACKNOWLEDGEMENT_S


def is_acknowledgement(words: Sequence[str]) -> bool:
    """`["Oh,", "okay."]` is one, and `["Okay,", "stop."]` is not."""
    parts = re.findall(r"[^\W_]+", re.sub("['\u2019]", "", " ".join(words).lower()))
    if len(words) > MAX_WORDS or parts == ["uh", "uh"]:  # which means no
        return False
    return _ONLY_THESE.fullmatch("".join(f"{part} " for part in parts)) is not None


def keeps_the_turn(text: str) -> bool:
    """Whether a silence after it is the caller's own: "um", or "sorry, one second"."""
    return bool(_HESITATES.search(text.lower())) or asks_to_wait(text)


def is_telling(text: str) -> bool:
    """Whether a brief sound's words can be trusted. A small model makes odd words of "mhm" and "yeah"."""
    words = re.findall(r"[\w'-]+", text.lower())
    known = is_acknowledgement(words) or keeps_the_turn(text) or is_goodbye(text)
    return known or len(set(words)) > 2 or bool(_TAKES_THE_TURN.search(text.lower()))
