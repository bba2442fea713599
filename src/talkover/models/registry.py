"""From `KIND:MODEL` and its options to a turn-based model."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from talkover.agents import defaults, python, web
from talkover.agents.identity import fingerprints
from talkover.agents.keys import EnvironmentScrubber, read_keys
from talkover.agents.options import parse_options
from talkover.agents.secrets import Scrubber, shown_mistake, shown_options
from talkover.core.errors import InputError
from talkover.core.files import digest
from talkover.models.completions import Completions, CompletionsOptions
from talkover.models.endpoint import EndpointOptions
from talkover.models.function import Function
from talkover.models.gemini_live import GeminiLive
from talkover.models.interface import Complete
from talkover.models.realtime import Realtime

ModelName = str | Callable[..., Any]

_KEY_HEADERS = {"authorization", "api-key", "x-goog-api-key"}


class _Provider(NamedTuple):
    url: str = ""
    key: str = ""
    live_names: str = ""  # a pattern for the models that only its socket serves
    live_url: str = ""


_PROVIDERS = {
    "openai": _Provider(defaults.OPENAI_CHAT_URL, "OPENAI_API_KEY", "realtime", defaults.OPENAI_REALTIME.url),
    "gemini": _Provider(
        defaults.GEMINI_CHAT_URL, "GEMINI_API_KEY", "live|native-audio", defaults.GEMINI_LIVE.url
    ),
    "ollama": _Provider("http://localhost:11434/v1"),
    "chat": _Provider(),
}


@dataclass(frozen=True)
class ChatModel:
    complete: Complete
    description: dict[str, Any]  # fit for a run folder: it holds no secret
    scrub: Scrubber
    server: str | None  # models on one server share its capacity; None for a function
    max_tokens: int | None = None

    @property
    def name(self) -> str:
        return str(self.description["name"])

    @property
    def code(self) -> str | None:
        """A hash of the files of a model that is the user's own function."""
        return digest(files) if (files := self.description.get("files")) else None


def resolve_model(
    model: ModelName, options: Mapping[str, Any], sampling: Mapping[str, Any] | None = None
) -> ChatModel:
    """Check the name, the options and the key. Nothing is sent.

    `sampling` holds the defaults for a model under test, whose `max_tokens` is part of what is tested.
    """
    if not isinstance(model, str):
        name = f"python:{model.__module__}:{getattr(model, '__qualname__', type(model).__name__)}"
        return _function(model, name, options, python.files_of(model))
    name = model.strip()
    kind, _, target = name.partition(":")
    if kind == "python":
        return _function(python.find(target), name, options, python.files_of(target))
    if kind not in _PROVIDERS or not target or "://" in target:
        shown = shown_mistake(name) if "/" in name else name
        raise InputError(
            f"'{shown}' is no model that takes a history. Name one as openai:MODEL, "
            "gemini:MODEL, ollama:MODEL, python:module:name, or chat:MODEL with the option url=ADDRESS. "
            "For a live agent's recovery, run --suite interruptions --transcribe."
        )
    provider = _PROVIDERS[kind]
    is_live = provider.live_names and re.search(provider.live_names, target)
    url = str(options.get("url") or (provider.live_url if is_live else provider.url))
    if not url:
        raise InputError(f"'{name}' needs its server's address. Add the option url=http://localhost:8080/v1")
    web.check_address(url, ("http", "https", "ws", "wss"), "url=http://localhost:8080/v1")

    complete: Complete
    max_tokens = None
    if urlsplit(url).scheme in ("ws", "wss"):
        parsed = parse_options(EndpointOptions, options, name)
        key = _key(name, url, provider, parsed)
        if kind == "gemini":
            complete = GeminiLive(target, url, _headers("x-goog-api-key", "", key, parsed), parsed)
        else:
            headers = _headers("Authorization", "Bearer ", key, parsed)
            complete = Realtime(target, web.with_query(url, model=target), headers, parsed)
    else:
        parsed = parse_options(CompletionsOptions, {**(sampling or {}), **options}, name)
        key, max_tokens = _key(name, url, provider, parsed), parsed.max_tokens
        complete = Completions(target, url, _headers("Authorization", "Bearer ", key, parsed), parsed)
    same_model = {k: v for k, v in options.items() if k != "timeout_s" and (sampling or k != "max_tokens")}
    scrub = EnvironmentScrubber(url, {k: v for k, v in options.items() if k != "key_env"}, [key])
    description = _describe(name, options, same_model, scrub)
    return ChatModel(complete, description, scrub, urlsplit(url).netloc, max_tokens)


def _function(
    function: Callable[..., Any], name: str, options: Mapping[str, Any], files: Collection[Path]
) -> ChatModel:
    scrub = EnvironmentScrubber("", options)
    description = _describe(name, options, options, scrub, files)
    return ChatModel(Function(function, options, name), description, scrub, None)


def _describe(
    name: str,
    options: Mapping[str, Any],
    same_model: Mapping[str, Any],
    scrub: Scrubber,
    files: Collection[Path] = (),
) -> dict[str, Any]:
    # Limits such as max_tokens are hashed apart, so that the keys of stored requests stay the same.
    limits = {k: str(v) for k, v in same_model.items() if k.endswith("_tokens") and len(str(v)) < 8}
    others = {k: v for k, v in same_model.items() if k not in limits}
    own = fingerprints(name, others, lambda identity: [*identity, limits], files)
    shown = {option: scrub.hide_keys(value) for option, value in shown_options(options).items()}
    return {"name": name, "options": shown, **own}


def _key(name: str, url: str, provider: _Provider, options: EndpointOptions) -> str:
    variable = options.key_env or provider.key
    if not variable or _KEY_HEADERS & {header.lower() for header in options.header}:
        return ""
    key = read_keys([variable]).get(variable, "")
    if not key and options.key_env:  # not repeated, since it may be the key itself
        raise InputError(f"The variable that key_env names for '{name}' is not set. Set it to the key.")
    if not key and urlsplit(url).hostname == urlsplit(provider.url).hostname:
        raise InputError(f"'{name}' needs a key. Set {variable} in the environment or in .env.")
    return key


def _headers(name: str, prefix: str, key: str, options: EndpointOptions) -> dict[str, str]:
    return ({name: prefix + key} if key else {}) | options.header
