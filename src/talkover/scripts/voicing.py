"""A caller's item as a clip: synthesised in code, shipped, cached, or rendered now."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from talkover.agents.interface import KEY_S
from talkover.audio import keypad, sounds
from talkover.audio.files import encode
from talkover.audio.kokoro import RATE
from talkover.audio.kokoro_files import CALLER_VOICES, kokoro_name, voice_language
from talkover.audio.pcm import to_samples
from talkover.core.errors import InputError, suggest
from talkover.core.spans import Span
from talkover.scripts import cache
from talkover.scripts.clip import Clip
from talkover.scripts.format import Item
from talkover.scripts.markup import normal_text, split_line
from talkover.scripts.render import RenderedLine, assemble, measure, render

VOICES = tuple(voice for voice in CALLER_VOICES if voice_language(voice) == "en")  # those whose clips ship
_BEFORE_THE_BEEP_S = 0.4
SHIPPED = Path(__file__).parent / "builtin" / "clips"


def has_voice(name: str) -> bool:
    """Whether it is one of ours, or shaped like the name of a Kokoro voice in one of our languages."""
    return kokoro_name(name) is not None


def is_spoken(item: Item) -> bool:
    """Whether a voice says it. Hums, noises and keys are made in code."""
    return bool(item.text) and item.kind != "noise" and not sounds.is_hum(item.text)


def clip_for(item: Item, voice: str) -> Clip:
    """The item's audio, which starts and ends with its sound and is zero in its pauses."""
    if not has_voice(voice):
        raise InputError(
            f"there is no voice '{voice}'. {suggest(voice, CALLER_VOICES)} Kokoro's (af_bella) work too."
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


def keys_clip(keys: str) -> Clip:
    """The gaps between keys are no pauses."""
    tones = keypad.tones(keys, KEY_S, RATE)
    return Clip(tones, RATE, (Span(0, len(tones) / RATE),), hashlib.sha256(keys.encode()).hexdigest())


def with_beep(clip: Clip) -> Clip:
    """The beep counts as the end of the last words, so the gap before it is no pause."""
    gap = np.zeros(to_samples(_BEFORE_THE_BEEP_S, clip.rate), np.int16)
    samples = np.concatenate([clip.samples, gap, keypad.beep(clip.rate)])
    last = Span(clip.segments[-1].start, len(samples) / clip.rate)
    return replace(clip, samples=samples, segments=(*clip.segments[:-1], last))


def with_pauses(clip: Clip, pauses_s: Sequence[float]) -> Clip:
    """A voiced line with other lengths for its pauses, which saves voicing it again."""
    pieces = [clip.samples[to_samples(start, RATE) : to_samples(end, RATE)] for start, end in clip.segments]
    return _from_memory(assemble(pieces, pauses_s))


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
