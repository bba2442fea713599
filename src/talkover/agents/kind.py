"""A kind of agent, as `--agent KIND[:TARGET]` names it. Other packages register theirs by entry point."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from talkover.agents.interface import Agent
from talkover.agents.keys import Keys
from talkover.agents.options import Options


@dataclass(frozen=True)
class Extra:
    """An optional dependency of talkover's, and the modules that show it to be installed."""

    name: str
    modules: tuple[str, ...]


@dataclass(frozen=True)
class Kind:
    summary: str
    make: Callable[[str, Any, Keys], Agent]
    """Takes the target, the checked options and the keys. It is called for every call, and must not dial."""

    options: type[Options] = Options
    target: str = ""  # what follows the colon, such as MODEL or URL; empty if nothing does
    default_target: str = ""
    keys: tuple[str, ...] = ()  # environment variables
    optional_keys: tuple[str, ...] = ()
    extra: Extra | None = None
    files: Callable[[str], Collection[Path]] | None = None
    """Takes the target, and gives the user's files that make the agent. A change to one makes another."""
