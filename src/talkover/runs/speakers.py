"""Which speaker of a call is the agent, where no log says, and how the user can settle it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from talkover.audio.pcm import Floats, Pcm, resample, to_float, to_samples
from talkover.audio.speech import RATE
from talkover.audio.stream import read_mono
from talkover.audio.talk import speech_in_mix
from talkover.audio.transcribe import quick_text
from talkover.audio.voice_encoder import mel_frames, voice_of
from talkover.core import rules
from talkover.core.errors import InputError
from talkover.core.spans import Span, join, total
from talkover.core.storage import local_file
from talkover.suites.recorded.roles import RolesFrom, agent_by_voice, agent_by_words
from talkover.suites.recorded.score import Settings
from talkover.suites.recorded.short_words import WORKERS

UNSETTLED = "nothing shows which speaker is the agent."
WRONG_LOG = "Its log does not fit its sound."
_MAX_SAMPLE_S = 600
_HEARD_S = 28.0  # of each speaker, which is one window of Whisper's
_PAUSE_S = 0.3


class WrongLog(Exception):
    """The log does not fit the recording."""


class Speaker(NamedTuple):
    """From a call's first few minutes."""

    samples: Pcm
    rate: int
    speech: Sequence[Span]

    def voice(self) -> Floats:
        return voice_of(mel_frames(to_float(self.samples), self.rate), self.speech)

    def sample(self, seconds: float) -> Pcm:
        """Its first phrases, at 16 kHz."""
        phrases = [s for s in join(self.speech, _PAUSE_S) if s.duration >= rules.SHORT_SOUND_S] or self.speech
        clips = (
            self.samples[to_samples(start, self.rate) : to_samples(end, self.rate)] for start, end in phrases
        )
        pause = np.zeros(to_samples(_PAUSE_S, self.rate), np.int16)
        joined = np.concatenate([pause, *(part for clip in clips for part in (clip, pause))])
        return resample(joined[: to_samples(seconds, self.rate)], self.rate, RATE)


def find_agent(
    name: str, speakers: Callable[[], Sequence[Speaker]], settings: Settings
) -> tuple[int, RolesFrom]:
    """Its place among the two. `speakers` is slow, so it is called only if there is something to go by."""
    model = settings.recogniser.model if settings.recogniser else settings.short_words_model
    both = speakers() if settings.agent_voice or (model and settings.words_decide) else ()
    if both and settings.agent_voice:
        if (place := agent_by_voice([one.voice() for one in both], settings.agent_voice)) is not None:
            return place, "voice"
        if not model:
            raise InputError(f"{name}: {UNSETTLED} Neither voice is clearly that of --agent-voice.")
    if both and model:
        texts = [quick_text(one.sample(_HEARD_S), model, "en", WORKERS) if one.speech else "" for one in both]
        if (place := agent_by_words(texts)) is not None:
            return place, "words"
    raise InputError(f"{name}: {UNSETTLED}")


def read_agent_voice(path: Path) -> tuple[float, ...]:
    with local_file(path) as copy:
        signal = read_mono(copy, RATE, _MAX_SAMPLE_S)[0]
    if total(speech := speech_in_mix(signal, RATE)) < rules.LEAST_VOICE_S:
        raise InputError(
            f"{path}: has under {rules.LEAST_VOICE_S:g} s of speech. "
            "Give --agent-voice about 10 s of the agent alone."
        )
    return tuple(voice_of(mel_frames(signal, RATE), speech).round(4).tolist())
