"""What the suites that play scripts share: choosing the calls, and saying a line."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from itertools import takewhile

from talkover.agents.interface import Briefing
from talkover.audio.pcm import levels_db
from talkover.calls.caller import FRAME_S, QUIET_TIMEOUT_S, Caller, Plan, Steps
from talkover.calls.live_words import NO_MODEL, LiveTranscriber, live_transcriber
from talkover.calls.log import DroppedEntry, LineEntry, NoteEntry, ReplyEntry, SilenceEntry
from talkover.calls.online_vad import TONE_KNOWN_S
from talkover.core.files import digest
from talkover.core.rules import REPLY_GAP_S, REPLY_PAUSE_S
from talkover.core.spans import Timeline
from talkover.scripts.clip import Clip
from talkover.scripts.format import Item
from talkover.scripts.load import BUILTIN, ScriptFile, load_any
from talkover.scripts.voiced import VoicedScript, Voices, voice_scripts
from talkover.suites.call_clips import CallClips
from talkover.suites.conditions import ECHO
from talkover.suites.holding import HoldingLines
from talkover.suites.interruptions.schedule import SEARCH_S
from talkover.suites.interruptions.stops import OBSERVE_S, ROOM_S
from talkover.suites.suite import Call, PlannedCall, Selection
from talkover.timeline.from_live import played
from talkover.timeline.replies import pauses

_LIMIT_AN_ITEM_S = 200.0  # above the sum of the time-outs that one item can run into
_GREETING_S = 4.0  # how long the caller waits for one, by default
_EXPECTED_GREETING_S = 8.0  # and where the script has the agent speak first
_RING_DB, _RING_EVERY_S, _RINGING_S = -35.0, 5.0, 60.0
_PAUSES_VARY_S = 0.2
REPLY_OVER_S = 0.6
CLEAR_S = OBSERVE_S + 0.05  # no line starts sooner after a stimulus or a control


class ScriptedCaller:
    """Says a script's lines, and logs where each one's speech fell."""

    def __init__(
        self, caller: Caller, voiced: VoicedScript, clips: Mapping[str, Clip], greeting_s: float | None
    ) -> None:
        self.caller, self.vad, self.script = caller, caller.vad, voiced.script
        self.spoke_until = 0.0
        self.stimulus_s = -ROOM_S  # when the last stimulus began
        self.holding = HoldingLines(caller, _agent_turns(self.script.items))
        self._id, self._clips, self._greeting_timeout_s = voiced.id, clips, greeting_s

    def converse(self) -> Steps:
        raise NotImplementedError

    def gap_before(self, item: Item) -> float:
        return self.script.gap_before(item, self._id)

    def length_s(self, item: Item) -> float:
        """Up to its last sound."""
        return self._clips[item.id].segments[-1].end

    def wait_for_greeting(self) -> Steps:
        """Even where the script has none: the first line would collide with it."""
        timeout_s = self._greeting_timeout_s
        if timeout_s is None:
            timeout_s = _EXPECTED_GREETING_S if _agent_turns(self.script.items) else _GREETING_S
        while not (yield from self._hears_a_greeting(timeout_s)) and self._is_ringing():
            timeout_s = max(timeout_s, self.caller.now + 1)
        if self.caller.now >= _RINGING_S and not self.vad.replies:
            text = f"the caller began after {_RINGING_S:g} s of ringing or music, and may have met no agent"
            self.caller.log(NoteEntry(type="note", at_s=self.caller.now, text=text, warning=True))
        yield from self.caller.wait_until(self.script.timing.start_s)

    def _hears_a_greeting(self, timeout_s: float) -> Generator[None, None, bool]:
        """The first instant of a tone can pass for speech."""
        while (yield from self.caller.wait_for_reply(0.0, timeout_s)) is not None:
            yield from self.caller.wait_until(self.caller.now + TONE_KNOWN_S)
            if self.vad.replies:
                return True
        return False

    def _is_ringing(self) -> bool:
        """A ring tone or music: loud sound that is not speech."""
        now = self.caller.now
        if not 0 < now < _RINGING_S:
            return False
        samples, rate = self.caller.agent_audio(now - _RING_EVERY_S, now)
        return bool((levels_db(samples, rate // 10, remove_offset=True) > _RING_DB).sum() >= 3)

    def longest_pause_s(self) -> float:
        """How long a silence must last to be no pause in this agent's reply. A greeting gets the most."""
        caller = Timeline(played(self.caller.events).speech)
        if not (caller or self.caller.logged(SilenceEntry)):
            return REPLY_PAUSE_S
        return max(
            (pause.duration + _PAUSES_VARY_S for pause, _ in pauses(self.vad.replies, caller)), default=0.0
        )

    def let_agent_finish(
        self, gap_s: float, *, not_before_s: float = 0.0, timeout_s: float = QUIET_TIMEOUT_S
    ) -> Steps:
        """Until it has been quiet for `gap_s`, after its answer and not after a holding line."""
        while self.caller.now < not_before_s - FRAME_S / 2:
            if 0 <= self.caller.now - self.vad.last_speech_s - REPLY_OVER_S < FRAME_S:
                yield from self.holding.wait_for_answer()
            yield
        while True:
            yield from self._wait_past_its_pauses(gap_s, timeout_s)
            if not self.vad.finished(self.caller.now):
                return
            last_s = self.vad.last_speech_s
            yield from self.holding.wait_for_answer()
            if self.vad.last_speech_s == last_s and self.vad.finished(self.caller.now):
                return

    def _wait_past_its_pauses(self, gap_s: float, timeout_s: float) -> Steps:
        deadline = self.caller.now + timeout_s
        yield from self.caller.wait_for_quiet(gap_s, timeout_s)
        while self.vad.replies and self.caller.now < deadline:
            if self.caller.now - self.vad.last_speech_s >= (pause_s := self.longest_pause_s()):
                return
            yield from self.caller.wait_for_quiet(pause_s, deadline - self.caller.now)

    def is_on_target(self, target_s: float) -> bool:
        """Whether a stimulus that is due then can be played now: the agent must be speaking."""
        now = self.caller.now
        return target_s - FRAME_S / 2 <= now <= target_s + SEARCH_S and self.vad.speaking(now)

    def play_into_reply(self, item: Item, kind: str, offset_s: float | None, anchor_s: float | None) -> Steps:
        """`anchor_s` is where the reply began."""
        self.stimulus_s = self.caller.now
        yield from self.say(item, kind, offset_s=offset_s, anchor_s=anchor_s)

    def log_reply(self, name: str, start_s: float, *, has_controls: bool) -> None:
        now = self.caller.now
        self.caller.log(
            ReplyEntry(type="reply", at_s=now, item=name, start_s=start_s, has_controls=has_controls)
        )

    def log_dropped(self, item: Item, reason: str, offset_s: float | None, anchor_s: float | None) -> None:
        now = self.caller.now
        self.caller.log(
            DroppedEntry(
                type="dropped", at_s=now, item=item.id, reason=reason, offset_s=offset_s, anchor_s=anchor_s
            )
        )

    def stay_silent(self, item: Item) -> Steps:
        """From the agent's last word, until it speaks again or the item's time is up."""
        yield from self.let_agent_finish(REPLY_GAP_S)
        self.caller.log(SilenceEntry(type="silence", at_s=self.caller.now, item=item.id))
        self.spoke_until = self.caller.now
        so_far_s = max(REPLY_GAP_S, self.longest_pause_s() if self.vad.replies else 0.0)
        yield from self.caller.wait_for_reply(self.caller.now, (item.silence_s or 0) - so_far_s)
        self.holding.reply_may_be_cut = True

    def say(
        self,
        item: Item,
        kind: str = "turn",
        *,
        ends_turn: bool = True,
        offset_s: float | None = None,
        anchor_s: float | None = None,
        clip_id: str | None = None,
        aimed_at: str | None = None,
    ) -> Steps:
        """`ends_turn` is for a turn, and the times are for a stimulus."""
        clip, now = self._clips[clip_id or item.id], self.caller.now
        speech = [segment.shift(now).rounded() for segment in clip.segments]
        end_s = round(now + len(clip.samples) / clip.rate, 4)
        text = f"Keys: {item.keys}" if item.keys else item.text
        line = LineEntry(
            type="line", at_s=now, item=item.id, kind=kind, text=text, end_s=end_s, speech=speech
        )
        if kind == "turn":
            line["ends_turn"] = ends_turn
        else:
            line["offset_s"], line["anchor_s"] = offset_s, anchor_s
            line["queued_s"] = round(self.caller.queued_s, 4)
        if item.keys:
            line["keys"] = item.keys
        if aimed_at:
            line["aimed_at"] = aimed_at
        self.caller.log(line)
        self.spoke_until = speech[-1].end
        if kind in ("turn", "cut_in"):
            later = (
                self.script.items[self.script.items.index(item) + 1 :] if item in self.script.items else []
            )
            self.holding.caller_spoke(speech, _agent_turns(later))
        yield from self.caller.press(item.keys, clip.samples) if item.keys else self.caller.play(clip.samples)


