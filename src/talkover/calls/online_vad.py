"""Detecting the agent's speech during a call, so that the caller can take turns with it.

It only drives the caller. Every figure comes from the finished recording.
"""

import numpy as np

from talkover.audio import silero
from talkover.audio.pcm import SILENCE_DB, Pcm, levels_db, to_float
from talkover.calls.playout import Playout
from talkover.core.spans import Span

_STEP_S = 0.01
_STEPS = 16
_BLOCK_S = _STEPS * _STEP_S  # five of Silero's chunks
_BLOCK = 5 * silero.CHUNK
_SOUND_DB = -55.0
_OVER_NOISE_DB = 8.0
_LOOK_AHEAD_S = 5.0
_SYLLABLES_DB = 8.0  # speech rises and falls by more than this within a block, and hiss does not
_CHECK_EVERY = 6  # blocks between runs of Silero, while the levels alone look like speech
_SILENT_LEVELS = [SILENCE_DB] * _STEPS
MAX_LAG_S = 0.11  # how long a block may wait to be classified; `sounding` looks back over two
REPLY_GAP_S = 0.5  # speech after a silence this long is a new reply


class OnlineVad:
    def __init__(self, playout: Playout) -> None:
        self.replies: list[Span] = []
        self.last_speech_s = 0.0
        self.next_block_s = _BLOCK_S - 1e-9  # when the next block is complete
        self._playout = playout
        self._silero: silero.Silero | None = None
        self._blocks = 0
        self._threshold_db = _SOUND_DB
        self._last_levels = _SILENT_LEVELS
        self._unvoiced_blocks = 2

    def update(self, now: float, *, hurried: bool = False) -> None:
        while now >= self.next_block_s:
            self._classify_block(self._blocks * _BLOCK_S, check=not (hurried or self._blocks % _CHECK_EVERY))
            self._blocks += 1
            self.next_block_s = (self._blocks + 1) * _BLOCK_S - 1e-9

    def speaking(self, now: float) -> bool:
        return (
            bool(self.replies) and now - self.last_speech_s < REPLY_GAP_S and self._has_sound(now - 0.03, now)
        )

    def sounding(self, now: float) -> bool:
        """Whether there was sound too recent to have been classified."""
        return self._has_sound(now - 2 * _BLOCK_S, now)

    def finished(self, now: float) -> bool:
        """Cekura's rule for a finished reply: no audio for 0.2 s, or no speech for 0.8 s and none queued."""
        if now - self.last_speech_s < (0.2 if now - self._playout.end_s >= 0.2 else 0.8):
            return False
        return not self._has_sound(now - 2 * _BLOCK_S, now + min(self._playout.queued_s(now), _LOOK_AHEAD_S))

    def _has_sound(self, start_s: float, end_s: float) -> bool:
        if start_s >= self._playout.end_s:
            return False
        levels = levels_db(self._playout.read(start_s, end_s), self._playout.rate // 100, remove_offset=True)
        return bool((levels > self._threshold_db).sum() >= 2)

    def _classify_block(self, start_s: float, *, check: bool) -> None:
        samples, levels = None, _SILENT_LEVELS
        if start_s < self._playout.end_s:
            samples = self._playout.read(start_s, start_s + _BLOCK_S)
            levels = levels_db(samples, len(samples) // _STEPS, remove_offset=True).tolist()[:_STEPS]
        if samples is None or max(levels) <= self._threshold_db:
            voiced, self._silero = False, None  # reset its state for the next sound
        else:
            voiced = self._is_voiced(samples, levels, check)
        if voiced:
            self._add_speech(start_s, self._last_levels + levels)
        elif self._unvoiced_blocks >= 2:  # the last block lay between two others without speech
            self._threshold_db = max(_SOUND_DB, sorted(self._last_levels)[_STEPS // 2] + _OVER_NOISE_DB)
        self._unvoiced_blocks = 0 if voiced else self._unvoiced_blocks + 1
        self._last_levels = levels

    def _is_voiced(self, samples: Pcm, levels: list[float], check: bool) -> bool:
        """Silero is most of a call's cost, so it runs only where the levels are ambiguous."""
        in_speech = not self._unvoiced_blocks
        if in_speech and max(levels) - min(levels) > _SYLLABLES_DB and not check:
            return True
        signal = to_float(samples)
        if len(signal) != _BLOCK:  # a rough resampling is enough for a decision, and has no delay
            at = np.arange(_BLOCK) * (len(signal) / _BLOCK)
            signal = np.interp(at, np.arange(len(signal)), signal).astype(np.float32)
        self._silero = self._silero or silero.Silero()
        return bool(
            self._silero.feed(signal).max() > (silero.SILENCE_BELOW if in_speech else silero.SPEECH_ABOVE)
        )

    def _add_speech(self, start_s: float, levels: list[float]) -> None:
        """`levels` cover the block before too, where the speech may have begun before Silero reacted."""
        loud = [step for step, level in enumerate(levels, -_STEPS) if level > self._threshold_db]
        speech = Span(start_s + loud[0] * _STEP_S, start_s + (loud[-1] + 1) * _STEP_S).rounded()
        if self.replies and speech.start - self.last_speech_s < REPLY_GAP_S:
            speech = Span(self.replies.pop().start, speech.end)
        self.replies.append(speech)
        self.last_speech_s = speech.end
