"""Work that must not hold up live calls, done in a process of its own.

A thread would not do: with 200 calls, one that scores takes the interpreter often enough to put them half a
second behind. `multiprocessing` would run the user's script again, and is not allowed in a Dask worker.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

_NICENESS = 10
_PATIENCE_S = 30.0  # for one job. On a machine that is busy with other work, it may get no time at all

Work = Callable[..., Any]


def here(function: Work, *arguments: Any) -> Any:
    return function(*arguments)


def start_python(module: str, function: str, *arguments: str) -> "subprocess.Popen[bytes]":
    """A process that calls the function, with pipes and our own import path. Ctrl-C is for us to handle."""
    code = (
        f"import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); import {module} as m; m.{function}()"
    )
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
    )


@contextlib.contextmanager
def background(module: str, *, gives_way: bool = False) -> Iterator[Work]:
    """Gives a function like `here`, for one thread. What fails there is done here, so must bear a repeat.

    It imports `module` at once, and then, if it `gives_way`, runs only on a core that would be idle.
    """
    process = start_python(__name__, "_serve", module, *["gives way"] * gives_way)

    def elsewhere(function: Work, *arguments: Any) -> Any:
        assert process.stdin
        assert process.stdout
        (watchdog := threading.Timer(_PATIENCE_S, process.kill)).start()
        try:
            pickle.dump((function, arguments), process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            worked, answer = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            worked = False
        finally:
            watchdog.cancel()
        return answer if worked else here(function, *arguments)

    try:
        yield elsewhere
    finally:
        process.kill()
        with contextlib.suppress(OSError):  # what it never read cannot be flushed
            process.communicate()


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a library prints is taken for an answer
    import_module(sys.argv[1])
    if sys.argv[2:]:
        _give_way()
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):  # whoever started it is gone
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                answer = True, function(*arguments)
            except Exception:
                answer = False, None
            pickle.dump(answer, answers)
            answers.flush()


def _give_way() -> None:
    """Merely niced, Linux may leave it a core of its own, and crowd the calls and their agent on another."""
    with contextlib.suppress(OSError):
        if hasattr(os, "SCHED_IDLE"):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
        elif hasattr(os, "nice"):
            os.nice(_NICENESS)
