"""A set's render cache, `<renderer>/<key>.wav` and `.json`, and making a line's clip from it."""

import contextlib
import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from talkover.audio.files import decode_mono, encode
from talkover.audio.pcm import Pcm, to_samples
from talkover.core.errors import InputError
from talkover.core.files import MB, read_bytes, read_json, write_bytes, write_json
from talkover.core.spans import Span, gaps, to_spans
from talkover.scripts.cache import Line, sidecar_of
from talkover.scripts.clip import Clip
from talkover.scripts.format import Item
from talkover.scripts.markup import normal_text, split_line
from talkover.scripts.render import assemble
from talkover.scripts.sets.segments import find_segments, loud_runs
from talkover.scripts.voiced import Voices

FOLDER = Path("interruption-clips", "renders")  # within a set
RATE = 24_000
CEKURA = ("elevenlabs", "eleven_turbo_v2_5")  # its renderer and model
NOISE_MARK = "<noise>"  # keeps the noise "cough" apart from the word

_MAX_BYTES = 100 * MB
_MAX_S = _MAX_BYTES / 2 / RATE
_CANNOT_PAUSE = ("openai",)  # renderers that would read a pause marker aloud


@dataclass(frozen=True, eq=False)
class Render:
    """One voiced line at 24 kHz. Only the local voice reports its `segments`."""

    samples: Pcm
    segments: tuple[Span, ...] | None = None
    file: bytes | None = None  # the WAV that it was read from

    @cached_property
    def wav(self) -> bytes:
        return self.file or encode(self.samples, RATE, "WAV")

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.wav).hexdigest()


def is_spliced(item: Item, renderer: str) -> bool:
    return not item.audio and (item.splice_breaks or renderer in _CANNOT_PAUSE)


def lines_of(item: Item, voice: str, renderer: str, model: str) -> list[Line]:
    """The cache entries that an item is made of: one, or one a segment where it is spliced."""
    if item.kind == "noise":
        return [Line(voice, NOISE_MARK + item.text, 1.0, renderer, model)]
    try:
        segments, _ = split_line(item.text)
    except ValueError as error:
        raise InputError(str(error)) from None
    texts = segments if is_spliced(item, renderer) else [normal_text(item.text)]
    return [Line(voice, text, item.speed, renderer, model) for text in texts]


def clip_of(item: Item, renders: list[Render]) -> Clip:
    """`renders` are those of `lines_of`. An unspliced one is kept whole, sample for sample."""
    pauses = [] if item.kind == "noise" else split_line(item.text)[1]
    render = renders[0] if len(renders) == 1 else _splice(renders, pauses)
    segments = render.segments or find_segments(render.samples, RATE, len(pauses), item.min_pause_s)
    return Clip(render.samples, RATE, segments, render.sha256)


def _splice(renders: list[Render], pauses_s: list[float]) -> Render:
    pieces = []
    for render in renders:
        speech = render.segments or loud_runs(render.samples, RATE)
        pieces.append(render.samples[to_samples(speech[0].start, RATE) : to_samples(speech[-1].end, RATE)])
    joined = assemble(pieces, pauses_s)
    known = all(render.segments for render in renders)
    return Render(
        joined.samples, tuple(gaps(joined.pauses, Span(0, len(joined.samples) / RATE))) if known else None
    )


def path_of(folder: Path, line: Line) -> Path:
    return folder / line.renderer / f"{line.key}.wav"


def write_render(folder: Path, line: Line, render: Render) -> None:
    path = path_of(folder, line)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_bytes(path, render.wav)
    own = {"format": 1, "segments": render.segments} if render.segments else {}
    facts = sidecar_of(line, len(render.samples), render.wav)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    write_json(path.with_suffix(".json"), {**facts, "rendered_at": now, **own})


def read_render(folder: Path, line: Line) -> Render:
    """Raises InputError unless the clip is there, and matches its sidecar."""
    path = path_of(folder, line)
    what = f"the clip of {line.voice} saying '{line.text[:60]}'"
    for file in (path, path.with_suffix(".json")):
        if not file.is_file():
            raise InputError(
                f"{file}: is missing ({what}). Download the clips again, whole; or, if the script was "
                "edited, build the set again."
            )
    data, sidecar = read_bytes(path, _MAX_BYTES), read_json(path.with_suffix(".json"), MB)
    stated = {"speed": 1.0, **sidecar} if isinstance(sidecar, dict) else {}
    wrong = "sha256"
    if stated.get("sha256") == hashlib.sha256(data).hexdigest():
        samples, rate = decode_mono(data, str(path), _MAX_S)
        render = Render(samples, _stated_segments(stated.get("segments"), line, len(samples) / RATE), data)
        facts = {
            **sidecar_of(line, len(samples), data),
            "sample_rate": RATE if rate == RATE else "not 24 kHz",
        }
        wrong = next((name for name, value in facts.items() if stated.get(name) != value), "")
        if not wrong and (render.segments or "segments" not in stated):
            return render
    raise InputError(
        f"{path}: has changed, or its sidecar has: '{wrong or 'segments'}' does not match ({what}). "
        "Download the clips again, or build the set again."
    )


def _stated_segments(stated: Any, line: Line, duration_s: float) -> tuple[Span, ...] | None:
    with contextlib.suppress(KeyError, TypeError, ValueError):
        segments = to_spans(stated)
        in_order = (np.diff([0, *np.ravel(segments), duration_s + 1e-6]) >= 0).all()
        if in_order and len(segments) == line.text.count("<break") + 1:
            return tuple(segments)
    return None


def cached_voices(folder: Path) -> Voices:
    """The voices of a render cache, or of the set that holds one. Nothing is ever rendered."""
    if (folder / FOLDER).is_dir():
        folder /= FOLDER
    voices: dict[tuple[str, str], set[str]] = {}
    for path in folder.glob("*/*.json"):
        # A damaged sidecar is named later, if its line is asked for.
        with contextlib.suppress(InputError, KeyError, TypeError, ValueError):
            sidecar = read_json(path, MB)
            line = Line(
                sidecar["voice"],
                sidecar["text"],
                sidecar.get("speed", 1),
                sidecar["renderer"],
                sidecar["model"],
            )
            if path_of(folder, line).with_suffix(".json") == path:
                voices.setdefault((line.renderer, line.model), set()).add(line.voice)
    if not voices:
        raise InputError(
            f"{folder}: holds no rendered clips. Name the folder of <renderer>/<key>.wav and .json files, "
            f"which in a set is {FOLDER.as_posix()}."
        )
    if len(voices) > 1 and CEKURA not in voices:
        names = ", ".join(f"{renderer} ({model})" for renderer, model in sorted(voices))
        raise InputError(f"{folder}: mixes the clips of {names}. Keep each in a folder of its own.")
    source = CEKURA if CEKURA in voices else next(iter(voices))

    def clip(item: Item, voice: str) -> Clip:
        return clip_of(item, [read_render(folder, line) for line in lines_of(item, voice, *source)])

    return Voices(voices[source].__contains__, clip)
