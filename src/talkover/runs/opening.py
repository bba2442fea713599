"""Opening a folder of results, whichever command wrote it."""

import contextlib
from collections.abc import Iterator

from talkover.core.errors import InputError
from talkover.core.storage import PathName
from talkover.runs.analysis import AnalysisFolder
from talkover.runs.folder import RecoveryRunFolder, RunFolder
from talkover.runs.result_folder import ResultFolder, TuningFolder, kind_of, local_copy

_FOLDERS = (RunFolder, RecoveryRunFolder, AnalysisFolder, TuningFolder, ResultFolder)


@contextlib.contextmanager
def open_result(location: PathName, *, audio: bool = False) -> Iterator[ResultFolder]:
    """A folder or URL as the class of its kind. Opening it changes nothing, and takes no lock."""
    with local_copy(location, audio=audio) as mirror:
        kind = kind_of(mirror.path)
        if not (folder := next((folder for folder in _FOLDERS if folder.kind == kind), None)):
            cause = "has no run.json or result.json" if mirror.path.is_dir() else "is not a folder"
            if kind:
                cause = "is a run of Cekura's harness, which only `talkover report` reads"
            raise InputError(f"{mirror.path}: {cause}. Name the folder that a talkover command wrote.")
        yield folder(mirror)


@contextlib.contextmanager
def open_run(location: PathName) -> Iterator[RunFolder]:
    with open_result(location) as folder:
        if not isinstance(folder, RunFolder):
            raise InputError(f"{folder.path}: is no run folder, since it has no run.json. Name a run's.")
        yield folder
