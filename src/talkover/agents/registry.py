"""From `KIND[:TARGET]` and its options to a maker of agents."""

import importlib
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from typing import TypedDict

from talkover.agents import python
from talkover.agents.identity import Fingerprints, fingerprints
from talkover.agents.interface import Agent
from talkover.agents.keys import EnvironmentScrubber, read_keys
from talkover.agents.kind import Extra, Kind
from talkover.agents.options import OptionInfo, list_options, parse_options
from talkover.agents.secrets import shown_mistake, shown_options
from talkover.core.errors import InputError, missing_extra, suggest

ENTRY_POINTS = "talkover.agents"

# Each has a module of its name in adapters/ that holds its KIND, imported on first use.
_ADAPTERS = (
    *("pcm", "twilio", "pipecat", "livekit"),
    *("telnyx", "plivo", "exotel", "vonage"),
    *("sip", "webrtc", "livekit-agent"),
    *("openai", "azure", "grok", "gpt-live", "gemini", "nova", "moshi"),
    *("elevenlabs", "deepgram", "vapi", "retell", "pipecat-cloud"),
)
_DETECTORS = ("energy", "smart-turn", "flux", "detector")  # the same, in detectors/
_BUILT_IN = ("local", *_ADAPTERS, *_DETECTORS, "python")


class AgentDescription(Fingerprints):
    """An agent as run.json and results name it. It holds no secret."""

    name: str
    options: dict[str, str]


class KindInfo(TypedDict):
    """A kind of agent, as `talkover agents` lists it."""

    kind: str
    target: str
    default_target: str
    summary: str
    options: list[OptionInfo]
    keys: list[str]
    needs: list[str]  # what is missing on this machine
    package: str | None
    broken: str | None  # why a plug-in cannot be loaded


@dataclass(frozen=True)
class AgentSource:
    make: Callable[[], Agent]
    sample_driven: bool
    description: AgentDescription
    scrub: Callable[[str], str]
    keys: tuple[str, ...] = ()  # the variables that its kind takes


def resolve_agent(agent: str | Callable[..., Agent], options: Mapping[str, object]) -> AgentSource:
    """Check the name, options and keys, and make one agent to see that it can be done. Nothing is dialled."""
    if isinstance(agent, str):
        name, _, target = agent.strip().partition(":")
        kind = python.named_kind(target) if name == "python" else _find(name)
    else:
        name, kind = "python", python.kind_of(agent)
        target = f"{agent.__module__}:{getattr(agent, '__qualname__', type(agent).__name__)}"
    if target and not kind.target and name != "python":
        raise InputError(
            f"The agent '{name}' takes no address. Write --agent {name}, and set it with -o KEY=VALUE."
        )
    target = target or kind.default_target
    if kind.target and not target:
        raise InputError(f"The agent '{name}' is not complete. Write --agent {name}:{kind.target}")
    keys = read_keys([*kind.keys, *kind.optional_keys])
    scrub = EnvironmentScrubber(target, options, keys.values())
    shown = scrub(f"{name}:{target}" if target else name)
    try:
        parsed = parse_options(kind.options, options, shown if name == "python" else name)
        missing = [key for key in kind.keys if key not in keys and parsed.needs_keys(target)]
        if problems := _needs(name, kind.extra if parsed.needs_extra() else None, missing):
            raise InputError("\n".join(problems))
        make = partial(kind.make, target, parsed, keys)
        trial = _checked(make(), shown)
        files = kind.files(target) if kind.files else ()
    except InputError as error:
        raise InputError(scrub.hide_keys(str(error))) from None
    except (Exception, SystemExit) as error:
        cause = scrub(f"{type(error).__name__}: {error}")
        raise InputError(f"The agent '{shown}' cannot be made ({cause}).") from None
    description: AgentDescription = {
        "name": shown,
        "options": {option: scrub(value) for option, value in shown_options(options).items()},
        **fingerprints(target, options, lambda identity: [name, *identity], files),
    }
    return AgentSource(make, trial.sample_driven, description, scrub, (*kind.keys, *kind.optional_keys))


