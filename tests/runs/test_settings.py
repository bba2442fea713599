import inspect
import json
import shutil
from dataclasses import fields

import pytest
from material import ANSWER, write_script

import talkover
from talkover.cli.flags import RunFlags, as_settings
from talkover.runs import result as run_result
from talkover.runs.settings import RunSettings
from talkover.suites.registry import find_suite


def test_run_and_tune_name_each_setting_in_their_signatures():
    settings = {field.name for field in fields(RunSettings)}
    for function in (talkover.run, talkover.tune):
        parameters = inspect.signature(function).parameters
        assert settings | {"out"} <= parameters.keys()
        assert all(p.kind is not p.VAR_KEYWORD and p.annotation is not p.empty for p in parameters.values())


def test_each_setting_has_a_flag():
    flags = {name: ["a=b", "c"][: 1 + (name == "config")] for name in dir(RunFlags) if name[0] != "_"}
    assert {*as_settings(flags), "agent"} == {field.name for field in fields(RunSettings)}


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"repeat": 2}, "no setting 'repeat'. Did you mean 'repeats'"),
        ({"repeats": "2"}, "repeats cannot be '2'. Give a number"),
        ({"repeats": 0}, "repeats cannot be 0. Choose from 1"),
        ({"parallel": 1.5}, "parallel cannot be 1.5"),
        ({"ids": None}, "ids cannot be None"),
        ({"scripts": 3}, "scripts cannot be 3. Give a path"),
        ({"options": "api_key=sk-1"}, "options must be a dict"),
        ({"on_progress": 3}, "on_progress cannot be 3"),
        ({"input": "text"}, "input is for the recovery suite"),
        ({"suites": "recovery", "conditions": "telephone"}, "conditions is for live calls"),
    ],
)
def test_a_wrong_argument_is_an_input_error(tmp_path, wrong, message):
    with pytest.raises(talkover.InputError, match=message) as caught:
        talkover.run("local", out=tmp_path / "run", **wrong)
    assert "sk-1" not in str(caught.value)
    assert not (tmp_path / "run").exists()


def test_a_missing_or_unnamed_argument_is_an_input_error(tmp_path):
    with pytest.raises(talkover.InputError, match="out is missing"):
        talkover.run("local")
    with pytest.raises(talkover.InputError, match="every other argument by name"):
        talkover.run("local", tmp_path)


def test_python_the_flags_the_file_pytest_and_tune_make_the_same_run(cli, talkover_run, scripts, tmp_path):
    settings = {
        "scripts": scripts,
        "ids": "a,b",
        "repeats": 2,
        "greeting_timeout_s": 1,
        "prompt": "Be brief.",
    }
    options = {"silence_ms": 500}
    talkover.run("local", options=options, out=tmp_path / "python", **settings)
    talkover_run("local", options=options, out=tmp_path / "pytest", **settings)
    flags = ("--ids", "a,b", "--repeats", 2, "--greeting-timeout", 1, "--prompt", "Be brief.")
    cli(
        "run",
        "--agent",
        "local",
        "-o",
        "silence_ms=500",
        "--scripts",
        scripts,
        *flags,
        "--out",
        tmp_path / "flags",
    )
    (tmp_path / "talkover.toml").write_text(
        '[run]\nagent = "local"\nscripts = "scripts"\nids = ["a", "b"]\nrepeats = 2\ngreeting_timeout = 1\n'
        'prompt = "Be brief."\noption.silence_ms = 500\n'
    )
    cli("run", "--out", "file", cwd=tmp_path)
    cli("tune", "--vary", "silence_ms=500,600", "--out", "tune", cwd=tmp_path)

    def stored(name, *keys):
        return [json.loads((tmp_path / name / "run.json").read_text())[key] for key in keys]

    for name in ("pytest", "flags", "file"):
        assert stored(name, "agent", "settings", "calls") == stored("python", "agent", "settings", "calls")
    assert stored("tune/silence_ms-500", "agent", "settings") == stored("python", "agent", "settings")

    page = (tmp_path / "tune" / "report.html").read_text()
    assert cli("report", tmp_path / "tune").code == 0
    assert (tmp_path / "tune" / "report.html").read_text() == page
    (tmp_path / "tune" / "report.html").unlink()
    talkover.report_run(tmp_path / "tune")
    assert (tmp_path / "tune" / "report.html").read_text() == page


def contents(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")
    }


def test_reading_changes_nothing_and_a_new_scorer_scores_again(scripts, tmp_path, monkeypatch):
    talkover.run("local", scripts=scripts, out=tmp_path / "base")
    shutil.copytree(tmp_path / "base", tmp_path / "new")
    scored, score = [], run_result.score_recording
    monkeypatch.setattr(run_result, "score_recording", lambda *call: scored.append(1) or score(*call))
    talkover.check(tmp_path / "new")
    assert not scored

    suite = find_suite("end-of-turn")
    monkeypatch.setattr(suite, "scorer_version", suite.scorer_version + 1)
    before = contents(tmp_path)
    talkover.compare(tmp_path / "base", tmp_path / "new")
    assert len(scored) == 6
    talkover.check(tmp_path / "new", baseline=tmp_path / "base", require="turn_taking>=0")
    assert contents(tmp_path) == before

    talkover.score_run(tmp_path / "new")
    scored.clear()
    talkover.check(tmp_path / "new")
    assert not scored


def test_an_unknown_id_gets_the_nearest_one(tmp_path):
    write_script(tmp_path, [{"say": [0.6]}, ANSWER], "greeting")
    with pytest.raises(talkover.InputError, match="Did you mean 'greeting'"):
        talkover.run("local", scripts=tmp_path, ids="greting", out=tmp_path / "run")
    for suite, wrong, right in (("interruptions", "wiat", "wait"), ("listening", "old-pano", "old-piano")):
        with pytest.raises(talkover.InputError, match=f"Did you mean '{right}'"):
            talkover.run("local", suites=suite, ids=wrong, out=tmp_path / "run")
