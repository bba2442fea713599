"""From `KIND[:TARGET]` and its options to a maker of agents."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from talkover.agents import python
from talkover.agents.interface import Agent
from talkover.agents.options import parse_options
from talkover.agents.secrets import Scrubber, hide_in_urls, shown_options, without_secrets
from talkover.core.errors import InputError, suggest
from talkover.core.files import digest

# Each kind's module, agent and options, imported on first use.
_BUILT_IN = {
    "local": ("local", "LocalAgent", "LocalOptions"),
    "pcm": ("pcm", "PcmAgent", "PcmOptions"),
    "twilio": ("twilio", "TwilioAgent", "TwilioOptions"),
}


@dataclass(frozen=True)
class AgentSource:
    make: Callable[[], Agent]
    sample_driven: bool
    description: dict[str, Any]  # fit for a run folder: it holds no secret
    scrub: Callable[[str], str]


def resolve_agent(agent: str | Callable[..., Agent], options: Mapping[str, Any]) -> AgentSource:
    """Check the name and the options, and make one agent to see that it can be done. Nothing is dialled."""
    if isinstance(agent, str):
        name, (kind, _, target) = agent.strip(), agent.strip().partition(":")
        make = _maker(kind, target, options)
    else:
        target = f"{agent.__module__}:{getattr(agent, '__qualname__', type(agent).__name__)}"
        name, kind = f"python:{target}", "python"
        make = partial(agent, **python.keywords(agent, options, name))
    name = hide_in_urls(name)
    try:
        trial = make()
    except InputError:
        raise
    except Exception as error:
        cause = Scrubber("", options)(f"{type(error).__name__}: {error}")
        raise InputError(f"The agent '{name}' cannot be made ({cause}).") from None
    if not isinstance(trial, Agent):
        raise InputError(f"'{name}' gave a {type(trial).__name__}. It must give a talkover.Agent.")
    if (
        not isinstance(trial.input_rate, int)
        or trial.input_rate % 50
        or not 8000 <= trial.input_rate <= 48_000
    ):
        raise InputError(f"The input_rate of '{name}' must be a multiple of 50 from 8000 to 48000.")
    description = {
        "name": name,
        "options": shown_options(options),
        "fingerprint": digest([kind, *without_secrets(target, options)]),
    }
    return AgentSource(make, trial.sample_driven, description, Scrubber(target, options))


def _maker(kind: str, target: str, options: Mapping[str, Any]) -> Callable[[], Agent]:
    if kind == "python":
        factory = python.find(target)
        return partial(factory, **python.keywords(factory, options, f"python:{target}"))
    if kind in ("ws", "wss", "http", "https"):
        raise InputError(f"Say which protocol the bot speaks: --agent twilio:{kind}://… or pcm:ws://…")
    if kind not in _BUILT_IN:
        raise InputError(f"There is no agent '{kind}'. {suggest(kind, [*_BUILT_IN, 'python'])}")
    module_name, agent_name, options_name = _BUILT_IN[kind]
    module = importlib.import_module(f"talkover.agents.{module_name}")
    parsed = parse_options(getattr(module, options_name), options, kind)
    if kind != "local":
        return partial(getattr(module, agent_name), target, parsed)
    if target:
        raise InputError(
            "The local agent takes no address. Write --agent local, and set it with -o KEY=VALUE."
        )
    return partial(getattr(module, agent_name), parsed)
