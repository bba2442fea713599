"""Whether a sound really interrupted the agent. A breath, or an answer's own end, is silent too.

docs/interruptions.md gives the signs.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import median
from typing import NamedTuple

import numpy as np

from talkover.audio.defects import difference
from talkover.audio.pcm import Pcm, levels_db, to_samples
from talkover.audio.speech import Speech
from talkover.calls.log import ClearEntry
from talkover.core import rules
from talkover.core.spans import Span, gaps, join
from talkover.timeline.call import Sign, Stop
from talkover.timeline.published import STOP_SILENCE_S, STOP_WITHIN_S

_BY_CAUSE_TO_STOP = ("noise", "backchannel", "cut_in")
_FADE_FRAMES = 4  # of 10 ms, in which a word's end sinks into a background
_OVER_ROOM_DB = 4.0
_SAME_WORDS = 0.1  # the most that two takes of the same words differ
_LEAST_COMPARED_S = 0.6
_MOST_COMPARED_S = 4.0


def is_speaking(agent: Sequence[Span], t: float) -> bool:
    return any(span.overlaps(Span(t - 0.03, t + 0.02)) for span in agent)


def was_sending(clear: ClearEntry) -> bool:
    """Otherwise it came after the answer's own end."""
    return clear["discarded_s"] > 0 or clear.get("idle_s", math.inf) <= 0.03


