"""A run's `run.json`. docs/formats.md describes it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, FailFast, JsonValue

from talkover.core.result import FailedCall
from talkover.core.typed import Stored
from talkover.suites.suite import Call

FORMAT: Literal[1] = 1


class StoredAgent(Stored, total=False):
    name: str
    options: dict[str, str]
    fingerprint: str
    files: dict[str, str]
    notes: list[str]


class StoredVerdict(Stored):
    """What the gate of `run --baseline` adds to the run's result."""

    comparison: dict[str, object]
    check: dict[str, object]
    notes: list[str]
    incomplete: list[str]
    failed: list[FailedCall]


class RunInfo(BaseModel):
    """It never holds a secret."""

    model_config = ConfigDict(extra="allow")

    format: Literal[1] = FORMAT
    name: str | None = None
    date: str
    agent: StoredAgent
    # Each kind of run has its own. With the agent and calls, they must match to resume.
    settings: dict[str, Any]
    settings_format: int = 1
    calls: Annotated[list[Call], FailFast()]
    dataset: dict[str, JsonValue] | None = None
    model: str | None = None
    server_settings: dict[str, object] = {}
    location: str | None = None
    round_trip_ms: float | None = None
    parallel: int = 1
    retries: int = 0
    stopped_early: bool = False  # its gate was decided, so the calls that it lacks were not needed
    verdict: StoredVerdict | None = None  # kept, since the baseline may be gone when a report is written
    versions: dict[str, str] = {}
