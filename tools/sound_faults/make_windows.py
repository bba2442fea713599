"""Make labelled windows from damaged calls: python make_windows.py VOICES WINDOWS.npz FIRST_SEED CALLS"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "support"))

from damage import PACES, Call, damaged_call, voices_in

from talkover.audio.damage import Window, sound_of, windows_in
from talkover.audio.damage_model import SIGNS, SPEEDS, WINDOW_S
from talkover.audio.defects import fine_levels
from talkover.audio.pcm import to_pcm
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

    is_spoiled = share("garbled", "wrong_speed") > 0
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


def main(folder: str, out: str, first: str, count: str) -> None:
    voices, sounds, rows = voices_in(folder), [], []
    for seed in range(int(first), int(first) + int(count)):
        pace = PACES[seed % len(PACES)]
        call = damaged_call(voices, KINDS[seed % len(KINDS)], seed, pace=pace, has_a_caller=False)
        if call.rate == RATE and seed // 7 % 2:  # as in a live call
            speech = detect_speech(samples := to_pcm(call.tracks[1])).spans
        else:
            samples, speech, *_ = clean_sides(call.tracks, call.rate)[1]
        if windows := windows_in(fine_levels(samples, call.rate), join(speech, REPLY_GAP_S)):
            sounds.append(sound_of(samples, call.rate, windows).astype(np.float16))
            rows += [labels(call, window, list(voices), pace) for window in windows]
    np.savez(out, sounds=np.concatenate(sounds), labels=np.array(rows, np.int16))


if __name__ == "__main__":
    main(*sys.argv[1:])
