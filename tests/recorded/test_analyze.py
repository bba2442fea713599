import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from talkover.api.recorded import analysis_page, analyze
from talkover.audio.pcm import resample, to_pcm
from talkover.audio.transcribe import transcribe
from talkover.audio.whisper_files import is_on_disk
from talkover.core.errors import InputError
from talkover.runs import analysis
from talkover.runs.analysis import AnalysisFolder

WHISPER = "openai/whisper-base"
needs_whisper = pytest.mark.skipif(not is_on_disk(WHISPER), reason=f"{WHISPER} is not on this machine")


@pytest.fixture
def calls(scene, tmp_path):
    (folder := tmp_path / "calls" / "monday").mkdir(parents=True)
    scene.write(folder / "a-short.wav", 8000, change=lambda audio: audio[:200_000])
    scene.write(folder / "b-whole.wav", 8000)
    return folder.parent


def test_a_folder_with_a_bad_file(cli, scene, calls, tmp_path):
    (calls / "broken.wav").write_text("not audio")
    (calls / "._b-whole.wav").write_text("macOS made this")
    (calls / "notes.txt").write_text("no call")
    done = cli("analyze", "calls", "--json", cwd=tmp_path)
    assert done.code == 3
    assert [Path(failure["id"]).name for failure in done.json["failed"]] == ["broken.wav"]
    scene.check(done.json["calls"][1]["moments"])
    figures = done.json["recorded"]
    assert figures["latency_p50_ms"]["value"] == pytest.approx(640, abs=20)
    assert (figures["latency_p50_ms"]["n"], figures["cut_in"]["stop_rate"]["value"]) == (3, 1)
    assert figures["listening"]["caller"]["backchannels_per_min"]["value"] > 0
    assert figures["listening"]["agent"]["backchannels_per_min"]["value"] == 0

    (out,) = (tmp_path / "talkover-runs").iterdir()
    assert json.loads((out / "result.json").read_bytes()) == done.json
    with (out / "moments.csv").open(encoding="utf-8-sig") as file:
        assert [row["kind"] for row in csv.DictReader(file)][-6:] == [m["kind"] for m in scene.moments]
    assert [Path(call.id).name for call in analysis_page(AnalysisFolder(out)).calls] == [
        "b-whole.wav",
        "a-short.wav",
    ]
    assert "b-whole.wav" in (out / "report.html").read_text("utf-8")


def test_it_says_which_channel_and_what_told_a_backchannel(cli, scene, tmp_path):
    path = scene.write(tmp_path / "call.wav", change=lambda audio: audio[:, ::-1])
    done = cli("analyze", "--details", path, "--agent-channel", "left", "--out", tmp_path / "out")
    assert done.code == 0
    assert "from the left channel" in done.out
    assert "Short sounds: 1." in done.out
    scene.check(json.loads((tmp_path / "out" / "result.json").read_bytes())["calls"][0]["moments"])


def test_a_mono_mix_alone_is_wrong_input(cli, scene, tmp_path):
    done = cli(
        "analyze", scene.write(tmp_path / "mix.wav", change=lambda audio: audio.sum(axis=1)), cwd=tmp_path
    )
    assert (done.code, done.out) == (2, "")
    assert "--caller and --agent" in done.err


def test_only_new_and_changed_files_are_measured_again(scene, calls, tmp_path):
    def totals(**options):
        seen = []
        result = analyze(calls, out=calls / "out", on_progress=seen.append, **options)
        return len(seen), len(result["calls"])

    assert totals() == (2, 2)
    assert totals() == (0, 2)
    scene.write(calls / "new.aiff", 8000)
    assert totals() == (1, 3)
    scene.write(calls / "monday" / "a-short.wav", 8000)
    assert totals() == (1, 3)
    next(calls.glob("out/measured/*.json")).write_text("{")
    assert totals() == (1, 3)
    assert totals(dead_air_s=5) == (3, 3)


def test_processes_give_the_same_result(calls, tmp_path, monkeypatch):
    monkeypatch.setattr(analysis, "_WORTH_PROCESSES_BYTES", 0)
    assert analyze(calls, out=tmp_path / "two", jobs=2) == analyze(calls, out=tmp_path / "one")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agent_channel": "rigth"}, "Did you mean 'right'"),
        ({"caller": "a.wav"}, "both --caller and --agent"),
        ({"agent_offset_s": 2050}, "Give seconds"),
        ({"dead_air_s": float("nan")}, "--dead-air cannot be"),
        ({"jobs": 0}, "--jobs cannot be"),
        ({"out": "calls"}, "holds other files"),
        ({"paths": "nowhere"}, "does not exist"),
    ],
)
def test_wrong_options(calls, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        analyze(**{"paths": calls, "out": "out", **options})


def test_a_stored_analysis_still_makes_its_page(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "fixtures" / "analysis-1", tmp_path / "analysis")
    (call,) = analysis_page(AnalysisFolder(folder)).calls
    assert (call.id, call.audio, len(call.moments)) == ("call.wav", Path("/calls/call.wav"), 6)


@needs_whisper
def test_words_keep_to_their_speech(line):
    samples = resample(to_pcm(line("That was the door. Can I call you back later?")), 24_000, 16_000)
    words = transcribe(to_pcm(np.pad(samples / 32768, 40 * 16_000)), WHISPER, language="en")
    assert (
        " ".join(word.text.strip(".,?").lower() for word in words)
        == "that was the door can i call you back later"
    )
    assert all(39.98 <= word.start <= word.end <= 40.02 + len(samples) / 16_000 for word in words)


@needs_whisper
def test_words_tell_stop_from_a_backchannel(scene, line, measured, tmp_path):
    def with_stop(audio):
        audio, at = audio[:250_000].copy(), round(scene.moments[1]["at_s"] * 24_000)
        audio[at : at + 24_000, 0] = 0
        audio[at : at + len(line("Stop.")), 0] = line("Stop.")
        return audio

    path = scene.write(tmp_path / "call.wav", change=with_stop)
    assert measured(path)["moments"][1]["kind"] == "backchannel"
    moment = measured(path, model=WHISPER)["moments"][1]
    assert (moment["kind"], moment["told_by"]) == ("cut_in", "words")


def test_a_folder_that_holds_no_model(calls, tmp_path):
    pytest.importorskip("faster_whisper")
    with pytest.raises(InputError, match=r"no folder with a model\.bin"):
        analyze(calls, out=tmp_path / "out", model=str(calls))


def test_real_calls_agree_with_their_labels(shared, measured):
    def at(call, t):
        return next((m for m in call["moments"] if "stopped" in m and abs(m["at_s"] - t) < 0.3), {})

    stops_s = {"01": 2.2, "03": None, "04": 2.19, "05-back": 2.22, "05-hold": 2.15, "06": 2.25, "10": None}
    for name, stop_s in stops_s.items():
        moment = at(measured(*shared.glob(f"data/vapi-calls/audio/vapi-default-{name}*")), 2)
        assert moment["stopped"] is (stop_s is not None)
        assert not stop_s or moment["at_s"] + moment["stop_ms"] / 1000 == pytest.approx(stop_s, abs=0.04)
    clips = shared.glob("data/ami-clips/audio/*.wav")
    assert (
        sum(
            at(measured(p), 3).get("kind") == ("backchannel" if "-bc-" in p.name else "cut_in") for p in clips
        )
        >= 8
    )
