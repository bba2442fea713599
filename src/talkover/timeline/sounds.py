"""Sounds that are no turn and no reply: blips, clicks, and noises that pass for speech."""

from collections.abc import Sequence

import numpy as np

from talkover.audio.pcm import SILENCE_DB, Pcm, levels_db, to_samples
from talkover.core import rules
from talkover.core.spans import Span, Timeline, join


def blips(speech: Sequence[Span]) -> list[Span]:
    return [sound for sound in join(speech, rules.LONE_S) if sound.duration < rules.BLIP_S]


def faint_for_an_agent(samples: Pcm, rate: int, speech: Sequence[Span]) -> list[Span]:
    """Short, lone sounds far under the speech both before and after them, since a voice may fade slowly."""
    peaks = _peaks_db(samples, rate, speech)
    phrases = Timeline(sound for sound in peaks if sound.duration > rules.LONGEST_STRAY_S)

    def is_faint(sound: Span) -> bool:
        beside = filter(None, (phrases.last_ended_by(sound.start), phrases.first_from(sound.end)))
        return peaks[sound] < min(peaks[phrase] for phrase in beside) - rules.FAINT_FOR_AN_AGENT_DB

    return [s for s in peaks if phrases and s.duration <= rules.LONGEST_STRAY_S and is_faint(s)]


def faint_for_a_caller(samples: Pcm, rate: int, speech: Sequence[Span]) -> list[Span]:
    """Lone sounds of any length that are far under their voice, such as a remark in the room."""
    peaks = _peaks_db(samples, rate, speech)
    phrases_db = [peak for sound, peak in peaks.items() if sound.duration > rules.LONGEST_STRAY_S]
    voice_db = np.quantile(phrases_db, 0.75, method="higher") if phrases_db else SILENCE_DB
    return [sound for sound, peak in peaks.items() if peak < voice_db - rules.FAINT_FOR_A_CALLER_DB]


def _peaks_db(samples: Pcm, rate: int, speech: Sequence[Span]) -> dict[Span, float]:
    def peak_db(sound: Span) -> float:
        levels = levels_db(samples[to_samples(sound.start, rate) : to_samples(sound.end, rate)], rate // 50)
        return float(np.max(levels, initial=SILENCE_DB))

    return {sound: peak_db(sound) for sound in join(speech, rules.LONE_S)}


def stretches(speech: Sequence[Span], faint: Sequence[Span], join_s: float) -> Timeline:
    """Strays go first, or one just before a reply would be its start."""
    strays = Timeline([*blips(speech), *faint]).joined()
    return Timeline(span for span in speech if not strays.at((span.start + span.end) / 2)).joined(join_s)


def spoken(stretches: Timeline) -> Timeline:
    """Those of a live agent's that are long enough for a word."""
    return Timeline(stretch for stretch in stretches if stretch.duration >= rules.BLIP_S)
