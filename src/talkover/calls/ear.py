"""What the caller can tell of the agent while the call goes on: enough to take turns with it.

It only steers the caller. Every figure comes from the finished recording.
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
_CHECK_EVERY = 6  # blocks, in case what goes on like speech is not
_NO_LEVELS = np.full(_STEPS, SILENCE_DB, np.float32)
REPLY_GAP_S = 0.5  # speech after a silence this long is a new reply


class Ear:
    def __init__(self, playout: Playout) -> None:
        self.replies: list[Span] = []
        self._playout = playout
        self._silero = silero.Silero()
        self._blocks = 0
        self._threshold_db = _SOUND_DB
        self._last_levels = _NO_LEVELS
        self._unvoiced_blocks = 2

    @property
    def last_speech_s(self) -> float:
        return self.replies[-1].end if self.replies else 0.0

    def listen(self, now: float) -> None:
        while (self._blocks + 1) * _BLOCK_S <= now + 1e-9:
            self._hear_block(self._blocks * _BLOCK_S)
            self._blocks += 1

    def speaking(self, now: float) -> bool:
        return bool(self.replies) and now - self.last_speech_s < REPLY_GAP_S and self._sound(now - 0.03, now)

    def sounding(self, now: float) -> bool:
        """Whether there was sound too recent to have been judged."""
        return self._sound(now - 2 * _BLOCK_S, now)

    def finished(self, now: float) -> bool:
        """Cekura's quiet: nothing queued for 0.2 s, or 0.8 s without speech and no sound to come."""
        if now - self.last_speech_s < (0.2 if now - self._playout.end_s >= 0.2 else 0.8):
            return False
        return not self._sound(now - 2 * _BLOCK_S, now + min(self._playout.queued_s(now), _LOOK_AHEAD_S))

    def _sound(self, start_s: float, end_s: float) -> bool:
        if start_s >= self._playout.end_s:
            return False
        levels = levels_db(self._playout.read(start_s, end_s), self._playout.rate // 100, remove_offset=True)
        return bool((levels > self._threshold_db).sum() >= 2)

    def _hear_block(self, start_s: float) -> None:
        samples, levels = self._playout.read(start_s, start_s + _BLOCK_S), _NO_LEVELS
        if np.count_nonzero(samples):
            levels = levels_db(samples, len(samples) // _STEPS, remove_offset=True)[:_STEPS]
        voiced = self._is_voiced(samples, levels.tolist())
        if voiced:
            self._add_speech(start_s, np.concatenate([self._last_levels, levels]) > self._threshold_db)
        elif self._unvoiced_blocks >= 2:  # the last block lay between two others without speech
            noise_db = float(np.sort(self._last_levels)[_STEPS // 2])
            self._threshold_db = max(_SOUND_DB, noise_db + _OVER_NOISE_DB)
        self._unvoiced_blocks = 0 if voiced else self._unvoiced_blocks + 1
        self._last_levels = levels

    def _is_voiced(self, samples: Pcm, levels: list[float]) -> bool:
        """The model is most of a call's cost, so it is asked only where the levels leave doubt."""
        in_speech = not self._unvoiced_blocks
        if max(levels) <= self._threshold_db:
            self._silero = silero.Silero()  # whatever sounds next is judged afresh
            return False
        if in_speech and max(levels) - min(levels) > _SYLLABLES_DB and self._blocks % _CHECK_EVERY:
            return True
        signal = to_float(samples)
        if len(signal) != _BLOCK:  # a rough resampling is enough for a verdict, and has no delay
            at = np.arange(_BLOCK) * (len(signal) / _BLOCK)
            signal = np.interp(at, np.arange(len(signal)), signal).astype(np.float32)
        return bool(
            self._silero.feed(signal).max() > (silero.SILENCE_BELOW if in_speech else silero.SPEECH_ABOVE)
        )

    def _add_speech(self, start_s: float, loud: np.typing.NDArray[np.bool_]) -> None:
        """`loud` covers the block before too, where the speech may have begun before Silero noticed."""
        if not loud[_STEPS:].any():
            return
        steps = np.flatnonzero(loud) - _STEPS
        speech = Span(start_s + int(steps[0]) * _STEP_S, start_s + int(steps[-1] + 1) * _STEP_S).rounded()
        if self.replies and speech.start - self.last_speech_s < REPLY_GAP_S:
            speech = Span(self.replies.pop().start, speech.end)
        self.replies.append(speech)
