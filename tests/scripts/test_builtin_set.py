"""The shipped scripts and clips. A label that is off here is off in everyone's figures."""

import runpy
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from talkover.audio.pcm import levels_db, resample, runs, to_samples
from talkover.audio.speech import RATE, detect_speech
from talkover.scripts import cache, voicing
from talkover.scripts.format import Item
from talkover.scripts.load import GATING, load_scripts
from talkover.scripts.markup import split_line

SCRIPTS = [file.script for file in load_scripts()]
ITEMS = [item for script in SCRIPTS for item in script.caller_items]
GATING_ITEMS = list(
    {item.text: item for file in load_scripts(GATING) for item in file.script.caller_items}.values()
)


@pytest.fixture(scope="module", params=voicing.VOICES)
def clips(request, tmp_path_factory):
    """Each caller item with its clip, from the package alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(cache.FOLDER_VARIABLE, str(tmp_path_factory.mktemp("empty")))
        patch.setattr(voicing, "render", lambda *line: pytest.fail(f"{line}: run tools/build_clips.py"))
        return [(item, voicing.clip_for(item, request.param)) for item in ITEMS + GATING_ITEMS]


def speech_of(clips):
    for item, clip in clips:
        for span in clip.segments:
            yield item.text, clip.samples[to_samples(span.start, clip.rate) : to_samples(span.end, clip.rate)]


def test_families_and_voices():
    families = Counter(script.family for script in SCRIPTS)
    assert families == {"pauses": 6, "turn_ends": 1, "long_turns": 1, "barge_in": 5, "backchannels": 2}
    assert {tuple(p.caller for p in script.pairings) for script in SCRIPTS} == {("f-us", "m-us", "f-gb")}


def test_each_voice_has_enough_of_every_moment():
    turns = [item for script in SCRIPTS if not script.stimuli for item in script.caller_items]
    pauses = [seconds for item in turns for seconds in split_line(item.text)[1]]
    assert len(turns) >= 30
    assert len(pauses) >= 30
    assert (min(pauses), max(pauses)) == (0.3, 3)
    assert Counter(item.kind for item in ITEMS) >= Counter(barge_in=12, backchannel=12, noise=4)


def test_only_the_clips_in_use_ship_and_they_are_small():
    tool = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "build_clips.py"))
    keys = {line.key for line in tool["caller_lines"]()}
    files = list(voicing.SHIPPED.glob("*/*"))
    assert {path.name for path in files} == {key + suffix for key in keys for suffix in (".ogg", ".json")}
    assert sum(path.stat().st_size for path in files) < 10_000_000


def test_the_speech_detector_finds_the_end_and_each_pause_and_no_other(clips):
    for item, clip in clips:
        if item.kind != "noise":
            spans = detect_speech(np.pad(resample(clip.samples, clip.rate, RATE), RATE // 2)).spans
            gaps = [after.start - before.end for before, after in pairwise(spans)]
            assert spans[-1].end - 0.5 == pytest.approx(clip.segments[-1].end, abs=0.02), item.text
            assert [g for g in gaps if g > 0.25] == pytest.approx(split_line(item.text)[1], abs=0.03), (
                item.text
            )


def test_labels_are_within_20_ms_of_the_sound(clips):
    for text, speech in speech_of(clips):
        loud = levels_db(speech, 120) >= -50  # 5 ms frames
        assert runs(loud)[0][0] <= 4, text
        assert runs(loud)[-1][1] >= len(loud) - 4, text


def test_speech_meets_silence_without_a_click_and_never_clips(clips):
    for text, speech in speech_of(clips):
        size = np.abs(speech.astype(int))
        assert max(*size[:3], *size[-3:]) < 330, text  # -40 dBFS
        assert size.max() < 32767, text


def test_pauses_are_digital_silence(clips):
    for item, clip in clips:
        for before, after in pairwise(clip.segments):
            pause = clip.samples[to_samples(before.end, clip.rate) : to_samples(after.start, clip.rate)]
            assert not pause.any(), item.text


@pytest.mark.parametrize("voice", voicing.VOICES)
def test_length_alone_does_not_tell_wait_from_okay(voice):
    wait, okay = (voicing.clip_for(Item(text=text), voice).segments[0] for text in ("Wait.", "Okay."))
    assert wait.duration == pytest.approx(okay.duration, abs=0.1)
