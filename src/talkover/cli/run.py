"""`talkover run` and `talkover demo`."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NoReturn

from typer import Exit, Option

from talkover.cli.apps import app
from talkover.cli.live import run_and_finish
from talkover.cli.options import AgentOptions, Cluster, key_values, new_folder
from talkover.cli.output import Json
from talkover.cli.recovery import (
    Baseline,
    Judge,
    JudgeOptions,
    Revision,
    TfOrder,
    TranscribeModel,
    given,
    refuse,
    work_and_finish,
)
from talkover.core.errors import InputError


@app.command()
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="The run folder.")] = Path("talkover-demo"),
    as_json: Json = False,
) -> None:
    """Test the built-in local agent and write a report. Needs no key and no download."""
    run_and_finish("local", out, as_json)


@app.command()
def run(
    agent: Annotated[
        str,
        Option(
            "--agent",
            "--model",
            metavar="KIND[:TARGET]",
            help="Such as twilio:ws://localhost:8765/ws, or local.",
        ),
    ],
    option: AgentOptions = None,
    suite: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="By default end-of-turn and interruptions. Also listening, or recovery."),
    ] = None,
    dataset: Annotated[
        Path | None, Option(metavar="PATH", help="A dataset's folder, or its id on the hub.")
    ] = None,
    revision: Revision = None,
    scripts: Annotated[
        Path | None, Option(metavar="PATH", help="Your own script, or a folder of them.")
    ] = None,
    cache_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Play the clips in this render cache of Cekura's.")
    ] = None,
    ids: Annotated[list[str] | None, Option(metavar="A,B", help="Only these calls or scripts.")] = None,
    voice: Annotated[list[str] | None, Option(metavar="V", help="The caller: f-us, m-us or f-gb.")] = None,
    condition: Annotated[
        list[str] | None, Option(metavar="C", help="Play the caller through these audio conditions.")
    ] = None,
    config: Annotated[str | None, Option(metavar="NAME", help="The dataset's part, for listening.")] = None,
    prompt: Annotated[
        str | None,
        Option(metavar="TEXT", help="In place of the suite's own prompt; for recovery, added to it."),
    ] = None,
    repeats: Annotated[
        int, Option(metavar="N", help="Make each call this many times: recovery's epochs.")
    ] = 1,
    parallel: Annotated[
        int | None,
        Option(metavar="N", help="Calls at once: 4 for a live agent, and 8 requests for recovery."),
    ] = None,
    greeting_timeout: Annotated[
        float, Option(metavar="SECONDS", help="How long to wait for a greeting to start.")
    ] = 4.0,
    location: Annotated[
        str | None, Option(metavar="LABEL", help="Where you call from, for the record.")
    ] = None,
    transcribe: Annotated[
        bool, Option("--transcribe", help="After the calls, check what it said after each interruption.")
    ] = False,
    transcribe_model: TranscribeModel = None,
    judge: Judge = None,
    judge_option: JudgeOptions = None,
    input_: Annotated[
        str | None, Option("--input", metavar="audio|text", help="For recovery: audio if the set has any.")
    ] = None,
    audio_dir: Annotated[
        Path | None, Option(metavar="DIR", help="For recovery: a JSONL set's audio.")
    ] = None,
    baseline: Baseline = None,
    tf_order: TfOrder = None,
    cluster: Cluster = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check everything, and say what it would use.")
    ] = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run folder. The same one resumes.")] = None,
    as_json: Json = False,
) -> None:
    """Call an agent, and measure how it converses."""
    from talkover.api import running

    out, suites = out or new_folder(), running.listed(suite or ())
    settings = given(options=key_values(option), dataset=dataset, revision=revision, ids=ids, voices=voice)
    settings |= given(prompt=prompt, repeats=repeats, parallel=parallel)
    live = given(scripts=scripts, cache_dir=cache_dir, config=config, location=location, cluster=cluster)
    hearing = given(transcribe=transcribe, transcribe_model=transcribe_model)
    turn_based = given(input=input_, audio_dir=audio_dir, baseline=baseline, tf_order=tf_order)
    judging = given(judge=judge, judge_options=key_values(judge_option))

    if "recovery" in suites:
        from talkover.api import recovery

        if len(suites) > 1:
            raise InputError(
                "The recovery suite makes no live calls, so it runs alone. Give it a run of its own."
            )
        refuse(live | hearing | given(condition=condition), "is for live calls, not for --suite recovery")
        settings |= turn_based | judging
        if dry_run:
            _show(recovery.dry_run(agent, **settings), as_json)
        work_and_finish(partial(recovery.run_recovery, agent, out=out, **settings), "replies", out, as_json)

    refuse(turn_based, "is for --suite recovery")
    settings |= live | {
        "suites": suites,
        "conditions": condition or (),
        "greeting_timeout_s": greeting_timeout,
    }
    if dry_run:
        _show(running.dry_run(agent, **settings), as_json)
    if hearing or judging:
        from talkover.api.recovery import run_with_live_recovery

        work = partial(
            run_with_live_recovery, agent, out=out, transcribe=transcribe_model, **judging, **settings
        )
        work_and_finish(work, "calls", out, as_json)
    run_and_finish(agent, out, as_json, **settings)


def _show(plan: dict[str, Any], as_json: bool) -> NoReturn:
    print(json.dumps(plan, indent=1) if as_json else plan["text"])
    raise Exit
