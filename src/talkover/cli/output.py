"""What commands print, and how they exit. Only a result goes to standard output."""

import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from talkover.core.files import json_chunks
from talkover.core.result import Result, is_complete
from talkover.core.text import printable

DONE, GATE_FAILED, WRONG_INPUT, INCOMPLETE = range(4)

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]
Details = Annotated[bool, typer.Option("--details", help="Print every figure, not only the summary.")]


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def finish(
    result: Result,
    as_json: bool,
    report: Path | None = None,
    *,
    gate_failed: bool = False,
    details: bool = True,
) -> NoReturn:
    """`report` is the page that was written, or its folder."""
    from talkover.core.storage import as_url, shown
    from talkover.report.terminal import summary

    sys.stdout.writelines(json_chunks(result) if as_json else [summary(result, details=details), "\n"])
    sys.stdout.flush()
    if report and as_url(report):
        print(f"\nSaved in {shown(report)}", file=sys.stderr if as_json else sys.stdout)
    elif report and (page := report / "report.html" if report.is_dir() else report).is_file():
        print(printable(f"\nReport: {page}"), file=sys.stderr if as_json else sys.stdout)
    raise typer.Exit(GATE_FAILED if gate_failed else DONE if is_complete(result) else INCOMPLETE)


def finish_checked(result: Result, as_json: bool) -> NoReturn:
    """For a result that may hold another tool's stored figures against ours."""
    finish(
        result,
        as_json,
        gate_failed=not all(figure["reproduced"] for figure in result.get("reproduction", [])),
    )
