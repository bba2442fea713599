import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import talkover
from talkover.api.listening import score_listening
from talkover.api.windows import cut_windows
from talkover.audio import sounds
from talkover.audio.pcm import to_float
from talkover.audio.transcribe import Word
from talkover.core.errors import InputError
from talkover.suites.listening import windows
from talkover.suites.listening.data import BUILTIN, open_config

RATE = 16_000
FIXTURE = Path(__file__).parents[1] / "fixtures" / "listening-1"
SPEAKER, HUMAN = [[1, 8], [9, 12]], [[3, 3.5], [5, 5.6], [13, 15]]
HUMS_S = range(6, 70, 9)


def monologue(name):
    return soundfile.read(BUILTIN / "speaker_audio" / f"{name}.ogg", dtype="float32")[0]


def hums(length, at_s):
    track, hum = np.zeros(length, np.float32), to_float(sounds.hum("Mm-hmm.", "m-us", RATE))
    for t in at_s:
        track[t * RATE :][: len(hum)] = hum
    return track


def write_json(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value))


@pytest.fixture
def config(tmp_path):
    """Two windows of 20 s, and an agent's outputs with one backchannel each."""
    folder = shutil.copytree(FIXTURE, tmp_path / "set" / "chat")
    for name in ("speaker_audio", "../../outputs"):
        (folder / name).mkdir()
    for id_ in ("w1", "w2"):
        soundfile.write(folder / "speaker_audio" / f"{id_}.wav", monologue("moving-house")[: 20 * RATE], RATE)
        soundfile.write(tmp_path / "outputs" / f"{id_}.wav", hums(20 * RATE, [2]), RATE)
    return folder


def score(config, **options):
    return score_listening(config.parent, config.parents[1] / "outputs", config="chat", **options)


def per_minute(result, who):
    return result["listening"][who]["backchannels_per_min"]["value"]


def test_the_stored_format(config):
    result = score(config)
    assert (per_minute(result, "agent"), per_minute(result, "human")) == (3, 3)  # one of two has three words
    assert result["listening"]["word_rule"] == {"agent": False, "human": True}
    assert {window["session"] for window in result["listening"]["windows"]} == {"s1"}
    assert "two-word rule was left out for the agent" in " ".join(result["notes"])


def test_the_second_format_gives_the_stored_metrics(config):
    shutil.copytree(FIXTURE.with_name("listening-2"), config, dirs_exist_ok=True)
    result = score(config)
    assert per_minute(result, "human") == 3  # its segments alone would give 6
    assert result["listening"]["word_rule"]["human"]
    assert not [note for note in result["notes"] if "human" in note]


@pytest.mark.parametrize(
    ("entry", "expected", "note"),
    [
        (
            {"listener": HUMAN, "metrics": {"backchannels_per_min": 0.67, "full_turns": 2}},
            (0.67, 9),
            "talk_share",
        ),
        ({"bc_per_min": 1, "full_turns_per_90s": 4.5, "talk_share": 0.1}, (1, 4.5), "latency_s"),
        ({"listener": HUMAN, "metrics": {"talk_share": 15}}, (6, 4.5), "cannot be '15'"),
    ],
)
def test_the_published_human_is_read_and_not_worked_out(config, entry, expected, note):
    shutil.rmtree(config / "transcripts")
    write_json(config / "reference.json", {id_: {"speaker": SPEAKER} | entry for id_ in ("w1", "w2")})
    result = score(config)
    assert (
        per_minute(result, "human"),
        result["listening"]["human"]["full_turns_per_90s"]["value"],
    ) == expected
    assert note in " ".join(result["notes"])


def objects(pairs, start="start", end="end"):
    return [{start: a, end: b, "score": 1} for a, b in pairs]


