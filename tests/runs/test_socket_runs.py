"""Whole runs against bots on real sockets. Load can only delay a bot, so only lower bounds are timed."""

import asyncio
import json
import socket
from http import HTTPStatus

import pytest
from delay_bot import DelayBot
from material import ANSWER, moments, write_script


@pytest.mark.parametrize("protocol", ["twilio", "pcm"])
def test_a_burst_plays_out_until_it_is_cleared(call, scripts, tmp_path, protocol):
    write_script(scripts, [{"say": [0.6]}, ANSWER, {"say": [1], "kind": "cut_in", "offset_s": 1}], "cut")
    with DelayBot(protocol, reply_s=12, reply_ms=900, zeros_ms=400).listening() as agent:
        done = call(agent, "--ids", "a,cut")
    assert done.json["failed"] == []
    assert done.json["end_of_turn"]["latency_p50_ms"]["value"] > 880
    (cut_in,) = moments(tmp_path / "run", "cut_in")
    spoke = json.loads((tmp_path / "run/calls/interruptions-cut/moments.json").read_text())["agent"]
    assert 0.28 < max(end for start, end in spoke if start < cut_in["at_s"]) - cut_in["at_s"] < 5


def test_an_unreachable_agent_is_one_error_and_leaves_nothing(call, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = call(f"twilio:ws://127.0.0.1:{unused.getsockname()[1]}/ws?token=hunter2hunter2")
    assert (done.code, done.out) == (2, "")
    assert "refused" in done.err
    assert "hunter2" not in done.err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("how", ["abort", "error", "hang up"])
def test_a_call_that_breaks_is_failed_loses_no_other_and_is_retried_on_resuming(call, scripts, how):
    write_script(scripts, [{"say": [4]}, ANSWER], "a")

    async def gate(connection, converse):
        if bot.connections > 1:
            return await converse()
        for _ in range(80):
            await connection.recv()
        return (
            connection.transport.abort()
            if how == "abort"
            else await connection.close(1011 if how == "error" else 1000)
        )

    with (bot := DelayBot("pcm", gate)).listening() as agent:
        done = call(agent)
        assert done.code == 3
        assert [failure["id"] for failure in done.json["failed"]] == ["a"]
        assert done.json["end_of_turn"]["eot"] == {"tp": 2, "fn": 0, "fp": 0, "tn": 0}
        before, again = bot.connections, call(agent)
    assert (again.code, again.json["end_of_turn"]["eot"]["tp"], bot.connections) == (0, 3, before + 1)


def test_a_hang_up_after_the_last_line_is_a_normal_end(call):
    async def gate(connection, converse):
        talking = asyncio.create_task(converse())
        await asyncio.sleep(3)
        await connection.close()
        await talking

    with DelayBot("pcm", gate).listening() as agent:
        done = call(agent, "--ids", "a")
    assert (done.code, done.json["end_of_turn"]["eot"]["tp"]) == (0, 1)


def test_a_silent_bot_gets_no_headline(call):
    with DelayBot("twilio", reply_ms=None).listening() as agent:
        done = call(agent)
    assert (done.code, done.json["failed"], done.json["end_of_turn"]["overall"]) == (3, [], None)


@pytest.mark.parametrize("how", ["closes", "refuses", "queues", "drops the last"])
def test_a_bot_that_takes_one_call_at_a_time_gets_them_in_turn(call, tmp_path, how):
    serving, lock = set(), asyncio.Lock()

    def admit(connection, request):
        return connection.respond(HTTPStatus.CONFLICT, "busy") if how == "refuses" and serving else None

    async def gate(connection, converse):
        if how == "closes" and serving:
            return await connection.close(1008)
        for other in list(serving) if how == "drops the last" else []:
            await other.close()
        async with lock:
            serving.add(connection)
            try:
                return await converse()
            finally:
                serving.remove(connection)

    with DelayBot("pcm", gate).listening(process_request=admit, max_queue=None) as agent:
        done = call(agent)
    assert (done.code, done.json["end_of_turn"]["eot"]["tp"]) == (0, 3)
    info = json.loads((tmp_path / "run" / "run.json").read_text())
    assert (info["parallel"], info["retries"] > 0) == (1, True)


def test_no_secret_reaches_the_run_folder(call, tmp_path):
    async def gate(connection, converse):
        await connection.send(json.dumps({"type": connection.request.headers["Authorization"]}))
        if bot.connections > 1:
            return await converse()
        await asyncio.sleep(2)
        return await connection.close(1011, connection.request.path)

    with (bot := DelayBot("pcm", gate)).listening() as agent:
        done = call(f"{agent}?token=planted-in-url", "-o", "header.Authorization=Bearer planted-in-header")
    assert (done.code, len(done.json["failed"])) == (3, 1)
    written = b"".join(path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file())
    assert b"planted" not in written + done.out.encode() + done.err.encode()


def test_a_run_whose_first_calls_all_fail_alike_stops_and_goes_on_when_resumed(call, scripts):
    async def gate(connection, converse):
        for _ in range(55):
            await connection.recv()
        await connection.close(1011)

    for name in "abcde":
        write_script(scripts, [{"say": [2]}, ANSWER], name)
    with (bot := DelayBot("pcm", gate)).listening() as agent:
        done = call(agent, "--parallel", 1)
        assert (done.code, bot.connections) == (3, 3)
        assert "talkover ping" in done.json["failed"][-1]["reason"]
        assert (call(agent, "--parallel", 2).code, bot.connections) == (3, 8)
