"""Tests how a voice agent converses. docs/python.md describes these names; all others are private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from talkover.core.errors import CallError, InputError, TalkoverError
from talkover.core.version import __version__

if TYPE_CHECKING:
    from talkover.agents.interface import Agent, Audio, Clear, Failure, HangUp, Mark, Transcript
    from talkover.api.running import run, score_run
    from talkover.api.scoring import score_end_of_turn

__all__ = [
    "Agent",
    "Audio",
    "CallError",
    "Clear",
    "Failure",
    "HangUp",
    "InputError",
    "Mark",
    "TalkoverError",
    "Transcript",
    "__version__",
    "run",
    "score_end_of_turn",
    "score_run",
]

_MODULES = ("agents.interface", "api.running", "api.scoring")


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `talkover --help` loads no numerical library."""
    if name in __all__:
        for module in _MODULES:
            if value := getattr(import_module(f"talkover.{module}"), name, None):
                return value
    raise AttributeError(f"module 'talkover' has no attribute '{name}'")
