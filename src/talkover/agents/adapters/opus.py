"""One unbroken Ogg Opus stream each way, at 24 kHz, through the codec that Moshi's server uses."""

from collections.abc import Iterable

import numpy as np

from talkover.audio.pcm import Pcm, to_float, to_pcm
from talkover.core.errors import missing_extra

RATE = 24_000
_SLICE = 1_024  # a few bytes can unpack into minutes, so decode little at a time


class OggOpus:
    def __init__(self) -> None:
        try:
            import sphn
        except ImportError:
            raise missing_extra("moshi", "Moshi's protocol") from None
        self._writer, self._reader = sphn.OpusStreamWriter(RATE), sphn.OpusStreamReader(RATE)

    def encode(self, frame: Pcm) -> bytes:
        """Takes 20 ms. Audio leaves in units of 40 ms, so every other answer holds none."""
        return bytes(self._writer.append_pcm(to_float(frame)))

    def decode(self, data: bytes) -> Iterable[Pcm]:
        for start in range(0, len(data), _SLICE):
            try:
                signal = self._reader.append_bytes(data[start : start + _SLICE])
            except ValueError as error:
                raise ValueError(f"its audio is not Ogg Opus ({error})") from None
            yield to_pcm(np.asarray(signal, np.float32))
