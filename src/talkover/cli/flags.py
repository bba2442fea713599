"""The flags that stand for a run's settings (runs/settings.py), declared once for `run` and `tune`."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, get_type_hints

from typer import Option

from talkover.cli.options import (
    AgentOptions,
    Cluster,
    Judge,
    JudgeOptions,
    Keywords,
    MeaningModel,
    Revision,
    TfOrder,
    Within,
    Yes,
    given,
    key_values,
)

# A flag has its setting's name, but for these.
_SETTING_OF_FLAG = {
    "option": "options",
    "judge_option": "judge_options",
    "caller_option": "caller_options",
    "suite": "suites",
    "voice": "voices",
    "condition": "conditions",
    "greeting_timeout": "greeting_timeout_s",
}


class CallFlags:
    """Those of `run` and `tune`."""

    option: AgentOptions = None
    suite: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="all, or such as end-of-turn, interruptions, listening or recovery."),
    ] = None
    dataset: Annotated[
        Path | None, Option(metavar="PATH", help="A dataset's folder, or its id on the hub.")
    ] = None
    revision: Revision = None
    scripts: Annotated[
        Path | None,
        Option(metavar="PATH", help="Your own script, a folder of them, builtin:gating or builtin:outbound."),
    ] = None
    cache_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Play the clips in this render cache of Cekura's.")
    ] = None
    ids: Annotated[list[str] | None, Option(metavar="A,B", help="Only these calls or scripts.")] = None
    voice: Annotated[list[str] | None, Option(metavar="V", help="The caller: f-us, m-us or f-gb.")] = None
    condition: Annotated[
        list[str] | None, Option(metavar="C", help="Play the caller through these audio conditions.")
    ] = None
    limit: Annotated[int | None, Option(metavar="N", help="Only the first N calls of each suite.")] = None
    config: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="The dataset's part, for listening. KEY=VALUE is Cekura's way to write -o."
        ),
    ] = None
    prompt: Annotated[
        str | None,
        Option(metavar="TEXT", help="In place of the suite's own prompt; for recovery, added to it."),
    ] = None
    repeats: Annotated[
        int, Option(metavar="N", help="Make each call this many times: recovery's epochs.")
    ] = 1
    parallel: Annotated[
        int | None,
        Option(
            "--parallel",
            "--workers",
            metavar="N",
            help="Calls at once: 4 for a live agent, and 8 requests for recovery.",
        ),
    ] = None
    greeting_timeout: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="How long to wait for a greeting to start: by default 8 if the script has one, or else 4.",
        ),
    ] = None
    traces: Annotated[
        str | None,
        Option(metavar="[HOST:]PORT", help="Take the agent's OpenTelemetry traces here, such as 4318."),
    ] = None
    state: Annotated[
        str | None,
        Option(metavar="python:MODULE:NAME|URL", help="Asked after each call what your system holds for it."),
    ] = None
    yes: Yes = False
    location: Annotated[str | None, Option(metavar="LABEL", help="Where you call from, for the record.")] = (
        None
    )
    transcribe_model: Annotated[
        str | None,
        Option(
            metavar="NAME|DIR", help="The Whisper model: by default base during a call, and small after it."
        ),
    ] = None


class RunFlags(CallFlags):
    """And those of `run` alone."""

    transcribe: Annotated[
        bool,
        Option(
            "--transcribe", help="Recognise holding lines, and check what it said after each interruption."
        ),
    ] = False
    caller_model: Annotated[
        str | None,
        Option(metavar="KIND:MODEL", help="Writes the lines of a script with a goal, and chooses answers."),
    ] = None
    caller_option: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="An option of that model.")
    ] = None
    meaning_model: MeaningModel = None
    minutes: Annotated[
        float | None, Option(metavar="N", help="For races: the most minutes of calls. Default: 20.")
    ] = None
    ramp: Annotated[
        list[str] | None,
        Option(metavar="2,4,8", help="Hold these numbers of calls at once, to find its capacity."),
    ] = None
    judge: Judge = None
    judge_option: JudgeOptions = None
    input: Annotated[
        str | None, Option(metavar="audio|text", help="For recovery: audio if the set has any.")
    ] = None
    audio_dir: Annotated[Path | None, Option(metavar="DIR", help="For recovery: a JSONL set's audio.")] = None
    baseline: Annotated[
        Path | None,
        Option(
            metavar="RUN",
            help="A run to gate against, stopping once that is decided. For recovery: replies to beat.",
        ),
    ] = None
    within: Within = None
    tf_order: TfOrder = None
    cluster: Cluster = None


def with_flags[Command: Callable[..., None]](flags: type) -> Callable[[Command], Command]:
    """Puts the flags in place of a command's `**flags`, before its keyword-only parameters."""

    def decorate(command: Command) -> Command:
        types, signature = get_type_hints(flags, include_extras=True), inspect.signature(command)
        added = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=getattr(flags, name), annotation=hint
            )
            for name, hint in types.items()
        ]
        *own, _ = signature.parameters.values()
        parameters = sorted([*added, *own], key=lambda parameter: parameter.kind)
        vars(command)["__signature__"] = signature.replace(parameters=parameters)
        return command

    return decorate


def as_settings(flags: Keywords) -> Keywords:
    """The keyword arguments of `talkover.run` for the flags that were set."""
    configs = flags.get("config") or []
    flags = flags | {
        "option": [*(flags.get("option") or []), *(text for text in configs if "=" in text)],
        "config": next((text for text in reversed(configs) if "=" not in text), None),
    }
    return {
        _SETTING_OF_FLAG.get(name, name): key_values(value) if name.endswith("option") else value
        for name, value in given(**flags).items()
    }


def flag_of(setting: str) -> str:
    name = next((flag for flag, own in _SETTING_OF_FLAG.items() if own == setting), setting)
    return "--" + name.replace("_", "-")
