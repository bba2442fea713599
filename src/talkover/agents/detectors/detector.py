"""`detector:module:name`: a user's own detector class, or a function that makes one."""

import inspect

from pydantic import ConfigDict, Field

from talkover.agents import python
from talkover.agents.detectors.causal import DetectorAgent
from talkover.agents.interface import Agent
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.options import Options, parse_options
from talkover.core.errors import InputError


class DetectorOptions(Options):
    """Any other option is a keyword argument of the user's."""

    model_config = ConfigDict(extra="allow")

    threshold: float | None = Field(None, ge=0, le=1, description="the probability above which a turn ends")
    interruption_threshold: float | None = Field(
        None, ge=0, le=1, description="a cut-in is when 1 - probability rises above this"
    )


def _make(target: str, options: DetectorOptions, keys: Keys) -> Agent:
    name = f"detector:{target}"
    if not all(target.rpartition(":")):
        raise InputError(f"'{name}' names no detector. Write it like detector:my_module:MyDetector")
    own = python.kind_of(python.find(target))
    thresholds = {key: getattr(options, key) for key in DetectorOptions.model_fields}
    taken = {k: v for k, v in thresholds.items() if v is not None and k in own.options.model_fields}
    detector = own.make(target, parse_options(own.options, (options.model_extra or {}) | taken, name), keys)
    hear = getattr(detector, "hear", None)
    if not callable(hear) or inspect.iscoroutinefunction(hear):
        raise InputError(f"'{name}' is no detector. Give it a plain method hear(frame), which is not async.")
    return DetectorAgent(detector, None, **thresholds)  # type: ignore[arg-type]


KIND = Kind(
    "A turn detector of your own", _make, DetectorOptions, target="MODULE:NAME", files=python.files_of
)
