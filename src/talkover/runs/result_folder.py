"""What every folder of results has: a kind, a lock, a result, and perhaps a URL that it is a copy of."""

import contextlib
from collections.abc import Iterator
from contextlib import AbstractContextManager
from enum import StrEnum
from pathlib import Path
from typing import ClassVar, Self, cast

from filelock import FileLock, Timeout
from pydantic import BaseModel

from talkover.core.errors import InputError
from talkover.core.files import MB, read_json, write_json
from talkover.core.outputs import check_output, is_ours
from talkover.core.result import FORMAT, Result
from talkover.core.storage import Mirror, PathName, mirrored
from talkover.core.validation import validate
from talkover.runs.settings import RECOVERY
from talkover.suites.recorded.sources import MEASURED, is_analysis

RESULT, RUN, REPORT = "result.json", "run.json", "report.html"
RESTORE = "It is damaged or not talkover's. Restore it, or run again."

_KIND_FILE = "folder.json"
_CEKURA_FILES = ("report.json", "t2-events.json")
_MAX_RESULT_BYTES = 4000 * MB


class FolderKind(StrEnum):
    RUN = "run"
    RECOVERY_RUN = "recovery-run"
    ANALYSIS = "analysis"
    TUNING = "tuning"
    FIGURES = "figures"  # a result with no calls to play
    CEKURA_RUN = "cekura-run"


# How a message names each kind, and the file or folder without which it holds nothing of that kind.
_KINDS = {
    FolderKind.RUN: ("a run of live calls", RUN),
    FolderKind.RECOVERY_RUN: ("a run of the recovery suite", RUN),
    FolderKind.ANALYSIS: ("an analysis of recorded calls", MEASURED),
    FolderKind.TUNING: ("the runs of a tuning", "."),
    FolderKind.FIGURES: ("another command's result", RESULT),
    FolderKind.CEKURA_RUN: ("a run of Cekura's harness", "."),
}


class _KindFile(BaseModel):
    kind: FolderKind


def _is_kind_file(file: Path) -> bool:
    """And not a user's file of that name."""
    with contextlib.suppress(InputError):
        match read_json(file, MB):
            case {"kind": str(), **others}:
                return not others
    return False


def kind_of(path: Path) -> FolderKind | None:
    """The kind that the folder states, or else the one that its files show. None if it has no results."""
    return stated_kind(path) or _inferred_kind(path)


def stated_kind(path: Path) -> FolderKind | None:
    if _is_kind_file(file := path / _KIND_FILE):
        fix = "It is from a later talkover. Upgrade talkover."
        kind = validate(_KindFile, read_json(file), file, fix).kind
        if (path / _KINDS[kind][1]).exists():
            return kind
    return None


def _inferred_kind(path: Path) -> FolderKind | None:
    """For folders of the first release and of other tools, and for a copy of only some files."""
    has_cekura_files = any((path / name).is_file() for name in _CEKURA_FILES)
    if (path / RUN).is_file():
        match read_json(path / RUN):
            case {"settings": {"suite": suite}} if suite == RECOVERY:
                return FolderKind.RECOVERY_RUN
            case {"format": _}:
                return FolderKind.RUN
        return FolderKind.CEKURA_RUN if has_cekura_files else FolderKind.RUN
    if is_analysis(path):
        return FolderKind.ANALYSIS
    if (path / RESULT).is_file():
        with contextlib.suppress(
            InputError
        ):  # it may be a user's own file. Whatever reads it says what is wrong
            match read_json(path / RESULT, _MAX_RESULT_BYTES):
                case {"tuning": _}:
                    return FolderKind.TUNING
        return FolderKind.FIGURES
    return FolderKind.CEKURA_RUN if has_cekura_files else None


def local_copy(
    location: PathName, *, pull: bool = True, audio: bool = False
) -> AbstractContextManager[Mirror]:
    """A call counts once its moments are there. Audio that is not fetched is still linked to by a report."""
    return mirrored(
        location, pull=pull, last="calls/*/moments.json", deferred=() if audio else (".flac", ".wav")
    )


