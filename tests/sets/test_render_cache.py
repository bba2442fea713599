import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from talkover.api.sets import check_set
from talkover.core.errors import InputError
from talkover.scripts.cache import Line
from talkover.scripts.format import Item
from talkover.scripts.sets.renders import CEKURA, Render, cached_voices, path_of, write_render
from talkover.scripts.sets.segments import find_segments


def sound(*seconds):
    """Silence and tone in turn."""
    parts = [np.sin(np.arange(round(s * 24_000))) * 5000 * (n % 2) for n, s in enumerate(seconds)]
    return np.concatenate(parts).astype(np.int16)


def keep(folder, text, samples, source=CEKURA):
    line = Line("f-us", text, 1.0, *source)
    write_render(folder, line, Render(samples))
    return path_of(folder, line)


def test_the_longest_gaps_are_the_pauses():
    # A 20 ms click is no speech, so it does not break up the last gap.
    clip = sound(0.1, 0.5, 0.3, 0.2, 0.7, 0.4, 0.5, 0.02, 0.48, 0.3, 0.25)
    assert find_segments(clip, 24_000, 2, 0.6) == ((0.1, 1.1), (1.8, 2.2), (3.2, 3.5))
    assert find_segments(clip, 24_000, 0, 0.6) == ((0.1, 3.5),)
    with pytest.raises(InputError, match="2 of 3 pauses"):
        find_segments(clip, 24_000, 3, 0.6)
    with pytest.raises(InputError, match=r"0.61 s .* cannot be told from a pause of 0.8 s"):
        find_segments(sound(0, 0.3, 0.8, 0.3, 0.61, 0.3), 24_000, 1, 0.6)


def test_an_unspliced_clip_is_sent_untrimmed(tmp_path):
    samples = sound(0.25, 0.5, 0.4)
    path = keep(tmp_path, "Hold on.", samples)
    assert path == tmp_path / "elevenlabs" / "4d4fe4462b81c8a5a1844f2b.wav"
    sidecar = json.loads(path.with_suffix(".json").read_text())
    del sidecar["speed"]  # as in Cekura's older sidecars
    path.with_suffix(".json").write_text(json.dumps(sidecar))
    keep(tmp_path, "Hold on.", sound(0, 1), ("mock", "mock-v1"))
    voices = cached_voices(tmp_path)
    clip = voices.clip(Item(text="Hold on."), "f-us")
    assert np.array_equal(clip.samples, samples)
    assert (clip.segments, clip.sha256) == (((0.25, 0.75),), sidecar["sha256"])
    assert (voices.has("f-us"), voices.has("m-in")) == (True, False)


def test_a_spliced_line_has_exactly_the_scripted_silence(tmp_path):
    keep(tmp_path, "One,", sound(0.2, 0.3, 0.3))
    keep(tmp_path, "two.", sound(0.1, 0.4, 0.2))
    clip = cached_voices(tmp_path).clip(Item(text="One, <1.2s> two.", splice_breaks=True), "f-us")
    assert np.array_equal(clip.samples, sound(0, 0.3, 1.2, 0.4))
    assert clip.segments == ((0, 0.3), (1.5, 1.9))


def edit(**changes):
    def change(path):
        sidecar = path.with_suffix(".json")
        sidecar.write_text(json.dumps(json.loads(sidecar.read_text()) | changes))

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (Path.unlink, "wav: is missing"),
        (lambda path: path.with_suffix(".json").unlink(), "json: is missing"),
        (lambda path: path.with_suffix(".json").write_text("[]"), "'sha256' does not match"),
        (lambda path: soundfile.write(path, sound(0, 1), 24_000), "'sha256' does not match"),
        (edit(samples=5), "'samples' does not match"),
        (edit(text="Hold"), "'text' does not match"),
        (edit(model="other"), "'model' does not match"),
        (edit(speed="fast"), "'speed' does not match"),
        (edit(segments=[[0, 9]]), "'segments' does not match"),
    ],
)
def test_a_missing_or_changed_clip_is_named(tmp_path, damage, message):
    keep(tmp_path, "Other.", sound(0, 0.5))
    damage(keep(tmp_path, "Hold on.", sound(0, 0.5)))
    with pytest.raises(InputError, match=f"4d4fe4462b81c8a5a1844f2b.*{message}.*f-us saying 'Hold on.'"):
        cached_voices(tmp_path).clip(Item(text="Hold on."), "f-us")


def test_a_folder_with_no_clips_or_with_two_kinds(tmp_path):
    with pytest.raises(InputError, match="holds no rendered clips"):
        cached_voices(tmp_path)
    for model in ("a", "b"):
        keep(tmp_path, "Hi.", sound(0, 0.5), ("openai", model))
    with pytest.raises(InputError, match=r"mixes the clips of openai \(a\), openai \(b\)"):
        cached_voices(tmp_path)


def test_a_set_of_format_1_still_reads(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "fixtures" / "set-1", tmp_path / "set")
    assert check_set(folder)["set"]["problems"] == []
    assert len(cached_voices(folder).clip(Item(text="Wait."), "f-us").segments) == 1
