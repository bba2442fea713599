"""Resemblyzer's voice encoder on onnxruntime: a clip's embedding lies near those of the same voice."""

import hashlib
import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from talkover.audio.pcm import Floats, Pcm, to_float, to_samples
from talkover.audio.runtime import open_model
from talkover.core.errors import InputError
from talkover.core.spans import Span, join

WEIGHTS = Path(__file__).parent / "data" / "resemblyzer-0.1.4.onnx"  # built by tools/build_voice_encoder.py
SHA256 = "6e1a15622c39c388462ebae175938b898b35e16f84782aafb7aac02992ae2454"
MELS, SIZE = 40, 256
HOP_S = 0.01
RATE = 8000  # every voice is compared in the telephone's band, however it was recorded

_LONGEST_CLIP_S, _GAP_S = 1.8, 0.2  # it was trained on clips of 1.6 s
_CLIPS_A_VOICE, _CLIPS_FOR_A_GLANCE = 10, 4
_WINDOW_S = 0.025
_MODEL_RATE = 16_000
_BATCH, _BLOCK = 32, 4096
_MEAN_POWER = 0.05  # of a mel band, in speech at -23 dBFS


@cache
def _load() -> Any:
    weights = WEIGHTS.read_bytes()
    if hashlib.sha256(weights).hexdigest() != SHA256:
        raise InputError(f"{WEIGHTS}: is damaged. Install talkover again.")
    return open_model(weights)


@cache
def _filters(bins: int) -> Floats:
    """Slaney's mel filters up to 8 kHz, for the first `bins` of the spectrum."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(_MODEL_RATE / 2000) / step, MELS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hz = np.arange(bins) / _WINDOW_S
    triangles = [np.interp(hz, edges[i : i + 3], [0, 2 / (edges[i + 2] - edges[i]), 0]) for i in range(MELS)]
    return np.array(triangles, np.float32).T


def mel_frames(signal: Floats, rate: int) -> Floats:
    """Power by band, in a row for each `HOP_S`."""
    signal, size = soxr.resample(signal, rate, RATE), round(_WINDOW_S * RATE)
    frames = sliding_window_view(np.pad(signal, size // 2), size)[:: round(HOP_S * RATE)]
    window = (np.hanning(size + 1)[:-1] * _MODEL_RATE / RATE).astype(np.float32)
    spectra = (np.fft.rfft(frames[at : at + _BLOCK] * window) for at in range(0, len(frames), _BLOCK))
    return np.concatenate([(s.real**2 + s.imag**2) @ _filters(size // 2 + 1) for s in spectra])


def embed(clips: Sequence[Floats]) -> Floats:
    """A unit vector for each clip of mel frames, whatever its level."""
    embeddings = np.zeros((len(clips), SIZE), np.float32)
    order = sorted(range(len(clips)), key=lambda i: len(clips[i]))
    for batch in (order[at : at + _BATCH] for at in range(0, len(order), _BATCH)):
        lengths = np.array([len(clips[i]) for i in batch], np.int32)
        mels = np.zeros((lengths.max(), len(batch), MELS), np.float32)
        for column, clip in enumerate(clips[i] for i in batch):
            mels[: len(clip), column] = clip * (_MEAN_POWER / (clip.mean() + 1e-12))
        (embeddings[batch],) = _load().run(None, {"mels": mels, "lengths": lengths})
    return unit(embeddings)


def voice_of(mels: Floats, speech: Sequence[Span]) -> Floats:
    """The embedding of one speaker, from the longest clips. Zeros if there is no speech."""
    clips = sorted(clips_of(speech), key=lambda clip: -clip.duration)[:_CLIPS_A_VOICE]
    return unit(embed([frames_in(mels, clip) for clip in clips]).sum(axis=0))


def voice_in(samples: Pcm, rate: int, speech: Sequence[Span]) -> Floats:
    """As `voice_of`, from a few clips that are spread over a long track."""
    parts = np.array_split(np.array(clips_of(speech)), _CLIPS_FOR_A_GLANCE)
    clips = [part[np.diff(part).argmax()] for part in parts if len(part)]  # the longest of each
    sounds = (samples[to_samples(start, rate) : to_samples(end, rate)] for start, end in clips)
    return unit(embed([mel_frames(to_float(sound), rate) for sound in sounds]).sum(axis=0))


def clips_of(speech: Sequence[Span]) -> list[Span]:
    return [clip for phrase in join(speech, _GAP_S) for clip in split(phrase, _LONGEST_CLIP_S)]


def split(span: Span, longest_s: float) -> list[Span]:
    """Into equal parts."""
    edges = np.linspace(span.start, span.end, max(1, math.ceil(span.duration / longest_s)) + 1)
    return [Span(start, end) for start, end in pairwise(edges.tolist())]


def frames_in(frames: Floats, span: Span) -> Floats:
    """At least one."""
    first = min(round(span.start / HOP_S), len(frames) - 1)
    return frames[first : max(first + 1, round(span.end / HOP_S))]


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))
    return scaled
