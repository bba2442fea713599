"""The two sides of a recorded call, from one file or two, on one clock and a few minutes at a time."""

import contextlib
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np

from talkover.audio.headerless import RawFormat
from talkover.audio.panning import find_panning
from talkover.audio.pcm import Floats, to_samples
from talkover.audio.stream import AudioStream, open_audio
from talkover.core.errors import InputError
from talkover.core.spans import Span
from talkover.core.storage import Stamp

PART_S, CONTEXT_S = 180, 3
SEPARATE_TRACKS = (
    "Record each side on a channel of its own (Twilio: RecordingChannels=dual; Vapi: the stereo recording; "
    "Pipecat: AudioBufferProcessor with num_channels=2), or give one file a side with --caller and --agent. "
    "For estimates from a mix, add --mono."
)

_RELATED = 0.01  # under this squared correlation, the channels are no panned mix
_SAME_SIGNAL = 0.98  # the squared correlation of two channels that hold one mix, after lossy coding
_SAME_LEVEL_DB = 12.0  # further apart, the fainter one is taken for bleed


@dataclass(frozen=True)
class Source:
    """A two-channel file, the caller's file and the agent's, or a mix."""

    path: Path
    agent_left: bool = False  # or in a mix, the first to speak
    agent_path: Path | None = None
    agent_offset_s: float = 0.0  # how much later than the caller's the agent's file starts
    stamp: Stamp | None = field(default=None, compare=False)  # of `path`, where a listing gave it
    raw: RawFormat | None = None  # of a file with no header
    mono: bool = False
    finds_offset: bool = False  # of a pair that was found in a folder, and may be of unequal length
    log: bytes | None = field(default=None, compare=False, repr=False)  # its platform's, packed

    @property
    def files(self) -> list[Path]:
        return [self.path, self.agent_path] if self.agent_path else [self.path]


@dataclass(frozen=True, eq=False)
class Part:
    """Some minutes of a call, with context either side."""

    signals: Floats  # two rows: the caller and the agent, or a mix twice
    rate: int
    start_s: float  # of the first sample
    own: Span  # without the context, on the call's clock


class IsAMix(InputError):
    """Both voices are on one track."""


