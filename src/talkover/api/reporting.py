"""Writing the report of a folder that has a result."""

from collections.abc import Callable
from pathlib import Path

from talkover.api.recorded import analysis_page, is_analysis
from talkover.core.errors import InputError, suggest
from talkover.core.files import read_json, write_bytes
from talkover.core.result import FORMAT, Result
from talkover.core.storage import PathName, mirrored
from talkover.report.behaviours import behaviours
from talkover.report.html import render, write_report
from talkover.report.junit import write_junit
from talkover.report.markdown import write_markdown
from talkover.report.page import Page, run_page
from talkover.report.single import write_single
from talkover.report.spreadsheet import write_moments
from talkover.runs.folder import RunFolder
from talkover.runs.result import read_run

_EVIDENCE = (".json", ".jsonl", ".flac", ".wav")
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
    with mirrored(folder, audio=format == "single") as mirror:
        return _write(
            read_page(mirror.path),
            format,
            report_path(mirror.path, format, None if out is None else Path(out)),
        )


def _write(page: Page, format: str, path: Path) -> Result:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if format in ("html", "single") and _has_a_page_of_its_own(page):
            write_bytes(path.resolve(), (page.folder / "report.html").read_bytes())
        else:
            _FORMATS[format][1](page, path.resolve())
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another --out.") from None
    return page.result


def _has_a_page_of_its_own(page: Page) -> bool:
    """A result about several agents, such as a comparison, has a fuller page than one made here."""
    is_one_agent = behaviours(page.result) or RunFolder(page.folder).exists
    return not is_one_agent and (page.folder / "report.html").is_file()


def report_path(folder: Path, format: str, out: Path | None) -> Path:
    if format not in _FORMATS:
        raise InputError(f"--format cannot be '{format}'. {suggest(format, _FORMATS)}")
    name = _FORMATS[format][0]
    if out is None:
        return folder / name
    if out.exists() and not out.is_file():
        raise InputError(f"{out}: is not a file. Give --out a file's name, such as {name}.")
    if out.exists() and out.resolve().is_relative_to(folder.resolve()) and out.suffix in _EVIDENCE:
        raise InputError(f"{out}: is part of the run, and would be lost. Choose another --out.")
    return out


def read_page(folder: Path) -> Page:
    if RunFolder(folder).exists:
        return run_page(read_run(RunFolder(folder)))
    if is_analysis(folder):
        return analysis_page(folder)
    return _figures_page(folder)


def _figures_page(folder: Path) -> Page:
    """Of a result that has no calls to play."""
    if not (file := folder / "result.json").is_file():
        cause = "has no run.json or result.json" if folder.is_dir() else "is not a folder"
        raise InputError(f"{folder}: {cause}. Name the folder that a command's --out wrote.")
    result = read_json(file)
    if isinstance(result, dict) and isinstance(result.get("format"), int) and result["format"] > FORMAT:
        raise InputError(f"{file}: has format {result['format']}, from a later talkover. Upgrade talkover.")
    page = Page(folder, folder.resolve().name, {}, result, [])
    try:
        render(page, lambda _: None)  # which reads every key that any format needs
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(f"{file}: is damaged or not talkover's. Restore it, or run again.") from None
    return page
