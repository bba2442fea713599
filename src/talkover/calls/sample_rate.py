"""Detecting a wrongly declared sample rate, from how fast a steady stream's samples arrive."""

_RATES = (8_000, 11_025, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)
_STEADY_S = 1.5
_MAX_GAP_S = 0.25
_JITTER_S = 0.04
_TOLERANCE = 0.02


def nearest_rate(hz: float) -> int:
    return min(_RATES, key=lambda known: abs(known - hz))


def rates_near(rate: int) -> list[int]:
    """It, and any that a voice's pitch cannot tell from it."""
    return [rate, *(known for known in _RATES if known != rate and 0.9 < known / rate < 1.1)]


class SampleRateCheck:
    def __init__(self) -> None:
        self._arrivals: list[tuple[float, int]] = []  # when each chunk came, and the samples before it
        self._samples = 0
        self._reported = False

    def add(self, samples: int, rate: int, now: float) -> int | None:
        """Record a chunk. Gives the likely true rate once, when it is found to differ from `rate`."""
        if self._reported or not samples:
            return None
        if self._arrivals and now - self._arrivals[-1][0] > _MAX_GAP_S:
            self._arrivals.clear()
        if not self._arrivals or now - self._arrivals[-1][0] > 0.002:  # a burst counts as one chunk
            self._arrivals.append((now, self._samples))
        self._samples += samples
        if now - self._arrivals[0][0] < _STEADY_S:
            return None
        arrivals, self._arrivals = self._arrivals[1:], []  # the first chunk is often sent early
        (start, first), (end, last) = arrivals[0], arrivals[-1]
        measured = (last - first) / (end - start)
        likely = nearest_rate(measured)
        steady = all(abs(t - start - (count - first) / measured) <= _JITTER_S for t, count in arrivals)
        self._reported = (
            steady and abs(measured / likely - 1) <= _TOLERANCE and abs(likely / rate - 1) > 2 * _TOLERANCE
        )
        return likely if self._reported else None