def list_agents() -> list[KindInfo]:
    listed = [_entry(name, None, partial(_find, name)) for name in _BUILT_IN[:-1]]
    listed.append(_blank("python", None) | {"target": "MODULE:NAME", "summary": "An Agent of your own"})
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        listed.append(_entry(point.name, _package(point), partial(_load, point)))
    return listed


def _blank(name: str, package: str | None) -> KindInfo:
    return {
        "kind": name,
        "target": "",
        "default_target": "",
        "summary": "",
        "options": [],
        "keys": [],
        "needs": [],
        "package": package,
        "broken": None,
    }


def _entry(name: str, package: str | None, load: Callable[[], Kind]) -> KindInfo:
    entry = _blank(name, package)
    try:
        kind = load()
    except InputError as error:
        return entry | {"broken": str(error)}
    try:
        keys = read_keys(kind.keys)
        needs = _needs(name, kind.extra, [key for key in kind.keys if key not in keys])
    except InputError as error:
        needs = [*_needs(name, kind.extra, []), str(error)]
    return entry | {
        "target": kind.target,
        "default_target": kind.default_target,
        "summary": kind.summary,
        "options": list_options(kind.options),
        "keys": list(kind.keys),
        "needs": needs,
    }


def _needs(name: str, extra: Extra | None, missing_keys: list[str]) -> list[str]:
    needs = []
    if extra and not all(map(_installed, extra.modules)):
        needs.append(str(missing_extra(extra.name, f"The agent '{name}'")))
    if missing_keys:
        needs.append(
            f"The agent '{name}' needs {' and '.join(missing_keys)}, in the environment or in a .env file."
        )
    return needs


def _installed(module: str) -> bool:
    try:
        return module in sys.modules or find_spec(module) is not None
    except ImportError:
        return False


def _find(name: str) -> Kind:
    if name == "local":
        from talkover.agents.local import LocalAgent, LocalOptions

        summary = "A simple agent that waits out a silence and answers with recorded speech"
        return Kind(summary, lambda target, options, keys: LocalAgent(options), LocalOptions)
    if name in (*_ADAPTERS, *_DETECTORS):
        folder = "detectors" if name in _DETECTORS else "adapters"
        kind: Kind = importlib.import_module(f"talkover.agents.{folder}.{name.replace('-', '_')}").KIND
        return kind
    if name in ("ws", "wss", "http", "https"):
        raise InputError(
            f"Say which protocol the bot speaks: --agent twilio:{name}://…, webrtc:http://…, "
            "pipecat:ws://… or pcm:ws://…"
        )
    if name == "sips":
        raise InputError("For SIP over TLS, write --agent sip:USER@HOST -o transport=tls")
    if name == "tel" or re.fullmatch(r"\+?\d[\d ().-]*", name):
        raise InputError("A phone number is dialled through your SIP trunk. Write --agent sip:NUMBER@HOST")
    points = entry_points(group=ENTRY_POINTS)
    if name not in points.names:
        raise InputError(
            f"There is no agent '{shown_mistake(name)}'. {suggest(name, [*_BUILT_IN, *points.names])}"
        )
    return _load(points[name])


def _load(point: EntryPoint) -> Kind:
    plug_in = f"The agent '{point.name}' of the package {_package(point)}"
    if point.name in _BUILT_IN:
        raise InputError(f"{plug_in} has the name of a built-in one, and is not used.")
    try:
        found = point.load()
        kind = found if isinstance(found, Kind) else python.kind_of(found)
        list_options(kind.options)
    except (Exception, SystemExit) as error:
        raise InputError(f"{plug_in} cannot be loaded ({type(error).__name__}: {error}).") from None
    return kind


def _package(point: EntryPoint) -> str:
    return point.dist.name if point.dist else point.module


def _checked(agent: object, name: str) -> Agent:
    if not isinstance(agent, Agent):
        raise InputError(f"'{name}' gave a {type(agent).__name__}. It must give a talkover.Agent.")
    if (
        not isinstance(agent.input_rate, int)
        or agent.input_rate % 50
        or not 8000 <= agent.input_rate <= 48_000
    ):
        raise InputError(f"The input_rate of '{name}' must be a multiple of 50 from 8000 to 48000.")
    return agent
