"""The real voice. These tests never download it."""

from importlib.util import find_spec

import numpy as np
import pytest

from talkover.audio import kokoro
from talkover.audio.kokoro_files import MODEL_FILES, find
from talkover.audio.pcm import levels_db, to_pcm
from talkover.core.errors import InputError
from talkover.scripts import cache
from talkover.scripts.format import Item
from talkover.scripts.render import detected_pauses, measure, render
from talkover.scripts.voicing import clip_for

pytestmark = [
    pytest.mark.skipif(
        not (all(map(find_spec, ["onnx", "espeakng_loader"])) and all(map(find, MODEL_FILES))),
        reason="needs the kokoro extra, and the model on disk: python tools/fetch_kokoro.py",
    )
]


@pytest.fixture(autouse=True)
def _own_cache_and_one_thread(monkeypatch, tmp_path):
    monkeypatch.setenv(cache.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # other tests keep real time meanwhile


def test_a_new_line_has_its_pause():
    clip = clip_for(Item(text="It's in my <0.7s> email."), "m-us")
    assert detected_pauses(clip) == pytest.approx([0.7], abs=0.03)
    assert all(0.3 < span.duration < 1.2 for span in clip.segments)


def test_words_that_run_together_are_cut_in_quiet():
    before, after = kokoro.speak(["We were", "away."], "f-us")
    around_the_cut = to_pcm(np.concatenate([before[-240:], after[:240]]))
    assert levels_db(around_the_cut, 480)[0] < -50


def test_the_model_still_gives_the_shipped_clip():
    fresh, shipped = measure(render("Got it.", "f-us"), ""), clip_for(Item(text="Got it."), "f-us")
    assert len(fresh.samples) == pytest.approx(len(shipped.samples), abs=480)
    shapes = (levels_db(clip.samples[:9600], 480) for clip in (fresh, shipped))
    assert np.corrcoef(*shapes)[0, 1] > 0.9


def test_speed_changes_the_length():
    slow, fast = (len(render("Next Monday.", "f-us", speed).samples) for speed in (0.7, 1.2))
    assert slow > 1.3 * fast


def test_a_slow_line_opens_with_its_own_first_sound():
    """The breath of the "h", and not a vowel before it."""
    assert levels_db(render("Half past two.", "f-gb", 0.75).samples, 960)[0] < -32


def test_a_line_with_nothing_to_say_is_named():
    with pytest.raises(InputError, match="nothing that this voice can say"):
        kokoro.speak(["Hello", "..."], "f-us")
