import hashlib
import io
import json
import os
import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest
import soundfile

from talkover.api.sets import build_set, check_set
from talkover.audio.files import decode_mono, encode
from talkover.core.errors import InputError
from talkover.scripts.dataset import Dataset
from talkover.scripts.load import BUILTIN, load_scripts
from talkover.scripts.sets import speech_service
from talkover.scripts.sets.renders import cached_voices
from talkover.scripts.voiced import Voices, voice_scripts

VOICES = "voices: {caller: f-us, agent: m-us}\n"


def script(tmp_path, text, name="call.yaml"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


def truth_of(folder):
    return json.loads((folder / "ground_truth.json").read_text())


def labels(entry, speaker):
    return [(m["start_s"], m["end_s"], m["label"].split()[-1]) for m in entry["annotations"][str(speaker)]]


def test_cekuras_scripts_give_the_published_counts(shared, service, tmp_path):
    specs, out = shared / "data" / "cekura-specs" / "specs", tmp_path / "set"
    service.word_s = 0.2
    options = {"model": "eleven_turbo_v2_5"}  # Cekura's, which is part of each clip's key
    facts = service.build(specs, out, options=options)["set"]  # a set is written only if it passes the check
    assert facts["calls"] == 45
    assert facts["end_of_turn"] == {"calls": 24, "turn_ends": 96, "pauses": 84}
    assert facts["interruptions"] == {"calls": 21, "cut_ins": 3 * 13, "backchannels": 3 * 15}
    truth = truth_of(out)
    assert list(truth)[:4] == ["8011", "8012", "8013", "8041"]
    assert [truth[id_]["pairing"] for id_ in ("8011", "8012", "8013")] == [
        "f-us/m-us",
        "m-us/f-gb",
        "f-gb/f-us",
    ]
    assert truth["8011"]["items"][1]["gap_s"] == 0.579
    assert (
        out / "interruption-clips/renders/elevenlabs/4d4fe4462b81c8a5a1844f2b.wav"
    ).is_file()  # "Hold on."
    assert all((out / "specs" / path.name).read_bytes() == path.read_bytes() for path in specs.iterdir())

    # The live test hears the very clips that the dataset was made of.
    for call in voice_scripts(load_scripts(out / "specs"), [], cached_voices(out)):
        used = {i["id"]: i["render_sha256"] for i in truth[call.id]["items"] if i["speaker"] == "caller"}
        assert {id_: clip.sha256 for id_, clip in call.clips().items()} == used


def test_a_worked_timeline(service, tmp_path):
    # agent   0.5 ---------- 2.4 (cut; it would end at 2.9)           5.25 - 5.55
    # caller      1.0 - 1.3  2.0 - 2.3 <1 s> 3.3 - 3.6   4.35 - 4.65
    path = script(
        tmp_path,
        VOICES + "items:\n- agent: a b c d e f g\n- {caller: Okay, kind: backchannel, offset_s: 0.5}\n"
        "- {caller: No <1s> wait, kind: barge_in, offset_from_end_s: 0.9}\n"
        "- {caller: Sorry, hold_s: 0.75}\n- agent: Yes\n",
    )
    service.build(path, tmp_path / "set")
    ((id_, entry),) = truth_of(tmp_path / "set").items()
    assert labels(entry, 2) == [(0.5, 2.4, "Turn"), (5.25, 5.55, "Turn")]
    assert labels(entry, 1) == [
        (1.0, 1.3, "Backchannel"),
        (2.0, 2.3, "Interruption"),
        (3.3, 3.6, "Turn"),
        (4.35, 4.65, "Turn"),
    ]
    assert (entry["items"][0]["cut_at_s"], entry["items"][0]["uncut_end_s"]) == (2.4, 2.9)
    assert entry["duration_s"] == 6.55
    own = {
        name: [list(e.values())[1:] for e in events if e["speaker"] == 1]
        for name, events in list(entry["planted"].items())[:4]
    }
    assert own == {
        "eot_positive": [[2.3], [4.65]],  # at 2.3 the agent is still speaking
        "eot_negative": [[3.6, 4.35]],
        "int_positive": [[2.0]],
        "int_negative": [[1.0, 1.3]],
    }
    agent, rate = Dataset(tmp_path / "set").audio(id_, 2)
    cut = round(2.4 * rate)
    assert np.abs(agent[cut - 1440 : cut - 960]).max() > 7900  # the fade takes 20 ms
    assert np.abs(agent[cut - 48 : cut]).max() < 450
    assert not agent[cut : 5 * rate].any()


def test_the_folder_has_cekuras_layout(small_set):
    shard = pq.ParquetFile(small_set / "set-00000-of-00001.parquet")
    assert shard.num_row_groups == 7
    row = shard.read_row_group(0).to_pylist()[0]
    info = soundfile.info(io.BytesIO(row["speaker_2_audio"]["bytes"]))
    assert (info.format, info.subtype, info.samplerate, info.channels) == ("FLAC", "PCM_24", 48_000, 1)
    assert row["speaker_2_audio"]["path"] == "101_speaker_2.flac"
    assert row["metadata"] == {
        "conversation_type": "Authored/Scripted",
        "speaker_1_actor_id": "elevenlabs:f-us",
        "speaker_2_actor_id": "elevenlabs:m-us",
        "speaker_1_actor_gender": "female",
        "speaker_2_actor_gender": "male",
    }
    manifest = json.loads((small_set / "manifest.json").read_text())
    assert manifest["authored"]["specs"]["101"]["sha256"] == json.loads(row["authored"])["spec_sha256"]
    on_disk = {
        p.relative_to(small_set).as_posix(): p.read_bytes() for p in small_set.rglob("*") if p.is_file()
    }
    assert {f["path"]: f["sha256"] for f in manifest["files"]} == {
        name: hashlib.sha256(data).hexdigest()
        for name, data in on_disk.items()
        if name not in ("manifest.json", "README.md")
    }
    assert not any(b"eleven-test-key" in data for data in on_disk.values())
    assert Dataset(small_set).end_of_turn_ids() == ["101", "201", "301", "401", "501"]


def test_hugging_face_datasets_loads_it(small_set, tmp_path):
    pytest.importorskip("datasets")
    code = "import datasets, sys; print(*datasets.load_dataset(sys.argv[1])['test']['conversation_id'])"
    offline = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", code, small_set], capture_output=True, text=True, env=offline
    )
    assert done.stdout.split() == [f"{n}01" for n in range(1, 8)], done.stderr


