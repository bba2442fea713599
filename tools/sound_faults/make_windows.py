"""Make labelled windows from damaged calls: python make_windows.py VOICES WINDOWS.npz FIRST_SEED CALLS"""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "support"))

from damage import FRAME, PACES, Call, damaged_call, is_within, voices_in

from talkover.audio.damage import Window, sound_of, windows_in
from talkover.audio.damage_model import SIGNS, SPEEDS, WINDOW_S
from talkover.audio.defects import fine_levels
from talkover.audio.pcm import Floats, runs, to_pcm
from talkover.audio.speech import RATE, detect_speech
from talkover.audio.talk import clean_sides
from talkover.core.rules import REPLY_GAP_S
from talkover.core.spans import Span, crop, join, total

UNKNOWN = -1
KINDS = (
    None,
    None,
    "cut_off",
    "clipped_start",
    "clipped_start",
    "wrong_speed",
    "garbled",
    "garbled",
    "clicks",
    "clipping",
    "too_quiet",
)


def labels(call: Call, window: Window, voices: list[str], pace: float) -> list[int]:
    """One for each of SIGNS, then its speed and its voice."""
    span = Span(window.start_s, window.start_s + WINDOW_S)

    def share(*kinds: str) -> float:
        return total(crop([own for kind, own in call.marks if kind in kinds], span)) / WINDOW_S

    def has(*kinds: str) -> int:
        """Unknown for one at the window's very edge."""
        times = [own.start - span.start for kind, own in call.marks if kind in kinds]
        is_near = any(-0.05 < t < WINDOW_S + 0.02 for t in times)
        return 1 if any(0.03 < t < WINDOW_S - 0.03 for t in times) else UNKNOWN if is_near else 0

    def mostly(kind: str) -> int:
        return 1 if share(kind) > 0.8 and window.role == "middle" else UNKNOWN if share(kind) else 0

    near = Span(span.start - 1, span.end + 1)
    is_spoiled = any(kind in ("garbled", "wrong_speed") and own.overlaps(near) for kind, own in call.marks)
    signs = {
        "cut_off": has("cut_off", "stop") if window.role == "end" and not is_spoiled else UNKNOWN,
        "clipped_start": has("clipped_start") if window.role == "start" and not is_spoiled else UNKNOWN,
        "garbled": mostly("garbled"),
        "clicks": has("clicks"),
        "clipping": mostly("clipping"),
    }
    voice = next((name for own, name in call.replies if total(crop([own], span)) > WINDOW_S / 2), None)
    speed = int(abs(np.log(np.divide(SPEEDS, call.speed if share("wrong_speed") else 1))).argmin())
    speed = UNKNOWN if window.role not in ("middle", "other") else speed if voice else len(SPEEDS)
    is_plain = voice and window.role == "middle" and not is_spoiled
    who = voices.index(voice) * len(PACES) + PACES.index(pace) if voice and is_plain else UNKNOWN
    return [*(signs[sign] for sign in SIGNS), speed, who]


def in_pieces(clips: list[Floats]) -> list[Floats]:
    """Split where the voice is quiet, as in the closure of a "t". That gives many more sound edges to learn."""
    pieces = []
    for clip in clips:
        quiet = [(first + last) // 2 * FRAME for first, last in runs(~is_within(clip, 27))]
        pieces += [clip[a:b] for a, b in combinations(quiet, 2) if 0.6 < (b - a) / RATE < 1.5]
    return pieces or clips


def main(folder: str, out: str, first: str, count: str) -> None:
    voices, sounds, rows = voices_in(folder), [], []
    pieces = {name: in_pieces(clips) for name, clips in voices.items()}
    for seed in range(int(first), int(first) + int(count)):
        pace = PACES[seed % len(PACES)]
        kind, speech = KINDS[seed % len(KINDS)], pieces if seed % 5 < 3 else voices
        call = damaged_call(speech, kind, seed, pace=pace, has_a_caller=False)
        if call.rate == RATE and seed // 7 % 2:  # as in a live call
            spans = detect_speech(samples := to_pcm(call.tracks[1])).spans
        else:
            samples, spans, *_ = clean_sides(call.tracks, call.rate)[1]
        if windows := windows_in(fine_levels(samples, call.rate), join(spans, REPLY_GAP_S)):
            sounds.append(sound_of(samples, call.rate, windows).astype(np.float16))
            rows += [labels(call, window, list(voices), pace) for window in windows]
    np.savez(out, sounds=np.concatenate(sounds), labels=np.array(rows, np.int16))


if __name__ == "__main__":
    main(*sys.argv[1:])
