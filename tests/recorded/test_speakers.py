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
from talkover.audio.voice_encoder import unit
from talkover.core.errors import InputError
from talkover.suites.recorded.roles import Timing, find_roles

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


def test_auto_finds_the_voice_that_recurs_even_where_the_caller_opens(tmp_path):
    for number, (caller, side) in enumerate((("m-us", "left"), ("f-gb", "right"), ("f-us", "left"))):
        audio = call(caller=caller, greets=number > 0, first_line=number)
        write(tmp_path / "calls" / f"{number}.wav", audio[:, :: -1 if side == "left" else 1])
    (tmp_path / "calls" / "broken.wav").write_text("not audio")
    result = talkover.analyze(tmp_path / "calls", agent_channel="auto", out=tmp_path / "out")
    assert by_name(result, "agent_channel") == {"0": "left", "1": "right", "2": "left"}
    assert all(by_name(result, "agent_is_sure").values())
    assert result["recorded"]["latency_p90_ms"]["value"] == pytest.approx(1000 * WAIT_S, abs=30)
    assert (len(result["failed"]), result["notes"]) == (1, [])

    measured = []
    again = talkover.analyze(
        tmp_path / "calls", agent_channel="auto", out=tmp_path / "out", on_progress=measured.append
    )
    assert (again["recorded"], len(measured)) == (
        result["recorded"],
        1,
    )  # only the broken file is tried again


def test_auto_says_when_it_is_unsure_and_the_default_warns(tmp_path):
    path = write(tmp_path / "call.wav", call(caller_waits=(1.5, 1.5))[:, ::-1])

    def notes(channel):
        return " ".join(talkover.analyze(path, agent_channel=channel, out=tmp_path / "out")["notes"])

    assert "unsure which channel is the agent's in 1 of 1 call" in notes("auto")
    assert "the left channel looks like the agent" in notes(None)
    assert notes("right") == ""
    write(path, call(caller_waits=(1.5, 1.5)))
    assert notes(None) == ""


def test_one_caller_who_rings_many_agents_is_never_surely_the_agent():
    voices = unit(np.random.default_rng(0).standard_normal((12, 2, 256)).astype(np.float32))
    voices[:, 0] = voices[0, 0]
    assert not any(role.is_sure for role in find_roles([Timing(1.5, 0.5)] * 12, voices))


@pytest.fixture(scope="module")
def mixes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixes")
    write(folder / "two.wav", (audio := call(caller_waits=(0.6, 4.0, 1.2))).sum(axis=1), subtype="ULAW")
    write(folder / "panned.wav", call(caller="f-gb", greets=False) @ [[0.6, 0.4], [0.4, 0.6]])
    write(folder / "one.wav", audio[:, 1])
    write(folder / "three.wav", np.r_[audio, call(caller="f-gb")].sum(axis=1))
    write(folder / "silent.wav", np.zeros(RATE))
    return folder, audio


def test_a_mix_gives_estimates_and_nothing_that_it_hides(cli, mixes, tmp_path):
    folder, audio = mixes
    done = cli("analyze", folder, "--mono", "--out", tmp_path)
    result = json.loads((tmp_path / "result.json").read_bytes())
    causes = {Path(failure["id"]).stem: failure["reason"] for failure in result["failed"]}
    assert done.code == 3
    assert "only one voice" in causes["one"]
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
    notice = np.concatenate(sentences("workflow")[:2])[: 6 * RATE]
    path = write(tmp_path / "call.wav", np.r_[notice, call().sum(axis=1)])
    figures = talkover.analyze(path, mono=True, out=tmp_path / "out")["recorded"]
    assert figures["latency_p50_ms"]["value"] == pytest.approx(1000 * WAIT_S, abs=50)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "is mono.*add --mono"),
        ({"mono": True, "agent_channel": "left"}, "cannot be 'left' with --mono"),
        ({"mono": True, "transcribe": True}, "gives no words"),
        ({"agent_channel": "first"}, "left, right, auto"),
    ],
)
def test_options_that_do_not_fit_a_mix(mixes, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        talkover.analyze(shutil.copy(mixes[0] / "two.wav", tmp_path), out=tmp_path / "out", **options)
