"""Rendered lines on disk, in the layout of Cekura's render cache. See docs/voices.md."""

import hashlib
import os
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import platformdirs

from talkover.audio.files import decode_mono, encode
from talkover.audio.kokoro import RATE
from talkover.audio.kokoro_files import MODEL
from talkover.core.errors import InputError
from talkover.core.files import MB, read_bytes, read_json, write_bytes, write_json
from talkover.core.spans import Span
from talkover.scripts.clip import Clip
from talkover.scripts.markup import split_line
from talkover.scripts.render import Take, detected_pauses, measure

FOLDER_VARIABLE = "TALKOVER_CACHE"

_MAX_BYTES = 1000 * MB
_MAX_S = _MAX_BYTES / 2 / RATE


@dataclass(frozen=True)
class Line:
    """All that decides how a clip sounds. `text` is the normal text."""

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


def cache_folder() -> Path:
    chosen = os.environ.get(FOLDER_VARIABLE)
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("talkover") / "clips"


def load(folder: Path, line: Line, suffix: str = ".wav") -> Clip | None:
    """The stored clip, or None if it is absent or fails any check."""
    path = folder / line.renderer / f"{line.key}{suffix}"
    try:
        sidecar = {"speed": 1.0, "pauses": [], **read_json(path.with_suffix(".json"), MB)}
        data = read_bytes(path, _MAX_BYTES)
        take = _decode(data, [pause["start_s"] for pause in sidecar["pauses"]], line)
        facts = _facts(line, path, data, take)
        if any(sidecar[name] != value for name, value in facts.items()):
            return None
        return measure(take, facts["sha256"])
    except (InputError, KeyError, TypeError, ValueError):
        return None


def store(folder: Path, line: Line, take: Take, data: bytes | None = None, suffix: str = ".wav") -> Clip:
    """Keep a take, as WAV or as the encoded `data`, and return the clip that `load` will give."""
    path = folder / line.renderer / f"{line.key}{suffix}"
    data = data or encode(take.samples, RATE, "WAV")
    take = _decode(data, [pause.start for pause in take.pauses], line)
    facts = _facts(line, path, data, take)
    clip = measure(take, facts["sha256"])
    pauses = [
        {"start_s": pause.start, "scripted_s": round(pause.duration, 4), "detected_s": detected}
        for pause, detected in zip(take.pauses, detected_pauses(clip), strict=True)
    ]
    now = datetime.now(UTC).isoformat(timespec="seconds")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, data)  # first, so that a sidecar never describes a file that is not there
        write_json(path.with_suffix(".json"), facts | {"rendered_at": now, "pauses": pauses})
    except OSError as error:
        raise InputError(
            f"{folder}: the clip cache cannot be written ({error.strerror}). "
            f"Set {FOLDER_VARIABLE} to a folder that can."
        ) from None
    return clip


def _decode(data: bytes, pause_starts: list[float], line: Line) -> Take:
    samples, rate = decode_mono(data, line.key, _MAX_S)
    if rate != RATE:
        raise ValueError(f"a clip is stored at {RATE} Hz, not {rate}")
    pauses = zip(pause_starts, split_line(line.text)[1], strict=True)
    return Take(samples, tuple(Span(start, start + seconds) for start, seconds in pauses))


def _facts(line: Line, path: Path, data: bytes, take: Take) -> dict[str, Any]:
    return asdict(line) | {
        "sample_rate": RATE,
        "samples": len(take.samples),
        "sha256": hashlib.sha256(data).hexdigest(),
        "file": path.name,
    }
