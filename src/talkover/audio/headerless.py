"""Audio with no header, whose format the user gives."""

import re
from typing import NamedTuple

from talkover.audio.files import MAX_RATE, MIN_RATE
from talkover.core.errors import InputError, suggest

SUFFIXES = (".raw", ".pcm", ".sln", ".sln16", ".ul", ".ulaw", ".mulaw", ".al", ".alaw")
EXAMPLE = "--raw s16le:8000:2"
# By FFmpeg's name: libsndfile's subtype, the byte order, and the bytes of one sample.
_ENCODINGS = {
    "s16le": ("PCM_16", "LITTLE", 2),
    "s16be": ("PCM_16", "BIG", 2),
    "s24le": ("PCM_24", "LITTLE", 3),
    "s32le": ("PCM_32", "LITTLE", 4),
    "f32le": ("FLOAT", "LITTLE", 4),
    "u8": ("PCM_U8", "FILE", 1),
    "mulaw": ("ULAW", "FILE", 1),
    "alaw": ("ALAW", "FILE", 1),
}


class RawFormat(NamedTuple):
    subtype: str
    endian: str
    sample_bytes: int
    rate: int
    channels: int


def parse_raw_format(text: str) -> RawFormat:
    if not (parts := re.fullmatch(r"(\w+):([0-9]{1,9}):([12])", text.strip().lower())):
        raise InputError(
            f"--raw cannot be '{text}'. Give the encoding, the rate and 1 or 2 channels, as in {EXAMPLE}."
        )
    encoding, rate, channels = parts[1], int(parts[2]), int(parts[3])
    if encoding not in _ENCODINGS:
        raise InputError(f"--raw has no encoding '{encoding}'. {suggest(encoding, _ENCODINGS)}")
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"--raw cannot have a rate of {rate} Hz. Choose from {MIN_RATE} to {MAX_RATE}.")
    return RawFormat(*_ENCODINGS[encoding], rate, channels)
