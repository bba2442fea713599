import contextlib
import os

import peers
import pytest

from talkover.calls import line

_KEYS = (
    "SIP_",
    "TURN_",
    "OPENAI",
    "AZURE",
    "XAI",
    "GEMINI",
    "ELEVENLABS",
    "DEEPGRAM",
    "VAPI",
    "LIVEKIT",
    "AWS",
)
_KEYS += ("TWILIO", "PLIVO", "RETELL_API", "PIPECAT_CLOUD")


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch, tmp_path):
    """Neither the developer's environment nor their .env may reach a test."""
    for name in [name for name in os.environ if name.startswith(_KEYS)]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def patient_line(monkeypatch):
    """A busy machine must not give a call another reason to fail."""
    monkeypatch.setattr(line, "MAX_STALL_S", 30)


@pytest.fixture(scope="module")
def start():
    """Starts a peer until the module's end. The module runs in a network namespace that has only loopback."""

    def enter(peer, *args):
        try:
            return started.enter_context(peer(*args))
        except peers.Unavailable as why:
            pytest.skip(str(why))

    with contextlib.ExitStack() as started:
        enter(peers.only_loopback)
        yield enter
