"""One call gives the same moments however it was recorded and saved."""

import re
import struct

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from talkover.agents.local import recorded_speech
from talkover.api.recorded import analyze
from talkover.audio import sides
from talkover.audio.files import decode
from talkover.audio.stream import open_audio
from talkover.audio.talk import clean_sides
from talkover.core.errors import InputError

RATE = 24_000


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "file_format"),
    [
        *(("call.wav", rate, "PCM_16", None) for rate in (8000, 11_025, 44_100, 48_000)),
        *(("call.wav", 8000, subtype, None) for subtype in ("ULAW", "ALAW")),
        ("call.wav", 16_000, "FLOAT", None),
        ("call.wav", 16_000, "PCM_24", "WAVEX"),
        ("call.wav", 16_000, "PCM_16", "RF64"),
        ("Café señor.WAV", 16_000, "PCM_16", "WAV"),
        ("call.flac", 16_000, None, None),
        ("call.mp3", 22_050, None, None),
        ("call.ogg", 16_000, "VORBIS", None),
        ("call.opus", 16_000, "OPUS", "OGG"),
    ],
)
def test_every_encoding(scene, measured, tmp_path, name, rate, subtype, file_format):
    scene.write(tmp_path / name, rate, subtype, file_format)
    call = measured(tmp_path)
    scene.check(call["moments"])
    assert call["warnings"] == []


@pytest.mark.parametrize(("name", "codec"), [("call.m4a", "aac"), ("call.webm", "libopus")])
def test_m4a_and_webm_with_a_title_in_latin_1(scene, measured, tmp_path, name, codec):
    av = pytest.importorskip("av")
    with av.open(tmp_path / name, "w") as media:
        media.metadata["title"] = "the cafe"
        stream = media.add_stream(codec, RATE, layout="stereo")
        frame = av.AudioFrame.from_ndarray(scene.audio.reshape(1, -1), "flt", "stereo")
        frame.sample_rate, frame.pts = RATE, 0
        media.mux([*stream.encode(frame), *stream.encode(None)])
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(b"the cafe", b"the caf\xe9"))
    call = measured(tmp_path / name)
    scene.check(call["moments"])
    assert call["warnings"] == []


@pytest.mark.parametrize(
    ("name", "raw", "subtype"),
    [
        ("call.raw", "s16le:8000:2", "PCM_16"),
        ("CALL.UL", "MULAW:8000:2", "ULAW"),
        ("a.pcm", "f32le:8000:2", "FLOAT"),
    ],
)
def test_a_headerless_file_beside_one_with_a_header(scene, tmp_path, name, raw, subtype):
    scene.write(tmp_path / name, 8000, subtype, "RAW")
    scene.write(tmp_path / "named-wrongly.raw", 16_000, "PCM_16", "WAV")
    result = analyze(tmp_path, out=tmp_path / "out", raw=raw, agent_channel="right")
    assert (len(result["calls"]), result["notes"]) == (2, [])
    for call in result["calls"]:
        scene.check(call["moments"])


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (None, "has no header.*--raw s16le:8000:2"),
        ("s16le", "the encoding, the rate and 1 or 2 channels"),
        ("ulaw:8000:2", "Did you mean 'mulaw'"),
        ("s16le:8:2", "a rate of 8 Hz"),
    ],
)
def test_a_headerless_file_needs_its_format(measured, tmp_path, raw, cause):
    (tmp_path / "call.raw").write_bytes(bytes(32_000))
    with pytest.raises(InputError, match=cause):
        measured(tmp_path, raw=raw)


def test_another_format_measures_a_headerless_file_again(scene, measured, tmp_path):
    path = scene.write(tmp_path / "call.raw", 8000, "PCM_16", "RAW")
    assert "--raw may give the wrong format" in measured(path, raw="mulaw:8000:2")["warnings"][-1]
    scene.check(measured(path, raw="s16le:8000:2")["moments"])


@pytest.mark.parametrize(
    ("name", "gains"),
    [
        ("near.wav", [[1, 0.7], [0.7, 1]]),
        ("uneven.flac", [[0.3, 0.1], [0.4, 0.9]]),
        ("wide.mp3", [[1, 0.4], [0.4, 1]]),
        ("caller-on-both.wav", [[1, 1], [0, 1]]),
    ],
)
def test_a_panned_mix_is_taken_apart(scene, measured, tmp_path, name, gains):
    call = measured(scene.write(tmp_path / name, change=lambda audio: 0.7 * audio @ gains))
    scene.check(call["moments"])
    assert "is a panned mix" in call["warnings"][0]


