"""Sounds that are no turn and no reply: blips, clicks, and noises that pass for speech."""

from collections.abc import Sequence

import numpy as np

from talkover.audio.pcm import SILENCE_DB, Pcm, levels_db, to_samples
from talkover.core.spans import Span, Timeline, join
from talkover.timeline import rules


def blips(speech: Sequence[Span]) -> list[Span]:
    return [sound for sound in join(speech, rules.LONE_S) if sound.duration < rules.BLIP_S]


def faint_sounds(samples: Pcm, rate: int, speech: Sequence[Span], under_db: float) -> list[Span]:
    """Short, lone sounds far under the speech both before and after them, since a voice may fade slowly."""

    def peak_db(sound: Span) -> float:
        levels = levels_db(samples[to_samples(sound.start, rate) : to_samples(sound.end, rate)], rate // 50)
        return float(np.max(levels, initial=SILENCE_DB))

    def is_faint(sound: Span) -> bool:
        beside = filter(None, (phrases.last_ended_by(sound.start), phrases.first_from(sound.end)))
        return peak_db(sound) < min(map(peak_db, beside)) - under_db

    sounds = join(speech, rules.LONE_S)
    phrases = Timeline(sound for sound in sounds if sound.duration > rules.LONGEST_STRAY_S)
    return [s for s in sounds if phrases and s.duration <= rules.LONGEST_STRAY_S and is_faint(s)]


def stretches(speech: Sequence[Span], faint: Sequence[Span], join_s: float) -> Timeline:
    """Strays go first, or one just before a reply would be its start."""
    strays = Timeline([*blips(speech), *faint]).joined()
    return Timeline(span for span in speech if not strays.at((span.start + span.end) / 2)).joined(join_s)
