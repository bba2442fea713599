"""Comparing runs, and gating on them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from talkover.api.results import read_any_run
from talkover.core.result import Result, is_complete, new_result
from talkover.core.storage import PathName
from talkover.decisions.comparison import WORSE, compare_runs
from talkover.decisions.limits import BROKEN, UNSCORED, check_limit, parse_limit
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
    result = new_result(measured["signature"])
    if baseline is not None:
        result = compare(baseline, folder)
    else:
        result |= {"failed": measured["failed"], "incomplete": list(measured["incomplete"])}
    checked = [check_limit(measured, limit) for limit in limits]
    figures = result.get("comparison", {}).get("figures", {})
    regressions = [name for name, figure in figures.items() if figure["gated"] and figure["verdict"] == WORSE]
    result["incomplete"] += [
        f"Too little was scored to check {c['limit']}." for c in checked if c["status"] == UNSCORED
    ]
    if any(c["figure"] == "end_of_turn.pause_handling" for c in checked) and measured["end_of_turn"].get(
        "strict_pause_handling"
    ):
        result["notes"].append(
            "pause_handling flatters an agent that starts just after a pause. strict_pause_handling does not."
        )
    if not limits and baseline is None:
        result["notes"].append(
            "With no --require and no --baseline, this checks only that the run is complete."
        )
    broken = bool(regressions) or any(c["status"] == BROKEN for c in checked)
    result["check"] = {
        "passed": not broken and is_complete(result),
        "broken": broken,
        "limits": checked,
        "regressions": regressions,
    }
    return result


def _any_result(location: PathName) -> Result:
    """A run is read from its calls, since a kill can leave its result.json behind them."""
    if Path(location).is_file():
        return read_result(Path(location))
    with open_result(location) as folder:
        return read_any_run(folder).result if isinstance(folder, RunFolder) else folder.read_result()
