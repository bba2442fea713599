"""Folders that releases wrote, less their report.html. Each opens, and resumes with no new work."""

import shutil
from pathlib import Path

import pytest
from released_results import FIXTURES, command, read

import talkover


@pytest.fixture
def enter(tmp_path, monkeypatch):
    return lambda name: monkeypatch.chdir(shutil.copytree(FIXTURES / name, tmp_path / name))


def kept(old, new):
    """`new`, less the keys that were added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: kept(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [kept(*pair) for pair in zip(old, new, strict=True)]
    return new


def recordings():
    return {path: path.stat().st_mtime_ns for path in Path().rglob("audio.flac")}


def test_a_listening_run(enter):
    enter("listening-run-1")
    stored, before = read("run/result.json")["listening"], recordings()
    assert stored["agent"]["backchannels_per_min"]["value"] > 0
    options = {"backchannel_s": 1, "silence_ms": 1200}
    resumed = talkover.run("local", options=options, suites="listening", dataset="set", out="run")
    assert (kept(stored, resumed["listening"]), recordings()) == (stored, before)
    Path("run/calls/listening-w1/moments.json").unlink()
    assert kept(stored, talkover.score_run("run")["listening"]) == stored


def test_a_conversation_run(enter):
    enter("conversation-1")
    stored, before = read("run/result.json")["conversation"], recordings()
    assert stored["expectation_rate"]["n"] == 2
    settings = {"options": {"order": "name,goodbye", "transcripts": "true"}, "transcribe_model": "none"}
    resumed = talkover.run("python:workflow_agent:Workflow", scripts="book.yaml", out="run", **settings)
    assert (kept(stored, resumed["conversation"]), recordings()) == (stored, before)
    assert kept(stored, talkover.score_run("run")["conversation"]) == stored


def test_a_tuning_folder(enter):
    enter("tuning-1")
    stored, before = read("tuning/result.json")["tuning"], recordings()
    assert kept(stored, command("report tuning")["tuning"]) == stored
    settings = {"options": {"reply_s": 1}, "budget": "strict_pause_handling>=0.9", "scripts": "scripts"}
    resumed = talkover.tune("local", vary="silence_ms=500,1200", out="tuning", **settings)
    assert (kept(stored, resumed["tuning"]), recordings()) == (stored, before)
    assert "silence_ms=1200" in Path("tuning/report.html").read_text("utf-8")


def test_a_generated_recovery_set_and_its_audit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copytree(FIXTURES / "recovery-set-1", "set")
    Path("stored_writer.py").write_text("def model(messages):\n    raise AssertionError('asked again')\n")
    stored = read("set/audit.json")
    replies = talkover.run(lambda messages: "Twelve it is.", suites="recovery", dataset="set", out="run")
    assert (replies["failed"], len(Path("run/responses.jsonl").read_text().splitlines())) == (
        [],
        stored["points"],
    )
    resumed = command(
        "set generate --model python:stored_writer:model --conversations 1 --no-audio --out set"
    )
    assert (resumed["failed"], kept(stored, read("set/audit.json"))) == ([], stored)
