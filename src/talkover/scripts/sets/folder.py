"""A set's folder: writing it whole or not at all, and reading its rows back."""

import contextlib
import io
import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypedDict

import pyarrow as pa
import pyarrow.parquet as pq
import soundfile

from talkover.audio.pcm import Pcm
from talkover.core.errors import InputError
from talkover.core.files import safe_name, write_bytes, write_json
from talkover.core.gold import SPEAKERS
from talkover.core.outputs import refuse_url
from talkover.core.scratch import scratch_folder
from talkover.core.version import __version__
from talkover.scripts import manifest
from talkover.scripts.dataset import Dataset
from talkover.scripts.tags import StatedTags

SPECS = "specs"
AUDIO = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
_MARK = pa.struct({"start_s": pa.float64(), "end_s": pa.float64(), "label": pa.string(), "text": pa.string()})
_METADATA = [
    "conversation_type",
    *(f"speaker_{s}_actor_{fact}" for fact in ("id", "gender") for s in SPEAKERS),
]
SCHEMA = pa.schema(
    {
        "conversation_id": pa.string(),
        **{f"speaker_{s}_audio": AUDIO for s in SPEAKERS},
        "metadata": pa.struct(dict.fromkeys(_METADATA, pa.string())),
        **{f"speaker_{s}_annotation_{who}": pa.list_(_MARK) for s in SPEAKERS for who in "abc"},
        "authored": pa.string(),
    }
)
# Without this header, Hugging Face's `datasets` would take the JSON files and the clips for data.
_CARD = """---
configs:
- config_name: default
  data_files:
  - split: test
    path: "*.parquet"
---
{calls} calls for testing how a voice agent takes turns, written by talkover {version}.
Speaker 1 is the caller. Add the licence and the credits here: the manifest does not cover this file.
"""

ParquetRow = dict[str, object]  # a parquet row. Another tool's dataset may have any columns beside ours


class AudioCell(TypedDict):
    bytes: bytes
    path: str


class SetMetadata(TypedDict, total=False):
    """The keys of a manifest that are not computed from the set's files."""

    split: object
    license: object
    authored: Mapping[str, object]


@contextlib.contextmanager
def atomic_folder(out: Path) -> Iterator[Path]:
    """A folder to fill, which becomes `out` only if nothing goes wrong."""
    refuse_url(out)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: is already there, and is never overwritten. Choose a new --out.")
    target = out.resolve()
    with contextlib.ExitStack() as stack:
        try:
            scratch = stack.enter_context(scratch_folder(target.parent))
        except OSError as error:
            raise InputError(f"{out}: cannot be written ({error.strerror}). Choose another --out.") from None
        (draft := scratch / target.name).mkdir()
        yield draft
        if target.is_dir():  # it stays, since it may be the working folder
            for entry in draft.iterdir():
                entry.rename(target / entry.name)
        else:
            draft.rename(target)


def audio_cell(call_id: str, speaker: int, samples: Pcm, rate: int) -> AudioCell:
    flac = io.BytesIO()
    soundfile.write(flac, samples, rate, format="FLAC", subtype="PCM_24")
    return {"bytes": flac.getvalue(), "path": f"{safe_name(call_id)}_speaker_{speaker}.flac"}


class SetWriter:
    """Takes calls one at a time, in the order of their ids, so that a big set never sits in memory."""

    def __init__(self, folder: Path, schema: pa.Schema = SCHEMA) -> None:
        self.folder = folder
        self.truth: dict[str, StatedTags] = {}
        self._shard = pq.ParquetWriter(
            folder / f"{safe_name(folder.name.lower())}-00000-of-00001.parquet", schema
        )
        self._specs: dict[str, object] = {}
        self._tests: dict[str, list[str]] = {"end_of_turn": [], "interruptions": []}

    def add(self, row: ParquetRow, truth: StatedTags, spec: object, *, end_of_turn: bool) -> None:
        """`truth` holds `duration_s` at least. `spec` is the script's entry in the manifest, if any."""
        call_id = str(row["conversation_id"])
        self._shard.write_table(pa.Table.from_pylist([row], self._shard.schema))
        self.truth[call_id] = truth
        self._tests["end_of_turn" if end_of_turn else "interruptions"].append(call_id)
        if spec:
            self._specs[call_id] = spec

    def close(self) -> None:
        self._shard.close()

    def finish(self, metadata: SetMetadata) -> None:
        """Write the manifest and the other files beside the parquet file."""
        self.close()
        folder, now = self.folder, datetime.now(UTC).isoformat(timespec="seconds")
        durations = {call_id: truth["duration_s"] for call_id, truth in self.truth.items()}
        write_json(
            folder / "durations.json", {"generated_at": now, "source": folder.name, "durations": durations}
        )
        write_json(folder / "ground_truth.json", self.truth)
        write_json(
            folder / "calls_by_test.json", {t: {"conversation_ids": i} for t, i in self._tests.items()}
        )
        files = [
            {"path": name, "size": path.stat().st_size, "sha256": manifest.file_sha256(path)}
            for name, path in files_in(folder).items()
        ]
        conditions = dict.fromkeys(truth.get("condition", "clean") for truth in self.truth.values())
        write_json(
            folder / manifest.NAME,
            {
                "schema_version": 1,
                "kind": "local",
                "name": folder.name,
                **{
                    key: metadata.get(key) for key in ("dataset", "split", "repo_type", "revision", "license")
                },
                "gated": False,
                "source_urls": {},
                "conversations": {"count": len(self.truth), "ids": list(self.truth)},
                "files": files,
                "total_bytes": sum(path.stat().st_size for path in files_in(folder).values()),
                "generated_at": now,
                "generated_by": {"harness": f"talkover {__version__}"},
                "authored": {
                    **metadata.get("authored", {}),
                    "conditions": list(conditions),
                    "specs": self._specs,
                },
            },
        )
        write_bytes(folder / "README.md", _CARD.format(calls=len(self.truth), version=__version__).encode())


def files_in(folder: Path) -> dict[str, Path]:
    """By their names within it, in order, and without hidden ones such as .git and .DS_Store."""
    named = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: named[name] for name in sorted(named) if "/." not in f"/{name}"}


class SetFolder(Dataset):
    """A dataset, with the schema and metadata that are needed to write a copy of it."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.truth = self.tags()
        stated = self._side_file(manifest.NAME)
        stated = stated if isinstance(stated, dict) else {}
        authored = stated["authored"] if isinstance(stated.get("authored"), dict) else {}
        self.metadata = SetMetadata(
            split=stated.get("split"), license=stated.get("license"), authored=authored
        )
        self.specs: dict[str, object] = authored["specs"] if isinstance(authored.get("specs"), dict) else {}
        own = pq.read_schema(self._locations[self.ids[0]].file)
        fixed = ("conversation_id", *(f"speaker_{s}_audio" for s in SPEAKERS))
        self.schema = pa.schema([*map(SCHEMA.field, fixed), *(f for f in own if f.name not in fixed)])

    def row(self, call_id: str) -> ParquetRow:
        ((_, row),) = self._rows([call_id], self.schema.names, 1)
        for column in (f"speaker_{s}_audio" for s in SPEAKERS):
            if isinstance(row[column], bytes):
                row[column] = {"bytes": row[column], "path": None}
        return {**row, "conversation_id": call_id}

    def copy_into(self, folder: Path, names: Sequence[str]) -> None:
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / name, folder / name)


def retagged(authored: Any, tags: Mapping[str, str]) -> object:
    """The `authored` column with these tags changed."""
    with contextlib.suppress(TypeError, ValueError):
        return json.dumps(json.loads(authored) | tags)
    return authored
