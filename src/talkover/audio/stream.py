"""Reading an audio file of any length in blocks, however it was saved."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import soundfile
import soxr

from talkover.audio import headerless
from talkover.audio.containers import PaddedLength, inspect
from talkover.audio.files import MAX_RATE, MIN_RATE, ForwardFile, unreadable
from talkover.audio.headerless import RawFormat
from talkover.audio.pcm import Floats
from talkover.core.errors import InputError, missing_extra

SUFFIXES = (
    *(".wav", ".wave", ".w64", ".rf64", ".flac", ".mp3", ".ogg", ".oga", ".opus"),
    *(".aif", ".aiff", ".au", ".caf", ".m4a", ".mp4", ".webm", ".mka"),
)
MAX_HOURS = 24

_HEADERS = (b"RIFF", b"RIFX", b"RF64", b"fLaC", b"OggS", b"FORM", b".snd", b"caff")
_BLOCK = 1 << 15
_UNKNOWN_FRAMES = 1 << 62
_MAX_FLOAT = 1e6  # some tools write floats at the scale of 16-bit integers; beyond this it is damage


@dataclass
class AudioStream:
    """`warnings` is complete once `blocks` has been read to its end."""

    name: str
    rate: int = 0
    channels: int = 0
    warnings: list[str] = field(default_factory=list)
    decoded: Iterator[Floats] = field(default_factory=lambda: iter(()))

    def blocks(self, rate: int) -> Iterator[Floats]:
        """Samples at `rate`, one column a channel, with full scale at 1."""
        resampler = soxr.ResampleStream(self.rate, rate, self.channels) if rate != self.rate else None
        frames = 0
        for block in self.decoded:
            if (frames := frames + len(block)) > MAX_HOURS * 3600 * self.rate:
                raise InputError(f"{self.name}: longer than the limit of {MAX_HOURS} hours. Cut it shorter.")
            yield resampler.resample_chunk(block) if resampler else block
        if not frames:
            raise InputError(f"{self.name}: has a header but no audio. Export the recording again.")
        if resampler:
            yield resampler.resample_chunk(np.zeros((0, self.channels), np.float32), last=True)

    def warn_cut_short(self, frames: int) -> None:
        self.warnings.append(
            f"{self.name}: is truncated or damaged. Only its first {frames / self.rate:.1f} s were read."
        )


@contextlib.contextmanager
def open_audio(path: Path, raw: RawFormat | None = None) -> Iterator[AudioStream]:
    """`raw` is for a file that has a headerless suffix, or none that we know, and no header."""
    stream = AudioStream(str(path))
    with contextlib.ExitStack() as stack:
        try:
            if path.exists() and not path.is_file():  # opening a pipe would wait for ever
                raise InputError(f"{path}: is not a file. Name an audio file.")
            # By its descriptor, since soundfile takes a name that ends in .raw to mean headerless audio.
            file = stack.enter_context(open(os.open(path, os.O_RDONLY), "rb"))  # noqa: PTH123
            head = file.read(12)
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
        if not head:
            raise InputError(f"{path}: is empty. Export the recording again.")
        container = "mov" if head[4:8] == b"ftyp" else "matroska" if head[:4] == b"\x1aE\xdf\xa3" else None
        has_header = container or head[:4] in _HEADERS or path.suffix.lower() in SUFFIXES
        if not has_header and not raw and path.suffix.lower() in headerless.SUFFIXES:
            raise InputError(
                f"{path}: has no header. Save it as WAV, or give talkover analyze its encoding, rate and "
                f"channels, as in {headerless.EXAMPLE}."
            )
        stack.enter_context(
            _with_av(file, container, stream)
            if container
            else _with_sndfile(file, stream, None if has_header else raw)
        )
        if not MIN_RATE <= stream.rate <= MAX_RATE:
            raise InputError(f"{path}: its rate is {stream.rate} Hz. Resample it to between 8 and 192 kHz.")
        yield stream


@contextlib.contextmanager
def _with_sndfile(file: BinaryIO, stream: AudioStream, raw: RawFormat | None) -> Iterator[None]:
    source, is_cut = (file, False) if raw else inspect(file)
    try:
        if raw:
            is_cut = file.seek(0, os.SEEK_END) % (raw.sample_bytes * raw.channels) != 0
            file.seek(0)
            sound = ForwardFile(file, "r", raw.rate, raw.channels, raw.subtype, raw.endian, "RAW")
        else:
            sound = ForwardFile(source)
    except soundfile.LibsndfileError as error:
        raise unreadable(stream.name, error) from None

    def decoded() -> Iterator[Floats]:
        frames, failed = 0, False
        try:
            while len(block := sound.read(_BLOCK, dtype="float32", always_2d=True)):
                frames += len(block)
                if sound.subtype in ("FLOAT", "DOUBLE"):
                    block[~(np.abs(block) < _MAX_FLOAT)] = 0
                yield block
        except soundfile.LibsndfileError as error:
            if not frames:
                raise unreadable(stream.name, error) from None
            failed = True
        has_length = sound.frames < _UNKNOWN_FRAMES and not isinstance(source, PaddedLength)
        if is_cut or failed or (has_length and frames + stream.rate / 5 < sound.frames):
            stream.warn_cut_short(frames)

    stream.rate, stream.channels, stream.decoded = sound.samplerate, sound.channels, decoded()
    with sound:
        yield


@contextlib.contextmanager
def _with_av(file: BinaryIO, container: str, stream: AudioStream) -> Iterator[None]:
    try:
        import av
    except ImportError:
        raise missing_extra("formats", f"{stream.name}: reading m4a or webm") from None

    def decoded(frames: Iterator[Any], declared_s: float) -> Iterator[Floats]:
        as_floats, count, start_s, failed = av.AudioResampler("flt"), 0, None, False
        try:
            for frame in frames:
                start_s = frame.time if start_s is None else start_s
                # A browser's recorder may leave silence out, and move the next timestamp on.
                while frame.time and (missing_s := frame.time - start_s - count / stream.rate) > 0.05:
                    count += (size := min(_BLOCK, round(missing_s * stream.rate)))
                    yield np.zeros((size, stream.channels), np.float32)
                for part in as_floats.resample(frame):
                    count += part.samples
                    yield np.asarray(part.to_ndarray(), np.float32).reshape(-1, stream.channels)
        except av.FFmpegError, ValueError:
            failed = True
        if failed or count / stream.rate < declared_s - 0.5:
            stream.warn_cut_short(count)

    file.seek(0)
    with contextlib.ExitStack() as stack:
        try:
            # The format is named, since one that FFmpeg guesses could be a playlist of other files.
            media = stack.enter_context(av.open(file, "r", format=container))
            track = media.streams.audio[0]
            frames = media.decode(track)
            first = next(frames)
        except av.FFmpegError, OSError, IndexError, StopIteration:
            raise InputError(f"{stream.name}: is damaged or has no audio. Export it again, as WAV.") from None
        declared_s = 0.0 if media.streams.video else (media.duration or 0) / av.time_base
        stream.rate, stream.channels = first.sample_rate, first.layout.nb_channels
        stream.decoded = decoded(chain([first], frames), declared_s)
        yield


def read_mono(path: Path, rate: int, max_s: float) -> tuple[Floats, list[str]]:
    """A short file whole, with the channels that hold any sound averaged, and its warnings."""
    with open_audio(path) as stream:
        blocks, frames = [], 0
        for block in stream.blocks(rate):
            if (frames := frames + len(block)) > max_s * rate:
                raise InputError(f"{path}: longer than the limit of {max_s:g} s. Cut it shorter.")
            blocks.append(block)
    samples = np.concatenate(blocks)
    used = samples[:, samples.any(axis=0)] if samples.any() else samples
    return used.mean(axis=1, dtype=np.float32), stream.warnings
