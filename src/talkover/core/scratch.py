"""A temporary folder that goes even if this process is killed."""

import contextlib
import subprocess
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

# Its input closes when this process ends, however it ends.
_REMOVER = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextlib.contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder in `parent`, from which a finished set can be renamed into place."""
    folder = parent.resolve() / f".talkover-{uuid.uuid4().hex}"
    command = [sys.executable, "-I", "-S", "-c", _REMOVER, str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        folder.mkdir(parents=True)
        yield folder
