"""Detecting the agent's speech during a call, so that the caller can take turns with it.

It only drives the caller. Every figure comes from the finished recording.
"""

import numpy as np

from talkover.audio import silero
from talkover.audio.pcm import SILENCE_DB, Pcm, levels_db, to_float
from talkover.audio.speech import blip_db
from talkover.audio.tones import are_tones
from talkover.audio.voiced import STANDARD_DB
from talkover.calls.online_background import OnlineBackground
from talkover.calls.playout import Playout
from talkover.core.rules import BLIP_S, REPLY_GAP_S
from talkover.core.spans import Span

_STEP_S = 0.01
_STEPS = 16
_BLOCK_S = _STEPS * _STEP_S  # five of Silero's chunks
_BLOCK = 5 * silero.CHUNK
_SOUND_DB, _FAINTEST_DB = -55.0, -75.0  # speech passes the first, and a quiet agent's the second
_SOUND_UNDER_VOICE_DB = 30.0
_QUIET_VOICE_DB = -35.0  # a voice whose peak is lower is amplified for Silero
_FORGET_DB = 0.1  # for each block of speech, so that a loud announcement does not set the voice's level
_HIDDEN_S = 0.2  # how much longer a gap seems when a background hides the ends of the words
_WEAK_S = 0.9  # over a background, speech is this long at most without a strong syllable
_OVER_NOISE_DB = 8.0
_LOOK_AHEAD_S = 5.0
_SYLLABLES_DB = 8.0  # speech rises and falls by more than this within a block, and hiss does not
_CHECK_EVERY = 6  # blocks between runs of Silero, while the levels alone look like speech
_SILENT_LEVELS = [SILENCE_DB] * _STEPS
TONE_KNOWN_S = 2 * _BLOCK_S  # after its start has passed for speech
MAX_LAG_S = 0.11  # how long a block may wait to be classified; `sounding` looks back over two


