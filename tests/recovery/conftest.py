import threading

import pytest
from recovery_kit import ChatServer, write_published

from talkover.models import client


@pytest.fixture
def server():
    with ChatServer() as running:
        threading.Thread(target=running.serve_forever, args=(0.02,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def published(tmp_path):
    return write_published(tmp_path / "set")


@pytest.fixture(autouse=True)
def _no_keys_and_short_waits(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("OPENAI_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("BACK_OFF_S", "_BUSY_BACK_OFF_S"):
        monkeypatch.setattr(client, name, tuple(wait / 100 for wait in getattr(client, name)))
