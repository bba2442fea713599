"""`talkover score recovery`, `score judge` and `set generate`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from talkover.cli.apps import score_app, set_app
from talkover.cli.options import (
    AgentOptions,
    Baseline,
    Judge,
    JudgeOptions,
    Keywords,
    Revision,
    TfOrder,
    TranscribeModel,
    given,
    key_values,
    new_folder,
    refuse,
)
from talkover.cli.output import Json, finish
from talkover.cli.work import work_and_finish
from talkover.core.errors import InputError

_Parallel = Annotated[int | None, Option(metavar="N", help="Requests at once: 8 by default.")]


@score_app.command()
def recovery(
    more: Annotated[list[Path] | None, Argument(metavar="[FILE]...", help="More judgment files.")] = None,
    judgments: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Judgment files or recovery runs, one a model.")
    ] = None,
    models: Annotated[
        Path | None,
        Option(metavar="FILE", help="A CSV of each one's name, family, weights, input and model."),
    ] = None,
    against: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Another judge's file or folder, or your own labels.")
    ] = None,
    responses: Annotated[Path | None, Option(metavar="FILE", help="Replies to check and judge.")] = None,
    dataset: Annotated[Path | None, Option(metavar="PATH", help="The set that they answer.")] = None,
    revision: Revision = None,
    baseline: Baseline = None,
    tf_order: TfOrder = None,
    run: Annotated[
        Path | None, Option("--run", metavar="RUN", help="An interruptions run to transcribe and judge.")
    ] = None,
    transcribe_model: TranscribeModel = None,
    judge: Judge = None,
    judge_option: JudgeOptions = None,
    parallel: _Parallel = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to write the result and a report.")] = None,
    as_json: Json = False,
) -> None:
    """Score recovery from stored judgments, from stored replies, or from a live run's recordings."""
    from talkover.api.recovery.judgments import score_recovery
    from talkover.api.recovery.live import score_live_recovery
    from talkover.api.recovery.running import score_responses

    files = [*(judgments or []), *(more or [])]
    if sum(map(bool, (files, responses, run))) != 1:
        raise InputError("Give one of --judgments FILE…, --responses FILE and --run RUN.")
    compared = given(models=models, against=against)
    replied = given(dataset=dataset, revision=revision, baseline=baseline, tf_order=tf_order)
    judged = given(judge=judge, judge_option=judge_option, parallel=parallel)
    transcribed = given(transcribe_model=transcribe_model)
    judging: Keywords = {
        "judge": judge,
        "judge_options": key_values(judge_option),
        "parallel": parallel,
    }
    if run:
        refuse(compared | replied | given(out=out), "does not go with --run")
        work = partial(score_live_recovery, run, transcribe=transcribe_model, **judging)
        work_and_finish(work, "calls", run, as_json)
    if responses:
        refuse(compared | transcribed, "does not go with --responses")
        out = out or new_folder()
        work_and_finish(
            partial(score_responses, responses, out=out, **replied, **judging), "replies", out, as_json
        )
    refuse(replied | judged | transcribed, "does not go with --judgments")
    finish(score_recovery(files, out=out, **compared), as_json, out)


@score_app.command()
def judge(
    judge: Judge = None,
    judge_option: JudgeOptions = None,
    parallel: _Parallel = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Keep its answers here, to resume.")] = None,
    as_json: Json = False,
) -> None:
    """Measure a recovery judge, and the checks in code, on replies that are known to be good or bad."""
    from talkover.api.recovery.judgments import score_judge

    work = partial(score_judge, judge, judge_options=key_values(judge_option), out=out, parallel=parallel)
    work_and_finish(work, "points", out, as_json)


@set_app.command()
def generate(
    model: Annotated[
        str, Option(metavar="KIND:MODEL", help="The model that writes it, such as openai:gpt-5.4.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The set's folder. The same one resumes.")],
    option: AgentOptions = None,
    system_prompt: Annotated[
        Path | None, Option(metavar="FILE", help="Your agent's own prompt, in place of the ten domains.")
    ] = None,
    domain: Annotated[list[str] | None, Option(metavar="A,B", help="Only these of the ten domains.")] = None,
    conversations: Annotated[int, Option(metavar="N", help="How many to write. Some may be discarded.")] = 10,
    rounds: Annotated[int, Option(metavar="N", help="The most turns of the user in one.")] = 20,
    baseline_model: Annotated[
        str | None, Option(metavar="KIND:MODEL", help="Gives the replies to beat. By default the writer.")
    ] = None,
    baseline_option: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="An option of it.")] = None,
    baseline_input: Annotated[str, Option(metavar="text|audio", help="What it gets of the user.")] = "text",
    audio: Annotated[bool, Option(help="Voice the user. Needs the kokoro and transcribe extras.")] = True,
    voice: Annotated[list[str] | None, Option(metavar="V", help="By default f-us, m-us and f-gb.")] = None,
    transcribe_model: TranscribeModel = None,
    seed: Annotated[int, Option(metavar="N", help="For the ids and the interruption profiles.")] = 0,
    parallel: _Parallel = None,
    as_json: Json = False,
) -> None:
    """Have a model write a recovery set, for ten domains or for your own system prompt."""
    from talkover.api.recovery.sets import generate_set

    work = partial(
        generate_set,
        model,
        out=out,
        options=key_values(option),
        system_prompt=system_prompt,
        domains=domain or (),
        conversations=conversations,
        rounds=rounds,
        baseline_model=baseline_model,
        baseline_options=key_values(baseline_option),
        baseline_input=baseline_input,
        audio=audio,
        voices=voice or (),
        seed=seed,
        parallel=parallel,
        **given(transcribe=transcribe_model),
    )
    work_and_finish(work, "conversations", out, as_json)
