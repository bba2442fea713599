"""Scoring in another process, which runs with many calls do."""

import os
import signal
import time

import pytest
from delay_bot import DelayBot
from material import ANSWER, write_script

import talkover
from talkover.runs import background as module
from talkover.runs import live
from talkover.runs.background import background


def test_work_is_done_in_another_process_which_ctrl_c_leaves_alone():
    with background("os") as work:
        other = work(os.getpid)
        os.kill(other, signal.SIGINT)
        assert (work(os.getpid), work(divmod, 7, 2)) == (other, (3, 1))
    assert other != os.getpid()


def test_an_error_is_raised_here_as_it_is(tmp_path):
    with background("os") as work, pytest.raises(FileNotFoundError):
        work(os.stat, tmp_path / "none")


def test_work_goes_on_here_if_that_process_is_killed():
    with background("os") as work:
        os.kill(work(os.getpid), signal.SIGTERM)
        assert [work(len, bytes(1_000_000)), work(os.getpid)] == [1_000_000, os.getpid()]


def test_a_process_that_gets_no_time_is_given_up(monkeypatch):
    with background("os", low_priority=True) as work:
        monkeypatch.setattr(module, "_JOB_TIMEOUT_S", 0.1)
        assert (work(time.sleep, 0.5), work(os.getpid)) == (None, os.getpid())


def test_many_calls_are_scored_there_to_the_same_result(tmp_path, monkeypatch):
    script = write_script(tmp_path / "scripts", [{"say": [0.6]}, ANSWER])
    monkeypatch.setattr(live, "score_recording", lambda *_: pytest.fail("scored beside the live calls"))
    monkeypatch.setattr(
        live, "background", lambda name, low_priority: background(name)
    )  # other tests are busy
    with DelayBot("pcm").listening() as agent:
        settings = {"scripts": script, "repeats": 9, "parallel": 9, "greeting_timeout_s": 0}
        result = talkover.run(agent, out=tmp_path / "run", **settings)
    assert (result["failed"], result["end_of_turn"]["calls"]) == ([], 9)
    assert talkover.score_run(tmp_path / "run") == result