class Sides:
    """Read `parts` to its end, and then `duration_s` and `warnings` are known."""

    def __init__(self, source: Source, rate: int | None = None) -> None:
        """With no `rate`, telephone audio stays at 8 kHz and all else comes at 16 kHz."""
        self.duration_s = 0.0
        self.warnings: list[str] = []
        self._source, self._rate = source, rate
        self.names = " and ".join(map(str, source.files))
        self._unmixing: Floats | None = None

    def parts(self) -> Generator[Part]:
        products = np.zeros((2, 2))
        with contextlib.ExitStack() as stack:
            streams = [stack.enter_context(open_audio(path, self._source.raw)) for path in self._source.files]
            rate = self._rate or (8000 if all(stream.rate == 8000 for stream in streams) else 16_000)
            blocks = self._pair(streams, rate) if self._source.agent_path else self._stereo(streams[0], rate)
            for part in _parts(blocks, rate):
                own = _products(part)
                are_related = own[0, 1] ** 2 > _RELATED * own[0, 0] * own[1, 1]
                if are_related and self._unmixing is None and not self._source.mono:
                    self._check_panning(part)
                if self._unmixing is not None:
                    part = replace(part, signals=self._unmixing @ part.signals)
                    own = _products(part)
                products += own
                self.duration_s = part.own.end
                yield part
        self.warnings += [warning for stream in streams for warning in stream.warnings]
        if _is_one_mix(products) and not self._source.mono:
            raise IsAMix(
                f"{self.names}: the two channels are identical, so it is a mono mix. {SEPARATE_TRACKS}"
            )

    def _check_panning(self, part: Part) -> None:
        if not (panning := find_panning(part.signals, part.rate)):
            return
        found = f"{self.names}: is a panned mix, with a voice on both channels"
        if not panning.is_exact:
            raise IsAMix(f"{found}, and they cannot be taken apart exactly. {SEPARATE_TRACKS}")
        self.warnings.append(f"{found}. They were taken apart, each to the side that it leans to.")
        self._unmixing = panning.unmixing

    def _stereo(self, stream: AudioStream, rate: int) -> Iterator[Floats]:
        if self._source.mono:
            return (np.tile(block.mean(axis=1), (2, 1)) for block in stream.blocks(rate))
        if stream.channels == 1:
            raise IsAMix(
                f"{stream.name}: is mono, and a mix does not tell who speaks when. {SEPARATE_TRACKS}"
            )
        if stream.channels > 2:
            raise InputError(
                f"{stream.name}: has {stream.channels} channels, not 2. Keep the caller's and the agent's, "
                "as in: sox in.wav out.wav remix 1 2"
            )
        return (block.T[::-1] if self._source.agent_left else block.T for block in stream.blocks(rate))

    def _pair(self, streams: list[AudioStream], rate: int) -> Iterator[Floats]:
        offset_s = self._source.agent_offset_s
        tracks = []
        for stream, late_s in zip(streams, (max(0, -offset_s), max(0, offset_s)), strict=True):
            if stream.channels > 1:
                self.warnings.append(
                    f"{stream.name}: its {stream.channels} channels were mixed into one side."
                )
            lead = np.zeros(to_samples(late_s, rate), np.float32)
            tracks.append(
                _one_second_blocks(chain([lead], (b.mean(axis=1) for b in stream.blocks(rate))), rate)
            )
        lengths = np.zeros(2)
        while size := max(map(len, seconds := [next(track) for track in tracks])):
            lengths += [len(second) for second in seconds]
            yield np.stack([np.pad(second, (0, size - len(second))) for second in seconds])
        if not offset_s and abs(shorter_s := (lengths[0] - lengths[1]) / rate) > 0.25:
            self.warnings.append(
                f"{streams[int(shorter_s > 0)].name}: is {abs(shorter_s):.2f} s shorter than the other side. "
                f"If it started late, every gap is off by that much: give --agent-offset {shorter_s:.2f}"
            )


def _one_second_blocks(blocks: Iterable[Floats], rate: int) -> Iterator[Floats]:
    """Regroup the samples into blocks of one second. After the last, it yields empty blocks for ever."""
    held = np.zeros(0, np.float32)
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) >= rate:
            yield held[:rate]
            held = held[rate:]
    while True:
        yield held
        held = held[:0]


def _parts(blocks: Iterable[Floats], rate: int) -> Iterator[Part]:
    """A short remainder joins the last part, since it is too short to estimate levels and echo from."""
    held: list[Floats] = []
    frames = start_s = own_s = 0

    def joined() -> Floats:
        return np.concatenate(held, axis=1, out=np.empty((2, frames), np.float32))

    for block in blocks:
        held.append(block)
        frames += block.shape[1]
        if start_s + frames / rate >= own_s + 1.25 * PART_S:
            signals, end_s = joined(), own_s + PART_S
            held = [signals[:, (end_s - CONTEXT_S - start_s) * rate :].copy()]
            yield Part(signals[:, : (end_s + CONTEXT_S - start_s) * rate], rate, start_s, Span(own_s, end_s))
            frames, start_s, own_s = held[0].shape[1], end_s - CONTEXT_S, end_s
    if frames:
        signals, held = joined(), []
        yield Part(signals, rate, start_s, Span(own_s, start_s + frames / rate))


def _products(part: Part) -> np.typing.NDArray[np.float64]:
    sides = [side - side.mean() for side in part.signals[:, ::7]]
    return np.array([[np.einsum("i,i", a, b) for a in sides] for b in sides], np.float64)


def _is_one_mix(products: np.typing.NDArray[np.float64]) -> bool:
    (caller, both), (_, agent) = products
    alike = both**2 > _SAME_SIGNAL * caller * agent
    return bool(alike and abs(10 * np.log10(caller / agent)) < _SAME_LEVEL_DB)
