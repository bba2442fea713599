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
import traceback
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

_NICENESS = 10
_JOB_TIMEOUT_S = 30.0  # on a machine that is busy with other work, the process may get no time at all

Work = Callable[..., Any]


def here(function: Work, *arguments: Any) -> Any:
    return function(*arguments)


def start_python(module: str, function: str, *arguments: str) -> subprocess.Popen[bytes]:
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
def background(module: str, *, low_priority: bool = False) -> Iterator[Work]:
    """Gives a function like `here`, for one thread. It raises what the job raises.

    If the process dies or stalls, its jobs are done in this one, so they must be safe to repeat. It imports
    `module` at once. With `low_priority`, it then runs only on a core that would be idle.
    """
    process = start_python(__name__, "_serve", module, "low" if low_priority else "normal")

    def elsewhere(function: Work, *arguments: Any) -> Any:
        assert process.stdin
        assert process.stdout
        (watchdog := threading.Timer(_JOB_TIMEOUT_S, process.kill)).start()
        try:
            pickle.dump((function, arguments), process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            error, answer = pickle.load(process.stdout)
        except OSError, EOFError, pickle.UnpicklingError:
            return here(function, *arguments)
        finally:
            watchdog.cancel()
        if error:
            raise error
        return answer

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
    if sys.argv[2] == "low":
        _lower_priority()
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):  # whoever started it is gone
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                answer: tuple[Exception | None, object] = None, function(*arguments)
            except Exception as error:
                error.add_note(f"In the scoring process:\n{traceback.format_exc()}")
                answer = error, None
            pickle.dump(answer, answers)
            answers.flush()


def _lower_priority() -> None:
    """Use SCHED_IDLE where there is one: after nice(), the process can still take a whole core."""
    with contextlib.suppress(OSError):
        if hasattr(os, "SCHED_IDLE"):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
        elif hasattr(os, "nice"):
            os.nice(_NICENESS)
