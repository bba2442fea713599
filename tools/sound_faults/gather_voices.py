"""Gather the voices on which the sound faults are fitted and tested: python gather_voices.py DATA ROOT VOICES

It writes VOICES/SPLIT/VOICE/N.flac, one sentence a file, and takes about 50 minutes on one core. It needs the
kokoro extra, `pip install piper-tts`, and Debian's flite and espeak-ng. DATA has the real calls. ROOT is / or
wherever these Debian packages are unpacked: festvox-ru, pocketsphinx-testdata, asterisk-prompt-it-menardi-wav
and asterisk-core-sounds-{en,fr,it,ru}-wav. The last five are share-alike, so nothing is trained on them.
"""

import io
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from unittest import mock

import numpy as np
import soundfile
import soxr
import yaml
from huggingface_hub import hf_hub_download
from piper import PiperVoice

from talkover.audio import kokoro, kokoro_files
from talkover.audio.pcm import Floats, to_pcm
from talkover.audio.speech import RATE, detect_speech
from talkover.core.spans import join
from talkover.core.tokens import sentences

Voice = Callable[[], Iterator[Floats]]
KOKORO = {
    "training": "af_heart am_michael bf_emma af_alloy af_aoede af_bella af_jessica af_kore af_nicole am_adam "
    "am_echo am_eric am_fenrir am_onyx am_santa bf_alice bm_daniel bm_fable ef_dora em_alex ff_siwis if_sara "
    "im_nicola pm_santa",
    "tuning": "af_nova af_river am_liam bf_isabella bm_george pf_dora",
    "test": "af_sarah af_sky am_puck bf_lily bm_lewis pm_alex",
}
PIPER = {
    "training": ["en_GB/cori/high", "en_US/kristin/medium"],
    "test": ["en_US/ljspeech/medium", "en_US/john/medium"],
}
FLITE = {"training": ["slt", "rms", "kal16"], "tuning": ["awb"]}
ESPEAK = {
    "training": ["en-us", "en-us+f3", "en-gb+m3", "en-us+f5", "en-us+m1", "en-gb+f4", "en-us+klatt"],
    "tuning": ["en-gb+f2"],
    "test": ["en-us+m7"],
}
ASTERISK = {
    "tuning": ["fr_CA_f_June", "it_IT_m_Carlo"],
    "test": ["en_US_f_Allison", "it_IT_f_Menardi", "ru_RU_f_IvrvoiceRU"],
}
BLENDS, PHRASES_A_BLEND = 240, 10
SHORT = (
    "Okay.",
    "Sure.",
    "Got it.",
    "Thanks, Maria.",
    "Perfect!",
    "Alright.",
    "One moment.",
    "Yes.",
    "Goodbye.",
)


@cache
def agents_sentences() -> list[str]:
    def strings(value: object) -> Iterator[str]:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            yield from (
                text
                for own in (value.values() if isinstance(value, dict) else value)
                for text in strings(own)
            )

    files = sorted((Path(__file__).parents[1] / "meaning" / "training").iterdir())
    said = (
        one for file in files for text in strings(yaml.safe_load(file.read_text())) for one in sentences(text)
    )
    return sorted(
        {
            one
            for one in said
            if 15 < len(one) < 60 and one[0].isupper() and one[-1] in ".?" and "$" not in one
        }
    )


