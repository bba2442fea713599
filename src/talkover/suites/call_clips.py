"""The audio of one call's lines, at the line's rate and under the call's condition."""

from dataclasses import replace

from talkover.audio.conditions import StreamChange, live_conditions
from talkover.audio.pcm import resample
from talkover.scripts.clip import Clip
from talkover.scripts.format import Item
from talkover.scripts.voiced import VoicedScript
from talkover.suites.conditions import CLEAN, ECHO


class CallClips(dict[str, Clip]):
    """By each line's id. `channel` is what the condition does to every frame."""

    def __init__(self, voiced: VoicedScript, condition: str, rate: int) -> None:
        self._voiced, self._rate = voiced, rate
        self._changes = [name for name in condition.split("+") if name not in (CLEAN, ECHO)]
        self.channel = self._take(voiced.clips())

    def voice(self, item: Item) -> None:
        """A line that was not known before the call. It takes seconds, so keep it off the live loop."""
        self._take({item.id: self._voiced.clip(item)})

    def _take(self, clips: dict[str, Clip]) -> StreamChange | None:
        audio = [resample(clip.samples, clip.rate, self._rate) for clip in clips.values()]
        audio, channel = live_conditions(self._changes, audio, self._rate)
        for (id_, clip), samples in zip(clips.items(), audio, strict=True):
            self[id_] = replace(clip, samples=samples, rate=self._rate)
        return channel
