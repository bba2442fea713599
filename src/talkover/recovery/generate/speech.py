"""The user's turns as audio, each checked by speech recognition."""

import re
import threading
from dataclasses import replace
from difflib import SequenceMatcher

from talkover.audio.files import decode_mono
from talkover.audio.transcribe import transcribe
from talkover.core.errors import InputError
from talkover.core.words import find_value, words
from talkover.recovery.generate import steps
from talkover.recovery.generate.rules import RuleViolation
from talkover.recovery.generate.writer import StepClient, trimmed
from talkover.recovery.sets.conversations import Conversation, Turn
from talkover.recovery.sets.voicing import say

MIN_MATCH = 0.85
_SPEEDS = (1.0, 0.9, 1.1)  # the voice is repeatable, so a second try must differ
_UNSPOKEN = re.compile(r"[\d$€£%&@#/+=]|\b[A-Z]{2,}\b")
_HESITATION = re.compile(r"u+[mh]+|e+r+m*|h?m+h?m*|a+h+|o+h+")
_one_at_a_time = threading.Lock()  # the phonemiser is not safe on threads


def synthesise_and_transcribe(text: str, voice: str, speed: float, transcriber: str) -> tuple[bytes, str]:
    """A WAV file of `text`, and what speech recognition makes of it."""
    with _one_at_a_time:
        wav = say(text, voice, speed)
        recognised = transcribe(decode_mono(wav, text, 600)[0], transcriber, language="en")
    return wav, " ".join(word.text for word in recognised)


def match(said: str, heard: str) -> float:
    """From 0 to 1, by letters, so that "e-mail" is "email". Whisper leaves hesitations out."""
    a, b = ("".join(w for w in words(text) if not _HESITATION.fullmatch(w)) for text in (said, heard))
    return SequenceMatcher(None, a, b, autojunk=False).ratio()


def voiced(conversation: Conversation, voice: str, client: StepClient, transcriber: str) -> Conversation:
    """The conversation with audio, up to the first turn that cannot be voiced, which later points need."""
    turns = list(conversation.turns)
    for index in range(1, len(turns), 2):
        value = rubric.new_value if (rubric := conversation.rubrics.get(index)) else None
        if (wav := _synthesise_and_verify(turns[index], index, value, voice, client, transcriber)) is None:
            for dropped in (at for at in conversation.rubrics if at >= index):
                client.note("point_dropped", f"message {index} could not be voiced", dropped)
            return trimmed(replace(conversation, turns=turns), set(range(index)))
        turns[index] = replace(turns[index], wav=wav)
    return replace(conversation, turns=turns)


def _synthesise_and_verify(
    turn: Turn, index: int, value: str | None, voice: str, client: StepClient, transcriber: str
) -> bytes | None:
    spoken = turn.text
    try:
        if _UNSPOKEN.search(spoken):
            spoken = client.get(steps.SpokenForm, {"text": spoken}).spoken
        for speed in _SPEEDS:
            wav, heard = synthesise_and_transcribe(spoken, voice, speed, transcriber)
            if turn.type == "filler":  # no recogniser spells these reliably, but it must not hear a sentence
                is_right = len(words(heard)) <= 3
            else:
                has_value = not value or find_value(value, words(heard))
                is_right = bool(has_value) and max(match(spoken, heard), match(turn.text, heard)) >= MIN_MATCH
            if is_right:
                return wav
            client.note("rejected", f"the audio was heard as: {heard}", index, step="Audio")
    except (RuleViolation, InputError) as error:
        client.note("rejected", str(error), index, step="Audio")
    return None