@pytest.mark.parametrize(
    "entry",
    [
        {"speaker": SPEAKER, "listener": HUMAN},
        {
            "speaker_segments": objects(SPEAKER),
            "human_listener_segments": objects(HUMAN),
            "metrics": {"a": 1},
        },
        {
            "speaker_segments": objects(SPEAKER, "s", "e"),
            "listener_segments": objects(HUMAN[::-1], "start_s", "end_s"),
        },
    ],
)
@pytest.mark.parametrize("shape", ["map", "list", "wrapped list"])
def test_each_form_of_the_reference(config, entry, shape):
    listed = [{"window_id": id_, **entry} for id_ in ("w1", "w2")]
    shapes = {"map": {"w1": entry, "w2": entry}, "list": listed, "wrapped list": {"v": 2, "windows": listed}}
    write_json(config / "reference.json", shapes[shape])
    (window,) = open_config(config.parent, "chat").windows(["w1"])
    assert (json.loads(json.dumps([window.speaker, window.listener]))) == [SPEAKER, HUMAN]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (None, "reference.json is missing"),
        ("{", "not valid JSON"),
        ('{"clips": 3}', "keys found: clips"),
        ('{"w1": {"vad_a": [[1, 2]], "vad_b": []}}', "keys found: vad_a, vad_b"),
        (
            '{"w1": {"speaker_segments": [[1, "soon"]]}}',
            "window 1: 'speaker_segments.0.end' cannot be 'soon'",
        ),
        ('[{"id": "w1"}, {"id": "w1.wav"}]', "'w1.wav' twice"),
        ('{"w1": {"speaker": [[16000, 64000]], "listener": [[80000, 88000]]}}', "in seconds"),
    ],
)
def test_the_agent_is_scored_without_a_reference(config, text, note):
    (config / "reference.json").unlink()
    if text:
        (config / "reference.json").write_text(text)
    result = score(config)
    assert (per_minute(result, "agent"), result["listening"]["human"]) == (3, None)
    assert note in " ".join(result["notes"])


def test_the_speakers_words_are_not_counted_for_the_human(config):
    for id_ in ("w1", "w2"):
        words = [{"w": "so", "s": t / 8, "e": t / 8 + 0.1} for t in range(8, 60)]
        write_json(config / "transcripts" / f"{id_}.json", {"words": words})
    result = score(config)
    assert (per_minute(result, "human"), result["listening"]["word_rule"]["human"]) == (6, False)


def test_the_agents_transcripts(config, tmp_path):
    for id_ in ("w1", "w2"):
        write_json(
            tmp_path / "words" / f"{id_}.json", {"words": [{"w": "no way, really", "s": 2.1, "e": 2.3}]}
        )
    assert per_minute(score(config, transcripts=tmp_path / "words"), "agent") == 0
    write_json(tmp_path / "words" / "w2.json", {"words": [{"w": "no", "s": 2100, "e": 2300}]})
    with pytest.raises(InputError, match=r"w2\.json: word 1"):
        score(config, transcripts=tmp_path / "words")


def test_a_partial_set(config, cli, tmp_path):
    (tmp_path / "outputs" / "w2.wav").unlink()
    command = (
        "score",
        "listening",
        "--dataset",
        config.parent,
        "--config",
        "chat",
        "--outputs",
        tmp_path / "outputs",
    )
    refused, allowed = cli(*command), cli(*command, "--allow-partial", "--json", "--out", tmp_path / "report")
    assert (refused.code, allowed.code) == (2, 0)
    assert "w2" in refused.err
    assert allowed.json["listening"]["partial"] is True
    assert "partial" in (tmp_path / "report" / "report.html").read_text("utf-8")


def test_odd_outputs_are_named(config, tmp_path):
    soundfile.write(tmp_path / "outputs" / "w1.wav", hums(30 * RATE, [2, 25]), RATE)
    (tmp_path / "outputs" / "w2.wav").write_text("no audio")
    result = score(config)
    assert result["listening"]["agent"]["full_turns_per_90s"]["value"] == 0
    assert [failure["id"] for failure in result["failed"]] == ["w2"]
    assert "w1 (30.0 s, not 20.0)" in " ".join(result["notes"])


def test_a_live_run_and_its_outputs_score_alike(config, tmp_path):
    soundfile.write(config / "speaker_audio" / "w2.wav", monologue("wrong-train")[: 20 * RATE + 77], RATE)
    options = {"backchannel_s": 2, "silence_ms": 1200}
    out = tmp_path / "run"
    live = talkover.run(
        "local", options=options, suites="listening", dataset=config.parent, prompt="Listen.", out=out
    )
    assert soundfile.info(out / "outputs" / "w2.wav").frames == 20 * RATE + 77
    saved = score_listening(config.parent, out / "outputs")["listening"]
    assert saved | {"prompt": "Listen."} == live["listening"] == talkover.score_run(out)["listening"]
    assert per_minute(live, "agent") > 0


