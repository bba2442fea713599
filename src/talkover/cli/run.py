"""`talkover run` and `talkover demo`."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NoReturn

from typer import Option

import talkover
from talkover.cli.apps import app
from talkover.cli.options import (
    AgentOptions,
    Baseline,
    Cluster,
    Judge,
    JudgeOptions,
    Revision,
    TfOrder,
    TranscribeModel,
    given,
    key_values,
    new_folder,
)
from talkover.cli.output import Json
from talkover.cli.work import work_and_finish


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
        float | None,
        Option(metavar="SECONDS", help="How long to wait for a greeting to start: 4 by default."),
    ] = None,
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

    settings = given(
        suites=suite,
        options=key_values(option),
        dataset=dataset,
        revision=revision,
        scripts=scripts,
        cache_dir=cache_dir,
        ids=ids,
        voices=voice,
        conditions=condition,
        config=config,
        prompt=prompt,
        repeats=repeats,
        parallel=parallel,
        greeting_timeout_s=greeting_timeout,
        location=location,
        cluster=cluster,
        transcribe=transcribe,
        transcribe_model=transcribe_model,
        judge=judge,
        judge_options=key_values(judge_option),
        input=input_,
        audio_dir=audio_dir,
        baseline=baseline,
        tf_order=tf_order,
    )
    if dry_run:
        plan = running.dry_run(agent, **settings)
        print(json.dumps(plan, indent=1) if as_json else plan["text"])
        return
    run_and_finish(agent, out or new_folder(), as_json, **settings)


def run_and_finish(agent: str, out: Path, as_json: bool, **settings: Any) -> NoReturn:
    unit = "replies" if "recovery" in settings.get("suites", ()) else "calls"
    work_and_finish(partial(talkover.run, agent, out=out, **settings), unit, out, as_json)
