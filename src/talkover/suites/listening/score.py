"""One window's responses and metrics, from a live call."""

import numpy as np

from talkover.audio.files import encode
from talkover.audio.pcm import Floats, Pcm, to_float, to_pcm, to_samples
from talkover.audio.segments import SEGMENTER, silero_segments
from talkover.audio.speech import Speech
from talkover.calls.log import ClearEntry, entries
from talkover.calls.recording import RATE, Recording
from talkover.core.spans import to_spans
from talkover.suites.listening.false_starts import measure_segments
from talkover.suites.listening.metrics import RULES, ListenerMetrics
from talkover.suites.listening.play import planned_call
from talkover.suites.suite import Call, CallMoments, Score
from talkover.timeline.call import CallTimeline
from talkover.timeline.from_live import Planted

METHOD = f"{RULES},{SEGMENTER}"


class ListeningMoments(CallMoments):
    metrics: ListenerMetrics


class ListeningScore(Score, ListeningMoments):
    pass


def planted(call: Call, recording: Recording) -> Planted:
    return Planted(to_spans(planned_call(call)["speaker"]))


def find_speech(call: Call, samples: Pcm) -> Speech:
    return Speech(silero_segments(_output(call, samples)), unclear=[])


def measure(call: Call, timeline: CallTimeline) -> ListeningMoments:
    clears = [entry["at_s"] for entry in entries(timeline.events, ClearEntry) if entry["discarded_s"]]
    window_s = to_samples(planned_call(call)["duration_s"], RATE) / RATE
    moments, metrics = measure_segments(
        timeline.caller, timeline.agent, window_s, timeline.cuts, clears=clears
    )
    return {"moments": moments, "metrics": metrics}


def export_call(call: Call, recording: Recording) -> dict[str, bytes]:
    folder = "outputs" if call.repeat == 1 else f"outputs-r{call.repeat}"
    return {f"{folder}/{call.id}.wav": encode(to_pcm(_output(call, recording.agent)), RATE, "WAV")}


def _output(call: Call, samples: Pcm) -> Floats:
    return cut_or_pad(to_float(samples), planned_call(call)["duration_s"])


def cut_or_pad(signal: Floats, duration_s: float) -> Floats:
    length = to_samples(duration_s, RATE)
    return np.pad(signal[:length], (0, max(0, length - len(signal))))
