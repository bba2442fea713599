"""Plug-in adapters that use only the names which `talkover` exports."""

import json
import re
import shutil
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import soundfile
from websockets.sync.server import serve

import talkover

SCRIPT = "items:\n- {audio: a.wav, speaker: caller}\n"


@pytest.fixture
def acme(tmp_path, monkeypatch):
    """The manual's adapter, as an installer leaves it."""
    manual = (Path(__file__).parents[2] / "docs" / "own-agent.md").read_text()
    (tmp_path / "acme_talkover.py").write_text(re.search(r"(?s)# acme_talkover.py\n(.*?)```", manual)[1])
    (info := tmp_path / "acme-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[talkover.agents]\nacme = acme_talkover:KIND")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("ACME_API_KEY", "planted-key")
    yield
    sys.modules.pop("acme_talkover", None)


def run(agent, tmp_path):
    shutil.copy(Path(__file__).parents[1] / "fixtures/tuning-1/scripts/a-0.wav", tmp_path / "a.wav")
    (tmp_path / "a.yaml").write_text(SCRIPT)
    how = {"suites": "end-of-turn", "voices": "f-us", "greeting_timeout_s": 0.1}
    return talkover.run(agent, out=tmp_path / "run", scripts=tmp_path / "a.yaml", **how)


def test_the_manuals_socket_adapter_holds_a_call(acme, tmp_path):
    def bot(connection):
        assert json.loads(connection.recv()) == {"type": "start"}
        for kind in ("ready", "planted-key"):
            connection.send(json.dumps({"type": kind}))
        for frame in connection:
            connection.send(frame)

    with serve(bot, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        result = run(f"acme:ws://127.0.0.1:{server.socket.getsockname()[1]}", tmp_path)
    assert result["failed"] == []
    (call,) = (tmp_path / "run" / "calls").iterdir()
    assert "ignored messages of type '***'" in (call / "events.json").read_text()
    caller, agent = np.abs(soundfile.read(call / "audio.flac")[0]).sum(axis=0)
    assert agent == pytest.approx(caller, rel=0.05)


def test_a_remote_agent_has_its_keys_hidden(tmp_path):
    class Broken(talkover.Remote):
        def __init__(self):
            super().__init__("", {"ACME_API_KEY": "planted-key"})

        async def open(self):
            self.report(talkover.RoundTrip(1.0))

        async def send_audio(self, frame):
            self.report(talkover.Failure("planted-key has expired", code="expired"))

    assert [call["reason"] for call in run(Broken, tmp_path)["failed"]] == ["*** has expired"]
