"""A keypad's tones (DTMF), and the beep of a voicemail."""

import numpy as np

from talkover.audio.pcm import Pcm, to_samples

KEY_EVERY_S = 0.24  # a whole number of frames
BEEP_S, _BEEP_HZ = 0.5, 1000
_GRID = ("123A", "456B", "789C", "*0#D")
_ROWS_HZ, _COLUMNS_HZ = (697, 770, 852, 941), (1209, 1336, 1477, 1633)
_AMPLITUDE = 0.2 * 32767  # of each of the two sines


def tones(keys: str, held_s: float, rate: int) -> Pcm:
    """From the start of the first key to the end of the last."""
    t = np.arange(to_samples(held_s, rate)) / rate
    samples = np.zeros(to_samples((len(keys) - 1) * KEY_EVERY_S, rate) + len(t), np.int16)
    for number, key in enumerate(keys):
        row = next(i for i, row_keys in enumerate(_GRID) if key in row_keys)
        pair = np.sin(2 * np.pi * np.outer([_ROWS_HZ[row], _COLUMNS_HZ[_GRID[row].index(key)]], t))
        start = to_samples(number * KEY_EVERY_S, rate)
        samples[start : start + len(t)] = _AMPLITUDE * pair.sum(axis=0)
    return samples


def beep(rate: int) -> Pcm:
    """A voicemail's."""
    t = np.arange(to_samples(BEEP_S, rate)) / rate
    return (_AMPLITUDE * np.sin(2 * np.pi * _BEEP_HZ * t)).astype(np.int16)