def test_the_built_in_monologues(cli, tmp_path):
    options = ("-o", "backchannel_s=5", "-o", "silence_ms=1500", "--ids", "old-piano")
    done = cli("run", "--agent", "local", "--suite", "listening", *options, "--out", tmp_path, "--json")
    assert (done.code, done.json["listening"]["human"]) == (0, None)
    assert per_minute(done.json, "agent") > 1
    assert "no human reference" in (tmp_path / "report.html").read_text("utf-8")


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """In one the left talks, with bleed. In the other the right does."""
    folder = tmp_path_factory.mktemp("recordings")
    for name, story, bleed in (("José Smith", "moving-house", 0.05), ("clinic", "old-piano", 0)):
        sides = np.stack([monologue(story), hums(90 * RATE, HUMS_S)], axis=1)
        soundfile.write(
            folder / f"{name}.wav", (sides if bleed else sides[:, ::-1]) + bleed * sides[:, ::-1], RATE
        )
    return folder


def test_cut_windows(recordings, tmp_path):
    cut_windows(recordings, out=tmp_path, config="mine")
    found = (config := open_config(tmp_path, "mine")).windows(config.files)
    assert [window.duration_s for window in found] == [90, 90]
    for window in found:
        heard = [round(span.start) for span in window.listener]
        assert set(heard) <= set(HUMS_S)
        assert len(heard) >= 6  # Silero's own segments miss some hums
    everything = "".join(f"{p.relative_to(tmp_path)}{p.read_text()}" for p in tmp_path.rglob("*.json"))
    assert "Smith" not in everything + str(list(config.files))
    with pytest.raises(InputError, match="exists"):
        cut_windows(recordings, out=tmp_path, config="mine")


def test_what_is_held_out_or_excluded_is_not_written(recordings, cli, tmp_path):
    (tmp_path / "held.txt").write_text("# not these\r\njose\u0301 smith\r\n", "utf-16")
    done = cli("set", "windows", recordings, "--out", tmp_path, "--hold-out", tmp_path / "held.txt", "--json")
    (window,) = done.json["windows"]["windows"]
    assert done.json["windows"]["sessions"] == {window["session"]: str(recordings / "clinic.wav")}
    rest = cut_windows(recordings, out=tmp_path, config="rest", exclude_windows=[window["id"]])["windows"]
    assert [w["session"] for w in rest["windows"]] == done.json["windows"]["held_out"]
    assert len(list(tmp_path.glob("rest/speaker_audio/*"))) == 1
    with pytest.raises(InputError, match="Did you mean 'clinic'"):
        cut_windows(recordings, out=tmp_path, config="slip", hold_out=["clinc"])


@pytest.mark.parametrize("line", ["Smith, José", '"Smith, José"', "#1234.wav", "# 12"])
def test_an_entry_with_a_comma_or_a_hash_stays_whole(recordings, cli, tmp_path, line):
    folder = shutil.copytree(recordings, tmp_path / "calls")
    (folder / "José Smith.wav").rename(folder / (line.strip('"').removesuffix(".wav") + ".wav"))
    (tmp_path / "held.csv").write_text(f"{line}\r\n\r\n", "utf-8-sig")
    done = cli("set", "windows", folder, "--out", tmp_path, "--hold-out", tmp_path / "held.csv", "--json")
    assert list(done.json["windows"]["sessions"].values()) == [str(folder / "clinic.wav")]


@pytest.mark.parametrize(("phrase", "kept"), [("jose", 0), ("José's Café", 0), ("cafe jose", 1), ("caf", 1)])
def test_sensitive_words(recordings, tmp_path, monkeypatch, phrase, kept):
    monkeypatch.setattr(
        windows, "transcribe", lambda *_, **__: [Word("José\u2019s", 1, 2), Word("cafe.", 2, 3)]
    )
    monkeypatch.setattr(windows, "clean_sides", lambda signals, _: [windows.Talk(None, [], False)] * 2)
    monkeypatch.setattr(windows, "silero_segments", lambda _: [])
    writer = windows.DatasetWriter(tmp_path, windows.Recogniser("", "en"), [phrase])
    writer.add(windows.Source(recordings / "clinic.wav"), [windows.Excerpt("a", "s", 1, windows.Span(0, 90))])
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 2 * kept
    assert not kept or "cafe" in (tmp_path / "transcripts" / "a.json").read_text()


@pytest.mark.parametrize("streams", [False, True])
def test_a_reply_that_the_speaker_cut_off_is_no_backchannel(tmp_path, streams):
    """It replies in any pause of 0.3 s, stops when the speaker goes on, and never gives a backchannel."""
    options = {"wait_s": 0.3, "streams": streams}
    result = talkover.run(
        "python:faulty_agent:Faulty", options=options, suites=["listening"], ids=["new-manager"], out=tmp_path
    )
    figures = result["listening"]
    published = figures["agent"]["backchannels_per_min"]["value"]
    assert published > 2
    assert figures["whole_backchannels_per_min"]["value"] <= published / 10
