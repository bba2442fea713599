"""The settings of a run, for Python, the command line, talkover.toml, pytest and `tune` alike.

A new setting is a field here and a flag in cli/flags.py. `talkover.run` and `talkover.tune` take their
signatures from these classes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import field, fields
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, PlainValidator
from pydantic.dataclasses import dataclass

from talkover.core.errors import InputError, SettingError
from talkover.core.progress import OnProgress
from talkover.runs.arguments import Integer, Location, NameList, NameOrCallable, Number, between, names

RECOVERY, RACES = "recovery", "races"
ALL = "all"  # every behaviour that can be tested live
MAX_REPEATS = 1000
MAX_PARALLEL = 1000
MAX_MINUTES = 1440
MAX_LIMIT = 1_000_000
MAX_GREETING_TIMEOUT_S = 60

OptionValues = Mapping[str, Any]  # free-form until the agent or model checks them

# Marks a setting that only one kind of run takes. The text finishes the sentence that refuses it.
LIVE_ONLY, RECOVERY_ONLY = "live calls, not for the recovery suite", "the recovery suite"
# Marks a setting that a live run keeps in run.json, and that must be the same when it resumes.
STORED = "stored"


def _levels(value: object) -> tuple[int, ...]:
    texts = names(value)
    levels = sorted({int(text) for text in texts if text.isdecimal() and len(text) < 9})
    if texts and (len(levels) < max(2, len(texts)) or not 1 <= levels[0] <= levels[-1] <= MAX_PARALLEL):
        raise ValueError(
            f"Give two or more different numbers of calls from 1 to {MAX_PARALLEL}, like 2,4,8,16"
        )
    return tuple(levels)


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
    repeats: Annotated[Integer, between(1, MAX_REPEATS), STORED] = 1
    parallel: Annotated[Integer, between(1, MAX_PARALLEL)] | None = None
    judge: NameOrCallable | None = None
    judge_options: OptionValues | None = None
    baseline: Location | None = None  # a run to gate against or, for recovery, the replies to beat

    scripts: Annotated[Location | None, LIVE_ONLY] = None
    limit: Annotated[Annotated[Integer, between(1, MAX_LIMIT)] | None, LIVE_ONLY] = None
    minutes: Annotated[Annotated[Number, between(1, MAX_MINUTES)] | None, LIVE_ONLY] = None
    ramp: Annotated[Annotated[Sequence[int], PlainValidator(_levels)], LIVE_ONLY] = ()  # calls at once
    cache_dir: Annotated[Location | None, LIVE_ONLY] = None
    config: Annotated[str | None, LIVE_ONLY, STORED] = None
    conditions: Annotated[NameList, LIVE_ONLY] = ()
    greeting_timeout_s: Annotated[
        Annotated[Number, between(0, MAX_GREETING_TIMEOUT_S)] | None, LIVE_ONLY, STORED
    ] = None
    yes: Annotated[bool, LIVE_ONLY] = False  # to dialling a phone number
    within: Annotated[NameList, LIVE_ONLY] = ()
    location: Annotated[str | None, LIVE_ONLY] = None
    cluster: Annotated[str | None, LIVE_ONLY] = None
    caller_model: Annotated[NameOrCallable | None, LIVE_ONLY] = None
    caller_options: Annotated[OptionValues | None, LIVE_ONLY] = None
    meaning_model: Annotated[Location | None, LIVE_ONLY] = None
    traces: Annotated[str | Integer | None, LIVE_ONLY] = None  # a port, or HOST:PORT
    state: Annotated[NameOrCallable | None, LIVE_ONLY] = None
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
        if self.traces is not None and self.cluster:
            raise SettingError(
                "traces", "are received on this machine, and a cluster calls from others. Remove one."
            )
        if self.minutes is not None and RACES not in self.suites:
            raise SettingError("minutes", "is the budget of the races suite. Name that suite, or remove it.")
        if RACES in self.suites and (self.cluster or self.baseline):
            raise SettingError(
                "cluster" if self.cluster else "baseline",
                "cannot go with the races suite, whose calls depend on each other. Remove it.",
            )
        if RACES in self.suites and self.repeats > 1:
            raise SettingError(
                "repeats", "cannot go with the races suite, which repeats by itself. Remove it."
            )
        if self.ramp and self.baseline:
            raise SettingError(
                "baseline", "cannot go with a ramp, whose baseline is its first level. Remove it."
            )
        if self.ramp and RACES in self.suites:
            raise SettingError(
                "ramp", "cannot go with the races suite, whose calls depend on each other. Remove it."
            )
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
