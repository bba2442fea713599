"""`talkover set`: scripts and the datasets made of them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

from typer import Argument, Exit, Option

from talkover.cli.apps import set_app
from talkover.cli.options import key_values
from talkover.cli.output import DONE, GATE_FAILED, Json
from talkover.cli.progress import progress_bar
from talkover.core.result import Result
from talkover.core.text import pluralise, printable

if TYPE_CHECKING:
    from talkover.api.sets import SetFacts

Folder = Annotated[Path, Argument(metavar="DIR", help="A dataset folder.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write. It must be new or empty.")]
_MAX_LISTED = 20


@set_app.command()
def new(
    file: Annotated[Path, Argument(metavar="FILE")] = Path("my-script.yaml"),
    answers: Annotated[
        bool, Option("--answers", help="For a caller who follows your agent's workflow.")
    ] = False,
    system_prompt: Annotated[
        Path | None, Option(metavar="FILE", help="Draft the answers from your agent's prompt.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="KIND:MODEL", help="The chat model that drafts them.")
    ] = None,
    option: Annotated[
        list[str] | None, Option("--option", "-o", metavar="KEY=VALUE", help="An option of the model.")
    ] = None,
) -> None:
    """Write a commented script to start from."""
    from talkover.api.sets import new_script

    path = new_script(
        file, answers=answers, system_prompt=system_prompt, model=model, options=key_values(option)
    )
    agent = "YOUR-AGENT" if answers or model else "local"
    print(printable(f"Wrote {path}. Try it: talkover run --agent {agent} --scripts {path}"))


@set_app.command()
def build(
    out: Out,
    scripts: Annotated[
        Path | None, Argument(metavar="[SCRIPTS]", help="A script or a folder. Default: the built-in ones.")
    ] = None,
    renderer: Annotated[str, Option(metavar="NAME", help="local, elevenlabs or openai.")] = "local",
    option: Annotated[
        list[str] | None,
        Option("--option", "-o", metavar="KEY=VALUE", help="A service's url, model, or voice.NAME."),
    ] = None,
    voice: Annotated[list[str] | None, Option(metavar="A,B", help="Only these caller voices.")] = None,
    agent_voice: Annotated[str | None, Option(metavar="V", help="The voice of the agent's lines.")] = None,
    ids: Annotated[list[str] | None, Option(metavar="A,B", help="Only these scripts or calls.")] = None,
    as_json: Json = False,
) -> None:
    """Voice scripts into a dataset folder."""
    from talkover.api.sets import build_set

    with progress_bar() as on_progress:
        result = build_set(
            scripts,
            out=out,
            renderer=renderer,
            options=key_values(option),
            voices=voice or (),
            agent_voice=agent_voice,
            ids=ids or (),
            on_progress=on_progress,
        )
    _finish(result, as_json)


@set_app.command()
def check(dataset: Folder, as_json: Json = False) -> None:
    """Prove that a set's labels give the events that were planted."""
    from talkover.api.sets import check_set

    with progress_bar() as on_progress:
        result = check_set(dataset, on_progress=on_progress)
    _finish(result, as_json, "The labels give every planted event, and no other.")


@set_app.command()
def degrade(
    dataset: Folder,
    out: Out,
    condition: Annotated[
        list[str] | None,
        Option(
            metavar="A,B",
            help="clean, telephone, noise-20db, noise-10db, reverb, dropouts (the default is these six), "
            "babble, quiet.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a dataset's calls again under other audio conditions."""
    from talkover.api.sets import degrade_set

    with progress_bar() as on_progress:
        result = degrade_set(dataset, out=out, conditions=condition or (), on_progress=on_progress)
    _finish(result, as_json)


@set_app.command()
def split(
    dataset: Folder,
    out: Out,
    seed: Annotated[int, Option(metavar="N", help="Of the draw.")] = 2026,
    together: Annotated[
        list[str] | None, Option(metavar="A,B", help="Scripts that stay in one set. Repeat it for more.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Divide a set by script into public, private and reserve ones."""
    from talkover.api.sets import split_set

    with progress_bar() as on_progress:
        result = split_set(dataset, out=out, seed=seed, together=together or (), on_progress=on_progress)
    _finish(result, as_json)


@set_app.command()
def verify(
    dataset: Folder,
    checksums: Annotated[
        Path | None, Option(metavar="FILE", help="Default: PRIVATE_SET_SHA256.txt in or beside DIR.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Hold a private set against its published checksums."""
    from talkover.api.sets import verify_set

    result = verify_set(dataset, checksums)
    _finish(result, as_json, f"All {result['set']['files']} files match {result['set']['checksums']}.")


def _finish(result: Result, as_json: bool, passed: str = "") -> NoReturn:
    problems = result["set"].get("problems")
    lines = [*_describe(result["set"]), *result["notes"], *([passed] if passed and not problems else [])]
    print(json.dumps(result, indent=1) if as_json else printable("\n".join(lines)), flush=True)
    raise Exit(GATE_FAILED if problems else DONE)


def _describe(facts: SetFacts) -> Iterator[str]:
    if problems := facts.get("problems"):
        yield f"{facts['path']}: fails. Get the set again, or build it again."
        yield from (f"  {problem}" for problem in problems[:_MAX_LISTED])
        if len(problems) > _MAX_LISTED:
            yield f"  and {len(problems) - _MAX_LISTED} more, which --json lists."
    elif "calls" in facts:
        turns, overlaps = facts["end_of_turn"], facts["interruptions"]
        yield f"{facts['path']}: {pluralise(facts['calls'], 'call')}, {facts['duration_s'] / 60:.1f} minutes"
        yield "  End of turn: " + _counts(turns, calls="call", turn_ends="caller turn end", pauses="pause")
        yield "  Interruptions: " + _counts(
            overlaps, calls="call", cut_ins="cut-in", backchannels="backchannel"
        )
    elif "splits" in facts:
        for part, scripts in facts["splits"].items():
            yield f"{Path(facts['path'], part)}: {', '.join(scripts)}" if scripts else f"No {part} set."
        yield f"Publish only the public folder. It holds a copy of {facts['checksums']}."


def _counts(facts: dict[str, int], **nouns: str) -> str:
    return ", ".join(pluralise(facts[key], noun) for key, noun in nouns.items())
