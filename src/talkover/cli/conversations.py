"""`talkover set rehearse` and `talkover set freeze`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from talkover.cli.apps import set_app
from talkover.cli.options import MeaningModel
from talkover.cli.output import Json
from talkover.core.text import pluralise, printable

if TYPE_CHECKING:
    from talkover.api.rehearsing import Rehearsal, RehearsedTurn


@set_app.command()
def rehearse(
    script: Annotated[Path, Argument(metavar="SCRIPT")],
    runs: Annotated[list[str], Argument(metavar="RUN...")],
    meaning_model: MeaningModel = None,
    as_json: Json = False,
) -> None:
    """Show which answer each of the agent's stored turns would now get, and draft the missing ones."""
    from talkover.api import rehearsing

    rehearsal = rehearsing.rehearse(script, runs, meaning_model=meaning_model)
    print(json.dumps(rehearsal, indent=1) if as_json else printable("\n".join(_described(rehearsal))))


def _described(rehearsal: Rehearsal) -> Iterator[str]:
    turns = rehearsal["turns"]
    for turn in turns:
        yield f"“{turn['agent_said']}”" + (f" ({turn['times']} times)" if turn["times"] > 1 else "")
        yield f"    {_reply_to(turn)}"
    missing, total = sum(t["times"] for t in turns if t["is_missing"]), sum(t["times"] for t in turns)
    calls = pluralise(rehearsal["calls"], "call")
    yield f"\nOf {pluralise(total, 'turn')} in {calls}, {missing} would lack an answer."
    if rehearsal["unused_answers"]:
        yield f"No turn asks for: {', '.join(rehearsal['unused_answers'])}."
    yield from rehearsal["notes"]
    if rehearsal["draft"]:
        yield "\nAdd these to 'answers', or each phrase to the answer that it asks for:"
        yield rehearsal["draft"]


def _reply_to(turn: RehearsedTurn) -> str:
    if not turn["answers"]:
        return "NO ANSWER" if turn["is_missing"] else f"the caller {turn['by']}"
    how = f"by meaning, {turn['confidence']:.0%} sure" if "confidence" in turn else "by its phrase"
    was = f"; it got {' and '.join(turn['was'])}" if turn["was"] not in ([], turn["answers"]) else ""
    return f"{' and '.join(turn['answers'])}, {how}{was}"


@set_app.command()
def freeze(
    run: Annotated[str, Argument(metavar="RUN")],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder, for the script and its clips.")],
    call: Annotated[str | None, Option(metavar="ID", help="By default, the first that succeeded.")] = None,
    as_json: Json = False,
) -> None:
    """Turn a conversation into a script with its clips, which replays with no model."""
    from talkover.api import freezing

    made = freezing.freeze(run, out=out, call=call)
    text = (
        f"Wrote {made['script']}, with the {pluralise(made['answers'], 'answer')} of {made['call']}."
        f"{'' if made['succeeded'] else ' That call was no success.'}\n"
        f"Replay it with: talkover run --agent YOUR-AGENT --scripts {made['script']}"
    )
    print(json.dumps(made, indent=1) if as_json else printable(text))