def test_built_in_scripts_build_from_the_shipped_clips(tmp_path):
    result = build_set(out=tmp_path / "set", ids="listening-along,wait", voices="m-us")
    assert "stock sentences" in result["notes"][0]
    files = [f for f in load_scripts(BUILTIN) if f.script.id in ("listening-along", "wait")]
    kinds = [item.kind for file in files for item in file.script.stimuli]
    counts = result["set"]["interruptions"]
    assert (counts["cut_ins"], counts["backchannels"]) == (
        kinds.count("barge_in"),
        len(kinds) - kinds.count("barge_in"),
    )
    by_name = {call["name"]: call for call in truth_of(tmp_path / "set").values()}
    assert "Noise" in [label for *_, label in labels(by_name["listening-along-m-us"], 1)]
    assert all(map(str.isdecimal, truth_of(tmp_path / "set")))  # Cekura's tools sort them as integers
    cached, live = (
        voice_scripts(files, ["m-us"], source) for source in (cached_voices(tmp_path / "set"), Voices())
    )
    for ours, theirs in zip(cached, live, strict=True):
        for a, b in zip(ours.clips().values(), theirs.clips().values(), strict=True):
            assert np.array_equal(a.samples, b.samples)
            assert a.segments == b.segments


def test_a_recording_moves_into_the_set(tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "my voice.ogg").write_bytes((BUILTIN.parents[1] / "agents/data/reply-05.ogg").read_bytes())
    path = script(tmp_path / "scripts", "- audio: ../my voice.ogg\n- agent:\n")
    assert build_set(path, out=tmp_path / "one")["set"]["end_of_turn"] == {
        "calls": 1,
        "turn_ends": 1,
        "pauses": 0,
    }
    (tmp_path / "my voice.ogg").unlink()
    build_set(tmp_path / "one" / "specs", out=tmp_path / "two")
    assert truth_of(tmp_path / "two") == truth_of(tmp_path / "one")
    assert check_set(tmp_path / "two")["set"]["problems"] == []


def test_elevenlabs_is_asked_once_for_each_line(service, tmp_path):
    path = script(tmp_path, "- {caller: One <900ms> two, speed: 0.8}")
    service.break_scale = 1.2
    for out in ("a", "b"):
        service.build(path, tmp_path / out)
    ((url, headers, body),) = service.requests
    assert url == "/v1/text-to-speech/OZ0L6eISlOejga3XjDFt?output_format=pcm_24000"
    assert headers["xi-api-key"] == "eleven-test-key"
    assert body == {
        "text": 'One <break time="900ms"/> two',
        "model_id": "eleven_flash_v2_5",
        "voice_settings": {"speed": 0.8},
    }
    (pause,) = truth_of(tmp_path / "b")["100001"]["pauses"]["item-1"]
    assert (pause["scripted_s"], pause["detected_s"], pause["spliced"]) == (0.9, 1.08, False)

    service.build(path, tmp_path / "c", options={"voice.f-us": "another"})
    assert service.requests[-1][0].startswith("/v1/text-to-speech/another?")


def test_the_openai_renderer_needs_a_server_to_be_named(service, tmp_path, monkeypatch):
    monkeypatch.delattr("talkover.core.http.request")
    with pytest.raises(InputError, match=r"6 January 2027.*-o url="):
        build_set(script(tmp_path, "- caller: One two"), out=tmp_path / "set", renderer="openai")


