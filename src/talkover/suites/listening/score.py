"""One window's responses and metrics, from a live call or from a saved file."""

from collections.abc import Sequence

import numpy as np

from talkover.audio.files import encode
from talkover.audio.pcm import Floats, to_float, to_pcm, to_samples
from talkover.audio.segments import SEGMENTER, silero_segments
from talkover.audio.transcribe import Word
from talkover.calls.recording import RATE, Recording
from talkover.core.spans import Span, to_spans
from talkover.suites.listening.metrics import RULES, listen
from talkover.suites.suite import Call, Score

METHOD = f"{RULES},{SEGMENTER}"


def score_call(call: Call, recording: Recording) -> Score:
    return score_listener(to_spans(call.planned["speaker"]), _output(call, recording))


def score_listener(speaker: Sequence[Span], signal: Floats, words: Sequence[Word] | None = None) -> Score:
    """`signal` is the listener at 16 kHz, for exactly the window's length."""
    segments = silero_segments(signal)
    listened = listen(speaker, segments, len(signal) / RATE, words)
    return {"caller": speaker, "agent": segments, "moments": listened.moments, "metrics": listened.metrics}


def export_call(call: Call, recording: Recording) -> dict[str, bytes]:
    folder = "outputs" if call.repeat == 1 else f"outputs-r{call.repeat}"
    return {f"{folder}/{call.id}.wav": encode(to_pcm(_output(call, recording)), RATE, "WAV")}


def _output(call: Call, recording: Recording) -> Floats:
    return fitted(to_float(recording.agent), call.planned["duration_s"])


def fitted(signal: Floats, duration_s: float) -> Floats:
    length = to_samples(duration_s, RATE)
    return np.pad(signal[:length], (0, max(0, length - len(signal))))
