"""One window's responses and metrics, from a live call."""

import numpy as np

from talkover.audio.files import encode
from talkover.audio.pcm import Floats, to_float, to_pcm, to_samples
from talkover.audio.segments import SEGMENTER
from talkover.calls.log import ClearEntry, entries
from talkover.calls.recording import RATE, Recording
from talkover.core.spans import to_spans
from talkover.suites.listening.false_starts import measure_agent
from talkover.suites.listening.metrics import RULES, ListenerMetrics
from talkover.suites.listening.play import planned_call
from talkover.suites.suite import Call, Score

METHOD = f"{RULES},{SEGMENTER}"


class ListeningScore(Score):
    metrics: ListenerMetrics


def score_call(call: Call, recording: Recording) -> ListeningScore:
    speaker, signal = to_spans(planned_call(call)["speaker"]), _output(call, recording)
    clears = [entry["at_s"] for entry in entries(recording.events, ClearEntry) if entry["discarded_s"]]
    segments, moments, metrics = measure_agent(speaker, signal, clears=clears)
    return {"caller": speaker, "agent": segments, "moments": moments, "metrics": metrics}


def export_call(call: Call, recording: Recording) -> dict[str, bytes]:
    folder = "outputs" if call.repeat == 1 else f"outputs-r{call.repeat}"
    return {f"{folder}/{call.id}.wav": encode(to_pcm(_output(call, recording)), RATE, "WAV")}


def _output(call: Call, recording: Recording) -> Floats:
    return cut_or_pad(to_float(recording.agent), planned_call(call)["duration_s"])


def cut_or_pad(signal: Floats, duration_s: float) -> Floats:
    length = to_samples(duration_s, RATE)
    return np.pad(signal[:length], (0, max(0, length - len(signal))))
