import shutil

import numpy as np
import pytest
import soundfile

import talkover
from talkover.api.listening import score_listening
from talkover.suites.listening.data import BUILTIN

RATE = 16_000


@pytest.fixture
def dataset(tmp_path):
    """One window, in which the speaker pauses five times for 0.7 s."""
    story = soundfile.read(BUILTIN / "speaker_audio" / "moving-house.ogg", dtype="float32")[0]
    speech = story[np.convolve(np.abs(story), np.ones(800) / 800, "same") > 0.003]
    pause = np.zeros(int(0.7 * RATE), np.float32)
    parts = [part for n in range(6) for part in (speech[n * 5 * RATE :][: 5 * RATE], pause)]
    (folder := tmp_path / "set" / "speaker_audio").mkdir(parents=True)
    soundfile.write(folder / "w1.wav", np.concatenate(parts[:-1]), RATE)
    return folder.parent


def counts(result):
    """False starts, whole backchannels, and the backchannels of the published rule."""
    figures = result["listening"]
    rates = (
        figures["false_starts_per_min"],
        figures["whole_backchannels_per_min"],
        figures["agent"]["backchannels_per_min"],
    )
    return tuple(round(rate["value"] * 33.5 / 60) for rate in rates)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"silence_ms": 500, "reply_s": 5, "interrupt_ms": 400}, (5, 0, 5)),
        ({"silence_ms": 2000, "backchannel_s": 4}, (0, 5, 5)),
    ],
)
def test_a_reply_that_the_speaker_cut_off_is_no_backchannel(dataset, tmp_path, options, expected):
    live = talkover.run("local", options=options, suites="listening", dataset=dataset, out=tmp_path / "run")
    assert counts(live) == expected
    outputs = shutil.copytree(tmp_path / "run" / "outputs", tmp_path / "outputs")
    assert counts(score_listening(dataset, outputs)) == expected
