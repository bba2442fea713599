import json
import math
import shutil

import pytest
from scripted_agents import NEVER, Programmed

import talkover
from talkover.api.ranking import rank_runs
from talkover.core.figures import Bootstrap
from talkover.core.rows import bounds
from talkover.core.student import t_critical
from talkover.decisions.limits import check_limit, parse_limit
from talkover.report.terminal import summary

pytest_plugins = ["pytester"]


def test_a_trade_is_named_from_both_sides_with_its_moments(runs, cli):
    done = cli("compare", runs / "patient", runs / "hasty", "--json")
    figures = done.json["comparison"]["figures"]
    names = ("strict_pause_handling", "turn_taking", "latency_p50_ms")
    assert [figures[f"end_of_turn.{name}"]["verdict"] for name in names] == [
        "worse",
        "not enough evidence",
        "better",
    ]
    low, high = figures["end_of_turn.latency_p50_ms"]["interval"]
    assert -630 < low <= -600 <= high < -570
    assert [(m["change"], round(m["duration_s"], 1)) for m in done.json["comparison"]["changed"]] == [
        ("worse", 0.9)
    ] * 12
    assert "now ends the turn at a 0.9 s pause" in cli("compare", runs / "patient", runs / "hasty").out


@pytest.mark.parametrize(
    ("run", "flags", "code"),
    [
        ("again", ["--baseline", "patient"], 0),
        ("hasty", ["--baseline", "patient"], 1),
        ("patient", ["--require", "pause_handling>=0.9", "--require", "eot.fp==0"], 0),
        ("hasty", ["--require", "pause_handling >= 90%"], 1),
        ("hasty", ["--require", "end_of_turn.by_voice.recorded.latency_p90_ms<700"], 0),
        ("hasty", ["--require", "pause_handlin>=0.9"], 2),
        ("hasty", ["--require", "pause_handling>=90"], 2),
        ("hasty", ["--require", "pause_handling"], 2),
        ("hasty", ["--require", "latency_p50_ms<0.7s"], 0),
        ("patient", ["--require", "latency_p50_ms<0.7s"], 1),
        ("hasty", ["--require", "turn_taking>900ms"], 2),
        ("again", ["--baseline", "patient", "--within", "latency_p50_ms=50"], 0),
        ("again", ["--baseline", "patient", "--within", "strict_pause_handling=20%"], 0),
        ("again", ["--baseline", "patient", "--within", "strict_pause_handling=0.02"], 3),
        ("again", ["--baseline", "patient", "--within", "latency_p90_ms=500"], 3),  # 12 waits bound no p90
        ("hasty", ["--baseline", "patient", "--within", "strict_pause_handling=20%"], 1),
        ("hasty", ["--baseline", "patient", "--within", "strict_pause_handling=90%"], 1),
        (
            "hasty",
            ["--baseline", "patient", "--within", "strict_pause_handling=90%", "--within", "split_rate=90%"],
            0,
        ),
        ("again", ["--baseline", "patient", "--within", "calls=1"], 2),
        ("again", ["--baseline", "patient", "--within", "turn_taking=10"], 2),
        ("again", ["--baseline", "patient", "--within", "turn_taking"], 2),
        ("again", ["--within", "turn_taking=10%"], 2),
        ("hasty", ["--require", "cut_in.stop_rate>0.5"], 2),
    ],
)
def test_the_gates_exit_status(runs, cli, run, flags, code):
    assert cli("check", run, *flags, cwd=runs).code == code


def test_too_little_scored_is_neither_a_pass_nor_a_failure(runs, pause_scripts, tmp_path, cli):
    talkover.run(Programmed, options={"reply_ms": NEVER}, scripts=pause_scripts, out=tmp_path / "mute")
    assert cli("check", tmp_path / "mute", "--require", "pause_handling>=0.9").code == 3
    assert talkover.compare(runs / "hasty", tmp_path / "mute")["comparison"]["figures"] == {}
    half = shutil.copytree(runs / "hasty", tmp_path / "half")
    for call in sorted((half / "calls").iterdir())[:6]:
        shutil.rmtree(call)
    assert cli("check", half, "--require", "pause_handling>=0.9").code == 3


def test_other_stimuli_are_refused_and_another_place_is_a_warning(runs, pause_scripts, tmp_path):
    talkover.run("local", scripts=pause_scripts, ids="call-00", out=tmp_path / "one")
    with pytest.raises(talkover.InputError, match="has the call 'call-01' and 10 more"):
        talkover.compare(runs / "patient", tmp_path / "one")
    file = shutil.copytree(runs / "again", tmp_path / "moved") / "run.json"
    info = json.loads(file.read_text())
    file.write_text(json.dumps(info | {"location": "Sydney"}))
    assert "Sydney" in talkover.compare(runs / "patient", file.parent)["notes"][0]
    info["calls"][3]["input"] = "other"
    file.write_text(json.dumps(info))
    with pytest.raises(talkover.InputError, match="audio of the call 'call-03' differs"):
        talkover.compare(runs / "patient", file.parent)


