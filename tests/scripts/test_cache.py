import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from talkover.audio.pcm import to_pcm
from talkover.core.errors import InputError
from talkover.scripts import cache
from talkover.scripts.cache import Line
from talkover.scripts.render import assemble

FIXTURE = Path(__file__).parents[1] / "fixtures" / "clip-cache"
LINE = Line("f-us", 'Four <break time="0.3s"/> two.')
TONE = to_pcm(0.1 * np.sin(2 * np.pi * 200 * np.arange(4800) / 24000))


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "cache")


def test_cekuras_worked_key():
    line = Line("f-us", "Hold on.", renderer="elevenlabs", model="eleven_turbo_v2_5")
    assert line.key == "4d4fe4462b81c8a5a1844f2b"


def test_speed_is_in_the_key_in_its_shortest_form():
    line = Line("f-us", "Hold on.", 0.80, "elevenlabs", "eleven_turbo_v2_5")
    assert line.key == "b0618c5101ead7fd74111ee0"  # from sha256sum, with a fifth line "speed=0.8"


def test_a_cache_written_by_the_first_version_loads():
    clip = cache.load(FIXTURE, LINE)
    assert clip.rate == 24000
    assert [(span.start, span.end) for span in clip.segments] == [(0.0, 0.47), (0.77, 1.125)]
    assert clip.sha256.startswith("4d568df34dea")


def test_store_writes_cekuras_layout_and_gives_what_load_will(tmp_path):
    stored = cache.store(tmp_path, LINE, assemble([TONE, TONE], [0.3]))
    loaded = cache.load(tmp_path, LINE)
    assert np.array_equal(stored.samples, loaded.samples)
    assert (stored.segments, stored.sha256) == (loaded.segments, loaded.sha256)

    path = tmp_path / "kokoro" / f"{LINE.key}.wav"
    info, sidecar = soundfile.info(path), json.loads(path.with_suffix(".json").read_text())
    assert (info.channels, info.samplerate, info.subtype, info.frames) == (1, 24000, "PCM_16", 16800)
    assert sidecar.keys() == json.loads(next(FIXTURE.glob("*/*.json")).read_text()).keys()
    assert sidecar["pauses"] == [{"start_s": 0.2, "scripted_s": 0.3, "detected_s": 0.3}]


@pytest.mark.parametrize(
    "change",
    [
        {"voice": "m-us"},
        {"text": "Four two."},
        {"speed": 1.1},
        {"model": "other"},
        {"samples": 1},
        {"sha256": "0" * 64},
        {"pauses": []},
        {"pauses": None},
        {"pauses": [{"start_s": 50}]},
        {"pauses": [{"start_s": "soon"}]},
    ],
    ids=str,
)
def test_a_sidecar_that_disagrees_is_a_miss(folder, change):
    path = next(folder.glob("*/*.json"))
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert cache.load(folder, LINE) is None


def test_a_sidecar_may_leave_out_a_speed_of_one(folder):
    path = next(folder.glob("*/*.json"))
    path.write_text(json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "speed"}))
    assert cache.load(folder, LINE) is not None


@pytest.mark.parametrize("suffix", ["wav", "json"])
@pytest.mark.parametrize("damage", ["missing", "empty", "cut short"])
def test_a_damaged_file_is_a_miss(folder, suffix, damage):
    path = next(folder.glob(f"*/*.{suffix}"))
    data = path.read_bytes()
    path.unlink()
    if damage != "missing":
        path.write_bytes(b"" if damage == "empty" else data[:-20])
    assert cache.load(folder, LINE) is None


def test_a_take_whose_pause_is_off_is_not_kept(tmp_path):
    with pytest.raises(InputError, match="over 30 ms off"):
        cache.store(tmp_path, LINE, assemble([TONE, TONE], [0.4]))
    assert not list(tmp_path.iterdir())


def test_a_cache_that_cannot_be_written_names_the_fix(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Set TALKOVER_CACHE"):
        cache.store(tmp_path / "file", LINE, assemble([TONE, TONE], [0.3]))