def refuse_later_format(data: object, file: Path, known: int) -> None:
    match data:
        case {"format": int(found)} if found > known:
            raise InputError(f"{file}: has format {found}, from a later talkover. Upgrade talkover.")


def read_result(file: Path) -> Result:
    refuse_later_format(data := read_json(file, _MAX_RESULT_BYTES), file, FORMAT)
    match data:
        case {"signature": str(), "failed": list(), "incomplete": list()}:
            return cast(Result, data)
    raise InputError(f"{file}: is not a result. {RESTORE}")


class ResultFolder:
    """A folder that has figures and no calls. The other kinds add their own files."""

    kind: ClassVar[FolderKind] = FolderKind.FIGURES
    allows_other_files: ClassVar[bool] = False
    checked_outputs: ClassVar[tuple[str, ...]] = (REPORT,)  # a file of a user's in their place stops the work

    def __init__(self, where: Path | Mirror) -> None:
        self.mirror = where if isinstance(where, Mirror) else Mirror(where)
        self.path = self.mirror.path
        self._lock = FileLock(self.path / ".lock", blocking=False)

    @classmethod
    @contextlib.contextmanager
    def writing(cls, location: PathName) -> Iterator[Self]:
        """The folder or URL that a command writes its results to, new or to resume, and locked."""
        with local_copy(location) as mirror, (folder := cls(mirror)).locked():
            yield folder

    @classmethod
    @contextlib.contextmanager
    def on_worker(cls, location: PathName, *, pull: bool = False) -> Iterator[Self]:
        """For another process, whose parent holds the lock."""
        with local_copy(location, pull=pull) as mirror:
            yield cls(mirror)

    @property
    def exists(self) -> bool:
        return (self.path / _KINDS[self.kind][1]).exists()

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Makes the folder and states its kind, and undoes both if no results came to be in it."""
        if self._lock.is_locked:
            yield
            return
        is_new = not self.path.exists()
        try:
            self._refuse_other_content()
            self.path.mkdir(parents=True, exist_ok=True)
            held = self._lock.acquire()
        except Timeout:
            raise InputError(f"{self.path}: another talkover is using it. Wait, or choose another.") from None
        except OSError as error:
            raise self.unwritable(error) from None
        try:
            with held:
                with contextlib.suppress(OSError):  # the kind can be inferred, and the next write says why
                    if not (file := self.path / _KIND_FILE).exists() or _is_kind_file(file):
                        write_json(file, {"kind": self.kind})
                yield
        finally:
            with contextlib.suppress(OSError):
                if not self._has_files():
                    for name in (_KIND_FILE, ".lock"):
                        (self.path / name).unlink(missing_ok=True)
                    if is_new:
                        self.path.rmdir()

    def _has_files(self) -> bool:
        return self.path.is_dir() and any(
            file.name[0] != "." and not (file.name == _KIND_FILE and _is_kind_file(file))
            for file in self.path.iterdir()
        )

    def _refuse_other_content(self) -> None:
        if not self._has_files():
            return
        if (found := kind_of(self.path)) != self.kind and (found or not self.allows_other_files):
            known = found != FolderKind.FIGURES or is_ours(self.path / RESULT)
            content = _KINDS[found][0] if found and known else "other files"
            raise InputError(f"{self.path}: holds {content}. Choose a new or empty folder for the output.")
        check_output(*(self.path / name for name in self.checked_outputs))

    def unwritable(self, error: OSError) -> InputError:
        return InputError(f"{self.path}: cannot be written ({error.strerror}). Choose another output folder.")

    def output(self, name: str) -> Path:
        """Where to write one of the folder's own files."""
        return self.path / name

    def write_json(self, name: str, content: object) -> None:
        write_json(self.output(name), content)

    def read_result(self) -> Result:
        return read_result(self.path / RESULT)


class TuningFolder(ResultFolder):
    """It has a run folder for each setting that was tried."""

    kind = FolderKind.TUNING
    allows_other_files = True  # the first release's has only its run folders until the tuning ends
    checked_outputs = (RESULT, REPORT)

    def run_location(self, name: str) -> PathName:
        return f"{self.mirror.url}/{name}" if self.mirror.url else self.path / name