def leak(down_db, delay_s):
    return lambda audio: audio + np.roll(audio[:, ::-1], round(delay_s * RATE), 0) * 10 ** (-down_db / 20)


CHANGES = {
    "quiet caller": lambda audio: audio * [10**-1.5, 1],
    "quiet agent": lambda audio: audio * [1, 10**-1.5],
    "hiss": lambda audio: audio + np.random.default_rng(0).normal(0, 10 ** (-55 / 20), audio.shape),
    "offset": lambda audio: audio + 0.02,
    "bleed": leak(20, 0.002),
    "echo": leak(15, 0.3),
    "quiet caller under bleed": lambda audio: leak(25, 0)(audio * [10**-1.5, 1]),
    "distorted echo": lambda audio: audio + np.tanh(20 * np.roll(audio[:, ::-1], 3000, 0)) * [0.003, 0],
}


@pytest.mark.parametrize("change", CHANGES)
def test_every_line(scene, measured, tmp_path, change):
    moments = measured(scene.write(tmp_path / "call.wav", change=CHANGES[change]))["moments"]
    others = [moment for moment in moments if moment["kind"] != "too_quiet"]
    scene.check(others)
    assert (others != moments) == (change == "quiet agent")


@pytest.mark.parametrize("rate", [8000, 16_000])
def test_a_last_s_counts_on_a_phone_line(measured, tmp_path, rate):
    """The line leaves it about 36 dB under the voice."""
    voice = recorded_speech(8000)[1][0] / 32768
    voice = voice[: np.flatnonzero(np.abs(voice) > 0.1)[-1]]
    caller = np.concatenate(
        [np.zeros(4000), voice, np.random.default_rng(0).normal(0, 10 ** (-54 / 20), 960)]
    )
    call = np.zeros((len(caller) + len(voice) + 16_000, 2))
    call[: len(caller), 0], call[len(caller) + 4000 :][: len(voice), 1] = caller, voice
    soundfile.write(tmp_path / "call.wav", soxr.resample(call, 8000, rate), rate)
    assert measured(tmp_path / "call.wav")["moments"][0]["latency_ms"] == pytest.approx(500, abs=20)


def test_bleed_alone_is_no_caller(scene, measured, tmp_path):
    call = measured(scene.write(tmp_path / "call.wav", change=lambda audio: leak(25, 0)(audio * [0, 1])))
    assert (call["caller"], len(call["agent"])) == ([], 3)
    assert "no speech was found from the caller" in call["warnings"][0]


@pytest.mark.parametrize("hz", [(440,), (697, 1209), (1400,)])
def test_a_beep_is_no_backchannel(scene, measured, tmp_path, hz):
    def beeping(audio):
        audio, t = audio.copy(), np.arange(RATE // 4) / RATE
        at = round((scene.moments[1]["at_s"] + 2) * RATE)
        audio[at : at + len(t), 0] = sum(0.1 * np.sin(2 * np.pi * f * t) for f in hz)
        return audio

    scene.check(measured(scene.write(tmp_path / "call.wav", change=beeping))["moments"])


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_call_read_in_parts_has_no_seams(scene, measured, tmp_path, monkeypatch, jobs):
    monkeypatch.setattr(sides, "PART_S", 6)
    scene.check(measured(scene.write(tmp_path / "call.aiff", 44_100), jobs=jobs)["moments"])
    (copy,) = tmp_path.glob("out/measured/*.flac")
    assert len(decode(copy.read_bytes(), "", 60)[0]) / 16_000 == pytest.approx(
        len(scene.audio) / RATE, abs=1e-3
    )


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF])
def test_a_streamed_header(scene, measured, tmp_path, size):
    data = bytearray((path := scene.write(tmp_path / "call.wav")).read_bytes())
    data[4:8] = data[40:44] = struct.pack("<I", size)
    path.write_bytes(data)
    call = measured(path)
    scene.check(call["moments"])
    assert call["warnings"] == []


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "ogg"])
def test_a_truncated_file_is_scored_with_a_warning(scene, measured, tmp_path, suffix):
    data = (path := scene.write(tmp_path / f"call.{suffix}")).read_bytes()
    path.write_bytes(data[: len(data) * 6 // 10 + 1])
    call = measured(path)
    assert call["moments"][0]["latency_ms"] == pytest.approx(640, abs=20)
    assert "truncated" in call["warnings"][0]


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("mono.wav", lambda audio: audio.sum(axis=1), "is mono.*--caller and --agent"),
        ("twice.wav", lambda audio: audio + audio[:, ::-1], "identical.*--caller and --agent"),
        ("panned.mp3", lambda audio: (audio + audio[:, ::-1]) * [1, 0.7], "identical"),
        ("three.wav", lambda audio: audio[:, [0, 1, 1]], "has 3 channels"),
    ],
)
def test_a_mix_is_refused(scene, measured, tmp_path, name, change, cause):
    with pytest.raises(InputError, match=cause):
        measured(scene.write(tmp_path / name, change=change))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("late", [0, 1], ids=["caller", "agent"])
