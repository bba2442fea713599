import os

import pytest

from talkover.calls import line

_KEYS = ("OPENAI", "AZURE", "XAI", "GEMINI", "ELEVENLABS", "DEEPGRAM", "VAPI", "LIVEKIT", "AWS")
_KEYS += ("TWILIO", "PLIVO")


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
