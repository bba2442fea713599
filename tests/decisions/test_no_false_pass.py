"""What was not measured, or seems grossly worse, does not pass."""

import csv
import itertools
import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from faulty_agent import Faulty, write_turns
from material import ANSWER, silence, speech, write_script
from noisy_runs import NoisyAgent, compared, like_the_default_set
from scripted_agents import Programmed

import talkover
from talkover.decisions.check import regressions, suspected

ONE_VOICE = like_the_default_set("a")


@pytest.fixture(scope="module")
def default_set(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default") / "base"
    talkover.run("local", voices="f-us", out=folder)
    return folder


@pytest.mark.parametrize(
    ("options", "figure"),
    [({"silence_ms": 300}, "strict_pause_handling"), ({"interrupt_ms": 9000}, "cut_in.interrupted_rate")],
)
def test_a_margin_that_is_met_hides_no_other_regression(default_set, tmp_path, options, figure):
    result = talkover.run(
        "local", options=options, baseline=default_set, within="latency_p50_ms=100", out=tmp_path
    )
    assert result["check"]["margins"][0]["status"] == "met"
    assert any(name.endswith(figure) for name in result["check"]["regressions"])
    assert talkover.check(tmp_path, baseline=default_set)["check"]["broken"]


def test_the_verdict_is_in_the_result_and_every_report_and_in_no_later_check(runs, pause_scripts, tmp_path):
    base = shutil.copytree(runs / "patient", tmp_path / "base")
    out = tmp_path / "new"
    result = talkover.run(
        "local", options={"silence_ms": 2000}, scripts=pause_scripts, baseline=base, out=out
    )
    assert json.loads((out / "result.json").read_text()) == result
    assert "Check FAILED" in (out / "report.html").read_text("utf-8")
    shutil.rmtree(base)
    assert talkover.score_run(out) == result
    for name in ("html", "single", "markdown", "junit", "csv"):
        talkover.report_run(out, format=name, out=tmp_path / name)
        text = (tmp_path / name).read_text("utf-8")
        assert ("Check FAILED" in text, "end_of_turn.latency_p50_ms" in text.replace("\\", "")) == (
            True,
            True,
        )
    assert (
        ElementTree.parse(tmp_path / "junit").find(".//testcase[@name='the gate passes']/failure") is not None
    )
    with (tmp_path / "csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["outcome"] == "failed"
    assert talkover.check(out, require="turn_taking>=0.9")["check"]["passed"]


def test_an_agent_that_now_dies_in_3_of_15_calls_does_not_pass(tmp_path, cli):
    class Dies(Faulty):
        calls = itertools.count(1)

        async def connect(self):
            self.does = "plain" if next(self.calls) % 5 else "went_silent"
            await super().connect()

    settings = {"scripts": write_turns(tmp_path / "turns.yaml", 4), "repeats": 15}
    talkover.run(Faulty, out=tmp_path / "base", **settings)
    assert talkover.run(Dies, out=tmp_path / "new", **settings)["faults"]["went_silent"]["calls"] == 3
    done = cli("check", tmp_path / "new", "--baseline", tmp_path / "base", "--json")
    assert (done.code, "faults.went_silent.call_rate" in done.json["check"]["suspects"]) == (3, True)


def changed(outcomes, kind, count, **fields):
    """With the first `count` moments of that kind given these values."""
    left = iter(range(count))
    return [
        outcome._replace(
            score=outcome.score
            | {
                "moments": [
                    m | fields
                    if m["kind"] == kind and not m.get("dropped") and next(left, None) is not None
                    else m
                    for m in outcome.score["moments"]
                ]
            }
        )
        for outcome in outcomes
    ]


@pytest.mark.parametrize(
    ("count", "suspects"), [(2, []), (3, ["interruptions.backchannel.interrupted_rate"])]
)
def test_25_points_that_are_not_proven_do_not_pass_a_steady_agent(count, suspects):
    base = NoisyAgent(stops_for_backchannel=0).run(ONE_VOICE, np.random.default_rng(1))
    differences = compared(base, changed(base, "backchannel", count, interrupted=True))
    assert differences["figures"]["interruptions.backchannel.interrupted_rate"]["n"] in (11, 12)
    assert (regressions(differences, []), suspected(differences, [])) == ([], suspects)


@pytest.mark.parametrize("moment_spread", [0.1, 1.0])
def test_an_unchanged_agent_still_passes(moment_spread):
    rng, agent = np.random.default_rng(3), NoisyAgent(faulty=0.05)
    agent = replace(agent, moment_spread=moment_spread, call_spread=0.7 * moment_spread)
    looks = [compared(agent.run(ONE_VOICE, rng), agent.run(ONE_VOICE, rng)) for _ in range(100)]
    assert sum(not regressions(look, []) and not suspected(look, []) for look in looks) >= 90


def write_calls(folder, waits_s, *, agent_left=False, mono=False):
    """In each call the agent greets, and replies three times after that call's wait."""
    folder.mkdir()
    for number, wait_s in enumerate(waits_s):
        turns = [(1, 2.5, 1.0)]
        for turn in range(3):
            turns += [(0, 1.5, wait_s), (1, 2.0, (0.9, 1.5, 2.2)[turn])]
        parts = [np.zeros((8000, 2), np.int16)]
        for place, (side, seconds, gap_s) in enumerate(turns):
            part = np.zeros((len(said := speech(seconds, skip=place)) + len(silence(gap_s)), 2), np.int16)
            part[: len(said), 1 - side if agent_left else side] = said
            parts.append(part)
        audio = np.concatenate(parts)
        soundfile.write(folder / f"{number}.wav", audio.sum(1, dtype=np.int16) if mono else audio, 16_000)
    return folder


def test_400_ms_more_in_calls_that_vary_does_not_pass_unless_it_is_accepted(tmp_path, cli):
    waits_s = np.linspace(0.4, 2.4, 8).round(2)
    for name, more_s in (("base", 0), ("new", 0.4)):
        talkover.analyze(
            write_calls(tmp_path / f"{name}-calls", waits_s + more_s),
            agent_channel="right",
            out=tmp_path / name,
        )
    done = cli("check", tmp_path / "new", "--baseline", tmp_path / "base")
    assert (done.code, "suspect Typical wait for a reply" in done.out) == (3, True)
    margins = ["latency_p50_ms=2s", "answer_latency_p50_ms=2s"]
    assert talkover.check(tmp_path / "new", baseline=tmp_path / "base", within=margins)["check"]["passed"]


def test_a_doubt_about_the_agent_s_side_is_repeated_and_does_not_pass(tmp_path, cli):
    calls = write_calls(tmp_path / "calls", [2.8] * 4, agent_left=True)
    talkover.analyze(calls, out=tmp_path / "guessed")
    talkover.analyze(calls, agent_channel="left", out=tmp_path / "told")
    done = cli("check", tmp_path / "guessed", "--require", "latency_p50_ms<=2000")
    assert (done.code, "The left side speaks first" in done.out) == (3, True)
    assert not talkover.check(tmp_path / "guessed", baseline=tmp_path / "guessed")["check"]["passed"]
    assert cli("check", tmp_path / "told", "--require", "latency_p50_ms<=2000").code == 1
    assert talkover.check(tmp_path / "told", require="went_silent.count<=0")["check"]["passed"]
    for unseen in ("early_hang_up.count<=0", "cut_goodbye.calls==0", "skipped_question.count<1"):
        checked = talkover.check(tmp_path / "told", require=unseen)
        assert (checked["check"]["passed"], "was not looked for" in checked["notes"][0]) == (False, True)


def test_what_a_mono_mix_hides_does_not_pass(default_set, tmp_path):
    files = sorted(default_set.glob("calls/interruptions-*/audio.flac"))[:2]
    talkover.analyze(files, mono=True, agent_channel="first", out=tmp_path)
    assert talkover.check(tmp_path, require="faults.dead_air.count<=99")["check"]["passed"]
    for hidden in ("faults.went_silent.count<=0", "choppy.calls<=0", "cut_in.found<=0"):
        assert talkover.check(tmp_path, require=hidden)["check"]["limits"][0]["status"] == "too little scored"


def test_a_wait_that_leaves_out_late_replies_must_hold_with_them(tmp_path, cli):
    class SometimesLate(Programmed):
        calls = itertools.count()

        async def connect(self):
            self.reply_ms = 500 if next(self.calls) % 4 else 4000

    script = write_script(tmp_path / "scripts", [{"say": [0.6]}, ANSWER])
    talkover.run(SometimesLate, scripts=script, repeats=12, greeting_timeout_s=0, out=tmp_path / "run")
    done = cli("check", tmp_path / "run", "--require", "latency_p90_ms<=1000")
    assert (done.code, "leaves out 3 turn ends that got no reply within 3 s" in done.out) == (3, True)
    assert cli("check", tmp_path / "run", "--require", "latency_p50_ms<=1000").code == 0
    assert cli("check", tmp_path / "run", "--require", "answer_latency_p90_ms<=1000").code == 1


def test_a_finished_folder_says_first_that_no_call_was_made(pause_scripts, tmp_path, cli):
    flags = ("run", "--agent", "local", "--scripts", pause_scripts, "--ids", "call-00", "--out", tmp_path)
    assert "No call was made" not in cli(*flags).out
    assert cli(*flags).out.startswith("No call was made")
    assert "No call was made" in cli(*flags, "--json").err


@pytest.mark.parametrize(("timeout_s", "waits_s"), [(None, 8), (4, 4), (3.9, 3.9)])
def test_the_wait_for_a_greeting_is_the_one_that_was_given(tmp_path, timeout_s, waits_s):
    script = write_script(tmp_path / "scripts", [ANSWER, {"say": [0.6]}, ANSWER])
    for _ in range(2):  # it resumes with the same one
        talkover.run(Programmed, scripts=script, greeting_timeout_s=timeout_s, out=tmp_path / "run")
    [log] = tmp_path.glob("run/calls/*/events.json")
    first = next(entry for entry in json.loads(log.read_text()) if entry["type"] == "line")
    assert first["at_s"] == pytest.approx(waits_s, abs=0.05)


def test_a_finished_recovery_run_says_that_no_request_was_made(tmp_path, caplog):
    for is_finished in (False, True):
        talkover.run(lambda messages: "Certainly.", suites="recovery", out=tmp_path)
        assert ("No request was made" in caplog.text) == is_finished


@pytest.mark.parametrize("at_s", [1.0, 7.0], ids=["in its own speech", "in the caller's turn"])
def test_an_agent_that_now_drops_3_of_15_calls_does_not_pass(tmp_path, at_s):
    class Drops(Faulty):
        calls = itertools.count(1)

        async def connect(self):
            await super().connect()
            if not next(self.calls) % 5:
                self.hang_up_s = at_s

        async def hear(self, frame, played_s):
            await super().hear(frame, played_s)
            if self.now > getattr(self, "hang_up_s", 99):
                self.emit(talkover.HangUp())

    script = write_script(tmp_path / "scripts", [ANSWER, {"say": [6.0]}, ANSWER, {"say": [1.0]}, ANSWER])
    talkover.run(Faulty, scripts=script, repeats=15, out=tmp_path / "base")
    result = talkover.run(Drops, scripts=script, repeats=15, baseline=tmp_path / "base", out=tmp_path / "new")
    assert result["lost_calls"]["call_rate"]["value"] == 3 / 15
    assert result["faults"]["early_hang_up"]["count"] == (3 if at_s > 1 else 0)
    assert "lost_calls.call_rate" in result["check"]["suspects"]


def test_self_interruption_passes_a_limit_only_if_a_call_had_an_echo(tmp_path):
    settings = {"scripts": write_turns(tmp_path / "turns.yaml", 1), "options": {"guards_echo": True}}
    for condition in ("clean", "echo"):
        talkover.run(Faulty, conditions=condition, out=tmp_path / condition, **settings)
        checked = talkover.check(tmp_path / condition, require="self_interruption.count<=0")
        assert checked["check"]["passed"] == (condition == "echo")


def test_a_slow_tail_in_two_calls_does_not_pass():
    base = NoisyAgent(replies=1).run(ONE_VOICE, np.random.default_rng(1))
    differences = compared(base, changed(base, "turn_end", 6, answer_ms=3900))
    assert "end_of_turn.answer_latency_p90_ms" in [*regressions(differences, []), *suspected(differences, [])]
