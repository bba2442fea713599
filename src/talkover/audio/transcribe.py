"""Words from Whisper, on faster-whisper.

Whisper invents words in silence and misplaces their edges. So it gets only the speech, packed together,
and each word's times are kept inside the stretch of speech that it came from.
"""

import math
import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from talkover.audio.pcm import Floats, Pcm, to_float, to_samples
from talkover.audio.speech import RATE, detect_speech
from talkover.audio.whisper_files import locate
from talkover.core.errors import InputError, missing_extra
from talkover.core.spans import Span, join

DEFAULT_MODEL = "openai/whisper-small"

_WINDOW_S = 29.0  # Whisper takes 30 s at a time, at one cost however little of it is used
_MARGIN_S = 0.1
_GAP_S = 0.5

LIVE_WORKERS = min(8, os.cpu_count() or 1)
_MIN_LIVE_WINDOW_S = 12  # in a shorter one, Whisper repeats itself and loses words
_TOKENS_A_SECOND = 10
_HINT_TOKENS = 150
_REPEATED = re.compile(r"(?:^|(?<=[.?!] ))([^.?!]+[.?!])(?: \1)+")


class Word(NamedTuple):
    text: str  # with its punctuation
    start: float
    end: float


def midpoint(word: Word) -> float:
    return (word.start + word.end) / 2


def words_in(words: Sequence[Word], span: Span) -> Sequence[Word]:
    """The words whose midpoint is in `span`. They must be sorted by midpoint."""
    return words[bisect_left(words, span.start, key=midpoint) : bisect_right(words, span.end, key=midpoint)]


class Recogniser(NamedTuple):
    model: str
    language: str


@lru_cache(maxsize=3)
def load(model: str, threads: int | None = None, workers: int = 1) -> Any:
    """`model` is a folder, `openai/whisper-*`, or any other name that faster-whisper knows."""
    try:
        import safetensors  # noqa: F401  # named as missing now, not after a download
        from faster_whisper import WhisperModel
    except ImportError:
        raise missing_extra("transcribe", "Transcription") from None
    try:
        return WhisperModel(
            locate(model), "cpu", compute_type="int8", cpu_threads=threads or _threads(), num_workers=workers
        )
    except InputError:
        raise
    except Exception as error:  # the hub's and the loader's errors share no base
        raise InputError(
            f"{model}: cannot be loaded as a Whisper model ({type(error).__name__}). Check the connection "
            f"and the name, such as {DEFAULT_MODEL}, or give a folder that holds the model."
        ) from None


def recogniser(wanted: bool, model: str | None, language: str) -> Recogniser | None:
    """From a command's options. It is loaded now, so that a wrong name is one error and not one a file."""
    if not wanted and model is None:
        return None
    chosen = Recogniser(model or DEFAULT_MODEL, language.lower())
    _check_language(load(chosen.model), *chosen)
    return chosen


def _check_language(whisper: Any, model: str, language: str) -> None:
    if language not in whisper.supported_languages:
        raise InputError(f"{model} has no language '{language}'. Give a code such as en, de or es.")


def load_live(model: str, language: str, workers: int = LIVE_WORKERS) -> Any:
    _check_language(whisper := load(model, 1, workers), model, language)
    return whisper


def quick_text(samples: Pcm, model: str, language: str, workers: int = LIVE_WORKERS, hint: str = "") -> str:
    """The words of one stretch of speech at 16 kHz, with no times.

    It takes a quarter of the time of `transcribe`, since the window is no longer than the speech needs.
    Where the sound is unclear, Whisper leans to the words of the `hint`.
    """
    whisper = load_live(model, language, workers)  # first, since it names a missing extra
    from faster_whisper.tokenizer import Tokenizer

    tokenizer = Tokenizer(whisper.hf_tokenizer, whisper.model.is_multilingual, "transcribe", language)
    lead = [tokenizer.sot_prev, *tokenizer.encode(f" {hint}")[-_HINT_TOKENS:]] if hint else []
    texts = []
    for clip in np.array_split(to_float(samples), max(1, math.ceil(len(samples) / RATE / _WINDOW_S))):
        seconds = len(clip) / RATE
        window_s = min(30, max(_MIN_LIVE_WINDOW_S, math.ceil(seconds) + 3))
        features = _log_mel(whisper, np.pad(_levelled(clip), (0, window_s * RATE - len(clip))))
        [found] = whisper.model.generate(
            whisper.encode(features[:, : window_s * 100]),
            [[*lead, *tokenizer.sot_sequence, tokenizer.no_timestamps]],
            beam_size=1,
            max_length=min(
                448, 2 * (len(lead) + round(10 + _TOKENS_A_SECOND * seconds))
            ),  # half is kept for a prompt
        )
        texts.append(_REPEATED.sub(r"\1", tokenizer.decode(found.sequences_ids[0]).strip()))
    return " ".join(texts)


