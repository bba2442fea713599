"""A provider's limits on the length of a call and on its quota."""

import contextlib
import json
import threading

import pytest
from material import ANSWER, write_script
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

import talkover
from talkover.runs import dialer


@pytest.mark.parametrize("agent", ["gemini", "elevenlabs:a"])
def test_a_call_longer_than_the_providers_limit_is_refused_before_any_is_made(scripts, tmp_path, agent):
    write_script(scripts, [{"say": [0.6]}, ANSWER] * 200, "long")
    options, out = {"url": "ws://127.0.0.1:1"}, tmp_path / "run"
    with pytest.raises(
        talkover.InputError, match=r"1 of the 4 calls would outlast the 600 s.* --ids a,b,c\."
    ):
        talkover.run(agent, options=options, scripts=scripts, out=out)
    with pytest.raises(talkover.InputError, match="connection was refused"):
        talkover.run(agent, options=options | {"max_call_s": 9000}, scripts=scripts, out=out)


def test_geminis_quota_is_a_rate_limit_once_a_call_has_connected(scripts, tmp_path, monkeypatch):
    def handle(connection):
        connections.append(connection)
        connection.recv()
        if len(connections) == 1:
            connection.send(json.dumps({"setupComplete": {}}))
            connection.recv()
        with contextlib.suppress(ConnectionClosed):
            connection.close(1011, "You exceeded your current quota, please check your plan")

    connections = []
    monkeypatch.setattr(dialer, "_BUSY_RETRY_AFTER_S", (0.01, 0.01))
    with serve(handle, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = {"url": f"ws://127.0.0.1:{server.socket.getsockname()[1]}"}
        result = talkover.run("gemini", options=options, scripts=scripts, ids="a", out=tmp_path / "run")
    assert (len(result["failed"]), len(connections)) == (1, 3)