def test_a_pair_with_one_file_late(scene, measured, tmp_path, late):
    files = {
        name: scene.write(
            tmp_path / f"{name}.wav", rate, change=lambda a, s=side: a[RATE // 2 * (s == late) :, s]
        )
        for side, (name, rate) in enumerate((("caller", 8000), ("agent", 24_000)))
    }
    offset_s = 0.5 if late else -0.5
    scene.check(measured(**files, agent_offset_s=offset_s)["moments"])
    assert f"--agent-offset {offset_s:.2f}" in measured(**files)["warnings"][0]


def test_mp3_is_not_garbled_between_blocks(scene, tmp_path):
    path = scene.write(tmp_path / "call.mp3", RATE)
    with open_audio(path) as stream:
        streamed = np.concatenate(list(stream.blocks(RATE)))
    assert np.abs(streamed - decode(path.read_bytes(), "", 60)[0] / 32768).max() < 1e-4


@pytest.mark.parametrize("skip_s", [0, 1.2], ids=["starts quiet", "starts loud"])
def test_an_mp3_with_no_length_in_its_header_is_read_whole(scene, measured, tmp_path, skip_s):
    path = scene.write(tmp_path / "call.mp3", RATE, change=lambda audio: audio[round(skip_s * RATE) :])
    data = path.read_bytes()
    path.write_bytes(data[data.index(data[:2], data.index(b"Xing") + 150) :])
    call = measured(path)
    assert call["duration_s"] == pytest.approx(len(scene.audio) / RATE - skip_s, abs=0.15)
    assert call["warnings"] == []


def test_any_cut_of_a_header_is_read_or_refused(scene, tmp_path):
    for suffix in ("wav", "flac", "ogg"):
        data, refused = scene.write(tmp_path / f"whole.{suffix}", change=lambda a: a[:RATE]).read_bytes(), 0
        for length in range(0, 120, 3):
            (path := tmp_path / f"cut.{suffix}").write_bytes(data[:length])
            try:
                with open_audio(path) as stream:
                    list(stream.blocks(16_000))
                assert stream.warnings
            except InputError:
                refused += 1
        assert refused >= 15


def test_every_odd_wav_is_read_or_refused_with_its_cause(shared, cli, tmp_path):
    folder = shared / "data" / "wav-formats"
    result = cli("analyze", folder, "--out", tmp_path / "out", "--json").json
    assert len(result["calls"]) + len(result["failed"]) == len(list(folder.rglob("*.wav")))
    assert sum("pluck" in call["path"] for call in result["calls"]) == 4
    for failure in result["failed"]:
        assert re.search(
            "is mono|identical|channels, not 2|rate is 1234|cannot be read as audio", failure["reason"]
        )


@settings(max_examples=40)
@given(
    st.sampled_from([1, 39, 300, 2000, 9000, 30_000]),
    st.lists(st.sampled_from(["silence", "speech", "noise", "offset", "click"]), min_size=2, max_size=2),
    st.sampled_from([1e-4, 1, 30_000]),
)
def test_any_two_tracks_give_spans_inside_the_call(scene, length, kinds, gain):
    tracks = {
        "silence": np.zeros(length),
        "speech": scene.audio[RATE::3, 0][:length],
        "noise": np.random.default_rng(0).normal(0, 0.1, length),
        "offset": np.full(length, 0.3),
        "click": np.arange(length) == length // 2,
    }
    with np.errstate(all="raise", under="ignore"):
        talks = clean_sides(np.array([tracks[kind] * gain for kind in kinds], np.float32), 8000)
    for kind, talk in zip(kinds, talks, strict=True):
        assert all(0 <= start < end <= length / 8000 + 1e-4 for start, end in talk.speech)
        assert kind == "speech" or not talk.speech
