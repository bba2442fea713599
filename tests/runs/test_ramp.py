"""Ramps against bots on real sockets. benchmarks/load.py has the large ones."""

import asyncio
import time
from http import HTTPStatus

import pytest
from delay_bot import DelayBot
from material import ANSWER, speech, write_script

import talkover
from talkover.calls import line
from talkover.decisions import load
from talkover.report.terminal import summary


@pytest.fixture
def ramp(tmp_path, monkeypatch):
    """Other tests keep this machine busy, which must not pass for its limit, or for the agent's."""
    monkeypatch.setattr(line, "MAX_STALL_S", 30)
    monkeypatch.setattr(load, "_TOO_LATE_MS", 30_000)
    monkeypatch.setattr(load, "RISE_MS", 600)
    for name in "abc":
        items = 3 * [{"say": [0.6]}, ANSWER]
        write_script(tmp_path / "scripts", items, name, timing={"start_s": 0.1, "default_gap_s": 0.3})

    def run(agent, levels, **settings):
        where = {"scripts": tmp_path / "scripts", "out": tmp_path / "run", "greeting_timeout_s": 0}
        return talkover.run(agent, ramp=levels, **where, **settings)

    return run


def verdicts(result):
    return [(level["at_once"], level["verdict"]) for level in result["load"]["levels"]]


def test_it_stops_at_the_level_that_slows_and_can_be_gated(ramp, tmp_path):
    with (bot := DelayBot("pcm", reply_ms=300, reply_s=0.5, slow_from=5, slow_ms=1500)).listening() as agent:
        result = ramp(agent, "3,5,9")
        calls = bot.connections
        assert ramp(agent, [3, 5, 9])["load"] == result["load"]
    assert (verdicts(result), max(bot.open_at_replies), bot.connections) == (
        [(3, "held"), (5, "worse")],
        5,
        calls,
    )
    assert (result["load"]["capacity"], result["failed"], result["incomplete"]) == (3, [], [])
    assert "It holds 3 calls at once, and is worse at 5." in summary(result, details=False)
    assert "The wait, by calls at once" in (tmp_path / "run/report.html").read_text()
    gates = [talkover.check(tmp_path / "run", require=[f"load.capacity>={n}"])["check"] for n in (3, 4)]
    assert [(gate["passed"], gate["broken"]) for gate in gates] == [(True, False), (False, True)]
    with pytest.raises(talkover.InputError, match=r"load\.capacity"):
        talkover.check(tmp_path / "run", baseline=tmp_path / "run")


def test_one_call_that_is_turned_away_breaks_the_level(ramp):
    def admit(connection, request):
        return connection.respond(HTTPStatus.SERVICE_UNAVAILABLE, "") if bot.open >= 5 else None

    with (bot := DelayBot("pcm", reply_ms=300, reply_s=0.5)).listening(process_request=admit) as agent:
        result = ramp(agent, "3,6")
    assert (verdicts(result), result["failed"]) == ([(3, "held"), (6, "worse")], [])
    assert "1 of 6 calls failed: turned away" in result["load"]["levels"][1]["reasons"][0]


def test_a_call_that_waits_in_a_queue_breaks_the_level(ramp):
    async def gate(connection, converse):
        if bot.open > 4:
            for _ in range(300):  # 6 s
                await connection.recv()
        await converse()

    with (bot := DelayBot("pcm", gate, reply_ms=300, reply_s=0.5)).listening() as agent:
        result = ramp(agent, "3,6")
    assert verdicts(result) == [(3, "held"), (6, "worse")]
    assert "as from a queue" in result["load"]["levels"][1]["reasons"][0]


def test_a_machine_that_falls_behind_is_not_the_agents_limit(ramp, monkeypatch):
    class Heavy(talkover.Agent):
        """Its work is done in our own process."""

        open = 0

        async def connect(self):
            Heavy.open += 1
            self._quiet = None

        async def hear(self, frame, played_s):
            time.sleep(0.02 * (Heavy.open > 3))
            await asyncio.sleep(0)
            self._quiet = 0 if abs(frame).max() > 300 else None if self._quiet is None else self._quiet + 1
            if self._quiet == 15:
                self.emit(talkover.Audio(speech(0.5, 16_000), 16_000))

        async def close(self):
            Heavy.open -= 1

    monkeypatch.setattr(line, "MAX_STALL_S", 4)
    result = ramp(Heavy, "3,6")
    assert (result["load"]["capacity"], result["load"]["limited_by"]) == (3, "this machine")


def test_a_silent_agent_has_no_capacity(ramp, tmp_path):
    for name in "abc":
        write_script(tmp_path / "scripts", [{"say": [0.6]}, ANSWER], name, timing={"start_s": 0.1})
    with DelayBot("pcm", reply_ms=None).listening() as agent:
        result = ramp(agent, "3,6")
    assert (result["load"]["capacity"], len(result["load"]["levels"])) == (None, 1)
    assert not talkover.check(tmp_path / "run", require=["load.capacity>=1"])["check"]["passed"]


def test_the_minutes_are_known_first(cli):
    plans = [
        cli("run", "--agent", "pcm:ws://127.0.0.1:9", "--ramp", ramp, "--dry-run", "--json").json
        for ramp in ("2,4", "2,4,16")
    ]
    assert [plan["calls"] for plan in plans] == [8, 24]
    assert 2 * plans[0]["minutes"] < plans[1]["minutes"]


@pytest.mark.parametrize(
    ("agent", "settings", "message"),
    [
        ("local", {"ramp": "2,4"}, "in real time"),
        ("pcm:ws://127.0.0.1:9", {"ramp": "4"}, "two or more"),
        ("pcm:ws://127.0.0.1:9", {"ramp": "0,4"}, "from 1 to 1000"),
        ("pcm:ws://127.0.0.1:9", {"ramp": "2,many"}, "like 2,4,8,16"),
        ("pcm:ws://127.0.0.1:9", {"ramp": "2,4", "baseline": "old"}, "its first level"),
        ("pcm:ws://127.0.0.1:9", {"ramp": "2,4"}, "talkover ping"),
    ],
)
def test_wrong_input_is_named(tmp_path, agent, settings, message):
    with pytest.raises(talkover.InputError, match=message):
        talkover.run(agent, out=tmp_path / "run", **settings)
