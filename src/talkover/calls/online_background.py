"""Noticing a background behind the agent during a call, and the levels that its voice must then pass."""

from collections import deque
from itertools import islice

# Lengths are in the VAD's blocks of 160 ms, and a block's peak is the level that 20 ms of it reach.
_USUAL_VOICE_DB = -14.0  # assumed once the line has had unbroken sound for longer than a greeting takes
_GREETING_BLOCKS = 50
_SIGNS = ((5, 16.0), (15, 8.0))  # sound for this long, and this many dB under the voice, is a background
_SILENT_BLOCKS = 13  # a silence this long shows that there is none,
_TRUSTED_BLOCKS = 190  # for this long
_HISTORY_BLOCKS = 64


class OnlineBackground:
    def __init__(self) -> None:
        self.present = False
        self.ruled_out = False
        self.start_db = self.sound_db = 0.0  # while it is present: to start speech, and to carry it on
        self._peaks: deque[float] = deque(maxlen=_HISTORY_BLOCKS)  # while it is present, only its own
        self._blocks = self._silent_blocks = 0
        self._ruled_out_until = -1

    def add(self, peak_db: float, voice_db: float, *, silent: bool, speech: bool) -> bool:
        """Take in a block, given the voice's peak so far. Gives whether it showed up a background."""
        self._blocks += 1
        self._silent_blocks = self._silent_blocks + 1 if silent else 0
        if self._silent_blocks >= _SILENT_BLOCKS:
            self._ruled_out_until, self.present = self._blocks + _TRUSTED_BLOCKS, False
        self.ruled_out = self._blocks <= self._ruled_out_until
        if self._ruled_out_until < 0 and len(self._peaks) > _GREETING_BLOCKS:
            voice_db = max(voice_db, _USUAL_VOICE_DB)
        if self.present:
            if not (speech or silent):
                self._peaks.append(peak_db)
                self._set_levels(voice_db)
            return False
        if silent or self.ruled_out:
            self._peaks.clear()
            return False
        self._peaks.append(peak_db)
        for blocks, under_db in _SIGNS:
            latest = list(islice(reversed(self._peaks), blocks))
            if len(latest) == blocks and max(latest) < voice_db - under_db:
                self.present, self._peaks = True, deque(latest, _HISTORY_BLOCKS)
                self._set_levels(voice_db)
                return True
        return False

    def _set_levels(self, voice_db: float) -> None:
        high_db = sorted(self._peaks)[len(self._peaks) * 9 // 10]
        self.sound_db = min(high_db + 1, voice_db - 13)
        self.start_db = min(max(high_db + 6, voice_db - 17), voice_db - 7)
