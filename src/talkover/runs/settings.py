"""The settings of a run, for Python, the command line, talkover.toml, pytest and `tune` alike.

A new setting is a field here and a flag in cli/flags.py. `talkover.run` and `talkover.tune` take their
signatures from these classes.
"""

import functools
import inspect
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field, fields
from typing import Annotated, Any, Literal, ParamSpec, TypeVar, get_type_hints

from pydantic import AfterValidator, BeforeValidator, ConfigDict, PlainValidator, ValidationError
from pydantic.dataclasses import dataclass

from talkover.core.errors import InputError, SettingError, suggest
from talkover.core.progress import OnProgress
from talkover.core.storage import PathName
from talkover.core.text import split_names

RECOVERY = "recovery"
ALL = "all"  # every behaviour that can be tested live
MAX_REPEATS = 1000
MAX_PARALLEL = 1000
MAX_LIMIT = 1_000_000
MAX_GREETING_TIMEOUT_S = 60

_P = ParamSpec("_P")
_Settings = TypeVar("_Settings")
_Answer = TypeVar("_Answer")


def _names(value: object) -> tuple[str, ...]:
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        names = [value] if isinstance(value, str) else list(value)
        if all(isinstance(name, str | int) for name in names):
            return tuple(split_names(names))
    raise ValueError("Give a list of names, or text with commas")


def _path(value: object) -> object:
    if not isinstance(value, str | os.PathLike):
        raise ValueError("Give a path")
    return value


def _name_or_callable(value: object) -> object:
    if not isinstance(value, str) and not callable(value):
        raise ValueError("Give a name, a class or a function")
    return value


def _number(value: object) -> object:
    if isinstance(value, str | bool):
        raise ValueError("Give a number")
    return value


def _between(low: int, high: int) -> AfterValidator:
    def check(value: float) -> float:
        if not low <= value <= high:
            raise ValueError(f"Choose from {low} to {high}")
        return value

    return AfterValidator(check)


NameList = Annotated[Sequence[str], PlainValidator(_names)]
Location = Annotated[PathName, PlainValidator(_path)]
NameOrCallable = Annotated[str | Callable[..., Any], PlainValidator(_name_or_callable)]
Integer = Annotated[int, BeforeValidator(_number)]
Number = Annotated[float, BeforeValidator(_number)]
OptionValues = Mapping[str, Any]  # free-form until the agent or model checks them