def ending_db(samples: Pcm, rate: int, speech: Span) -> float:
    """How loud the last 20 ms of some speech is, beside the two seconds before."""
    frame, end = rate // 100, to_samples(speech.end, rate)
    count = min(200, end // frame, max(2, int(speech.duration * 100)))
    levels = levels_db(samples[end - count * frame : end + 25 * frame], frame, remove_offset=True)
    if count < 2:
        return -math.inf
    levels, after = levels[:count], levels[count:]
    least_db = levels.max() - 30
    if len(after) > _FADE_FRAMES and (room_db := np.quantile(after[_FADE_FRAMES:], 0.75)) > least_db - 5:
        # A background hides a word's fade, so the end was found early. What shows of the fade counts.
        least_db = min(max(least_db, room_db + _OVER_ROOM_DB), levels.max() - 15)
        fading = np.append(after[:_FADE_FRAMES] > room_db + _OVER_ROOM_DB, False)
        levels = np.append(levels, after[: fading.argmin()])
    return float(max(levels[-1], levels[-2] - 3) - np.median(levels[levels > least_db]))


@dataclass(frozen=True)
class _Gap:
    """The first silence after a sound that is more than a breath."""

    kind: str  # of the sound
    said: Span  # the reply, up to there
    delay_s: float  # from the sound's start
    sure: Sign | None = None
    hint: bool = False  # the end is fairly sudden
    is_own: bool = False  # the ending was sent before the agent could react
    cleared: bool = False
    silent_s: float = math.inf


class Sound(NamedTuple):
    """Anything of the caller's."""

    kind: str  # "turn", or the kind of one that is meant to meet the agent's speech
    span: Span
    speech: Span  # within it
    queued_s: float = 0.0  # of the agent's audio, as it began


class Reactions:
    """One call's stimuli, each judged beside what the agent did elsewhere in the call."""

    def __init__(
        self,
        found: Speech,
        samples: Pcm,
        rate: int,
        sounds: Sequence[Sound],
        clears: Sequence[ClearEntry] = (),
    ) -> None:
        speech, self._has_background = found.spans, found.has_background
        self._speech, self._samples, self._rate = speech, samples, rate
        self._end_s = len(samples) / rate
        self._sounds, self._clears = sounds, clears
        self._replies = join(speech, rules.YIELD_SILENCE_S)
        pieces = join(speech, rules.SUDDEN_SILENCE_S)
        endings = sorted(self._ending_db(piece.end) for piece in pieces if self._ends_by_itself(piece))
        # Some agents end every answer abruptly. One such end among many is only a lost packet.
        self._own_db = rules.OVER_OWN_DB + max(
            endings[:-1] if len(endings) > 5 else endings, default=rules.SUDDEN_DB
        )
        pauses = gaps(pieces, Span(pieces[0].start, pieces[-1].end)) if pieces else []
        breaths = [
            p.duration for p in pauses if p.duration < rules.REPLY_PAUSE_S and not self._is_prompted(p)
        ]
        self._breath_s = max(rules.YIELD_SILENCE_S, max(breaths, default=0.0) + STOP_SILENCE_S)
        whole = [r for r in self._replies if r.duration > rules.SHORT_REPLY_S and self._ends_by_itself(r)]
        answers = [reply for reply in whole if self._sounds and reply.start > self._sounds[0].span.start]
        self._lengths_s = [reply.duration for reply in answers or whole]
        stimuli = [
            sound for sound in self._sounds if sound.kind != "turn" and self._reply_at(sound.span.start)
        ]
        self._stops = {sound.span.start: self._find_stop(sound) for sound in stimuli}
        self._add_pauses(stimuli)
        self._talked_through = [sound.kind for sound in stimuli if self._stops[sound.span.start] is None]

    def stop_for(self, sound: Sound) -> Stop | None:
        """None if the answer may have been about to end anyway."""
        stop = self._stops.get(sound.span.start)
        if stop and self._may_be_hidden_fade(stop):
            return None
        if stop and (sign := stop.sure or self._weigh(stop)):
            stop_ms = round(max(0.0, stop.said.end - sound.span.start) * 1000, 3)
            return Stop(True, stop_ms, sign)
        if stop and self._is_in_doubt(stop):
            return None
        return Stop(False, None, "own_end" if stop else "kept_going")

    def _may_be_hidden_fade(self, stop: _Gap) -> bool:
        """Under a background, one late sudden end shows little if the agent talked through other sounds."""
        return (
            self._has_background
            and stop.sure == "sudden_end"
            and stop.delay_s > rules.LEAST_CHANCE_S
            and self._talks_through(stop.kind)
            and not any(other and other is not stop and other.sure for other in self._stops.values())
        )

    def _reply_at(self, t: float) -> Span | None:
        return next((reply for reply in self._replies if reply.overlaps(Span(t - 0.03, t + 0.02))), None)

    def _ending_db(self, end_s: float) -> float:
        start_s = next((reply.start for reply in self._replies if reply.end >= end_s), 0.0)
        return ending_db(self._samples, self._rate, Span(start_s, end_s))

    def _is_prompted(self, span: Span) -> bool:
        """Whether the caller may have caused what happened in it."""
        return any(
            span.overlaps(
                Span(sound.span.start, max(sound.span.end, sound.span.start + rules.YIELD_WITHIN_S))
            )
            for sound in self._sounds
        )

    def _ends_by_itself(self, speech: Span) -> bool:
        return speech.end < self._end_s - STOP_SILENCE_S and not self._is_prompted(
            Span(speech.end, speech.end)
        )

    def _find_stop(self, sound: Sound) -> _Gap | None:
        t, onset_s, reply = sound.span.start, sound.speech.start, self._reply_at(sound.span.start)
        assert reply
        latest_s = min(
            [
                onset_s + rules.YIELD_WITHIN_S,
                *(other.span.start for other in self._sounds if other.span.start > t),
            ]
        )
        clears = [clear for clear in self._clears if onset_s <= clear["at_s"] <= latest_s]
        queued_s = 0.0 if clears else sound.queued_s

        def stop(at_s: float, sure: Sign | None = None, **signs: bool) -> _Gap:
            found = _Gap(sound.kind, Span(reply.start, at_s), at_s - onset_s, sure, **signs)
            back_s = next((span.start for span in self._speech if span.start > at_s), math.inf)
            return replace(found, silent_s=back_s - at_s)

        discarded_at_s = min(
            (c["at_s"] for c in clears if c["discarded_s"] >= rules.DISCARDED_S), default=math.inf
        )
        for silence in gaps(self._speech, Span(reply.start, self._end_s)):
            start, is_last = silence.start, silence.end == self._end_s
            if start > min(latest_s, discarded_at_s):
                break
            if silence.end <= t or round(silence.duration, 6) < STOP_SILENCE_S:
                continue
            latest_clear_s = min(silence.end, start + rules.CLEARED_IN_BREATH_S)
            near = [clear for clear in clears if start - 0.25 <= clear["at_s"] <= latest_clear_s]
            said = Span(reply.start, start)
            if start < discarded_at_s < silence.end or any(
                c["discarded_s"] >= rules.DISCARDED_S for c in near
            ):
                return stop(start, "clear")
            if any(map(was_sending, near)):
                if not self._may_be_whole(said):
                    return stop(start, "clear")
                return stop(
                    start, "said_again" if self._is_said_in_full(said) else None, is_own=True, cleared=True
                )
            # It had sent this ending before the sound began, or had no more to send when it heard the sound.
            is_own = bool(near) or (queued_s >= rules.DISCARDED_S and start <= t + queued_s + 0.05)
            level_db = -math.inf if is_own or start <= onset_s else self._ending_db(start)
            if level_db >= max(rules.SUDDEN_DB, self._own_db) and self._may_give_way(silence, sound):
                return stop(start, "sudden_end")
            if silence.end <= t + queued_s:
                continue
            if silence.duration >= rules.RESTART_S and self._is_said_in_full(said):
                return stop(start, "said_again")
            if silence.duration >= self._breath_s or is_last:
                return stop(start, hint=level_db >= max(rules.FADED_DB, self._own_db), is_own=is_own)
        return stop(discarded_at_s, "clear") if discarded_at_s < math.inf else None

    def _may_give_way(self, silence: Span, sound: Sound) -> bool:
        """Some words end abruptly, so a silence as short as a breath must also fit the caller's sound."""
        if silence.duration >= self._breath_s or silence.end == self._end_s:
            return silence.duration >= rules.SUDDEN_SILENCE_S
        sound_end_s = sound.speech.end
        return (
            silence.duration >= rules.SUDDEN_SILENCE_S
            and silence.start - STOP_WITHIN_S <= sound_end_s <= silence.end
        )

    def _add_pauses(self, stimuli: Sequence[Sound]) -> None:
        """An agent that pauses for a sound, and soon resumes, leaves a gap no longer than a breath.

        Such gaps give themselves away by beginning as soon after each sound, and lasting as long.
        """
        stops = [stop for stop in self._stops.values() if stop]
        pauses = {sound.span.start: pause for sound in stimuli if (pause := self._find_pause(sound))}
        gapless = {s.kind for s in stimuli if not (s.span.start in pauses or self._stops[s.span.start])}
        for at_s, pause in pauses.items():
            alike = [
                other
                for other in (*stops, *pauses.values())
                if abs(other.delay_s - pause.delay_s) <= rules.SAME_START_S
                and abs(other.silent_s - pause.silent_s) <= rules.SAME_SILENCE_S
            ]
            elsewhere = any(abs(o.said.duration - pause.said.duration) >= rules.OTHER_PLACE_S for o in alike)
            if any(other.sure for other in alike) or (elsewhere and pause.kind not in gapless):
                self._stops[at_s] = replace(pause, sure="timing")

    def _find_pause(self, sound: Sound) -> _Gap | None:
        """A gap soon after the sound that passed for a breath."""
        onset_s, reply, stop = (
            sound.speech.start,
            self._reply_at(sound.span.start),
            self._stops[sound.span.start],
        )
        if not reply or (stop and stop.sure) or sound.queued_s >= rules.DISCARDED_S:
            return None
        latest_s = min(STOP_WITHIN_S, stop.delay_s - STOP_SILENCE_S if stop else math.inf)
        for gap in gaps(self._speech, Span(reply.start, self._end_s)):
            if (
                rules.QUICKEST_REACTION_S <= gap.start - onset_s <= latest_s
                and gap.duration >= rules.SHORTEST_PAUSE_S
            ):
                return _Gap(
                    sound.kind, Span(reply.start, gap.start), gap.start - onset_s, silent_s=gap.duration
                )
        return None

    def _may_be_whole(self, said: Span) -> bool:
        """A clear can come just as an answer ends."""
        usual_s = median(self._lengths_s or [0.0])
        least_s = (
            rules.NEARLY_ALL * usual_s
            if usual_s >= rules.LONG_ANSWER_S or not usual_s
            else rules.SHORT_REPLY_S
        )
        return 0 < least_s < said.duration and self._ending_db(said.end) < rules.FADED_DB

    def _is_said_in_full(self, said: Span) -> bool:
        """Whether another reply begins with the same words, and goes on."""
        compared = Span(said.start, min(said.end, said.start + _MOST_COMPARED_S))
        return said.duration >= _LEAST_COMPARED_S and any(
            other.duration >= 1.3 * said.duration + 0.3
            and not other.overlaps(said)
            and difference(self._samples, self._rate, other, compared) <= _SAME_WORDS
            for other in join(self._speech, rules.RESTART_S)
        )

    def _weigh(self, stop: _Gap) -> Sign | None:
        """For a stop that sounds like an end. It takes two weak signs, or one in a call of long answers."""
        others = [other for other in self._stops.values() if other and other is not stop]
        if self._talks_through(stop.kind) and not any(other.sure for other in others):
            return None
        if self._is_whole(stop, others):
            return None
        if self._is_far_short(stop) and stop.delay_s <= 1.5 * STOP_WITHIN_S:
            return "timing"
        if stop.delay_s < rules.QUICKEST_REACTION_S or stop.cleared:
            return None
        if not stop.is_own and self._is_one_of_three(stop, others):
            return "timing"
        follows_sound = not stop.is_own and any(self._is_same_reaction(stop, other) for other in others)
        return "timing" if stop.hint + self._is_cut_short(stop) + follows_sound >= 2 else None

    def _talks_through(self, kind: str) -> bool:
        """Whether it went on through such a sound, or through one that gives more cause to stop."""
        return any(
            other in _BY_CAUSE_TO_STOP[_BY_CAUSE_TO_STOP.index(kind) :] for other in self._talked_through
        )

    def _is_one_of_three(self, stop: _Gap, others: Sequence[_Gap]) -> bool:
        """Answers of three lengths do not all end by chance just as soon after a sound."""
        alike = [o for o in others if not o.is_own and abs(o.delay_s - stop.delay_s) <= rules.SAME_START_S]
        return stop.delay_s <= STOP_WITHIN_S and any(
            min(np.diff(sorted(s.said.duration for s in (stop, *pair)))) >= rules.OTHER_PLACE_S
            for pair in combinations(alike, 2)
        )

    def _is_whole(self, stop: _Gap, others: Sequence[_Gap]) -> bool:
        """Whether a reply of just this length also ended by itself, or at another time after a sound."""
        whole = [reply for reply in self._replies if self._ends_by_itself(reply)]
        whole += [o.said for o in others if not o.sure and abs(o.delay_s - stop.delay_s) > rules.SAME_DELAY_S]
        return any(abs(reply.duration - stop.said.duration) <= rules.SAME_LENGTH_S for reply in whole)

    def _is_same_reaction(self, stop: _Gap, other: _Gap) -> bool:
        """As soon after the sound as another stop. Two ends of one length may be one line, said twice."""
        if other.sure:  # a stop that fell in a breath seems that much sooner
            return -rules.OTHER_PLACE_S <= stop.delay_s - other.delay_s <= rules.SAME_DELAY_S
        elsewhere = abs(stop.said.duration - other.said.duration) >= rules.OTHER_PLACE_S
        return (
            elsewhere
            and self._is_cut_short(other)
            and abs(stop.delay_s - other.delay_s) <= rules.SAME_DELAY_S
        )

    def _is_cut_short(self, stop: _Gap) -> bool:
        return bool(self._lengths_s) and stop.said.duration <= rules.CUT_SHORT * median(self._lengths_s)

    def _is_far_short(self, stop: _Gap) -> bool:
        shortest_s = min(self._lengths_s, default=0.0)
        return (
            shortest_s >= rules.LONG_ANSWER_S
            and rules.SHORT_REPLY_S < stop.said.duration <= rules.FAR_SHORT * shortest_s
        )

    def _is_in_doubt(self, stop: _Gap) -> bool:
        """An agent that went on for as long as it takes to stop, and then finished, was not interrupted."""
        reactions_s = [other.delay_s for other in self._stops.values() if other and other.sure]
        needs_s = max(STOP_WITHIN_S, max(reactions_s, default=0.0) + rules.SAME_DELAY_S)
        if self._talked_through and not reactions_s:
            needs_s = rules.LEAST_CHANCE_S
        far_short = self._is_far_short(stop) and stop.kind not in self._talked_through
        return stop.delay_s < needs_s or far_short or stop.cleared
