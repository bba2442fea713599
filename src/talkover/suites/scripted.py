"""What the suites that play scripts share: choosing the calls, and saying a line."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from talkover.agents.interface import Briefing
from talkover.audio.pcm import resample
from talkover.calls.caller import Caller, Plan, Steps
from talkover.calls.live_words import NO_MODEL, LiveTranscriber, live_transcriber
from talkover.calls.log import LineEntry, Log, entries
from talkover.core.files import digest
from talkover.core.spans import Span
from talkover.scripts.clip import Clip
from talkover.scripts.format import Item
from talkover.scripts.load import BUILTIN, load_scripts
from talkover.scripts.voiced import VoicedScript, Voices, voice_scripts
from talkover.suites.conditions import CLEAN, ECHO
from talkover.suites.suite import Call, PlannedCall, Selection

_LIMIT_AN_ITEM_S = 200.0  # above the sum of the time-outs that one item can run into


class ScriptedCaller:
    """Says a script's lines, and logs where each one's speech fell."""

    def __init__(
        self, caller: Caller, voiced: VoicedScript, clips: Mapping[str, Clip], greeting_s: float
    ) -> None:
        self.caller, self.vad, self.script = caller, caller.vad, voiced.script
        self.spoke_until = 0.0
        self._id, self._clips, self._greeting_timeout_s = voiced.id, clips, greeting_s

    def converse(self) -> Steps:
        raise NotImplementedError

    def gap_before(self, item: Item) -> float:
        return self.script.gap_before(item, self._id)

    def wait_for_greeting(self) -> Steps:
        """Even where the script has none: the first line would collide with it."""
        yield from self.caller.wait_for_reply(0.0, self._greeting_timeout_s)
        yield from self.caller.wait_until(self.script.timing.start_s)

    def say(
        self,
        item: Item,
        kind: str = "turn",
        *,
        ends_turn: bool = True,
        offset_s: float | None = None,
        anchor_s: float | None = None,
    ) -> Steps:
        """`ends_turn` is for a turn, and the times are for a stimulus."""
        clip, now = self._clips[item.id], self.caller.now
        speech = [segment.shift(now).rounded() for segment in clip.segments]
        end_s = round(now + len(clip.samples) / clip.rate, 4)
        line = LineEntry(
            type="line", at_s=now, item=item.id, kind=kind, text=item.text, end_s=end_s, speech=speech
        )
        if kind == "turn":
            line["ends_turn"] = ends_turn
        else:
            line["offset_s"], line["anchor_s"] = offset_s, anchor_s
        self.caller.log(line)
        self.spoke_until = speech[-1].end
        if item is self.script.caller_items[-1]:
            self.caller.done_at = self.spoke_until
        yield from self.caller.play(clip.samples)


def chosen_scripts(selection: Selection, *, with_stimuli: bool) -> Iterator[VoicedScript]:
    files = [f for f in load_scripts(selection.scripts or BUILTIN) if bool(f.script.stimuli) == with_stimuli]
    source = Voices()
    if selection.cache_dir and files:
        from talkover.scripts.sets.renders import cached_voices

        source = cached_voices(selection.cache_dir)
    for voiced in voice_scripts(files, selection.voices, source):
        if selection.wants(voiced.id, voiced.script.id):
            yield voiced


def ids_of(scripts: Iterable[VoicedScript]) -> list[str]:
    return [id_ for voiced in scripts for id_ in (voiced.id, voiced.script.id)]


def plan_script(
    voiced: VoicedScript,
    selection: Selection,
    make: Callable[[Caller, VoicedScript, Mapping[str, Clip], float], ScriptedCaller],
    briefing: Briefing,
    waiting_s: float,
    *,
    suite: str,
    mode: str,
    planned: Mapping[str, object] | None = None,
) -> PlannedCall:
    """Reads or renders every clip now, so that a broken one is named before any call."""
    script, clips = voiced.script, voiced.clips()
    speaking_s = sum(len(clip.samples) / clip.rate for clip in clips.values())
    items = [item.model_dump(exclude={"audio"}, exclude_defaults=True) for item in script.items]
    played = [items, script.timing.model_dump(), [clip.sha256 for clip in clips.values()]]

    def prepare(rate: int) -> Plan:
        own, transcriber = voiced.clips(), loaded_transcriber(selection.transcribe_model, "en")
        audio = [resample(clip.samples, clip.rate, rate) for clip in own.values()]
        channel, conditions = None, selection.condition.split("+")
        if changes := [name for name in conditions if name not in (CLEAN, ECHO)]:
            from talkover.audio.conditions import live_conditions

            audio, channel = live_conditions(changes, audio, rate)
        heard = {
            id_: replace(own[id_], samples=samples, rate=rate)
            for id_, samples in zip(own, audio, strict=True)
        }

        def converse(caller: Caller) -> Steps:
            caller.channel, caller.echoes = channel, ECHO in conditions
            caller.transcriber = transcriber
            return make(caller, voiced, heard, selection.greeting_timeout_s).converse()

        return converse

    call = Call(
        id=voiced.id,
        suite=suite,
        mode=mode,
        script=script.id,
        title=script.title,
        family=script.family,
        voice=voiced.voice,
        condition=selection.condition,
        input=digest(played),
        planned=planned or {},
    )
    return PlannedCall(
        call,
        briefing,
        prepare,
        expected_s=speaking_s + script.waits_s(voiced.id) + waiting_s,
        limit_s=2 * speaking_s + _LIMIT_AN_ITEM_S * (len(script.items) + 1),
    )


def loaded_transcriber(model: str | None, language: str) -> LiveTranscriber | None:
    if model is None or model == NO_MODEL:
        return None
    transcriber = live_transcriber(model, language)
    transcriber.load()
    return transcriber


def played_speech(events: Log) -> list[Span]:
    return [span for line in entries(events, LineEntry) for span in line["speech"]]
