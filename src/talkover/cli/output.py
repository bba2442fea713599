"""What commands print, and how they exit. Only a result goes to standard output."""

import json
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from talkover.core.result import Result, is_complete
from talkover.core.text import printable

DONE, GATE_FAILED, WRONG_INPUT, INCOMPLETE = range(4)

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def finish(result: Result, as_json: bool, folder: Path | None = None) -> NoReturn:
    from talkover.report.terminal import summary

    print(json.dumps(result, indent=1, allow_nan=False) if as_json else summary(result), flush=True)
    if folder and (report := folder / "report.html").is_file():
        print(f"\nReport: {report}", file=sys.stderr if as_json else sys.stdout)
    raise typer.Exit(DONE if is_complete(result) else INCOMPLETE)
