"""`talkover set clip`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from talkover.cli.analyze import AgentFile, AgentOffset, AgentVoice, CallerFile, Mono
from talkover.cli.apps import set_app
from talkover.cli.options import TranscribeModel
from talkover.cli.output import Json
from talkover.core.errors import InputError
from talkover.core.text import pluralise, printable


@set_app.command()
def clip(
    recording: Annotated[Path | None, Argument(metavar="RECORDING")] = None,
    at: Annotated[
        float | None,
        Option(metavar="SECONDS", help="A moment's time, as analyze gives it. By default, the whole call."),
    ] = None,
    expect: Annotated[
        str | None,
        Option(metavar="WHAT", help="wait, reply, stop or continue. By default, as the moment suggests."),
    ] = None,
    ask_first: Annotated[
        bool, Option("--ask-first", help="The recording starts in an answer, and not in the greeting.")
    ] = False,
    agent_channel: Annotated[
        str | None, Option(metavar="left|right", help="With --mono, first or second.")
    ] = None,
    caller: CallerFile = None,
    agent: AgentFile = None,
    agent_offset: AgentOffset = None,
    agent_voice: AgentVoice = None,
    mono: Mono = False,
    model: TranscribeModel = None,
    out: Annotated[Path, Option(metavar="DIR", help="Gets the script and its audio.")] = Path("clips"),
    as_json: Json = False,
) -> None:
    """Turn a recorded call, or one moment of it, into a script with the real caller's audio."""
    from talkover.api.clipping import Recorded, clip_call, clip_moment
    from talkover.suites.recorded.replay import EXPECTED

    recorded = Recorded(
        recording=recording,
        agent_channel=agent_channel,
        agent_voice=agent_voice,
        mono=mono,
        caller=caller,
        agent=agent,
        agent_offset_s=agent_offset,
    )
    made: object
    if at is not None:
        made = moment = clip_moment(recorded, at, out=out, expect=expect, ask_first=ask_first)
        text = (
            f"Wrote {moment['script']}, from the {moment['moment']['kind'].replace('_', '-')} at "
            f"{moment['moment']['at_s']:.1f} s. It expects an agent that {EXPECTED[moment['expect']]}.\n"
            f"Replay it with: talkover run --agent local --scripts {moment['script']}"
        )
    elif expect or ask_first:
        raise InputError("--expect and --ask-first are for one moment. Add --at SECONDS.")
    else:
        made = call = clip_call(recorded, out=out, model=model)
        no_end = " The call had no goodbye, so add answers for the steps that are left, or set 'until'."
        text = (
            f"Wrote {call['script']}, with the caller's {pluralise(call['answers'], 'answer')}."
            f"{'' if call['has_its_end'] else no_end}\n"
            f"Replay it with: talkover run --agent YOUR-AGENT --scripts {call['script']}"
        )
    print(json.dumps(made, indent=1) if as_json else printable(text))
