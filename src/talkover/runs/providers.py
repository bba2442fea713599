"""Cekura's names for providers, as our agents with the models and voices of its published runs."""

from collections.abc import Mapping
from typing import Any

from talkover.core.errors import InputError, suggest

PREFIX = "s2s:"
_PROVIDERS: dict[str, tuple[str, dict[str, Any]]] = {}
_LACKING = ()


def provider_agent(name: str, options: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    provider = name.removeprefix(PREFIX)
    if provider not in _PROVIDERS:
        raise InputError(f"There is no provider '{provider}'. {suggest(provider, _PROVIDERS)}")
    agent, defaults = _PROVIDERS[provider]
    return agent, {**defaults, **options}