def synthetic(say: Callable[[str, str], tuple[Floats, int]], voice: str, count: int) -> Iterator[Floats]:
    chooser = random.Random(voice)
    for text in [*chooser.sample(agents_sentences(), count), *chooser.choices(SHORT, k=count // 8)]:
        yield soxr.resample(*say(text, voice), RATE)


def by_kokoro(text: str, voice: str) -> tuple[Floats, int]:
    return kokoro.speak([text], voice)[0], kokoro.RATE


def blended(number: int) -> Iterator[Floats]:
    """A new voice, between or beyond two training voices. Short phrases give the most edges a second."""
    chooser = random.Random(number)
    names = chooser.sample(KOKORO["training"].split(), 2)
    first, second = map(kokoro_files.styles, names)
    styles = first + chooser.uniform(-0.4, 0.6) * (second - first)
    for sentence in chooser.sample(agents_sentences(), PHRASES_A_BLEND):
        words = sentence[:-1].split()
        start = chooser.choice([0, chooser.randrange(max(1, len(words) - 2))])
        text = " ".join(words[start : start + chooser.randint(2, 4)]).rstrip(",:;") + chooser.choice("..?")
        with mock.patch.object(kokoro_files, "styles", return_value=styles):
            yield soxr.resample(*by_kokoro(text[0].upper() + text[1:], names[0]), RATE)


@cache
def piper_voice(voice: str) -> PiperVoice:
    model, _ = (
        hf_hub_download("rhasspy/piper-voices", f"en/{voice}/{voice.replace('/', '-')}.onnx{more}")
        for more in ("", ".json")
    )
    return PiperVoice.load(model)


def by_piper(text: str, voice: str) -> tuple[Floats, int]:
    chunks = list(piper_voice(voice).synthesize(text))
    return np.concatenate([chunk.audio_float_array for chunk in chunks]), chunks[0].sample_rate


def by_flite(text: str, voice: str) -> tuple[Floats, int]:
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        subprocess.run(["flite", "-voice", voice, "-t", text, "-o", file.name], check=True)
        return soundfile.read(file.name, dtype="float32")


def by_espeak(text: str, voice: str) -> tuple[Floats, int]:
    wav = subprocess.check_output(["espeak-ng", "-v", voice, "--stdout", text])
    return soundfile.read(io.BytesIO(wav), dtype="float32")


def read(path: Path) -> Floats:
    return soxr.resample(*soundfile.read(path, dtype="float32"), RATE)


def prompts(folder: Path) -> Iterator[Floats]:
    spoken = (
        path
        for path in sorted(folder.glob("*.wav"))
        if not any(w in path.name for w in ("tone", "beep", "monkey"))
    )
    return map(read, [path for path in spoken if 1 < soundfile.info(path).duration < 5][:150])


def phrases(paths: list[Path]) -> Iterator[Floats]:
    """Of a long recording, each with a little of the quiet round it."""
    for signal in map(read, paths):
        for start, end in join(detect_speech(to_pcm(signal)).spans, 0.35):
            if 0.5 < end - start < 6 and 0.15 < start < end < len(signal) / RATE - 0.15:
                yield signal[round((start - 0.15) * RATE) : round((end + 0.15) * RATE)]


def voices(data: Path, root: Path) -> Iterator[tuple[str, str, Voice]]:
    engines = (
        ("flite", by_flite, FLITE, 200),
        ("espeak", by_espeak, ESPEAK, 40),
        ("piper", by_piper, PIPER, 80),
        ("kokoro", by_kokoro, {split: names.split() for split, names in KOKORO.items()}, 24),
    )
    share = root / "usr" / "share"
    for split, names in ASTERISK.items():
        yield from (
            (split, f"real-{name}", partial(prompts, share / "asterisk" / "sounds" / name)) for name in names
        )
    yield (
        "training",
        "real-festvox-ru",
        partial(phrases, sorted(share.glob("festival/voices/russian/*/wav/*"))[:300]),
    )
    yield (
        "training",
        "real-librivox",
        partial(phrases, sorted(share.glob("pocketsphinx/test/data/librivox/*.wav"))),
    )
    # Only the callers, so that the agents of these calls are a test.
    for path in sorted(
        [*data.glob("harper-valley/audio/caller/*"), *data.glob("aws-auto-repair/*_caller.wav")]
    ):
        yield "training", f"real-{path.stem}", partial(phrases, [path])
    for engine, say, splits, count in engines:
        for split, names in splits.items():
            yield from (
                (split, f"{engine}-{name.replace('/', '-')}", partial(synthetic, say, name, count))
                for name in names
            )
    yield from (("training", f"blend-{number}", partial(blended, number)) for number in range(BLENDS))


if __name__ == "__main__":
    data, root, out = map(Path, sys.argv[1:])
    for split, name, voice in voices(data, root):
        if not (folder := out / split / name).exists():
            clips = list(voice())
            folder.mkdir(parents=True)
            for number, clip in enumerate(clips):
                soundfile.write(folder / f"{number}.flac", 0.9 * clip / abs(clip).max(), RATE)
            print(split, name, len(clips), flush=True)
