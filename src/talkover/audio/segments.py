"""Silero's own speech segments, as its makers' `get_speech_timestamps` draws them: on its 32 ms grid."""

from talkover.audio import silero
from talkover.audio.pcm import Floats
from talkover.audio.silero import CHUNK, RATE
from talkover.core.spans import Span

MIN_SPEECH_S, MIN_SILENCE_S, PAD_S = 0.15, 0.25, 0.06  # LISTENER-BENCH's settings
SEGMENTER = f"silero-6.3@{silero.SHA256[:8]},speech={MIN_SPEECH_S}s,silence={MIN_SILENCE_S}s,pad={PAD_S}s"


def silero_segments(signal: Floats) -> list[Span]:
    """The segments of a 16 kHz signal, in seconds."""
    found: list[tuple[int, int]] = []
    start = quiet_since = None
    for chunk, probability in enumerate(silero.probabilities(signal).tolist()):
        at = chunk * CHUNK
        if probability >= silero.SPEECH_ABOVE:
            start, quiet_since = at if start is None else start, None
        elif start is not None and probability < silero.SILENCE_BELOW:
            quiet_since = quiet_since or at
            if at - quiet_since >= MIN_SILENCE_S * RATE:
                found.append((start, quiet_since))
                start = quiet_since = None
    if start is not None:
        found.append((start, len(signal)))
    pad = round(PAD_S * RATE)  # under half the least silence, so padded segments never meet
    return [
        Span(max(0, start - pad) / RATE, min(len(signal), end + pad) / RATE)
        for start, end in found
        if end - start > MIN_SPEECH_S * RATE
    ]