def _log_mel(whisper: Any, signal: Floats) -> Floats:
    """faster-whisper's own uses BLAS, whose idle threads then spin for half as long as recognition takes."""
    extractor = whisper.feature_extractor
    window = np.hanning(extractor.n_fft + 1)[:-1].astype(np.float32)
    spectra = extractor.stft(
        signal, extractor.n_fft, extractor.hop_length, window=window, return_complex=True
    )
    power = np.einsum("mf,ft->mt", extractor.mel_filters, np.abs(spectra).astype(np.float32) ** 2)
    levels = np.log10(power.clip(1e-10))
    return np.asarray((np.maximum(levels, levels.max() - 8) + 4) / 4, np.float32)


def _levelled(clip: Floats) -> Floats:
    return clip * (0.5 / max(float(np.abs(clip).max(initial=0)), 1e-3))


def _threads() -> int:
    """CTranslate2 takes 4 by default, which on fewer cores is many times slower."""
    chosen = os.environ.get("OMP_NUM_THREADS", "")
    return int(chosen) if chosen.isdecimal() else min(4, os.cpu_count() or 1)


def transcribe(
    samples: Pcm,
    model: str = DEFAULT_MODEL,
    *,
    speech: Sequence[Span] | None = None,
    language: str | None = None,
) -> list[Word]:
    """The words in a 16 kHz track. Its `speech` is detected unless given, and so is the language."""
    whisper = load(model)
    speech = detect_speech(samples).spans if speech is None else speech
    words: list[Word] = []
    for batch in _batches(join(speech, gaps_under=_GAP_S)):
        clips, packed, at = [], [], 0.0
        for span in batch:
            lead = min(_MARGIN_S, span.start)
            first, last = to_samples(span.start - lead, RATE), to_samples(span.end + _MARGIN_S, RATE)
            # Each at the same level, so that a quiet "okay" is not lost beside a loud sentence.
            clip = _levelled(to_float(samples[first:last]))
            clips.append(np.pad(clip, (0, to_samples(_GAP_S, RATE))))
            packed.append(Span(at + lead, at + lead + span.duration))
            at += len(clips[-1]) / RATE
        parts, info = whisper.transcribe(
            np.concatenate(clips), language, beam_size=1, temperature=0, word_timestamps=True
        )
        if info.language_probability > 0.8:  # detecting it costs as much again as the words
            language = info.language
        for word in (_on_track_clock(word, packed, batch) for part in parts for word in part.words):
            if words and word.text.startswith("-"):  # "uh-huh" comes in two pieces
                words[-1] = words[-1]._replace(text=words[-1].text + word.text, end=word.end)
            else:
                words.append(word)
    return [word for word in words if any(character.isalnum() for character in word.text)]


def _batches(spans: Iterable[Span]) -> Iterator[list[Span]]:
    batch: list[Span] = []
    used_s = 0.0
    for span in spans:
        needs_s = span.duration + 2 * _MARGIN_S + _GAP_S
        if batch and used_s + needs_s > _WINDOW_S:
            yield batch
            batch, used_s = [], 0.0
        batch.append(span)
        used_s += needs_s
    if batch:
        yield batch


def _on_track_clock(word: Any, packed: Sequence[Span], spans: Sequence[Span]) -> Word:
    """A word goes to the span that holds its end, since Whisper stretches its start over silence."""
    t = max(word.start, word.end - 0.1)
    slot, span = min(
        zip(packed, spans, strict=True), key=lambda pair: max(pair[0].start - t, t - pair[0].end)
    )
    start, end = (min(max(x - slot.start + span.start, span.start), span.end) for x in (word.start, word.end))
    return Word(word.word.strip(), round(float(start), 3), round(float(end), 3))
