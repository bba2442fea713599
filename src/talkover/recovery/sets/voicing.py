"""A user's turn as speech, in one of the local voices."""

import re

from talkover.audio.files import encode
from talkover.audio.pcm import resample
from talkover.scripts.format import Item
from talkover.scripts.voicing import clip_for

RATE = 16_000


def say(text: str, voice: str, speed: float = 1.0) -> bytes:
    """A WAV file, as in the published set."""
    line = Item.model_construct(text=" ".join(re.sub("[<>]", " ", text).split()), speed=speed)
    clip = clip_for(line, voice)
    return encode(resample(clip.samples, clip.rate, RATE), RATE, "WAV")
