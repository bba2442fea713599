"""Tests how a voice agent converses. docs/python.md describes these names; all others are private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from talkover.core.errors import CallError, InputError, TalkoverError
from talkover.core.version import __version__

if TYPE_CHECKING:
    from talkover.agents.interface import (
        Agent,
        Audio,
        Briefing,
        Clear,
        Failure,
        HangUp,
        Mark,
        Note,
        Session,
        Transcript,
    )
    from talkover.agents.kind import Kind
    from talkover.agents.options import Options
    from talkover.api.deciding import check, compare, tune
    from talkover.api.recorded import analyze
    from talkover.api.reporting import report_run
    from talkover.api.running import run, score_run
    from talkover.api.scoring import score_end_of_turn, score_interruptions

__all__ = [
    "Agent",
    "Audio",
    "Briefing",
    "CallError",
    "Clear",
    "Failure",
    "HangUp",
    "InputError",
    "Kind",
    "Mark",
    "Note",
    "Options",
    "Session",
    "TalkoverError",
    "Transcript",
    "__version__",
    "analyze",
    "check",
    "compare",
    "report_run",
    "run",
    "score_end_of_turn",
    "score_interruptions",
    "score_run",
    "tune",
]

_MODULES = (
    "agents.interface",
    "agents.kind",
    "agents.options",
    "api.running",
    "api.scoring",
    "api.deciding",
    "api.recorded",
    "api.reporting",
)


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `talkover --help` loads no numerical library."""
    if name in __all__:
        for module in _MODULES:
            if value := getattr(import_module(f"talkover.{module}"), name, None):
                return value
    raise AttributeError(f"module 'talkover' has no attribute '{name}'")
