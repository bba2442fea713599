"""Mono 16-bit samples: conversion, resampling, levels and G.711."""

import math

import numpy as np
import soxr
from numpy.typing import NDArray

Pcm = NDArray[np.int16]
Floats = NDArray[np.float32]

SILENCE_DB = -90.0
_PER_STEP = np.float32(1 / 32768)
_SILENCE_POWER = np.float32(10 ** (SILENCE_DB / 10))


def to_samples(seconds: float, rate: int) -> int:
    """Halves round up: the built-in rounding would send them to the even side."""
    return math.floor(seconds * rate + 0.5)


def to_float(samples: Pcm) -> Floats:
    return np.multiply(samples, _PER_STEP, dtype=np.float32)


def to_pcm(signal: NDArray[np.floating]) -> Pcm:
    scaled = signal * 32768
    np.rint(scaled, out=scaled)  # in place, since fresh memory costs more than the arithmetic
    pcm: Pcm = scaled.clip(-32768, 32767, out=scaled).astype(np.int16)
    return pcm


def resample(samples: Pcm, rate: int, to_rate: int) -> Pcm:
    """Resample a whole signal, with no delay. Never use it on a stream's chunks."""
    if rate == to_rate or not len(samples):
        return samples
    # In floats, because soxr dithers 16-bit output, which is neither silent nor repeatable.
    return to_pcm(soxr.resample(to_float(samples), rate, to_rate))


def levels_db(samples: Pcm, frame: int, *, remove_offset: bool = False) -> Floats:
    """The RMS of each whole frame of `frame` samples in dBFS, held at -90 or above."""
    frames = to_float(samples[: len(samples) // frame * frame]).reshape(-1, frame)
    if remove_offset:
        frames -= np.add.reduce(frames, axis=1, keepdims=True) / frame  # `mean` is slow on small arrays
    power = np.einsum("ij,ij->i", frames, frames) / frame
    levels: Floats = 10 * np.log10(np.maximum(power, _SILENCE_POWER))
    return levels


def runs(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The start and the end (exclusive) of each run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _mulaw_tables() -> tuple[NDArray[np.uint8], Pcm]:
    code = ~np.arange(256) & 0xFF
    size = ((((code & 0x0F) << 3) + 0x84) << ((code >> 4) & 7)) - 0x84
    decode = np.where(code & 0x80, -size, size).astype(np.int16)

    value = np.arange(65536).astype(np.int16).astype(np.int64) >> 2  # G.711 takes 14 bits
    biased = np.abs(value).clip(max=8158) + 33
    segment = np.log2(biased).astype(np.int32) - 5
    encode = ((segment << 4) | ((biased >> (segment + 1)) & 0x0F)) ^ np.where(value < 0, 0x7F, 0xFF)
    return encode.astype(np.uint8), decode


_TO_MULAW, _FROM_MULAW = _mulaw_tables()


def to_mulaw(samples: Pcm) -> bytes:
    return _TO_MULAW.take(samples.view(np.uint16)).tobytes()


def from_mulaw(data: bytes) -> Pcm:
    return _FROM_MULAW.take(np.frombuffer(data, np.uint8))


def _alaw_tables() -> tuple[NDArray[np.uint8], Pcm]:
    code = np.arange(256) ^ 0x55
    segment = (code >> 4) & 7
    size = (((code & 0x0F) << 4) + np.where(segment, 0x108, 8)) << np.maximum(segment - 1, 0)
    decode = np.where(code & 0x80, size, -size).astype(np.int16)

    value = np.arange(65536).astype(np.int16).astype(np.int64) >> 3  # A-law takes 13 bits
    size = np.where(value < 0, ~value, value)
    segment = np.log2(np.maximum(size, 16)).astype(np.int64) - 4
    encode = ((segment << 4) | ((size >> np.maximum(segment, 1)) & 0x0F)) ^ np.where(value < 0, 0x55, 0xD5)
    return encode.astype(np.uint8), decode


_TO_ALAW, _FROM_ALAW = _alaw_tables()


def to_alaw(samples: Pcm) -> bytes:
    return _TO_ALAW.take(samples.view(np.uint16)).tobytes()


def from_alaw(data: bytes) -> Pcm:
    return _FROM_ALAW.take(np.frombuffer(data, np.uint8))
