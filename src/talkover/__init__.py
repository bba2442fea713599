"""Tests how a voice agent converses. docs/python.md describes these names; all others are private."""

from importlib import import_module

from talkover.core.version import __version__

TYPE_CHECKING = False  # not typing's, since Ctrl-C prints a traceback until the command line has started
if TYPE_CHECKING:
    from typing import Any

    from talkover.agents.decisions import Decision
    from talkover.agents.interface import (
        Agent,
        Audio,
        Briefing,
        Clear,
        Event,
        Failure,
        HangUp,
        Mark,
        Note,
        RoundTrip,
        Session,
        Stage,
        ToolCall,
        ToolResult,
        Transcript,
        Transfer,
        TurnCommitted,
    )
    from talkover.agents.kind import Extra, Kind
    from talkover.agents.options import Options
    from talkover.agents.remote import Remote
    from talkover.agents.websocket import SocketAgent, SocketOptions
    from talkover.api.deciding import check, compare
    from talkover.api.live import score_run
    from talkover.api.pinging import ping
    from talkover.api.pulling import pull
    from talkover.api.recorded import analyze
    from talkover.api.reporting import report_run
    from talkover.api.running import run
    from talkover.api.scoring import score_end_of_turn, score_interruptions
    from talkover.api.tuning import tune
    from talkover.core.errors import CallError, InputError, TalkoverError
    from talkover.core.figures import Figure
    from talkover.core.progress import Progress
    from talkover.core.result import Result

__all__ = [
    "Agent",
    "Audio",
    "Briefing",
    "CallError",
    "Clear",
    "Decision",
    "Event",
    "Extra",
    "Failure",
    "Figure",
    "HangUp",
    "InputError",
    "Kind",
    "Mark",
    "Note",
    "Options",
    "Progress",
    "Remote",
    "Result",
    "RoundTrip",
    "Session",
    "SocketAgent",
    "SocketOptions",
    "Stage",
    "TalkoverError",
    "ToolCall",
    "ToolResult",
    "Transcript",
    "Transfer",
    "TurnCommitted",
    "__version__",
    "analyze",
    "check",
    "compare",
    "ping",
    "pull",
    "report_run",
    "run",
    "score_end_of_turn",
    "score_interruptions",
    "score_run",
    "tune",
]

_MODULES = {
    "Decision": "agents.decisions",
    "Extra": "agents.kind",
    "Remote": "agents.remote",
    "SocketAgent": "agents.websocket",
    "SocketOptions": "agents.websocket",
    "Figure": "core.figures",
    "Progress": "core.progress",
    "Result": "core.result",
    "Kind": "agents.kind",
    "Options": "agents.options",
    "run": "api.running",
    "score_run": "api.live",
    "analyze": "api.recorded",
    "ping": "api.pinging",
    "pull": "api.pulling",
    "report_run": "api.reporting",
    "tune": "api.tuning",
    **dict.fromkeys(("CallError", "InputError", "TalkoverError"), "core.errors"),
    **dict.fromkeys(("check", "compare"), "api.deciding"),
    **dict.fromkeys(("score_end_of_turn", "score_interruptions"), "api.scoring"),
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `talkover --help` loads no numerical library."""
    if name not in __all__:
        raise AttributeError(f"module 'talkover' has no attribute '{name}'")
    return getattr(import_module(f"talkover.{_MODULES.get(name, 'agents.interface')}"), name)
