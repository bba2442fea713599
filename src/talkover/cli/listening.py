"""`talkover score listening` and `talkover set windows`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from talkover.cli.analyze import AgentFile, AgentOffset, CallerFile, Language, Recordings, Transcribe
from talkover.cli.apps import score_app, set_app
from talkover.cli.options import TranscribeModel
from talkover.cli.output import Json, finish, say
from talkover.cli.progress import progress_bar
from talkover.core.errors import InputError
from talkover.core.files import MB, read_text


@score_app.command()
def listening(
    outputs: Annotated[Path, Option(metavar="DIR", help="The agent's audio: one <window>.wav each.")],
    dataset: Annotated[Path | None, Option(metavar="DIR", help="By default the built-in monologues.")] = None,
    config: Annotated[str | None, Option(metavar="NAME", help="The dataset's part.")] = None,
    transcripts: Annotated[
        Path | None, Option(metavar="DIR", help="The agent's words: one <window>.json each.")
    ] = None,
    allow_partial: Annotated[
        bool, Option("--allow-partial", help="Score though windows are missing.")
    ] = False,
    transcribe: Transcribe = False,
    model: TranscribeModel = None,
    language: Language = "en",
    out: Annotated[Path | None, Option(metavar="DIR", help="Write result.json and report.html here.")] = None,
    as_json: Json = False,
) -> None:
    """Score saved listener audio beside the human listener."""
    from talkover.api.listening import score_listening

    with progress_bar("windows") as on_progress:
        result = score_listening(
            dataset,
            outputs,
            config=config,
            transcripts=transcripts,
            allow_partial=allow_partial,
            transcribe=transcribe,
            model=model,
            language=language,
            out=out,
            on_progress=on_progress,
        )
    finish(result, as_json, out)


@set_app.command()
def windows(
    out: Annotated[Path, Option(metavar="DIR", help="The dataset's folder.")],
    paths: Recordings = None,
    config: Annotated[str, Option(metavar="NAME", help="The part of it to write.")] = "default",
    caller: CallerFile = None,
    agent: AgentFile = None,
    agent_offset: AgentOffset = 0.0,
    hold_out: Annotated[
        Path | None, Option(metavar="FILE", help="Sessions to leave out: a file name or id on each line.")
    ] = None,
    exclude_windows: Annotated[
        Path | None, Option(metavar="FILE", help="Windows to leave out: an id on each line.")
    ] = None,
    exclude_words: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Leave out windows that hold one of these: a word or phrase on each line."
        ),
    ] = None,
    transcribe: Transcribe = False,
    model: TranscribeModel = None,
    language: Language = "en",
    as_json: Json = False,
) -> None:
    """Cut a listening dataset from recordings: 90 s stretches in which one person mostly talks."""
    from talkover.api.windows import cut_windows

    with progress_bar("recordings") as on_progress:
        result = cut_windows(
            paths or (),
            out=out,
            config=config,
            caller=caller,
            agent=agent,
            agent_offset_s=agent_offset or 0.0,
            hold_out=_entries(hold_out, with_comments=True),
            exclude_windows=_entries(exclude_windows),
            exclude_words=_entries(exclude_words),
            transcribe=transcribe,
            model=model,
            language=language,
            on_progress=on_progress,
        )
    part = result["windows"]
    for window in part["windows"]:
        file = part["sessions"][window["session"]]
        say(f"{window['id']}: {window['start_s']:g} to {window['end_s']:g} s of {file}")
    say(
        f"Windows written to {part['folder']}: {len(part['windows'])}. "
        f"Excluded: {len(part['excluded'])}. Sessions held out: {len(part['held_out'])}."
    )
    finish(result, as_json)


def _entries(path: Path | None, *, with_comments: bool = False) -> list[str]:
    """One entry a line. A spreadsheet puts quotes round one that holds a comma or a quote."""
    from talkover.api.windows import is_comment

    lines = [line.strip() for line in read_text(path, MB // 10).splitlines()] if path else []
    cells = (line[1:-1].replace('""', '"') if line[:1] == line[-1:] == '"' else line for line in lines)
    entries = [cell.strip() for cell in cells if cell.strip() and (with_comments or not is_comment(cell))]
    if path and not entries:
        raise InputError(f"{path}: lists nothing. Write one entry on each line, or leave the option out.")
    return entries
