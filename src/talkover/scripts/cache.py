"""Rendered lines on disk, in the layout of Cekura's render cache. See docs/sets.md."""

import hashlib
import os
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TypedDict

import platformdirs

from talkover.audio.files import decode_mono, encode
from talkover.audio.kokoro import RATE
from talkover.audio.kokoro_files import MODEL
from talkover.core.errors import InputError
from talkover.core.files import MB, read_bytes, read_json, write_bytes, write_json
from talkover.core.spans import Span
from talkover.scripts.clip import Clip
from talkover.scripts.markup import split_line
from talkover.scripts.render import RenderedLine, detected_pauses, measure

FOLDER_VARIABLE = "TALKOVER_CACHE"

_MAX_BYTES = 1000 * MB
_MAX_S = _MAX_BYTES / 2 / RATE


@dataclass(frozen=True)
class Line:
    """Everything that determines a clip's audio. `text` is as `normal_text` gives it."""

    voice: str
    text: str
    speed: float = 1.0
    renderer: str = "kokoro"
    model: str = MODEL

    @property
    def key(self) -> str:
        parts = [self.renderer, self.model, self.voice, self.text]
        if self.speed != 1:
            parts.append(f"speed={self.speed:g}")
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:24]


class Sidecar(TypedDict):
    """What the JSON file beside a clip must say of it."""

    voice: str
    text: str
    speed: float
    renderer: str
    model: str
    sample_rate: int
    samples: int
    sha256: str
    file: str


def sidecar_of(line: Line, samples: int, data: bytes, suffix: str = ".wav") -> Sidecar:
    """`data` is the clip's file, and `samples` its decoded length."""
    return Sidecar(
        voice=line.voice,
        text=line.text,
        speed=line.speed,
        renderer=line.renderer,
        model=line.model,
        sample_rate=RATE,
        samples=samples,
        sha256=hashlib.sha256(data).hexdigest(),
        file=f"{line.key}{suffix}",
    )


def cache_folder() -> Path:
    chosen = os.environ.get(FOLDER_VARIABLE)
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("talkover") / "clips"


def load(folder: Path, line: Line, suffix: str = ".wav") -> Clip | None:
    """The stored clip, or None if it is absent or fails any check."""
    path = folder / line.renderer / f"{line.key}{suffix}"
    try:
        sidecar = {"speed": 1.0, "pauses": [], **read_json(path.with_suffix(".json"), MB)}
        data = read_bytes(path, _MAX_BYTES)
        rendered = _decode(data, [pause["start_s"] for pause in sidecar["pauses"]], line)
        facts = sidecar_of(line, len(rendered.samples), data, suffix)
        if any(sidecar[name] != value for name, value in facts.items()):
            return None
        return measure(rendered, facts["sha256"])
    except InputError, KeyError, TypeError, ValueError:
        return None


def store(
    folder: Path, line: Line, rendered: RenderedLine, data: bytes | None = None, suffix: str = ".wav"
) -> Clip:
    """Store a rendered line, as WAV or as the encoded `data`, and return the clip that `load` will give."""
    path = folder / line.renderer / f"{line.key}{suffix}"
    data = data or encode(rendered.samples, RATE, "WAV")
    rendered = _decode(data, [pause.start for pause in rendered.pauses], line)
    facts = sidecar_of(line, len(rendered.samples), data, suffix)
    clip = measure(rendered, facts["sha256"])
    pauses = [
        {"start_s": pause.start, "scripted_s": round(pause.duration, 4), "detected_s": detected}
        for pause, detected in zip(rendered.pauses, detected_pauses(clip), strict=True)
    ]
    now = datetime.now(UTC).isoformat(timespec="seconds")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, data)  # first, so that a sidecar never describes a file that is not there
        write_json(path.with_suffix(".json"), {**facts, "rendered_at": now, "pauses": pauses})
    except OSError as error:
        raise InputError(
            f"{folder}: the clip cache cannot be written ({error.strerror}). "
            f"Set {FOLDER_VARIABLE} to a folder that can."
        ) from None
    return clip


def _decode(data: bytes, pause_starts: list[float], line: Line) -> RenderedLine:
    samples, rate = decode_mono(data, line.key, _MAX_S)
    if rate != RATE:
        raise ValueError(f"a clip is stored at {RATE} Hz, not {rate}")
    pauses = zip(pause_starts, split_line(line.text)[1], strict=True)
    return RenderedLine(samples, tuple(Span(start, start + seconds) for start, seconds in pauses))
