"""Which speaker is the agent, and what a mono mix shows."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from rooms import RATE, sentences

import talkover
from talkover.core.errors import InputError
from talkover.suites.recorded.roles import agent_by_words

WAIT_S = 0.9


def call(agent="local", caller="m-us", caller_waits=(0.6, 2.0, 1.2), greets=True, first_line=0):
    """The caller's and the agent's tracks. The agent always replies after `WAIT_S`."""
    lines = [(1, 0.5, sentences(agent)[-1])] if greets else []
    for turn, wait_s in enumerate(caller_waits, first_line):
        lines += [(0, wait_s, sentences(caller)[turn]), (1, WAIT_S, sentences(agent)[turn])]
    pieces = [
        np.outer(np.pad(line, (round(wait_s * RATE), 0)), np.eye(2)[side]) for side, wait_s, line in lines
    ]
    return np.concatenate([*pieces, np.zeros((RATE, 2))])


def write(path, audio, **how):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, soxr.resample(audio, RATE, 8000), 8000, **how)
    return path


def by_name(result, key):
    return {Path(own["path"]).stem: own[key] for own in result["calls"]}


@pytest.fixture(scope="module")
def outbound(tmp_path_factory):
    """One recurring caller opens every call, and replies more evenly than the agent."""
    folder = tmp_path_factory.mktemp("outbound")
    for number, side in enumerate(("left", "right", "left")):
        audio = call(greets=False, caller_waits=(1.5, 1.5, 1.5), first_line=number)
        write(folder / "tracks" / f"{number}.wav", audio[:, :: -1 if side == "left" else 1])
        write(folder / "mixes" / f"{number}.wav", audio.sum(axis=1))
    return folder


@pytest.mark.parametrize(("form", "flags"), [("tracks", ("--agent-channel", "auto")), ("mixes", ("--mono",))])
def test_no_evidence_gives_no_figure_and_a_sample_settles_every_call(cli, outbound, tmp_path, form, flags):
    refused = cli("analyze", outbound / form, *flags, "--out", tmp_path)
    assert (refused.code, refused.out, "--agent-voice" in refused.err) == (2, "", True)

    waits = []
    for sample in sorted(tmp_path.glob("measured/voice-*.flac")):
        result = cli(
            "analyze", outbound / form, *flags, "--agent-voice", sample, "--out", tmp_path, "--json"
        ).json
        assert list(by_name(result, "roles_from").values()) == ["voice"] * 3
        waits.append(result["recorded"]["latency_p50_ms"]["value"])
    assert sorted(waits) == pytest.approx([1000 * WAIT_S, 1500], abs=50)


def test_a_sample_of_neither_voice_settles_nothing(outbound, tmp_path):
    sample = write(tmp_path / "other.wav", np.concatenate(sentences("f-gb")[:4]))
    with pytest.raises(InputError, match="Neither voice is clearly"):
        talkover.analyze(outbound / "tracks", agent_voice=sample, out=tmp_path / "out")


def test_the_default_does_not_warn_of_a_caller_who_opens(outbound, tmp_path):
    assert talkover.analyze(outbound / "tracks" / "1.wav", out=tmp_path)["notes"] == []


@pytest.mark.parametrize(
    ("texts", "agent"),
    [
        (("I'd like to move my appointment.", "Thanks for calling. What is your name?"), 1),
        (("Am I speaking with Maria? It is about your order.", "Hello? Yes."), 0),
        (("Hello? How can I help?", "This is about the van."), None),
        (("How can I help you? Anything else?", "Thanks for holding. Can I have your name?"), None),
    ],
)
def test_words_settle_it_only_if_several_agree(texts, agent):
    assert agent_by_words(texts) == agent


@pytest.mark.parametrize(
    ("name", "replies_s"),
    [
        ("mono-roles-reversed", (20.0, 34.1, 47.7, 76.5, 90.6, 116.4)),
        ("mono-first-is-the-caller", (23.1, 42.3, 56.0, 65.0, 86.0)),
        ("mono-three-voices", ()),
    ],
)
def test_a_real_notice_does_not_change_who_is_first(shared, tmp_path, name, replies_s):
    path = shared / "cases" / "real-calls" / f"{name}.mp3"
    [mix] = talkover.analyze(path, mono=True, agent_channel="first", out=tmp_path)["calls"]
    [tracks] = talkover.analyze(path, agent_channel="left", out=tmp_path)["calls"]
    found, true = ([m["at_s"] for m in own["moments"] if m["kind"] == "reply"] for own in (mix, tracks))
    met = [at_s for at_s in replies_s or true if any(abs(at_s - own_s) < 0.3 for own_s in found)]
    assert len(met) >= 0.8 * max(len(replies_s or true), len(found)) > 0


@pytest.fixture(scope="module")
def mixes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixes")
    write(folder / "two.wav", (audio := call(caller_waits=(0.6, 4.0, 1.2))).sum(axis=1), subtype="ULAW")
    write(folder / "panned.wav", call(caller="f-gb", greets=False) @ [[0.6, 0.4], [0.4, 0.6]])
    write(folder / "one.wav", audio[:, 1])
    write(folder / "alone.wav", audio[:, 0])
    write(folder / "three.wav", np.r_[audio, call(caller="f-gb")].sum(axis=1))
    write(folder / "silent.wav", np.zeros(RATE))
    return folder, audio


def test_a_mix_gives_estimates_and_nothing_that_it_hides(cli, mixes, tmp_path):
    folder, audio = mixes
    done = cli("analyze", folder, "--mono", "--agent-voice", folder / "one.wav", "--out", tmp_path)
    result = json.loads((tmp_path / "result.json").read_bytes())
    causes = {Path(failure["id"]).stem: failure["reason"] for failure in result["failed"]}
    assert done.code == 3
    assert "only one voice" in causes["alone"]
    assert "three voices" in causes["three"]
    assert "too little speech" in causes["silent"]
    assert by_name(result, "agent_speaks") == {"two": "first", "panned": "second"}

    moments, figures = by_name(result, "moments")["two"], result["recorded"]
    assert [m["latency_ms"] for m in moments if m["kind"] == "reply"] == pytest.approx([900] * 3, abs=50)
    assert [m["waiting_for"] for m in moments if m["kind"] != "reply"] == ["caller"]
    assert figures["talk_overs_per_min"] is figures["cut_in"]["stop_rate"] is None
    assert [kind for kind, own in result["faults"].items() if own["call_rate"]] == ["dead_air"]
    assert "estimate" in done.out
    assert "Stops" not in done.out + (tmp_path / "result.json").read_text()

    alone = talkover.analyze(folder / "two.wav", mono=True, agent_channel="second", out=tmp_path)["recorded"]
    caller_s, agent_s = (abs(audio) > 0).sum(axis=0)
    assert alone["agent_talk_share"]["value"] == pytest.approx(caller_s / (caller_s + agent_s), abs=0.03)


def test_a_notice_at_the_start_is_no_third_speaker(tmp_path):
    notice = np.concatenate(sentences("f-gb")[:2])[: 6 * RATE]
    path = write(tmp_path / "call.wav", np.r_[notice, call().sum(axis=1)])
    figures = talkover.analyze(path, mono=True, agent_channel="first", out=tmp_path / "out")["recorded"]
    assert figures["latency_p50_ms"]["value"] == pytest.approx(1000 * WAIT_S, abs=50)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "is mono.*add --mono"),
        ({"mono": True, "agent_channel": "left"}, "cannot be 'left' with --mono"),
        ({"agent_channel": "first"}, "left, right, auto"),
    ],
)
def test_options_that_do_not_fit_a_mix(mixes, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        talkover.analyze(shutil.copy(mixes[0] / "two.wav", tmp_path), out=tmp_path / "out", **options)
