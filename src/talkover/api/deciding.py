"""Comparing results, and gating on them."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from talkover.api.results import read_any_run
from talkover.core.errors import InputError, SettingError
from talkover.core.outputs import check_output, writing
from talkover.core.result import Result
from talkover.core.storage import PathName, as_url, shown
from talkover.decisions.check import check_result, parse_margin
from talkover.decisions.comparison import compare_windows
from talkover.decisions.limits import parse_limit
from talkover.decisions.live_runs import compare_runs
from talkover.decisions.recovery_runs import compare_recovery
from talkover.report.page import Page, run_page
from talkover.runs.folder import RecoveryRunFolder, RunFolder
from talkover.runs.opening import open_result
from talkover.runs.result import Run
from talkover.runs.result_folder import read_result
from talkover.suites.groups.selection import parse_group, select_group


def compare(base: PathName, new: PathName, *, out: PathName | None = None, format: str = "html") -> Result:
    """Compare two runs of the same calls, or two analyses. Raises InputError if they are not of one kind.

    Either may be one group of an analysis, like "analysis:version=2".
    `out` is a page to write. It links to the audio, or holds it if `format` is "single".
    """
    if format not in ("html", "single"):
        raise SettingError("format", f"cannot be '{format}' for a comparison. Use html or single.")
    if out is not None:
        check_output(Path(out))
    # A copy of a run in a bucket is gone afterwards, so a page cannot link to its audio.
    single = out is not None and (format == "single" or bool(as_url(base) or as_url(new)))
    with ExitStack() as stack:
        before, after = (_read(location, stack, audio=single) for location in (base, new))
        result = _compare(before, after, (shown(base), shown(new)))
        if out is not None:
            from talkover.report.comparison import write_comparison

            with writing(Path(out)):
                write_comparison(Path(out), result, _page(before, base), _page(after, new), single=single)
        return result


def _page(side: Run | Result, location: PathName) -> Page | None:
    if isinstance(side, Run):
        return run_page(side)
    folder = Path(group.analysis if (group := parse_group(location)) else location)
    return Page(folder, side.get("name") or folder.resolve().name, {}, side, []) if folder.is_dir() else None


def check(
    folder: PathName,
    *,
    require: str | Sequence[str] = (),
    baseline: PathName | None = None,
    within: str | Sequence[str] = (),
) -> Result:
    """Hold a run against limits and a baseline. `result["check"]["passed"]` is the verdict.

    `within` names the largest regressions that may go unseen, like "latency_p50_ms=100".
    """
    limits = [parse_limit(text) for text in as_list(require)]
    if within and baseline is None:
        raise SettingError("within", "needs a baseline to be held against. Add one.")
    with ExitStack() as stack:
        new = _read(folder, stack)
        measured = new.result if isinstance(new, Run) else new
        margins = [parse_margin(text, measured) for text in as_list(within)]
        compared = None
        if baseline is not None:
            compared = _compare(_read(baseline, stack), new, (shown(baseline), shown(folder)))
    return check_result(measured, limits, compared, margins)


def as_list(texts: str | Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


def _read(location: PathName, stack: ExitStack, *, audio: bool = False) -> Run | Result:
    """A run is read from its calls, since a kill can leave its result.json behind them."""
    if group := parse_group(location):
        whole = _read(group.analysis, stack)
        return select_group(whole.result if isinstance(whole, Run) else whole, group)
    if Path(location).is_file():
        return read_result(Path(location))
    folder = stack.enter_context(open_result(location, audio=audio))
    return read_any_run(folder) if isinstance(folder, RunFolder) else folder.read_result()


def _compare(base: Run | Result, new: Run | Result, names: tuple[str, str]) -> Result:
    match base, new:
        case Run(folder=RecoveryRunFolder()) as before, Run(folder=RecoveryRunFolder()) as after:
            return compare_recovery(before, after, names)
        case Run(outcomes=[_, *_]) as before, Run(outcomes=[_, *_]) as after:
            return compare_runs(before, after, names)
        case dict({"recorded": _}) as before, dict({"recorded": _}) as after:
            from talkover.decisions.analyses import compare_analyses

            return compare_analyses(before, after, names)
        case dict({"listening": _}) as before, dict({"listening": _}) as after:
            return compare_windows(before, after, names)
    raise InputError(
        f"{names[0]} and {names[1]} cannot be compared. Name the folders of two live runs, two recovery "
        "runs, two analyses, or two results of `score listening`."
    )
