"""Faults, conversations, live recovery and listening, each through the gate."""

from desk_agent import BOOK, needing
from faulty_agent import write_turns
from workflow_agent import Workflow

import talkover
from talkover.decisions.limits import check_limit, parse_limit


def book(folder, name, script, repeats=1, **options):
    (folder / "book.yaml").write_text(script)
    settings = {"options": {"transcripts": True, **options}, "transcribe_model": "none", "repeats": repeats}
    return talkover.run(Workflow, scripts=folder / "book.yaml", out=folder / name, **settings)


def test_a_new_fault_fails_the_gate(tmp_path):
    scripts = write_turns(tmp_path / "turns.yaml", 1)
    for does in ("cut_goodbye", "choppy"):
        options = {"does": does, "size": 0.2}
        talkover.run(
            "python:faulty_agent:Faulty", options=options, scripts=scripts, repeats=5, out=tmp_path / does
        )
    checked = talkover.check(tmp_path / "choppy", baseline=tmp_path / "cut_goodbye")
    assert checked["check"]["regressions"] == ["faults.choppy.call_rate"]


def test_conversations_that_no_longer_end_fail_the_gate(tmp_path, cli):
    for name, order in (("base", "goodbye"), ("new", "again")):
        book(
            tmp_path,
            name,
            f"{needing(BOOK, 'open')}probes: off\ntries: 1\n",
            repeats=5,
            order=order,
            idle_s=1,
        )
    done = cli("check", tmp_path / "new", "--baseline", tmp_path / "base", "--json")
    assert (done.code, "conversation.completion_rate" in done.json["check"]["regressions"]) == (1, True)


def test_live_recovery_takes_limits_unless_few_of_its_moments_were_scored(tmp_path):
    result = book(tmp_path, "run", needing(BOOK, "open,name"), order="name,goodbye", stop_ms=700)
    assert talkover.check(tmp_path / "run", require="live_recovery.pass_rate>=0.9")["check"]["passed"]
    assert (
        "live_recovery.pass_rate"
        in talkover.compare(tmp_path / "run", tmp_path / "run")["comparison"]["figures"]
    )
    result["live_recovery"]["planned"] *= 10
    assert check_limit(result, parse_limit("live_recovery.pass_rate>=0.9"))["status"] == "too little scored"


def test_a_listener_that_begins_to_take_the_floor_fails_the_gate(tmp_path):
    for name, silence_ms in (("base", 2500), ("new", 300)):
        talkover.run(
            "local", suites="listening", options={"silence_ms": silence_ms}, limit=4, out=tmp_path / name
        )
    checked = talkover.check(tmp_path / "new", baseline=tmp_path / "base")
    assert "listening.agent.full_turns_per_90s" in checked["check"]["regressions"]
    limits = talkover.check(tmp_path / "new", require="agent.latency_s<100ms")
    assert limits["check"]["broken"]
