"""Writing the report of a folder that has a result."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from talkover.api.recorded import analysis_page
from talkover.api.results import any_run_page, read_any_run
from talkover.core.errors import InputError, suggest
from talkover.core.outputs import write_output, writing
from talkover.core.result import Result, ResultHead
from talkover.core.storage import PathName
from talkover.core.typed import as_type
from talkover.core.validation import explained
from talkover.decisions.tuning import Tuning
from talkover.report.html import write_report
from talkover.report.junit import write_junit
from talkover.report.markdown import write_markdown
from talkover.report.moved import with_moved_audio
from talkover.report.overview import behaviours
from talkover.report.page import Page, title_of
from talkover.report.recovery import replies_card
from talkover.report.single import write_single
from talkover.report.spreadsheet import write_moments
from talkover.report.tuning import write_tuning
from talkover.runs.analysis import AnalysisFolder
from talkover.runs.folder import RecoveryRunFolder, RunFolder
from talkover.runs.opening import open_result
from talkover.runs.recovery_result import read_samples
from talkover.runs.result_folder import REPORT, RESTORE, RESULT, ResultFolder, TuningFolder
from talkover.suites.registry import parts_of

# Each format's file in the folder, and its writer.
_FORMATS: dict[str, tuple[str, Callable[[Page, Path], None]]] = {
    "html": ("report.html", write_report),
    "single": ("report-single.html", write_single),
    "markdown": ("report.md", write_markdown),
    "junit": ("junit.xml", write_junit),
    "csv": ("report.csv", write_moments),
}


def report_run(folder: PathName, *, format: str = "html", out: PathName | None = None) -> Result:
    """Write a folder's report as `html`, `single`, `markdown`, `junit` or `csv`, and give its result.

    The report goes into the folder, unless `out` names another file.
    """
    with open_result(folder, audio=format == "single") as stored:
        page, path = read_page(stored), report_path(stored.path, format, None if out is None else Path(out))
        if format == "single" and isinstance(stored, RecoveryRunFolder):
            page = replace(page, replies=replies_card(read_samples(stored)))
        with writing(path):
            if format in ("html", "single") and isinstance(stored, TuningFolder):
                write_tuning(path, page.result, stored.path if format == "html" else None, page.title)
            elif format in ("html", "single") and _has_a_page_of_its_own(stored, page.result):
                write_output(path, (stored.path / REPORT).read_bytes())
            else:
                _FORMATS[format][1](page, path)
        return page.result


def _has_a_page_of_its_own(folder: ResultFolder, result: Result) -> bool:
    """A result about several agents, such as a comparison, has a fuller page than one made here."""
    is_one_agent = isinstance(folder, RunFolder) or behaviours(result)
    return not is_one_agent and (folder.path / REPORT).is_file()


def report_path(folder: Path, format: str, out: Path | None) -> Path:
    if format not in _FORMATS:
        raise InputError(f"--format cannot be '{format}'. {suggest(format, _FORMATS)}")
    name = _FORMATS[format][0]
    if out is None:
        return folder / name
    if out.exists() and not out.is_file():
        raise InputError(f"{out}: is not a file. Give --out a file's name, such as {name}.")
    return out


def read_page(folder: ResultFolder) -> Page:
    if isinstance(folder, RunFolder):
        return any_run_page(read_any_run(folder))
    if isinstance(folder, AnalysisFolder):
        return with_moved_audio(analysis_page(folder))
    result = checked_result(folder.read_result(), folder.path / RESULT)
    return Page(folder.path, title_of(folder, result.get("name")), {}, result, [])


def checked_result(result: Result, file: Path) -> Result:
    """Holds each key that a report reads against its type."""
    with explained(file, RESTORE):
        as_type(ResultHead, result)
        if "tuning" in result:
            as_type(Tuning, result["tuning"])
        for part, figures in parts_of(result):
            part.validate_figures(figures)
    return result