class OnlineVad:
    def __init__(self, playout: Playout) -> None:
        self.replies: list[Span] = []
        self.last_speech_s = 0.0
        self.next_block_s = _BLOCK_S - 1e-9  # when the next block is complete
        self._playout = playout
        self._silero: silero.Silero | None = None
        self._blocks = 0
        self._background = OnlineBackground()
        self._provisional: list[tuple[float, list[float]]] = []  # speech that may yet prove to be background
        self._voice_db = self._noise_db = SILENCE_DB  # the voice's peak, and the latest noise's median
        self._set_thresholds()
        self._last_strong_s = 0.0
        self._last_levels = _SILENT_LEVELS
        self._unvoiced_blocks = 2
        self._in_a_tone = False

    def update(self, now: float, *, hurried: bool = False) -> None:
        while now >= self.next_block_s:
            self._classify_block(self._blocks * _BLOCK_S, check=not (hurried or self._blocks % _CHECK_EVERY))
            self._blocks += 1
            self.next_block_s = (self._blocks + 1) * _BLOCK_S - 1e-9

    def speaking(self, now: float) -> bool:
        in_reply = bool(self.replies) and now - self.last_speech_s < REPLY_GAP_S
        return in_reply and self._has_sound(now - 0.03, now, self._sound_db)

    def sounding(self, now: float) -> bool:
        """Whether there was sound too recent to have been classified."""
        return self._has_sound(now - 2 * _BLOCK_S, now, self._start_db)

    def finished(self, now: float) -> bool:
        """Cekura's rule for a finished reply: no audio for 0.2 s, or no speech for 0.8 s and none queued."""
        quiet_s = 0.8 + _HIDDEN_S if self._background.present else 0.8
        if now - self.last_speech_s < (0.2 if now - self._playout.end_s >= 0.2 else quiet_s):
            return False
        until_s = now + min(self._playout.queued_s(now), _LOOK_AHEAD_S)
        return not self._has_sound(now - 2 * _BLOCK_S, until_s, self._start_db)

    def _has_sound(self, start_s: float, end_s: float, threshold_db: float) -> bool:
        if start_s >= self._playout.end_s:
            return False
        levels = levels_db(self._playout.read(start_s, end_s), self._playout.rate // 100, remove_offset=True)
        return bool((levels > threshold_db).sum() >= 2)

    def _classify_block(self, start_s: float, *, check: bool) -> None:
        samples, levels = None, _SILENT_LEVELS
        if start_s < self._playout.end_s:
            samples = self._playout.read(start_s, start_s + _BLOCK_S)
            levels = levels_db(samples, len(samples) // _STEPS, remove_offset=True).tolist()[:_STEPS]
        if samples is None or max(levels) <= self._quiet_db:
            self._in_a_tone = False
        elif self._is_a_tone(start_s, samples):
            samples, levels = None, _SILENT_LEVELS  # or it would pass for the line's noise
        ordered = sorted(levels)
        if samples is None or not self._is_loud_enough(start_s, ordered):
            voiced, self._silero = False, None  # reset its state for the next sound
        else:
            voiced = self._is_voiced(samples, ordered, check)
        if voiced:
            self._voice_db = max(self._voice_db - _FORGET_DB, ordered[-4])
            self._set_thresholds()
            self._add_speech(start_s, self._last_levels + levels)
            if not (self._background.present or self._background.ruled_out):
                self._provisional.append((start_s, self._last_levels + levels))
        elif self._unvoiced_blocks >= 2:  # the last block lay between two others without speech
            self._noise_db = sorted(self._last_levels)[_STEPS // 2]
        silent, near = ordered[-2] <= self._quiet_db, start_s - self.last_speech_s < _BLOCK_S
        appeared = self._background.add(ordered[-2], self._voice_db, silent=silent, speech=near)
        self._set_thresholds()
        if appeared:
            self._revise_replies()
        if appeared or self._background.ruled_out:
            self._provisional.clear()
        self._unvoiced_blocks = 0 if voiced else self._unvoiced_blocks + 1
        self._last_levels = levels

    def _is_a_tone(self, start_s: float, samples: Pcm) -> bool:
        """Also in the block in which one ends. That in which it began may have passed for speech."""
        was_a_tone, self._in_a_tone = self._in_a_tone, False
        is_in_a_reply = bool(self.replies) and self.replies[-1].start < start_s - 2 * _BLOCK_S
        if is_in_a_reply and not self._unvoiced_blocks:
            return False
        self._in_a_tone = bool(are_tones(samples[None], self._playout.rate)[0])
        if self._in_a_tone and self.replies and not is_in_a_reply:
            self.replies.pop()
            self.last_speech_s = self.replies[-1].end if self.replies else 0.0
            self._provisional = [own for own in self._provisional if own[0] < start_s - 2 * _BLOCK_S]
        return self._in_a_tone or was_a_tone

    def _set_thresholds(self) -> None:
        self._quiet_db = min(_SOUND_DB, max(_FAINTEST_DB, self._voice_db - _SOUND_UNDER_VOICE_DB))
        if self._background.present:
            self._start_db, self._sound_db = self._background.start_db, self._background.sound_db
            self._blip_db = self._voice_db - 10
        else:
            self._start_db = self._sound_db = max(self._quiet_db, self._noise_db + _OVER_NOISE_DB)
            self._blip_db = blip_db(self._voice_db)

    def _is_loud_enough(self, start_s: float, ordered: list[float]) -> bool:
        if not self._background.present:
            return ordered[-1] > self._sound_db
        in_reply = bool(self.replies) and start_s - self._last_strong_s < _WEAK_S
        if ordered[-3] > self._start_db:
            self._last_strong_s = start_s
        return ordered[-3] > (self._sound_db if in_reply else self._start_db)

    def _is_voiced(self, samples: Pcm, ordered: list[float], check: bool) -> bool:
        """Silero is most of a call's cost, so it runs only where the levels are ambiguous."""
        in_speech = not self._unvoiced_blocks
        if in_speech and ordered[-1] - ordered[0] > _SYLLABLES_DB and not check:
            return True
        signal = to_float(samples)
        if len(signal) != _BLOCK:  # a rough resampling is enough for a decision, and has no delay
            at = np.arange(_BLOCK) * (len(signal) / _BLOCK)
            signal = np.interp(at, np.arange(len(signal)), signal).astype(np.float32)
        if (peak_db := max(self._voice_db, ordered[-1])) < _QUIET_VOICE_DB:
            signal *= 10 ** ((STANDARD_DB - peak_db) / 20)
        self._silero = self._silero or silero.Silero()
        return bool(
            self._silero.feed(signal).max() > (silero.SILENCE_BELOW if in_speech else silero.SPEECH_ABOVE)
        )

    def _add_speech(self, start_s: float, levels: list[float]) -> None:
        """`levels` cover the block before too, where the speech may have begun before Silero reacted."""
        loud = [step for step, level in enumerate(levels, -_STEPS) if level > self._sound_db]
        if not loud:
            return
        speech = Span(start_s + loud[0] * _STEP_S, start_s + (loud[-1] + 1) * _STEP_S).rounded()
        gap_s = REPLY_GAP_S + _HIDDEN_S if self._background.present else REPLY_GAP_S
        if self.replies and speech.start - self.last_speech_s < gap_s:
            speech = Span(self.replies.pop().start, speech.end)
        elif len(loud) * _STEP_S < BLIP_S and max(levels) < self._blip_db:
            return
        elif self._background.present:  # it may have been loud just before, so find where the voice rose
            first = next((step for step in loud if levels[step + _STEPS] > self._start_db), loud[0])
            while earlier := [step for step in loud if first - 3 <= step < first]:
                first = earlier[0]
            speech = Span(start_s + first * _STEP_S, speech.end).rounded()
        self.replies.append(speech)
        self.last_speech_s = speech.end

    def _revise_replies(self) -> None:
        """Judge again what was taken for speech before the background was noticed."""
        if not self._provisional:
            return
        since_s = self._provisional[0][0]
        self.replies[:] = [reply for reply in self.replies if reply.end <= since_s]
        self.last_speech_s = self.replies[-1].end if self.replies else 0.0
        for start_s, levels in self._provisional:
            if self._is_loud_enough(start_s, sorted(levels[_STEPS:])):
                self._add_speech(start_s, levels)
