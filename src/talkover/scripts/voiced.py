"""A script in one caller's voice: what one call plays."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from talkover.audio.kokoro_files import CALLER_VOICES, voice_language
from talkover.calls.recording import MAX_CALL_S, too_long
from talkover.core.errors import InputError, suggest
from talkover.core.languages import LANGUAGES, other_language
from talkover.scripts import voicing
from talkover.scripts.clip import Clip
from talkover.scripts.format import Item, Script
from talkover.scripts.load import ScriptFile
from talkover.scripts.recorded import recorded_clip

DEFAULT_VOICE = LANGUAGES["en"].voice
RECORDED = "recorded"  # the voice of a script whose every line is a recording


@dataclass(frozen=True)
class Voices:
    """Where a line's audio comes from."""

    has: Callable[[str], bool] = voicing.has_voice
    clip: Callable[[Item, str], Clip] = voicing.clip_for


class ScriptSource(Protocol):
    @property
    def path(self) -> Path: ...
    @property
    def script(self) -> Script: ...
    def error(self, item: Item, message: str) -> InputError: ...


@dataclass(frozen=True)
class VoicedScript:
    id: str
    file: ScriptSource
    voice: str
    source: Voices
    beeps: Collection[str] = ()  # the ids of the lines that end in one

    @property
    def script(self) -> Script:
        return self.file.script

    def clips(self) -> dict[str, Clip]:
        """The audio of each of the caller's items, by the item's id."""
        clips, total_s = {}, 0.0
        for item in self.script.caller_items:
            clip = self.clip(item)
            clips[item.id] = voicing.with_beep(clip) if item.id in self.beeps else clip
            if (total_s := total_s + len(clip.samples) / clip.rate) > MAX_CALL_S:
                raise self.file.error(item, f"the call {too_long(total_s)}")
        return clips

    def warnings(self) -> Iterator[str]:
        """Text that does not fit the voice comes out as nonsense."""
        spoken = [
            item.text for item in self.script.caller_items if voicing.is_spoken(item) and not item.audio
        ]
        if not spoken or not (code := voice_language(self.voice)):
            return
        speaks = f"{self.file.path.name}: the voice {self.voice} speaks {LANGUAGES[code].name}"
        if code != self.script.language:
            own = LANGUAGES[self.script.language]
            yield f"{speaks}, but the script's language is {own.name}. Set 'language', or use {own.voice}."
        elif found := next(((text, name) for text in spoken if (name := other_language(text, code))), None):
            yield f"{speaks}, but “{found[0][:60]}” seems to be in {found[1]}. Set 'language', or reword it."

    def clip(self, item: Item) -> Clip:
        try:
            if item.keys:
                return voicing.keys_clip(item.keys)
            if item.audio:
                return recorded_clip(item, self.file.path.parent / item.audio.replace("\\", "/"))
            return self.source.clip(item, self.voice)
        except InputError as error:
            raise self.file.error(item, str(error)) from None


def voice_scripts(files: Iterable[ScriptFile], voices: Sequence[str], source: Voices) -> list[VoicedScript]:
    """Each script in the voices asked for, or else in those of its own that `source` has."""
    check_voices(voices, source)
    return [call for file in files for call in _calls(file, voices, source)]


def check_voices(voices: Sequence[str], source: Voices) -> None:
    for voice in voices:
        if not source.has(voice):
            raise InputError(f"There is no voice '{voice}'. {suggest(voice, CALLER_VOICES)}")


def _calls(file: ScriptFile, wanted: Sequence[str], source: Voices) -> list[VoicedScript]:
    script = file.script
    if all(item.audio or item.keys for item in script.caller_items):
        return [VoicedScript(script.conversation_id or script.id, file, RECORDED, source)]
    listed = [pairing.caller for pairing in script.pairings or ([script.voices] if script.voices else [])]
    # Cekura's scripts list two accents that no published call has.
    own = [voice for voice in listed if source.has(voice)] if script.schema_version else listed
    chosen = dict.fromkeys(wanted or own or listed or [LANGUAGES[script.language].voice])
    return [VoicedScript(_call_id(script, voice, listed), file, voice, source) for voice in chosen]


def _call_id(script: Script, voice: str, listed: list[str]) -> str:
    if script.conversation_id and voice in listed:
        return script.conversation_id + (str(listed.index(voice) + 1) if script.pairings else "")
    return f"{script.conversation_id or script.id}-{voice}"
