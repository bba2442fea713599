"""A caller's item as a clip: synthesised in code, shipped, cached, or rendered now."""

import hashlib
from functools import lru_cache
from pathlib import Path

from talkover.audio import sounds
from talkover.audio.files import encode
from talkover.audio.kokoro import RATE
from talkover.audio.kokoro_files import CALLER_VOICES, kokoro_name
from talkover.core.errors import InputError, suggest
from talkover.scripts import cache
from talkover.scripts.clip import Clip
from talkover.scripts.format import Item
from talkover.scripts.markup import normal_text, split_line
from talkover.scripts.render import RenderedLine, assemble, measure, render

VOICES = tuple(CALLER_VOICES)
SHIPPED = Path(__file__).parent / "builtin" / "clips"


def has_voice(name: str) -> bool:
    """Whether it is one of ours, or shaped like the name of a Kokoro English voice."""
    return kokoro_name(name) is not None


def is_spoken(item: Item) -> bool:
    """Whether a voice says it. Hums and noises are made in code."""
    return item.kind != "noise" and not sounds.is_hum(item.text)


def clip_for(item: Item, voice: str) -> Clip:
    """The item's audio, which starts and ends with its sound and is zero in its pauses."""
    if not has_voice(voice):
        raise InputError(
            f"there is no voice '{voice}'. {suggest(voice, VOICES)} Kokoro's names (af_bella) work too."
        )
    if item.kind == "noise":
        return _from_memory(RenderedLine(sounds.noise(item.text, voice, RATE)))
    try:
        segments, pauses = split_line(item.text)
    except ValueError as error:
        raise InputError(str(error)) from None
    if item.splice_breaks and pauses:
        return _from_memory(
            assemble([_unspliced_clip(s, voice, item.speed).samples for s in segments], pauses)
        )
    return _unspliced_clip(item.text, voice, item.speed)


def _unspliced_clip(text: str, voice: str, speed: float) -> Clip:
    if sounds.is_hum(text):
        return _from_memory(RenderedLine(sounds.hum(text, voice, RATE, speed)))
    line, folder = cache.Line(voice, normal_text(text), speed), cache.cache_folder()
    return _shipped(line) or cache.load(folder, line) or cache.store(folder, line, render(text, voice, speed))


@lru_cache(maxsize=400)  # all of them, since a run reads each once to check it and again to play it
def _shipped(line: cache.Line) -> Clip | None:
    return cache.load(SHIPPED, line, ".ogg")


def _from_memory(rendered: RenderedLine) -> Clip:
    return measure(rendered, hashlib.sha256(encode(rendered.samples, RATE, "WAV")).hexdigest())
