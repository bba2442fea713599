"""Reading and writing audio files."""

import contextlib
import errno
import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from talkover.audio import containers
from talkover.audio.pcm import Pcm, to_pcm
from talkover.core.errors import InputError

MIN_RATE, MAX_RATE = 8_000, 192_000
_MAX_MULTICHANNEL_SAMPLES = 100_000_000  # a few kB of FLAC can hold gigabytes of silence


class ForwardFile(soundfile.SoundFile):  # type: ignore[misc]
    """soundfile seeks after every read, which garbles MP3 and fails on a FLAC of unknown length."""

    def seekable(self) -> bool:
        return False


def _open(data: bytes, name: str) -> soundfile.SoundFile:
    file = io.BytesIO(data)
    try:
        # A server that streams a WAV cannot give its size in the header.
        return ForwardFile(containers.inspect(file)[0] if data[8:12] == b"WAVE" else file)
    except soundfile.LibsndfileError as error:
        raise unreadable(name, error) from None


def unreadable(name: str, error: soundfile.LibsndfileError) -> InputError:
    cause = error.error_string.rstrip(".")
    return InputError(f"{name}: cannot be read as audio ({cause}). Save it as WAV, FLAC, MP3 or Ogg.")


@contextlib.contextmanager
def writing_audio(path: Path) -> Iterator[None]:
    """soundfile reports a failed write by an error of its own, or by an assertion."""
    try:
        yield
    except soundfile.LibsndfileError, AssertionError:
        raise OSError(
            errno.EIO, "audio cannot be written there. Check that the disk has room", str(path.parent)
        ) from None


def duration_s(data: bytes, name: str) -> float:
    """The length that a file's header gives. `name` is for messages."""
    with _open(data, name) as file:
        return float(file.frames / file.samplerate)


def decode(data: bytes, name: str, max_s: float) -> tuple[Pcm, int]:
    """A file's samples, one column a channel, and its rate. `name` is for messages."""
    with _open(data, name) as file:
        rate = int(file.samplerate)
        if not MIN_RATE <= rate <= MAX_RATE:
            raise InputError(f"{name}: its rate is {rate} Hz. Resample it to between 8 and 192 kHz.")
        limit = f"{max_s:g} s. Cut it shorter."
        if file.channels > 2 and (most_s := _MAX_MULTICHANNEL_SAMPLES // (rate * file.channels)) < max_s:
            max_s, limit = (
                most_s,
                f"{most_s} s for {file.channels} channels at {rate} Hz. Mix it down to one.",
            )
        blocks, frames = [np.zeros((0, file.channels), np.int16)], 0
        try:
            # In blocks, because a header's length may be wrong.
            while len(block := file.read((1 << 19) // file.channels, dtype="float32", always_2d=True)):
                if (frames := frames + len(block)) > max_s * rate:
                    raise InputError(f"{name}: longer than the limit of {limit}")
                blocks.append(to_pcm(np.nan_to_num(block)))
        except soundfile.LibsndfileError as error:
            raise unreadable(name, error) from None
    return np.concatenate(blocks), rate


def decode_mono(data: bytes, name: str, max_s: float) -> tuple[Pcm, int]:
    """As `decode`, with the channels that hold any sound averaged."""
    channels, rate = decode(data, name, max_s)
    if channels.shape[1] == 1:
        return channels[:, 0], rate
    used = [channel for channel in channels.T if channel.any()] or [channels[:, 0]]
    mixed = np.zeros(len(channels), np.float32)
    for channel in used:
        mixed += channel
    mixed /= len(used)
    return np.rint(mixed, out=mixed).astype(np.int16), rate


def encode(samples: Pcm, rate: int, file_format: str) -> bytes:
    """A 16-bit `WAV` or `FLAC` file."""
    buffer = io.BytesIO()
    level = 0 if file_format == "FLAC" else None  # a third quicker than the default, and 1% bigger
    soundfile.write(buffer, samples, rate, format=file_format, subtype="PCM_16", compression_level=level)
    return buffer.getvalue()
