"""What is wrong with the agent's voice itself: its edges, its speed, its level and whose it is.

Each kind gets a score for the call, which its fitted threshold decides. tools/sound_faults/ fits those.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from statistics import median
from typing import NamedTuple

import numpy as np

from talkover.audio.damage import Listened, Stretch, is_speech_at, level_of, listen, odds_of_cuts
from talkover.audio.damage_model import PLAIN_SPEEDS, SPEEDS, thresholds
from talkover.audio.defects import FRAME_S
from talkover.core import rules
from talkover.core.spans import Span, Timeline, gaps, join
from talkover.timeline.call import Defect, DefectKind
from talkover.timeline.defects import AgentSound, defect
from talkover.timeline.loudness import drops
from talkover.timeline.voice_change import Change, is_announced, likeliest_change

_EDGES: tuple[DefectKind, ...] = ("cut_off", "clipped_start")
# In the order in which they are looked for.
OF_THE_VOICE: tuple[DefectKind, ...] = (
    "wrong_speed",
    "clicks",
    "clipping",
    "too_quiet",
    *_EDGES,
    "garbled",
    "voice_changed",
)

_DOUBTFUL_ODDS = -1.0


class Suspicion(NamedTuple):
    score: float
    defects: Sequence[Defect]


def _clearest(suspects: Sequence[tuple[float, Defect]]) -> Suspicion:
    """The signs do not add up: many weak ones are likely a trait of the voice."""
    score = max((odds for odds, _ in suspects), default=-inf)
    return Suspicion(score, [found for odds, found in suspects if odds > 0])


def all_defects(voice: Voice, broken: Sequence[Defect], masked: Sequence[Span]) -> list[Defect]:
    """`broken` are its holes, false starts and repeats."""
    if wrong_speed := voice.found("wrong_speed"):
        return wrong_speed
    choppy = [own for own in broken if own.kind == "choppy"]
    if choppy and (not voice.has_real_holes() or voice.is_interleaved(choppy)):
        broken = [own for own in broken if own not in choppy]
    has_loud_background = bool(masked) and not voice.is_alone()
    found = list(broken)
    for kind in OF_THE_VOICE:
        if kind in looked_for(found, has_loud_background=has_loud_background):
            found += voice.found(kind)
    mixed = Timeline(own.span for own in found if own.kind == "garbled").joined()  # which has sudden edges
    return [own for own in found if own.kind not in _EDGES or not mixed.overlaps(own.span)]


def looked_for(defects: Sequence[Defect], *, has_loud_background: bool) -> list[DefectKind]:
    """The kinds that a call with these defects can show. It does not pass the others."""
    kinds = {own.kind for own in defects}
    hidden: set[DefectKind] = set()
    if kinds & {"wrong_speed", "no_speech"}:
        return ["wrong_speed"]
    if kinds & {"choppy", "self_interruption"}:  # they leave sudden edges too
        hidden |= {*_EDGES, "garbled", "voice_changed"}
    if kinds & set(OF_THE_VOICE):  # any damage makes a voice sound like another
        hidden.add("voice_changed")
    if has_loud_background:  # which is a second voice too
        hidden.add("garbled")
    return [kind for kind in OF_THE_VOICE if kind in kinds or kind not in hidden]


def unmeasurable(defects: Sequence[Defect], masked: Sequence[Span], whole: Span) -> Sequence[Span]:
    """Speech at half or twice its speed is found only in part, and the rest may pass for a background."""
    speeds = [own.speed for own in defects if own.speed]
    return [whole] if speeds and (masked or not 1 / 2 < speeds[0] < 2) else masked


@dataclass(frozen=True, eq=False)
class Voice:
    sound: AgentSound
    caller: Timeline  # all of its sounds that the agent may have heard
    heard: Span  # speech that touches its ends may have been cut by the recording or a hang-up
    usual_db: float  # the level that a voice should have, on this track's scale
    excuses: Sequence[Span] = ()  # where our own side or the network may have done the damage

    @cached_property
    def _listened(self) -> Listened:
        sound = self.sound
        stretches = (span for span in join(sound.agent, rules.REPLY_GAP_S) if span.duration >= rules.BLIP_S)
        return listen(
            sound.samples, sound.rate, sound.levels, list(stretches), Timeline(sound.breaks.holes).joined()
        )

    @cached_property
    def _stretches(self) -> list[Stretch]:
        """Without the far fainter ones, which may be someone behind it."""
        least_db = self._voice_db - rules.FAINT_FOR_AN_AGENT_DB
        return [own for own in self._listened.stretches if own.level_db > least_db]

    @cached_property
    def _voice_db(self) -> float:
        return max((own.level_db for own in self._listened.stretches), default=self.usual_db)

    @cached_property
    def _phrases(self) -> list[Stretch]:
        return [own for own in self._stretches if own.span.duration >= rules.SHORT_SOUND_S]

    def is_alone(self) -> bool:
        """Whether its track is quiet while the caller speaks."""
        behind_db = [level_of(own) for turn in self.caller if len(own := self.sound.levels_in(turn))]
        return bool(behind_db) and median(behind_db) < self._voice_db - rules.FAINT_FOR_A_CALLER_DB

    def has_real_holes(self) -> bool:
        """Some synthesisers leave digital silence in each closure, but the sound before it is whole."""
        starts_s = [hole.start for hole in self.sound.breaks.holes]
        odds = odds_of_cuts(self.sound.samples, self.sound.rate, starts_s, self._voice_db)
        return bool(np.median(odds) > _DOUBTFUL_ODDS)

    def is_interleaved(self, choppy: Sequence[Defect]) -> bool:
        """Then the pauses of one reply are holes in the other, and it is plainly garbled between those."""
        if self.suspicion("garbled").score < 2 * thresholds()["garbled"]:
            return False
        garbled = Timeline(own.span for own in self.found("garbled"))
        return all(garbled.overlaps(own.span) for own in choppy)

    def found(self, kind: DefectKind) -> list[Defect]:
        suspicion = self.suspicion(kind)
        return list(suspicion.defects) if suspicion.score > thresholds()[kind] else []

    def suspicion(self, kind: DefectKind) -> Suspicion:
        if kind == "too_quiet":
            return self._too_quiet()
        if kind == "voice_changed":
            return self._other_voice()
        excused = Timeline(self.excuses).joined()
        return _clearest(
            [(odds, own) for odds, own in self._suspects(kind) if not excused.overlaps(own.span)]
        )

    def _suspects(self, kind: DefectKind) -> Iterator[tuple[float, Defect]]:
        if kind == "cut_off":
            yield from self._cuts()
        elif kind == "clipped_start":
            yield from self._clipped_starts()
        elif kind == "wrong_speed":
            yield from self._wrong_speeds()
        elif kind == "clicks":
            yield from ((odds, defect(kind, span)) for span, odds in self._listened.clicks)
        else:
            yield from ((own.signs[kind], defect(kind, own.span)) for own in self._stretches)

    def _stopped_by(self, speech: Span) -> Span | None:
        """The sound of the caller's that may have ended it."""
        since_s = max(speech.start - rules.BLIP_S, speech.end - rules.YIELD_WITHIN_S)
        sound = self.caller.last_begun_before(speech.end + rules.BLIP_S)  # a breath comes first
        return sound if sound and sound.end > since_s else None

    def _cuts(self) -> Iterator[tuple[float, Defect]]:
        for span, _, signs, *_ in self._stretches:
            if span.end < self.heard.end - rules.AT_ONCE_S and not self._stopped_by(span):
                last_words = Span(max(span.start, span.end - rules.SHORT_SOUND_S), span.end)
                yield signs["cut_off"], defect("cut_off", last_words)

    def _clipped_starts(self) -> Iterator[tuple[float, Defect]]:
        """After a short sound of the caller's, it is right to go on from the cut."""
        before: Span | None = None
        for span, _, signs, *_ in self._stretches:
            sound = self._stopped_by(before) if before else None
            is_last = sound == self.caller.last_begun_before(span.start)
            is_resumed = sound and is_last and sound.duration < rules.SHORT_SOUND_S
            if span.start > self.heard.start and not is_resumed:
                first_words = Span(span.start, min(span.end, span.start + rules.SHORT_SOUND_S))
                found = defect("clipped_start", first_words)
                yield signs["clipped_start"], found._replace(due_to="cut_in" if sound else None)
            before = span

    def _wrong_speeds(self) -> Iterator[tuple[float, Defect]]:
        sounds = [
            # A few words can be high or low by chance.
            *(
                (own.span, own.speeds * min(1, own.span.duration / rules.LEAST_VOICE_S))
                for own in self._phrases
            ),
            *self._listened.others,
        ]
        wrong = [speeds for _, speeds in sounds if speeds.argmax() not in PLAIN_SPEEDS]
        place = int(np.sum(wrong, axis=0).argmax()) if wrong else PLAIN_SPEEDS[0]
        if place in PLAIN_SPEEDS:
            return
        speed = round(SPEEDS[place], 2)
        odds = [float(speeds[place] - speeds[PLAIN_SPEEDS].max()) for _, speeds in sounds]
        found = [defect("wrong_speed", span)._replace(speed=speed) for span, _ in sounds]
        suspects = [(own, one) for own, one in zip(odds, found, strict=True) if own > 0]
        is_likely = _clearest(suspects).score > thresholds()["wrong_speed"]  # Silero is slow
        for own, one in suspects:
            if not is_likely or is_speech_at(speed, self.sound.samples, self.sound.rate, one.span):
                yield own, one

    def _too_quiet(self) -> Suspicion:
        spoken, fault_db = Timeline(own.span for own in self._listened.stretches), thresholds()["too_quiet"]
        found = list(drops(self.sound, spoken, self.caller, self.usual_db, fault_db))
        quiet = [
            defect("too_quiet", span)._replace(under_db=round(under_db), due_to="fade" if has_faded else None)
            for span, under_db, has_faded in found
            if under_db > fault_db
        ]
        return Suspicion(max((drop.under_db for drop in found), default=-inf), quiet)

    def change(self, least_suspicion: float) -> Change:
        """The likeliest change of voice, if it is that likely and was not announced."""
        change = likeliest_change(self._phrases)
        is_a_fault = change.suspicion >= least_suspicion and not is_announced(change, self.sound, self.caller)
        return change if is_a_fault else Change()

    def _other_voice(self) -> Suspicion:
        change = self.change(thresholds()["voice_suspected"])
        return Suspicion(
            change.distance(self.sound), [defect("voice_changed", own) for own in change.new[:1]]
        )

    @property
    def other_sounds(self) -> list[Span]:
        """What is nearly as loud as its voice and is not speech, such as music or ringing."""
        whole = Span(0, len(self.sound.levels) * FRAME_S)
        return [
            gap
            for gap in gaps(self.sound.agent, whole)
            if gap.duration > rules.REPLY_PAUSE_S
            and level_of(self.sound.levels_in(gap)) > self._voice_db - rules.FAINT_FOR_AN_AGENT_DB
        ]