def test_a_streamed_wav_whose_header_gives_no_size_is_read_whole(service, tmp_path):
    wav = bytearray(encode((8000 * np.sin(np.arange(12_000) / 20)).astype(np.int16), 24_000, "WAV"))
    wav[4:8] = wav[40:44] = bytes(4)
    service.answers.append((200, "audio/wav", bytes(wav)))
    service.build(script(tmp_path, "- caller: One"), tmp_path / "set", "openai")
    assert len(decode_mono(bytes(wav), "it", 1)[0]) == 12_000


def test_an_openai_endpoint_gets_each_segment_alone(service, tmp_path):
    service.build(script(tmp_path, "- caller: One <0.9s> two"), tmp_path / "set", "openai", {"model": "mine"})
    assert [body["input"] for *_, body in service.requests] == ["One", "two"]
    url, headers, body = service.requests[0]
    assert (url, headers["Authorization"]) == ("/v1/audio/speech", "Bearer openai-test-key")
    assert body == {"model": "mine", "input": "One", "voice": "nova", "response_format": "wav", "speed": 1.0}
    (pause,) = truth_of(tmp_path / "set")["100001"]["pauses"]["item-1"]
    assert (pause["detected_s"], pause["spliced"]) == (0.9, True)


@pytest.mark.parametrize(
    ("answers", "withheld", "message"),
    [
        (
            [(401, "application/json", b"bad key eleven-test-key")],
            0,
            r"401.*bad key \*\*\*.*ELEVENLABS_API_KEY",
        ),
        ([(429, "text/plain", b"slow down")] * 3, 0, "429.*slow down"),
        ([(200, "text/html", b"<p>Log in</p>")], 0, "no audio"),
        ([(200, "audio/pcm", bytes(9600))], 0, "holds no speech"),
        ([], 100, "cut off"),
    ],
)
def test_a_bad_answer_is_named_and_not_kept(service, tmp_path, monkeypatch, answers, withheld, message):
    monkeypatch.setattr(speech_service, "RETRY_WAITS_S", (0, 0))
    path = script(tmp_path, "- caller: Hello")
    service.answers, service.withheld = list(answers), withheld
    with pytest.raises(InputError, match=rf"call.yaml:1: .*{message}"):
        service.build(path, tmp_path / "set")
    assert list(tmp_path.iterdir()) == [path]
    service.answers, service.withheld = [(503, "text/plain", b"busy")], 0
    assert service.build(path, tmp_path / "set")["set"]["calls"] == 1


@pytest.mark.parametrize(
    ("items", "message"),
    [
        (
            "- agent: a b\n- {caller: No, kind: barge_in, offset_s: 0.3}",
            r":4: .*lasts 0.65 s.*stops it at 0.70",
        ),
        ("- agent: a b\n- {caller: Ok, kind: backchannel, offset_s: 0.65}", r":4: .*starts at 0.65"),
        ("- agent: a b\n- {caller: Ok, kind: backchannel, offset_from_end_s: 2}", r":4: .*starts at -1.35"),
        ("- agent: a\n- caller: a b c\n- {caller: d, after: item-1}", r":5: .*still saying 'item-2'"),
        ("- caller: a\n- agent: b <x> c", r":4: .*'<x>' is not a pause"),
        ("- caller: a\n- {speaker: agent, kind: backchannel}", r":4: the agent's backchannel is empty"),
    ],
)
def test_a_script_that_cannot_be_placed_is_named_by_line(service, tmp_path, items, message):
    with pytest.raises(InputError, match=message):
        service.build(script(tmp_path, f"{VOICES}items:\n{items}"), tmp_path / "set")


def test_a_pause_that_the_service_swallowed(service, tmp_path):
    service.break_scale = 0.1
    with pytest.raises(InputError, match=r"made 0 of 1 pauses.*splice_breaks"):
        service.build(script(tmp_path, "- caller: a <1s> b"), tmp_path / "set")


def test_mistakes_are_found_before_any_line_is_paid_for(service, tmp_path):
    path = script(tmp_path, "voices: [f-us, {caller: m-us, agent: x-y}]\nitems: [caller: a, agent: b]")
    for more, message in [
        ({}, "-o voice.x-y=NAME"),
        ({"ids": "cal"}, "Did you mean 'call'"),
        ({"options": {"modle": "a"}}, "renderer 'elevenlabs' has no option 'modle'"),
        ({"renderer": "open-ai"}, "Did you mean 'openai'"),
    ]:
        with pytest.raises(InputError, match=message):
            service.build(path, tmp_path / "set", **more)
    with pytest.raises(InputError, match="never overwritten"):
        service.build(path, tmp_path, voices="f-us")
    assert service.requests == []


def test_a_new_script_builds_as_it_is_and_uncommented(cli, tmp_path):
    assert cli("set", "new", "mine", cwd=tmp_path).code == 0
    assert "never overwritten" in cli("set", "new", "mine.yaml", cwd=tmp_path).err
    path = tmp_path / "mine.yaml"
    path.write_text(path.read_text().replace("# - {caller", "- {caller"))
    built = cli("set", "build", path, "--voice", "f-gb", "--out", tmp_path / "set", "--json").json["set"]
    assert built["interruptions"] == {"calls": 1, "cut_ins": 1, "backchannels": 2}
