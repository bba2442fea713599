from dataclasses import dataclass

import numpy as np
import pytest
import soundfile
import soxr

from talkover.agents.local import recorded_speech
from talkover.api.recorded import analyze
from talkover.audio import sounds
from talkover.audio.pcm import to_float
from talkover.scripts.load import load_scripts
from talkover.scripts.voicing import clip_for

RATE = 24_000


@dataclass
class Scene:
    """A constructed call: the caller on the left, and the moments that it was built to have."""

    audio: np.ndarray
    moments: list[dict]

    def write(self, path, rate=16_000, subtype=None, file_format=None, change=np.asarray):
        audio = soxr.resample(change(self.audio), RATE, rate)
        channels = audio.shape[1] if audio.ndim > 1 else 1
        with soundfile.SoundFile(path, "w", rate, channels, subtype, format=file_format) as file:
            for block in np.array_split(audio, 30):  # the Vorbis encoder cannot take it whole
                file.write(block)
        return path

    def check(self, moments, within_ms=20):
        assert [moment["kind"] for moment in moments] == [moment["kind"] for moment in self.moments]
        for found, built in zip(moments, self.moments, strict=True):
            for key, value in built.items():
                tolerance = {"_s": within_ms / 1000, "ms": within_ms}.get(key[-2:])
                assert found[key] == (pytest.approx(value, abs=tolerance) if tolerance and value else value)


@pytest.fixture(scope="session")
def line():
    items = {item.text: item for file in load_scripts() for item in file.script.caller_items}
    return lambda text: to_float(clip_for(items[text], "m-us").samples)


@pytest.fixture(scope="session")
def scene(line):
    # caller  ask........   hum      door......          wait      ask........
    # agent              long...............cut   short           (dead air)   over.....
    audio = np.zeros((34 * RATE, 2), np.float32)

    def put(channel, at_s, signal):
        audio[round(at_s * RATE) :][: len(signal), channel] = signal
        return at_s + len(signal) / RATE

    sentences = [to_float(sentence) for sentence in recorded_speech(RATE)[1]]
    ask, door = (
        line("Now explain in detail how to keep that account secure."),
        line("That was the door. Can I call you back later?"),
    )
    long = np.concatenate(sentences)[: 7 * RATE]
    long = long[: np.flatnonzero(np.abs(long) > 0.1)[-1]]  # cut off in a loud sound

    reply_s = put(0, 1.0, ask) + 0.64
    stop_s = put(1, reply_s, long)
    put(0, reply_s + 1.5, 0.3 * to_float(sounds.hum("Mm-hmm.", "m-us", RATE)))
    again_s = put(0, stop_s - 0.45, door) + 1.2
    put(1, again_s, min(sentences, key=lambda sentence: abs(len(sentence) - 2 * RATE)))
    quiet_s = np.flatnonzero(audio[:, 1])[-1] / RATE
    asked_s = put(0, quiet_s + 4, ask)
    end_s = put(1, asked_s - 1.0, np.concatenate(sentences[:2]))
    moments = [
        {"kind": "reply", "at_s": reply_s, "latency_ms": 640},
        {"kind": "backchannel", "at_s": reply_s + 1.5, "stopped": False, "stop_ms": None},
        {"kind": "cut_in", "at_s": stop_s - 0.45, "stopped": True, "stop_ms": 450},
        {"kind": "reply", "at_s": again_s, "latency_ms": 1200},
        {"kind": "dead_air", "at_s": quiet_s, "duration_s": 4.0},
        {"kind": "talk_over", "at_s": asked_s - 1.0},
    ]
    return Scene(audio[: round((end_s + 1) * RATE)], moments)


@pytest.fixture
def measured(tmp_path):
    return lambda *paths, **options: analyze(paths, out=tmp_path / "out", **options)["calls"][0]
