"""A dataset in TurnBench's layout: parquet files with one row a call. See docs/formats.md.

Audio columns hold gigabytes, so only the columns in use are read, and audio one row at a time.
"""

import contextlib
import hashlib
import json
import math
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from talkover.audio import files as audio_files
from talkover.audio.pcm import Pcm
from talkover.core.errors import InputError
from talkover.core.figures import in_id_order
from talkover.core.files import MB, read_json
from talkover.core.gold import SPEAKERS, Annotations
from talkover.core.labels import LABEL_VIEW, Annotation
from talkover.scripts.tags import StatedTags, read_tags

MAX_CALL_S = 4 * 3600.0
_ID = "conversation_id"
_ANNOTATIONS = {s: [f"speaker_{s}_annotation_{who}" for who in "abc"] for s in SPEAKERS}


class _RowLocation(NamedTuple):
    file: Path
    group: int
    row: int


class AudioFacts(NamedTuple):
    duration_s: float
    sha256: str


class Dataset:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = path if path.is_dir() else path.parent
        self.unknown_labels: Counter[str] = Counter()  # filled in as annotations are read
        self._locations: dict[str, _RowLocation] = {}
        for file in _shards(path):
            self._index(file)
        if not self._locations:
            raise InputError(f"{path}: its parquet files hold no calls. Check that it is the right folder.")

    @property
    def ids(self) -> list[str]:
        return in_id_order(self._locations)

    def end_of_turn_ids(self) -> list[str]:
        """The calls that `calls_by_test.json` gives to this test, or else all."""
        match self._side_file("calls_by_test.json"):
            case None:
                return self.ids
            case {"end_of_turn": {"conversation_ids": list(listed)}}:
                ids = {str(id_) for id_ in listed}
                if missing := in_id_order(ids - self._locations.keys()):
                    raise InputError(
                        f"{self.folder / 'calls_by_test.json'}: lists the call '{missing[0]}', which is in "
                        "no parquet file. Download the dataset again, whole."
                    )
                return in_id_order(ids)
        raise InputError(
            f"{self.folder / 'calls_by_test.json'}: has no end_of_turn.conversation_ids. "
            "Add that list, or remove the file to use every call."
        )

    def annotations(self, ids: Collection[str]) -> Iterator[tuple[str, Annotations]]:
        for id_, row in self._rows(ids, [name for names in _ANNOTATIONS.values() for name in names], 16):
            yield (
                id_,
                {
                    s: [self._parse_annotations(row[name], id_, name) for name in _ANNOTATIONS[s]]
                    for s in SPEAKERS
                },
            )

    def tags(self) -> dict[str, StatedTags]:
        """What an authored set says of each call: its script, family, voices and condition."""
        if (tags := read_tags(self.folder)) is not None:
            return tags
        found = {}
        with contextlib.suppress(InputError, TypeError, ValueError):  # the column is optional
            for id_, row in self._rows(self._locations, ["authored"], 64):
                found[id_] = dict(json.loads(row["authored"]))
        return found

    def durations(self, ids: Collection[str]) -> dict[str, float]:
        """From `durations.json`, or else from the audio's headers."""
        match self._side_file("durations.json"):
            case {"durations": dict(listed)}:
                known = {id_: listed[id_] for id_ in ids if isinstance(listed.get(id_), int | float)}
            case _:
                known = {}
        for id_, data in self._audio_files({*ids} - known.keys(), 1):
            known[id_] = audio_files.duration_s(data, self._name(id_))
        return known

    def audio_facts(self, ids: Collection[str], speaker: int) -> dict[str, AudioFacts]:
        return {
            id_: AudioFacts(audio_files.duration_s(data, self._name(id_)), hashlib.sha256(data).hexdigest())
            for id_, data in self._audio_files(ids, speaker)
        }

    def audio(self, id_: str, speaker: int) -> tuple[Pcm, int]:
        ((_, data),) = self._audio_files([id_], speaker)
        return audio_files.decode_mono(data, self._name(id_), MAX_CALL_S)

    def _name(self, id_: str) -> str:
        return f"{self._locations[id_].file}: call '{id_}'"

    def _side_file(self, name: str) -> Any:
        return read_json(self.folder / name) if (self.folder / name).is_file() else None

    def _index(self, file: Path) -> None:
        with _open(file, [_ID]) as parquet:
            for group in range(parquet.num_row_groups):
                for row, id_ in enumerate(parquet.read_row_group(group, [_ID])[_ID].to_pylist()):
                    if id_ is None or str(id_) in self._locations:
                        problem = "a call has no id" if id_ is None else f"the call '{id_}' appears twice"
                        raise InputError(f"{file}: {problem}. Give every call an id of its own.")
                    self._locations[str(id_)] = _RowLocation(file, group, row)

    def _rows(self, ids: Collection[str], columns: list[str], batch: int) -> Iterator[tuple[str, Any]]:
        wanted: dict[Path, dict[int, dict[int, str]]] = {}
        for id_ in ids:
            file, group, row = self._locations[id_]
            wanted.setdefault(file, {}).setdefault(group, {})[row] = id_
        for file, groups in wanted.items():
            with _open(file, columns) as parquet:
                for group, rows in groups.items():
                    batches = parquet.iter_batches(batch, [group], columns, use_threads=False)
                    values = (value for part in batches for value in part.to_pylist())
                    for row, value in zip(range(max(rows) + 1), values, strict=False):
                        if row in rows:
                            yield rows[row], value

    def _audio_files(self, ids: Collection[str], speaker: int) -> Iterator[tuple[str, bytes]]:
        column = f"speaker_{speaker}_audio"
        for id_, row in self._rows(ids, [column], 1):
            match row[column]:
                case {"bytes": bytes(data)} | bytes(data):
                    yield id_, data
                case _:
                    raise InputError(f"{self._name(id_)}: {column} holds no bytes. Embed the audio in it.")

    def _parse_annotations(self, cell: Any, id_: str, column: str) -> list[Annotation]:
        try:
            if isinstance(cell, dict):  # as Hugging Face's Sequence stores a list of structs
                cell = [dict(zip(cell, values, strict=True)) for values in zip(*cell.values(), strict=True)]
            marks = [Annotation(float(m["start_s"]), float(m["end_s"]), str(m["label"])) for m in cell or []]
        except KeyError, TypeError, ValueError:
            raise InputError(
                f"{self._name(id_)}: {column} cannot be read. Give each entry start_s, end_s and label."
            ) from None
        for start, end, label in marks:
            if label not in LABEL_VIEW:
                self.unknown_labels[label] += 1
            elif not (math.isfinite(start + end) and start <= end):
                raise InputError(f"{self._name(id_)}: {column} runs from {start} to {end}. Fix those times.")
        return marks


def _shards(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path}: there is no such dataset. Name a folder of .parquet files.")
    files = sorted(p for p in path.iterdir() if p.suffix.lower() == ".parquet" and p.name[0] != ".")
    if not files:
        below = next(path.glob("*/*.parquet"), None)
        fix = f"Did you mean {below.parent}?" if below else "Name the folder that does."
        raise InputError(f"{path}: holds no .parquet files. {fix}")
    return files


@contextlib.contextmanager
def _open(file: Path, columns: list[str]) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(file, buffer_size=MB, pre_buffer=False) as parquet:
            if missing := [name for name in columns if name not in parquet.schema_arrow.names]:
                raise InputError(f"{file}: has no column {missing[0]}. docs/formats.md lists those needed.")
            yield parquet
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = str(error).splitlines()[0][:200]
        raise InputError(f"{file}: cannot be read as parquet ({cause}). Download it again.") from None