def test_critical_values():
    assert [t_critical(1, 0.025), t_critical(23, 0.005)] == pytest.approx([12.7062, 2.8073], abs=1e-4)


def test_settings_come_from_the_file_and_flags_add_to_them(pause_scripts, tmp_path, cli):
    (tmp_path / "talkover.toml").write_text(
        f"[run]\nagent = 'local'\nscripts = '{pause_scripts}'\nids = ['call-00']\nout = 'run'\n"
        "[run.options]\nsilence_ms = 600\n[check]\nrequire = ['pause_handling>=0.9']\n"
    )
    assert cli("run", "-o", "reply_s=2", cwd=tmp_path).code == 0
    assert json.loads((tmp_path / "run/run.json").read_text())["agent"]["options"] == {
        "silence_ms": "600",
        "reply_s": "2",
    }
    assert cli("check", "run", cwd=tmp_path).code == 1
    assert cli("check", "run", "--require", "turn_taking>=1", cwd=tmp_path).code == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[run]\nagnet = 'x'", "Did you mean 'agent'"),
        ("agent = 'x'", "no command's table"),
        ("[run]\nrepeats = 'x'", "repeats is wrong"),
        ("[run", "not valid TOML"),
    ],
)
def test_a_wrong_settings_file_is_named(tmp_path, cli, text, message):
    (tmp_path / "talkover.toml").write_text(text)
    done = cli("run", cwd=tmp_path)
    assert (done.code, "talkover.toml" in done.err, message in done.err) == (2, True, True)


def test_the_pytest_plug_in(pytester, pause_scripts):
    pytester.makepyfile(
        f"""
        import pytest

        @pytest.mark.parametrize("silence_ms", [600, 1200])
        def test_it(talkover_run, silence_ms):
            options = {{"silence_ms": silence_ms}}
            run = talkover_run(scripts={str(pause_scripts)!r}, ids="call-00", options=options)
            run.require("strict_pause_handling>=0.9")
        """
    )
    outcome = pytester.runpytest_subprocess("--talkover-agent", "local")
    outcome.assert_outcomes(passed=1, failed=1)
    outcome.stdout.fnmatch_lines(["*broken*strict_pause_handling>=0.9: measured 0.5*"])


@pytest.mark.parametrize(
    ("figure", "scored", "limit", "status"),
    [
        ("strict_pause_handling", [1], ">=0.9", "too little scored"),
        ("strict_pause_handling", [0] * 5, ">=0.9", "broken"),
        ("strict_pause_handling", [1] * 5, ">=0.5", "passed"),
        ("strict_pause_handling", [1] * 20, ">=0.9", "passed"),
        ("latency_p50_ms", [600], "<800", "too little scored"),
    ],
)
def test_a_limit_on_a_few_of_the_moments_is_decided_only_by_their_whole_interval(
    runs, figure, scored, limit, status
):
    result = json.loads((runs / "hasty" / "result.json").read_text())
    samples = list(enumerate(scored))
    bootstrap = Bootstrap(range(len(scored)))
    result["end_of_turn"][figure] = (
        bootstrap.percentile(samples, 50) if "_ms" in figure else bootstrap.rate(samples)
    )
    assert check_limit(result, parse_limit(figure + limit))["status"] == status


def test_a_mean_of_rates_that_never_varied_has_a_width(runs):
    overall = json.loads((runs / "hasty" / "result.json").read_text())["end_of_turn"]["overall"]
    low, high = bounds(overall)
    assert overall["ci95"] == [0.75, 0.75]
    # Half of 24 pauses and all 12 turn ends. Wilson's bounds are 0.314 to 0.686, and 0.758 to 1.
    assert (low, high) == pytest.approx((0.75 - math.hypot(0.186, 0.242) / 2, 0.75 + 0.186 / 2), abs=0.001)


def test_the_leaderboard_marks_ranks_that_cannot_be_told_apart(runs, tmp_path):
    twin = shutil.copytree(runs / "again", tmp_path / "twin") / "run.json"
    info = json.loads(twin.read_text())
    twin.write_text(json.dumps(info | {"agent": {"name": "twin", "fingerprint": "other"}}))
    result = rank_runs([runs / "hasty", runs / "patient", twin.parent])
    assert {row["system"]: row["tied_with"] for row in result["leaderboard"]} == {
        "local silence_ms=1200": ["twin"],
        "twin": ["local silence_ms=1200"],
        "local silence_ms=600": [],
    }
    assert "1~" in summary(result)
