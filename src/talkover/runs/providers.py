"""Cekura's names for providers, as our agents with the models and voices of its published runs."""

import contextlib
import json
from collections.abc import Mapping

from talkover.agents.keys import read_keys
from talkover.core.errors import InputError, suggest

PREFIX = "s2s:"
RUN_SUITE = "end-of-turn"  # all that its `run` plays

_ELEVENLABS, _ELEVENLABS_ID = "elevenlabs-agents", "ELEVENLABS_AGENT_ID"
# Its settings that have other names here, and those whose default is what we do anyway.
_RENAMED = {
    "silence_duration_ms": "silence_ms",
    "prefix_padding_ms": "prefix_ms",
    "interrupt_response": "interrupt",
    "instructions": "prompt",
    "eot_threshold": "threshold",
    "eot_timeout_ms": "silence_ms",
}
DEFAULTS = {
    "turn_detection": "server_vad",  # its name for the provider's own default
    "mode": "agent",
    "readout": "onset",
    "channels": [1],
    "transcribe_input": True,
    "trailing_grace_s": 3.0,
    "merge_gap_s": 0.5,
    "caller_active_filter": True,
    "caller_merge_gap_s": 0.0,
    "adapter_kwargs": {},
}

_PROVIDERS = {  # kind, model, voice
    "openai-realtime": ("openai", "gpt-realtime-2.1", "marin"),
    "openai-realtime-mini": ("openai", "gpt-realtime-2.1-mini", "marin"),
    "gpt-live": ("gpt-live", "gpt-live-1", "marin"),
    "azure-realtime": ("azure", "azure-realtime", "ava"),
    "gemini-live": ("gemini", "gemini-3.8-live", "Kore"),
    "gemini-live-thinking": ("gemini", "gemini-3.8-live-extended-thinking", "Kore"),
    "deepgram-voice-agent": ("deepgram", "gpt-4o-mini", "aura-2-thalia-en"),
    "grok-realtime": ("grok", "grok-voice-think-fast-2.0", "eve"),
    "nova-sonic": ("nova", "amazon.nova-2-sonic-v1:0", "matthew"),
}
_DETECTORS = {  # where a published run does not use the provider's default
    "azure-realtime": {
        "turn_detection": "azure_semantic_vad",
        "threshold": 0.5,
        "prefix_ms": 420,
        "silence_ms": 500,
    }
}
REFERENCES = {"rms_vad": "energy", "smart_turn_v3": "smart-turn:v3.1-gpu", "cascade_flux": "flux"}
_LACKING = ("phonic", "deepslate", "opal", "higgs", "eleven")


def provider_agent(name: str, options: Mapping[str, object]) -> tuple[str, dict[str, object]]:
    """A provider goes by Cekura's name, by our kind, or by its model. The option `model` picks another."""
    provider = name.removeprefix(PREFIX).lower().replace("_", "-")
    for known, (kind, model, voice) in _PROVIDERS.items():
        if provider in (known, kind, model):
            own_detector = {"turn_detection", "eagerness"} & set(options)
            merged = {"voice": voice, **({} if own_detector else _DETECTORS.get(known, {})), **options}
            return f"{kind}:{merged.pop('model', model)}", merged
    if ":" in provider or provider in ("local", "moshi"):  # one of ours, where Cekura's flags are in use
        return name.removeprefix(PREFIX), dict(options)
    if provider.startswith(_LACKING):
        raise InputError(
            f"talkover has no adapter for the provider '{provider}'. It has: {', '.join(_PROVIDERS)}, "
            f"{_ELEVENLABS}. "
            "docs/own-agent.md shows how to add one."
        )
    raise InputError(f"There is no provider '{provider}'. {suggest(provider, _PROVIDERS)}")


def cekura_agent(name: str, config: Mapping[str, object]) -> tuple[str, dict[str, object]]:
    """Our agent and options for a provider or reference detector, and its settings, by Cekura's names."""
    options = {_RENAMED.get(key, key): value for key, value in own_config(config).items()}
    if name in REFERENCES:
        model = options.pop("model", None)
        return (f"{REFERENCES[name].partition(':')[0]}:{model}" if model else REFERENCES[name]), options
    if name.removeprefix(PREFIX).lower().replace("_", "-") == _ELEVENLABS:
        if not (agent_id := options.pop("model", None) or read_keys([_ELEVENLABS_ID]).get(_ELEVENLABS_ID)):
            raise InputError(
                f"{_ELEVENLABS} needs your agent's id. Set {_ELEVENLABS_ID}, or give it as the model."
            )
        return f"elevenlabs:{agent_id}", {"brief": True, **options}
    agent, options = provider_agent(name, options)
    if agent.startswith("gemini:") and agent.endswith("-extended-thinking"):
        options.setdefault("thinking", "high")
    if agent.startswith("openai:") and "turn_detection" in config:  # which takes server_vad by that name
        options.setdefault("turn_detection", DEFAULTS["turn_detection"])
    return agent, options


def own_config(config: Mapping[str, object]) -> dict[str, object]:
    """The settings that make a run differ from the provider's published one."""

    def parsed(value: object) -> object:
        with contextlib.suppress(ValueError, TypeError, RecursionError):
            return json.loads(value) if isinstance(value, str) else value
        return value

    return {
        key: found if isinstance(found := parsed(value), str) else value
        for key, value in config.items()
        if key not in ("provider", "artifacts") and parsed(value) not in (None, DEFAULTS.get(key))
    }
