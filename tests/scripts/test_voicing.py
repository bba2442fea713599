import subprocess
import sys

import numpy as np
import pytest

from talkover.audio import kokoro
from talkover.core.errors import InputError
from talkover.scripts import cache
from talkover.scripts.format import Item
from talkover.scripts.render import detected_pauses
from talkover.scripts.voicing import clip_for, has_voice

WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(dict.fromkeys(["espeakng_loader", "huggingface_hub", "onnx", "onnxruntime"]))
from talkover.core.errors import InputError
from talkover.scripts.format import Item
from talkover.scripts.voicing import clip_for
print(clip_for(Item(text="Okay."), "f-us").rate)
try:
    clip_for(Item(text="A line that is in no script."), "f-us")
except InputError as error:
    print(error)
"""


@pytest.fixture(autouse=True)
def spoken(monkeypatch, tmp_path):
    """What the voice was asked for. It answers each segment with a tone."""
    asked = []

    def speak(segments, voice, speed):
        asked.append((segments, voice, speed))
        return [0.1 * np.sin(np.arange(7200, dtype=np.float32) / 10) for _ in segments]

    monkeypatch.setattr(kokoro, "speak", speak)
    monkeypatch.setenv(cache.FOLDER_VARIABLE, str(tmp_path))
    return asked


def test_shipped_lines_need_no_extra_and_new_ones_name_it():
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_THE_EXTRA], capture_output=True, text=True, check=True
    )
    assert done.stdout.startswith("24000\nVoicing a new line needs the 'kokoro' extra.")


def test_a_line_is_voiced_whole_and_once_however_its_pause_is_written(spoken):
    first = clip_for(Item(text="It is <0.8s> here."), "f-us")
    again = clip_for(Item(text='It is <break time="0.8s"/> here.'), "f-us")
    assert spoken == [(["It is", "here."], "f-us", 1.0)]
    assert np.array_equal(first.samples, again.samples)


def test_each_voice_and_speed_has_its_own_clip(spoken):
    wanted = [("f-us", 1.0), ("m-us", 1.0), ("m-us", 0.8), ("af_bella", 1.0)]
    for voice, speed in wanted:
        clip_for(Item(text="It is here.", speed=speed), voice)
    assert [asked[1:] for asked in spoken] == wanted


def test_a_spliced_line_has_one_entry_for_each_segment(spoken, tmp_path):
    clip = clip_for(Item(text="Well, <1.2s> fine. <0.6s> Mm-hmm.", splice_breaks=True), "f-gb")
    assert [asked[0] for asked in spoken] == [["Well,"], ["fine."]]
    assert {path.stem for path in tmp_path.glob("*/*")} == {
        cache.Line("f-gb", t).key for t in ("Well,", "fine.")
    }
    assert detected_pauses(clip) == pytest.approx([1.2, 0.6], abs=0.01)


def test_a_damaged_clip_is_voiced_again(spoken, tmp_path):
    clip_for(Item(text="It is here."), "f-us")
    next(tmp_path.glob("*/*.wav")).write_bytes(b"RIFF")
    for _ in range(2):
        clip_for(Item(text="It is here."), "f-us")
    assert len(spoken) == 2


def test_hums_and_noises_are_made_in_code_but_the_word_cough_is_said(spoken):
    clip_for(Item(text="Mm-hmm."), "af_bella")
    clip_for(Item(text="cough", kind="noise"), "af_bella")
    assert not spoken
    clip_for(Item(text="cough"), "af_bella")
    assert len(spoken) == 1


@pytest.mark.parametrize("name", ["m-in", "", "AF_BELLA", "af_bella.bin", "jf_alpha"])
def test_names_that_are_no_english_voice(name):
    assert not has_voice(name)


@pytest.mark.parametrize(
    ("item", "voice", "message"),
    [
        (Item(text="Hello."), "f-uss", "no voice 'f-uss'. Did you mean 'f-us'"),
        (Item(text="sneeze", kind="noise"), "f-us", "Choose from: cough, laugh, bang"),
        (Item(text="Hello <1s>"), "f-us", "words on both sides"),
    ],
)
def test_bad_input_names_the_fix(item, voice, message):
    with pytest.raises(InputError, match=message):
        clip_for(item, voice)
