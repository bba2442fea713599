"""The user's turns as audio, each checked by speech recognition."""

import re
import threading
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from talkover.audio.files import decode_mono
from talkover.audio.transcribe import transcribe
from talkover.core.errors import InputError
from talkover.recovery.generate import steps
from talkover.recovery.generate.rules import Broken
from talkover.recovery.generate.writer import Author, trimmed
from talkover.recovery.scoring.words import places, words
from talkover.recovery.sets.conversations import Conversation, Turn
from talkover.recovery.sets.voicing import say

MIN_MATCH = 0.85
_SPEEDS = (1.0, 0.9, 1.1)  # the voice is repeatable, so a second try must differ
_UNSPOKEN = re.compile(r"[\d$€£%&@#/+=]|\b[A-Z]{2,}\b")
_HESITATION = re.compile(r"u+[mh]+|e+r+m*|h?m+h?m*|a+h+|o+h+")
_one_at_a_time = threading.Lock()  # the phonemiser is not safe on threads


@dataclass(frozen=True)
class Studio:
    transcriber: str

    def take(self, text: str, voice: str, speed: float) -> tuple[bytes, str]:
        """A WAV file, and the words that are heard in it."""
        with _one_at_a_time:
            wav = say(text, voice, speed)
            heard = transcribe(decode_mono(wav, text, 600)[0], self.transcriber, language="en")
        return wav, " ".join(word.text for word in heard)


def match(said: str, heard: str) -> float:
    """From 0 to 1, by letters, so that "e-mail" is "email". Whisper leaves hesitations out."""
    a, b = ("".join(w for w in words(text) if not _HESITATION.fullmatch(w)) for text in (said, heard))
    return SequenceMatcher(None, a, b, autojunk=False).ratio()


def voiced(conversation: Conversation, voice: str, author: Author, studio: Studio) -> Conversation:
    """It ends before the first turn that cannot be voiced, since every later point would need that turn."""
    turns = list(conversation.turns)
    for index in range(1, len(turns), 2):
        value = rubric.new_value if (rubric := conversation.rubrics.get(index)) else None
        if (wav := _voice(turns[index], index, value, voice, author, studio)) is None:
            for dropped in (at for at in conversation.rubrics if at >= index):
                author.note("point_dropped", f"message {index} could not be voiced", dropped)
            return trimmed(replace(conversation, turns=turns), set(range(index)))
        turns[index] = replace(turns[index], wav=wav)
    return replace(conversation, turns=turns)


def _voice(
    turn: Turn, index: int, value: str | None, voice: str, author: Author, studio: Studio
) -> bytes | None:
    spoken = turn.text
    try:
        if _UNSPOKEN.search(spoken):
            spoken = author.get(steps.SpokenForm, {"text": spoken}).spoken
        for speed in _SPEEDS:
            wav, heard = studio.take(spoken, voice, speed)
            if turn.type == "filler":  # no recogniser spells these reliably, but it must not hear a sentence
                is_right = len(words(heard)) <= 3
            else:
                has_value = not value or places(value, words(heard))
                is_right = bool(has_value) and max(match(spoken, heard), match(turn.text, heard)) >= MIN_MATCH
            if is_right:
                return wav
            author.note("rejected", f"the audio was heard as: {heard}", index, step="Audio")
    except (Broken, InputError) as error:
        author.note("rejected", str(error), index, step="Audio")
    return None
