"""The one-call check. benchmarks/first_call.py times it."""

import base64
import json
import re

import pytest
from delay_bot import DelayBot
from material import speech
from mistakes import MISTAKES

import talkover
from talkover.agents.exchange import Passed
from talkover.agents.exchange_text import lines
from talkover.agents.secrets import Scrubber
from talkover.calls import line
from talkover.runs.ping import call


@pytest.fixture(autouse=True)
def quick_and_patient(monkeypatch):
    monkeypatch.setattr(call, "GREETING_S", 1.0)
    monkeypatch.setattr(call, "REPLY_S", 3.0)
    monkeypatch.setattr(line, "MAX_STALL_S", 30)


def statuses(result):
    return {step["step"]: step["status"] for step in result["ping"]}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_named_with_its_fix(mistake):
    with mistake() as planted:
        result = talkover.ping(planted.agent, options=planted.options)
    (first,) = (step for step in result["ping"] if "fix" in step)
    assert (first["step"], first["status"]) == (planted.step, "failed")
    assert planted.fix in first["fix"]


def test_a_sound_agent_from_the_command_line(cli, tmp_path):
    (tmp_path / "talkover.toml").write_text('[run]\nagent = "local"\nrepeats = 2\n')
    done = cli("ping", "--json", cwd=tmp_path)
    seen = statuses(done.json)
    assert (done.code, seen.pop("transcripts"), seen.pop("tool events")) == (0, "not seen", "not seen")
    assert set(seen.values()) == {"ok"}
    done = cli("ping", "-o", "interrupt_ms=9000", cwd=tmp_path)
    assert (done.code, "The first step that failed: stop." in done.out) == (1, True)


def test_an_agent_that_hears_and_never_answers():
    class Hears(talkover.Agent):
        sample_driven = True

        async def connect(self):
            self.emit(talkover.Audio(speech(1.5, 16_000), 16_000))

        async def hear(self, frame, played_s):
            if abs(frame).max() > 3000:
                self.emit(talkover.Transcript("Could you", "caller"))

    seen = statuses(talkover.ping(Hears))
    assert (seen["audio to the agent"], seen["reply"], seen["transcripts"]) == ("ok", "failed", "ok")


def test_an_agent_that_hangs_up_after_a_short_reply_is_sound():
    class Brief(talkover.Agent):
        sample_driven, _quiet = True, None

        async def hear(self, frame, played_s):
            self._quiet = 0 if abs(frame).max() > 300 else None if self._quiet is None else self._quiet + 1
            if self._quiet == 40:
                self.emit(talkover.Audio(speech(1, 16_000), 16_000))
            if self._quiet == 100:
                self.emit(talkover.HangUp())

    seen = statuses(talkover.ping(Brief))
    assert (seen["reply"], seen["stop"], seen["hang-up"]) == ("ok", "not seen", "ok")


def test_the_exchange_replaces_only_an_earlier_one(tmp_path):
    for _ in range(2):
        talkover.ping("local", exchange_file=tmp_path / "call.txt")
    (mine := tmp_path / "notes.txt").write_text("Mine")
    with pytest.raises(talkover.InputError, match=r"would be lost.*another --exchange"):
        talkover.ping("local", exchange_file=mine)
    assert mine.read_text() == "Mine"


def test_a_phone_number_needs_a_yes():
    pytest.importorskip("pylibsrtp", reason="needs the sip extra")
    with pytest.raises(talkover.InputError, match="add --yes"):
        talkover.ping("sip:+15550100123@127.0.0.1:9")


def test_the_exchange_has_the_messages_and_no_secret_or_audio(tmp_path):
    options = {"header.X-Mine": "planted-a1b2c3d4e5", "param.pin": "planted-2222"}
    with DelayBot("twilio", reply_s=6).listening() as agent:
        talkover.ping(f"{agent}?token=planted-f6g7h8i9", options=options, exchange_file=tmp_path / "call.txt")
    text = (tmp_path / "call.txt").read_text()
    assert all(
        part in text for part in ('"event": "start"', '"event": "clear"', "more like this", "X-Mine: ***")
    )
    assert ("planted" in text, re.search(r"[\w+/]{40}", text), len(text) < 20_000) == (False, None, True)


@pytest.mark.parametrize(
    "content",
    [
        'INVITE sip:a@b SIP/2.0\r\nProxy-Authorization: Digest response="PLANTED"\r\n\r\n',
        "SIP/2.0 200 OK\r\nVia: x\r\n\r\na=crypto:1 AES_CM_128_HMAC_SHA1_80 inline:PLANTED\r\n",
        "REFER sip:a@b SIP/2.0\r\nRefer-To: <sip:a:PLANTED@b>\r\nTo: <sip:a:PLANTED@b>\r\n\r\n",
        "HTTP 200\r\n\r\n" + json.dumps({"sdp": "v=0\r\na=ice-pwd:PLANTED\r\n"}),
        "HTTP 200\r\n\r\n"
        + json.dumps({"ice_servers": [{"credential": "PLANTED"}], "access_token": "PLANTED"}),
        "HTTP 200\r\n\r\n" + json.dumps({"signed_url": "wss://a/b?conversation_signature=PLANTED1"}),
        '<Stream url="wss://a/b"><Parameter name="token" value="PLANTED"/></Stream>',
        json.dumps({"audio": "PLANTED" + base64.b64encode(bytes(40)).decode()}),
        b"PLANTED",
        json.dumps({"samples": [*range(500), "PLANTED"][-20:]}),
    ],
)
def test_what_only_the_other_end_knew_is_hidden_too(content):
    assert "PLANTED" not in "".join(lines([Passed(0, "received", content)], Scrubber("", {})))