def voice_source(selection: Selection) -> Voices:
    if not selection.cache_dir:
        return Voices()
    from talkover.scripts.sets.renders import cached_voices

    return cached_voices(selection.cache_dir)


def _agent_turns(items: Iterable[Item]) -> int:
    """How many there are before the caller's next line."""
    return sum(item.kind == "turn" for item in takewhile(lambda item: item.speaker == "agent", items))


def chosen_scripts(selection: Selection, *, with_stimuli: bool) -> Iterator[VoicedScript]:
    loaded = load_any(selection.scripts or BUILTIN)
    files = [f for f in loaded if isinstance(f, ScriptFile) and bool(f.script.stimuli) == with_stimuli]
    for voiced in voice_scripts(files, selection.voices, voice_source(selection) if files else Voices()):
        if selection.wants(voiced.id, voiced.script.id):
            yield voiced


def ids_of(scripts: Iterable[VoicedScript]) -> list[str]:
    return [id_ for voiced in scripts for id_ in (voiced.id, voiced.script.id)]


def plan_script(
    voiced: VoicedScript,
    selection: Selection,
    make: Callable[[Caller, VoicedScript, CallClips, float | None], ScriptedCaller],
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
    sounds = [items, script.timing.model_dump(), [clip.sha256 for clip in clips.values()]]

    def prepare(rate: int) -> Plan:
        transcriber = loaded_transcriber(selection.transcribe_model, script.language)
        heard = CallClips(voiced, selection.condition, rate)

        def converse(caller: Caller) -> Steps:
            caller.channel, caller.echoes = heard.channel, ECHO in selection.condition.split("+")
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
        language=script.language,
        input=digest(sounds),
        planned=planned or {},
        warnings=list(voiced.warnings()),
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
