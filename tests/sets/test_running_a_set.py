"""`run --dataset` makes the calls that a set holds: no other voice, and each of its conditions."""

import numpy as np
import pytest
import soundfile
from scripted_agents import Programmed

import talkover
from talkover.api.running import dry_run
from talkover.api.sets import build_set, degrade_set
from talkover.scripts.load import BUILTIN

CUT_IN = "items: [{caller: Go on.}, {agent: One two three.}, {caller: Stop., kind: cut_in, offset_s: 0.2}]\n"
TWO_VOICES = "pairings: [{caller: f-us, agent: m-us}, {caller: m-us, agent: f-us}]\n"


def planned(dataset, **settings):
    return dry_run("local", dataset=dataset, **settings)["ids"]


@pytest.mark.parametrize(
    ("head", "part", "calls"),
    [
        (TWO_VOICES, {}, ["a-f-us", "a-m-us", "b-f-us", "b-m-us"]),
        (TWO_VOICES, {"voices": "m-us"}, ["a-m-us", "b-m-us"]),
        (TWO_VOICES, {"ids": "a-f-us,b-m-us"}, ["a-f-us", "b-m-us"]),
        ("", {"voices": "f-gb", "agent_voice": "m-us"}, ["a-f-gb", "b-f-gb"]),
    ],
)
def test_only_the_voices_that_were_built(service, tmp_path, head, part, calls):
    (scripts := tmp_path / "scripts").mkdir()
    for name in "ab":
        (scripts / f"{name}.yaml").write_text(head + CUT_IN)
    service.build(scripts, tmp_path / "set", **part)
    assert planned(tmp_path / "set") == calls
    voice = calls[-1][2:]
    assert planned(tmp_path / "set", voices=voice) == [call for call in calls if call.endswith(voice)]


def test_cut_ins_that_are_all_recordings(tmp_path):
    (tmp_path / "me.ogg").write_bytes((BUILTIN.parents[1] / "agents/data/reply-05.ogg").read_bytes())
    (tmp_path / "own.yaml").write_text("items: [{agent: }, {audio: me.ogg, kind: cut_in}]\n")
    build_set(tmp_path / "own.yaml", out=tmp_path / "set")
    assert planned(tmp_path / "set") == ["own"]


def test_a_degraded_sets_cut_ins_are_played_in_its_conditions(small_set, tmp_path):
    degrade_set(small_set, conditions="clean,quiet", out=(both := tmp_path / "both"))
    assert planned(both, ids="s6") == ["601", "601-quiet"]
    assert planned(both, ids="s6", conditions="clean,quiet") == ["601", "601-quiet", "601-quiet+quiet"]

    def peak(dataset, out, **settings):
        options = {"greet": True, "reply_s": 5.0}
        talkover.run(Programmed, options=options, dataset=dataset, ids="s6", out=tmp_path / out, **settings)
        (recording,) = (tmp_path / out).glob("calls/*/*.flac")
        return np.abs(soundfile.read(recording)[0][:, 0]).max()

    degrade_set(small_set, conditions="quiet", out=(quiet := tmp_path / "quiet"))
    clean = peak(small_set, "clean")
    assert peak(quiet, "once") / clean == pytest.approx(0.1, rel=0.02)
    assert peak(quiet, "twice", conditions="quiet") / clean == pytest.approx(0.01, rel=0.05)


def test_two_scripts_may_not_share_a_call_id(tmp_path):
    (tmp_path / "me.ogg").write_bytes((BUILTIN.parents[1] / "agents/data/reply-05.ogg").read_bytes())
    for name in "ab":
        (tmp_path / f"{name}.yaml").write_text("conversation_id: '7'\nitems: [{audio: me.ogg}]\n")
    with pytest.raises(talkover.InputError, match="Two scripts make the call '7'"):
        dry_run("local", scripts=tmp_path)
