"""Comparing runs, and gating on them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from talkover.api.results import read_any_run
from talkover.core.result import Result
from talkover.core.storage import PathName
from talkover.decisions.check import check_result
from talkover.decisions.comparison import compare_runs
from talkover.decisions.limits import parse_limit
from talkover.runs.folder import RunFolder
from talkover.runs.opening import open_result, open_run
from talkover.runs.result import Run
from talkover.runs.result_folder import read_result


def _read(location: PathName) -> Run:
    with open_run(location) as folder:
        return replace(read_any_run(folder), folder=type(folder)(Path(location)))  # for its name


def compare(base: PathName, new: PathName) -> Result:
    """Pair two runs' moments. Raises InputError if they did not play the same calls."""
    return compare_runs(_read(base), _read(new))


def check(folder: PathName, *, require: str | Sequence[str] = (), baseline: PathName | None = None) -> Result:
    """Hold a run against limits and a baseline. `result["check"]["passed"]` is the verdict."""
    limits = [parse_limit(text) for text in ([require] if isinstance(require, str) else require)]
    measured = _any_result(folder)
    return check_result(measured, limits, None if baseline is None else compare(baseline, folder))


def _any_result(location: PathName) -> Result:
    """A run is read from its calls, since a kill can leave its result.json behind them."""
    if Path(location).is_file():
        return read_result(Path(location))
    with open_result(location) as folder:
        return read_any_run(folder).result if isinstance(folder, RunFolder) else folder.read_result()
