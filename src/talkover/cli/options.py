"""Options that several commands share."""

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from talkover.core.errors import InputError

Keywords = dict[str, Any]  # for a function that checks its own arguments


def _with_the_files(context: typer.Context, given: list[str] | None) -> list[str]:
    """Options on the command line add to those in talkover.toml, where other flags replace theirs."""
    return [*(context.default_map or {}).get("option", []), *(given or [])]


AgentOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--option",
        "-o",
        metavar="KEY=VALUE",
        callback=_with_the_files,
        help="An option of the agent. Repeat it for more.",
    ),
]


AgentName = Annotated[
    str,
    Option(
        "--agent", "--model", metavar="KIND[:TARGET]", help="Such as twilio:ws://localhost:8765/ws, or local."
    ),
]
Yes = Annotated[bool, Option("--yes", help="Dial a phone number without asking first.")]
Name = Annotated[
    str | None, typer.Option(metavar="TEXT", help="The report's title: the folder's name by default.")
]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
Judge = Annotated[
    str | None,
    typer.Option(metavar="KIND:MODEL", help="The model that judges recovery, such as openai:gpt-5.4-mini."),
]
JudgeOptions = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="An option of the judge, such as url=… or effort=high."),
]
Within = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FIGURE=MARGIN",
        help="With --baseline: rule out a larger regression than this, such as latency_p50_ms=100.",
    ),
]
Baseline = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="For recovery: the replies to beat, in place of the set's own."),
]
TfOrder = Annotated[
    str | None,
    typer.Option(metavar="published|both", help="For recovery: judge each pair once, or both ways round."),
]
Revision = Annotated[str | None, typer.Option(metavar="REV", help="The revision of a dataset on the hub.")]
TranscribeModel = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help="Transcribe with this Whisper model, not openai/whisper-small."),
]


def given(**settings: object) -> Keywords:
    return {
        name: value for name, value in settings.items() if value not in (None, [], {}) and value is not False
    }


def refuse(settings: Mapping[str, object], why: str) -> None:
    """`settings` are by the name of their flag."""
    if settings:
        raise InputError(f"--{next(iter(settings)).replace('_', '-')} {why}. Remove it.")


def key_values(pairs: list[str] | None) -> dict[str, str]:
    options = {}
    for number, pair in enumerate(pairs or [], 1):
        key, equals, value = pair.partition("=")
        if not key.strip() or not equals:  # not repeated in the message, since it may be a secret
            raise InputError(f"Option {number} after -o is not KEY=VALUE. Write it like -o silence_ms=500.")
        options[key.strip()] = value
    return options


def new_folder() -> Path:
    """For a command that was given no --out. Two may start in the same second."""
    return Path("talkover-runs", f"{datetime.now():%Y-%m-%d-%H%M%S}-{os.urandom(3).hex()}")


MeaningModel = Annotated[
    str | None,
    Option(
        metavar="DIR|none",
        help="A copy of the model that chooses answers by meaning, or none for phrases alone.",
    ),
]
