"""Cekura's names for providers, as our agents with the models and voices of its published runs."""

from collections.abc import Mapping

from talkover.core.errors import InputError, suggest

PREFIX = "s2s:"
RUN_SUITE = "end-of-turn"  # all that its `run` plays

_PROVIDERS = {  # kind, model, voice
    "openai-realtime": ("openai", "gpt-realtime-2.1", "marin"),
    "openai-realtime-mini": ("openai", "gpt-realtime-2.1-mini", "marin"),
    "gpt-live": ("gpt-live", "gpt-live-1", "marin"),
    "azure-realtime": ("azure", "azure-realtime", "ava"),
    "gemini-live": ("gemini", "gemini-3.8-live", "Kore"),
    "grok-realtime": ("grok", "grok-voice-think-fast-2.0", "eve"),
    "nova-sonic": ("nova", "amazon.nova-2-sonic-v1:0", "matthew"),
}
REFERENCES = {"rms_vad": "energy", "smart_turn_v3": "smart-turn:v3.1-gpu", "cascade_flux": "flux"}
_LACKING = ("phonic", "deepslate", "opal", "higgs", "eleven")


def provider_agent(name: str, options: Mapping[str, object]) -> tuple[str, dict[str, object]]:
    """A provider goes by Cekura's name, by our kind, or by its model. The option `model` picks another."""
    provider = name.removeprefix(PREFIX).lower().replace("_", "-")
    for known, (kind, model, voice) in _PROVIDERS.items():
        if provider in (known, kind, model):
            merged = {"voice": voice, **options}
            return f"{kind}:{merged.pop('model', model)}", merged
    if ":" in provider or provider in ("local", "moshi"):  # one of ours, where Cekura's flags are in use
        return name.removeprefix(PREFIX), dict(options)
    if provider.startswith(_LACKING):
        raise InputError(
            f"talkover has no adapter for the provider '{provider}'. It has: {', '.join(_PROVIDERS)}. "
            "docs/own-agent.md shows how to add one."
        )
    raise InputError(f"There is no provider '{provider}'. {suggest(provider, _PROVIDERS)}")
