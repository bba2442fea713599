"""The speech synthesiser for a set: the local voice, ElevenLabs, or an OpenAI-compatible speech endpoint."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from talkover.audio.kokoro_files import MODEL
from talkover.core.errors import InputError, suggest
from talkover.scripts import voicing
from talkover.scripts.cache import Line
from talkover.scripts.format import Item
from talkover.scripts.sets.renders import NOISE_MARK, Render
from talkover.scripts.voiced import DEFAULT_VOICE

NAMES = ("local", "elevenlabs", "openai")


@dataclass(frozen=True)
class Renderer:
    name: str
    model: str
    has: Callable[[str], bool]
    missing_voice_fix: Callable[[str], str]
    speak: Callable[[Line], Render]
    voice_ids: Mapping[str, str]  # the service's name for each of ours

    def render(self, line: Line) -> Render:
        """Noises are synthesised in code under every renderer."""
        if not line.text.startswith(NOISE_MARK):
            return self.speak(line)
        voice = line.voice if voicing.has_voice(line.voice) else DEFAULT_VOICE
        clip = voicing.clip_for(Item(kind="noise", text=line.text.removeprefix(NOISE_MARK)), voice)
        return Render(clip.samples, clip.segments)


def choose_renderer(name: str, options: Mapping[str, Any]) -> Renderer:
    if name not in NAMES:
        raise InputError(f"There is no renderer '{name}'. {suggest(name, NAMES)}")
    if name == "local":
        if options:
            raise InputError("The local voice has no options. Leave out -o, or choose another --renderer.")
        return Renderer("kokoro", MODEL, voicing.has_voice, _missing_local_voice, _speak_locally, {})
    from talkover.scripts.sets.speech_service import SpeechService

    service = SpeechService(name, options)
    return Renderer(
        name,
        service.model,
        service.voices.__contains__,
        _missing_service_voice,
        service.speak,
        service.voices,
    )


def _speak_locally(line: Line) -> Render:
    # Unchecked, since the long form of the pauses may take a line over the limit of what can be typed.
    clip = voicing.clip_for(Item.model_construct(text=line.text, speed=line.speed), line.voice)
    return Render(clip.samples, clip.segments)


def _missing_local_voice(voice: str) -> str:
    return suggest(voice, voicing.VOICES)


def _missing_service_voice(voice: str) -> str:
    return f"Give the service's name for it: -o voice.{voice}=NAME."
