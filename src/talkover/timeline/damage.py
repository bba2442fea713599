"""What is wrong with the agent's voice itself: its edges, its speed, its level and whose it is.

Each kind gets a score for the call, which its fitted threshold decides. tools/sound_faults/ fits those.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from talkover.audio.damage import Listened, Stretch, listen, loudest_word_db
from talkover.audio.damage_model import PLAIN_SPEEDS, SPEEDS, thresholds
from talkover.audio.defects import FRAME_S
from talkover.audio.tones import has_a_tone
from talkover.audio.voice_encoder import unit, voice_in
from talkover.core import rules
from talkover.core.spans import Span, Timeline, crop, gaps, join, total
from talkover.timeline.call import Defect, DefectKind
from talkover.timeline.defects import AgentSound, defect

_EDGES: tuple[DefectKind, ...] = ("cut_off", "clipped_start")
_IN_ANY_SPEECH: tuple[DefectKind, ...] = ("wrong_speed", "clicks", "clipping", "too_quiet")
OF_THE_VOICE: tuple[DefectKind, ...] = (*_IN_ANY_SPEECH, *_EDGES, "garbled", "voice_changed")

_MOST_ODDS = 12.0  # no one window is trusted further


class Suspicion(NamedTuple):
    score: float
    defects: Sequence[Defect]


class Change(NamedTuple):
    suspicion: float
    old: Sequence[Span]  # the phrases in each voice
    new: Sequence[Span]


def _pooled(suspects: Sequence[tuple[float, Defect]]) -> Suspicion:
    """One clear sign counts as much as several weaker ones. They are of one voice, so they do not add up."""
    odds = sorted((min(own, _MOST_ODDS) for own, _ in suspects), reverse=True)
    score = max((sum_ / sqrt(count) for count, sum_ in enumerate(accumulate(odds), 1)), default=-inf)
    return Suspicion(score, [found for own, found in suspects if own > 0])


def all_defects(voice: "Voice", broken: Sequence[Defect]) -> list[Defect]:
    """`broken` are its holes, false starts and repeats."""
    return voice.found("wrong_speed") or [*broken, *voice.defects(looked_for(broken))]


def looked_for(defects: Sequence[Defect]) -> Sequence[DefectKind]:
    """At a wrong speed nothing else can be trusted. Holes and false starts leave sudden edges too."""
    kinds = {own.kind for own in defects}
    if kinds & {"wrong_speed", "no_speech"}:
        return ("wrong_speed",)
    return _IN_ANY_SPEECH if kinds & {"choppy", "self_interruption"} else OF_THE_VOICE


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
        return listen(sound.samples, sound.rate, sound.levels, list(stretches))

    @cached_property
    def _stretches(self) -> list[Stretch]:
        """Without the far fainter ones, which may be someone behind it."""
        stretches = self._listened.stretches
        least_db = max((own.level_db for own in stretches), default=0.0) - rules.FAINT_FOR_AN_AGENT_DB
        return [own for own in stretches if own.level_db > least_db]

    @cached_property
    def _phrases(self) -> list[Stretch]:
        return [own for own in self._stretches if own.span.duration >= rules.SHORT_SOUND_S]

    def defects(self, kinds: Sequence[DefectKind]) -> list[Defect]:
        """Two voices at once have sudden edges, and any damage makes a voice sound like another."""
        found = [own for kind in kinds if kind != "voice_changed" for own in self.found(kind)]
        if not found and "voice_changed" in kinds:
            return self.found("voice_changed")
        mixed = Timeline(own.span for own in found if own.kind == "garbled").joined()
        return [own for own in found if own.kind not in _EDGES or not mixed.overlaps(own.span)]

    def found(self, kind: DefectKind) -> list[Defect]:
        suspicion = self.suspicion(kind)
        return list(suspicion.defects) if suspicion.score > thresholds()[kind] else []

    def suspicion(self, kind: DefectKind) -> Suspicion:
        if kind == "too_quiet":
            return self._too_quiet()
        if kind == "voice_changed":
            return self._other_voice()
        excused = Timeline(self.excuses).joined()
        return _pooled([(odds, own) for odds, own in self._suspects(kind) if not excused.overlaps(own.span)])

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

    def _was_stopped(self, speech: Span) -> bool:
        """Whether a sound of the caller's may have ended it."""
        since_s = max(speech.start - rules.BLIP_S, speech.end - rules.YIELD_WITHIN_S)
        return self.caller.overlaps(Span(since_s, speech.end + rules.BLIP_S))  # a breath comes first

    def _cuts(self) -> Iterator[tuple[float, Defect]]:
        for span, _, signs, *_ in self._stretches:
            if span.end < self.heard.end - rules.AT_ONCE_S and not self._was_stopped(span):
                last_words = Span(max(span.start, span.end - rules.SHORT_SOUND_S), span.end)
                yield signs["cut_off"], defect("cut_off", last_words)

    def _clipped_starts(self) -> Iterator[tuple[float, Defect]]:
        """After a short sound of the caller's, it is right to go on from the cut."""
        before: Span | None = None
        for span, _, signs, *_ in self._stretches:
            sound = (
                self.caller.last_begun_before(before.end + rules.BLIP_S)
                if before and self._was_stopped(before)
                else None
            )
            is_resumed = (
                sound
                and sound.duration < rules.SHORT_SOUND_S
                and self.caller.last_begun_before(span.start) == sound
            )
            if span.start > self.heard.start and not is_resumed:
                found = defect(
                    "clipped_start", Span(span.start, min(span.end, span.start + rules.SHORT_SOUND_S))
                )
                yield signs["clipped_start"], found._replace(due_to="cut_in" if sound else None)
            before = span

    def _wrong_speeds(self) -> Iterator[tuple[float, Defect]]:
        sounds = [*((own.span, own.speeds) for own in self._phrases), *self._listened.others]
        wrong = [speeds for _, speeds in sounds if speeds.argmax() not in PLAIN_SPEEDS]
        place = int(np.sum(wrong, axis=0).argmax()) if wrong else PLAIN_SPEEDS[0]
        for span, speeds in sounds if place not in PLAIN_SPEEDS else ():
            odds = float(speeds[place] - speeds[PLAIN_SPEEDS].max())
            yield odds, defect("wrong_speed", span)._replace(speed=round(SPEEDS[place], 2))

    def _too_quiet(self) -> Suspicion:
        """Whole replies, under its loudest or under what any voice should be."""
        replies = list(self._reply_levels())
        loud_db = max([self.usual_db, *(level_db for _, level_db in replies)])
        quiet = [
            defect("too_quiet", reply)._replace(under_db=round(loud_db - level_db))
            for reply, level_db in replies
            if loud_db - level_db > thresholds()["too_quiet"]
        ]
        return Suspicion(max((loud_db - level_db for _, level_db in replies), default=-inf), quiet)

    def _reply_levels(self) -> Iterator[tuple[Span, float]]:
        """Of the loudest word between two of the caller's turns, since fainter talk may be behind the agent.

        Over the caller's turn it may have lowered its voice, or be the caller's own echo.
        """
        spoken = Timeline(own.span for own in self._listened.stretches)
        turns = [
            own for own in self.caller if own.duration >= rules.SHORT_SOUND_S or not spoken.at(own.start)
        ]
        for gap in gaps(turns, Span(0, len(self.sound.levels) * FRAME_S)):
            if total(speech := crop(spoken, gap)) >= rules.SHORT_SOUND_S:
                levels = self.sound.levels[round(gap.start / FRAME_S) : round(gap.end / FRAME_S)]
                yield Span(speech[0].start, speech[-1].end), loudest_word_db(levels)

    def likeliest_change(self) -> Change:
        """The two groups of its phrases that sound least alike to the small network."""
        phrases = self._phrases
        if len(phrases) < 2:
            return Change(-inf, [], [])
        places = np.arange(len(phrases))
        # The new voice has all the phrases from some place on, or just one.
        is_new = np.concatenate([places >= places[1:, None], places == places[1:, None]]).astype(np.float32)
        sums = np.array([own.voices.sum(axis=0) for own in phrases])
        counts = np.array([len(own.voices) for own in phrases], np.float32)
        distances = 1 - np.einsum("ij,ij->i", unit(is_new @ sums), unit((1 - is_new) @ sums))
        scores = distances / np.sqrt(1 / (is_new @ counts) + 1 / ((1 - is_new) @ counts))
        best, spans = is_new[scores.argmax()], [own.span for own in phrases]
        old, new = list(compress(spans, 1 - best)), list(compress(spans, best))
        is_a_fault = min(total(old), total(new)) >= rules.LEAST_VOICE_S and self._is_unannounced(old, new)
        return Change(float(scores.max()), old, new) if is_a_fault else Change(-inf, [], [])

    def distance(self, change: Change) -> float:
        """Between its two voices, by the voice encoder."""
        if not change.new:
            return -inf
        old, new = (voice_in(self.sound.samples, self.sound.rate, side) for side in (change.old, change.new))
        return float(1 - old @ new)

    def _other_voice(self) -> Suspicion:
        """The voice encoder is slow, so it hears only a change that the small network suspects."""
        change = self.likeliest_change()
        if change.suspicion < thresholds()["voice_suspected"]:
            return Suspicion(-inf, [])
        return Suspicion(self.distance(change), [defect("voice_changed", change.new[0])])

    def _is_unannounced(self, old: Sequence[Span], new: Sequence[Span]) -> bool:
        """A notice answers nobody. After a transfer, a voice speaks unasked, late or after a tone."""
        spoken = Timeline(own.span for own in self._phrases)
        last, turn = spoken.last_begun_before(new[0].start), self.caller.last_begun_before(new[0].start)
        if not (last and turn) or turn.end < last.end - rules.STOPPING_S or old[-1] < self.caller[0]:
            return False
        if old[-1].start > new[0].start:  # the old voice comes back
            return True
        # The small network may have put the new voice's first phrase with the old.
        since = spoken.last_begun_before(last.start - rules.BLIP_S) or last
        is_late = new[0].start - turn.end >= rules.LIVE_DEAD_AIR_S
        return not (is_late or has_a_tone(self.sound.samples, self.sound.rate, Span(since.end, new[0].start)))