# Marks a setting that only one kind of run takes. The text finishes the sentence that refuses it.
LIVE_ONLY, RECOVERY_ONLY = "live calls, not for the recovery suite", "the recovery suite"
# Marks a setting that a live run keeps in run.json, and that must be the same when it resumes.
STORED = "stored"


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="forbid"))
class RunSettings:
    agent: NameOrCallable = field(kw_only=False)
    options: OptionValues | None = None
    suites: NameList = ()
    dataset: Location | None = None
    revision: str | None = None
    ids: NameList = ()
    voices: NameList = ()
    prompt: Annotated[str | None, STORED] = None
    repeats: Annotated[Integer, _between(1, MAX_REPEATS), STORED] = 1
    parallel: Annotated[Integer, _between(1, MAX_PARALLEL)] | None = None
    judge: NameOrCallable | None = None
    judge_options: OptionValues | None = None
    baseline: Location | None = None  # a run to gate against or, for recovery, the replies to beat

    scripts: Annotated[Location | None, LIVE_ONLY] = None
    limit: Annotated[Annotated[Integer, _between(1, MAX_LIMIT)] | None, LIVE_ONLY] = None
    cache_dir: Annotated[Location | None, LIVE_ONLY] = None
    config: Annotated[str | None, LIVE_ONLY, STORED] = None
    conditions: Annotated[NameList, LIVE_ONLY] = ()
    greeting_timeout_s: Annotated[
        Annotated[Number, _between(0, MAX_GREETING_TIMEOUT_S)] | None, LIVE_ONLY, STORED
    ] = None
    yes: Annotated[bool, LIVE_ONLY] = False  # to dialling a phone number
    within: Annotated[NameList, LIVE_ONLY] = ()
    location: Annotated[str | None, LIVE_ONLY] = None
    cluster: Annotated[str | None, LIVE_ONLY] = None
    caller_model: Annotated[NameOrCallable | None, LIVE_ONLY] = None
    caller_options: Annotated[OptionValues | None, LIVE_ONLY] = None
    transcribe: Annotated[bool | None, LIVE_ONLY] = False
    transcribe_model: Annotated[Location | None, LIVE_ONLY] = None

    input: Annotated[Literal["audio", "text"] | None, RECOVERY_ONLY] = None
    audio_dir: Annotated[Location | None, RECOVERY_ONLY] = None
    tf_order: Annotated[Literal["published", "both"], RECOVERY_ONLY] = "published"

    def __post_init__(self) -> None:
        if self.is_recovery and len(self.suites) > 1:
            raise InputError(
                "The recovery suite makes no live calls, so it runs alone. Give it a run of its own."
            )
        if self.config and "=" in self.config:
            raise SettingError(
                "config", "names a listening dataset's part. Give a model's settings as options."
            )
        other = LIVE_ONLY if self.is_recovery else RECOVERY_ONLY
        for name, default in defaults(other).items():
            if getattr(self, name) not in (None, default):
                raise SettingError(name, f"is for {other}. Remove it.")
        if self.within and self.baseline is None:
            raise SettingError("within", "needs a baseline to be held against. Add one.")

    @property
    def is_recovery(self) -> bool:
        return RECOVERY in self.suites


def defaults(mark: str) -> dict[str, object]:
    """The default of each setting that has the mark."""
    return {f.name: f.default for f in fields(RunSettings) if mark in getattr(f.type, "__metadata__", ())}


@dataclass(frozen=True, kw_only=True)
class RunArguments(RunSettings):
    """The settings, and where the run and its progress go."""

    out: Location
    name: str | None = None  # the report's title, in place of the folder's name
    on_progress: OnProgress | None = None


def takes(
    settings_class: Callable[_P, _Settings],
) -> Callable[[Callable[[_Settings], _Answer]], Callable[_P, _Answer]]:
    """Turns a function of one settings object into a function of its fields, which raises InputError."""
    types = get_type_hints(settings_class)
    parameters = [
        parameter.replace(annotation=types[name])
        for name, parameter in inspect.signature(settings_class).parameters.items()
    ]

    def decorate(function: Callable[[_Settings], _Answer]) -> Callable[_P, _Answer]:
        @functools.wraps(function)
        def with_fields(*args: _P.args, **kwargs: _P.kwargs) -> _Answer:
            if len(args) > 1 or (args and "agent" in kwargs):
                raise InputError("Give the agent first, and every other argument by name, like out='runs/1'.")
            if unknown := next((name for name in kwargs if name not in types), None):
                raise InputError(f"There is no setting '{unknown}'. {suggest(unknown, types)}")
            try:
                settings = settings_class(*args, **kwargs)
            except ValidationError as error:
                raise _wrong_setting(error) from None
            return function(settings)

        vars(with_fields)["__signature__"] = inspect.signature(function).replace(parameters=parameters)
        return with_fields

    return decorate


def _wrong_setting(error: ValidationError) -> SettingError:
    problem = error.errors()[0]
    name = "agent" if problem["loc"][0] == 0 else str(problem["loc"][0])
    if problem["type"] == "missing":
        return SettingError(name, "is missing. Add it.")
    if name.endswith("options"):  # not repeated in the message, since they may hold a secret
        return SettingError(name, "must be a dict with names as its keys, like {'silence_ms': 500}.")
    fix = problem["msg"].removeprefix("Value error, ").replace("Input should", "It should")
    return SettingError(name, f"cannot be {reprlib.repr(problem['input'])}. {fix}.")
