"""Names, options, keys, plug-ins and Python agents."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from talkover.agents import registry
from talkover.agents.interface import Agent
from talkover.agents.keys import read_keys
from talkover.agents.registry import list_agents, resolve_agent
from talkover.core.errors import InputError

LOOPBACK = {"url": "ws://127.0.0.1:1"}


def listed():
    return {entry["kind"]: entry for entry in list_agents()}


@pytest.mark.parametrize(
    ("agent", "options", "message"),
    [
        ("opnai", {}, "Did you mean 'openai'"),
        ("ws://127.0.0.1:1", {}, "Say which protocol"),
        ("local:x", {}, "takes no address"),
        ("vapi", {}, "--agent vapi:ASSISTANT_ID"),
        ("pcm:localhost:1", {}, "no address for this agent"),
        ("pcm:ws://[", {}, "no address for this agent"),
        ("pcm:ws://127.0.0.1:99999", {}, "no address for this agent"),
        ("pcm:ws://127.0.0.1:1", {"rate": "44101"}, "multiple of 50"),
        ("pcm:ws://127.0.0.1:1", {"header": "x"}, "header.NAME=VALUE"),
        ("pcm:ws://127.0.0.1:1", {"header.X": "a\r\nb"}, "on one line"),
        ("openai", {**LOOPBACK, "silence": "1"}, "Did you mean 'silence_ms'"),
        ("openai", {**LOOPBACK, "threshold": "nan"}, "'threshold'"),
        ("openai", {"url": "http://127.0.0.1:1"}, "no address for this agent"),
        ("gemini", {**LOOPBACK, "end_sensitivity": "medium"}, "'low' or 'high'"),
        ("azure:mine", {}, "needs the option 'url'"),
        ("python:nothing", {}, "names no agent"),
        ("python:no_such_module:X", {}, "cannot be imported"),
        ("python:json:Nothing", {}, "no class or function 'Nothing'"),
        ("python:json:JSONDecoder", {}, "must give a talkover.Agent"),
    ],
)
def test_wrong_input_is_named(agent, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        resolve_agent(agent, options)


@pytest.mark.parametrize(
    ("agent", "variable"),
    [
        ("openai", "OPENAI_API_KEY"),
        ("gpt-live", "OPENAI_API_KEY"),
        ("grok", "XAI_API_KEY"),
        ("gemini", "GEMINI_API_KEY"),
        ("elevenlabs:a", "ELEVENLABS_API_KEY"),
        ("deepgram", "DEEPGRAM_API_KEY"),
        ("vapi:a", "VAPI_API_KEY"),
    ],
)
def test_a_key_is_needed_except_on_loopback(agent, variable, monkeypatch):
    monkeypatch.setenv(variable, " ")
    with pytest.raises(InputError, match=variable):
        resolve_agent(agent, {})
    assert variable in listed()[agent.partition(":")[0]]["needs"][0]
    resolve_agent(agent, LOOPBACK)
    monkeypatch.setenv(variable, "planted")
    resolve_agent(agent, {})
    assert listed()[agent.partition(":")[0]]["needs"] == []


@pytest.mark.parametrize(
    ("agent", "keys"),
    [
        ("nova", "AWS_ACCESS_KEY_ID and AWS_SECRET"),
        ("livekit:wss://x.invalid", "LIVEKIT_API_KEY and"),
        ("moshi", ""),
    ],
)
def test_a_missing_extra_is_named_along_with_the_keys(agent, keys, monkeypatch):
    monkeypatch.setattr(registry, "_installed", lambda module: False)
    with pytest.raises(InputError, match=rf"(?s)pip install '\.\[{agent.partition(':')[0]}\]'.*{keys}"):
        resolve_agent(agent, {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_keys_come_from_the_environment_and_then_from_dot_env(encoding, monkeypatch):
    text = 'XAI_API_KEY=file\r\n# mine\r\nexport VAPI_API_KEY="quoted" # note\r\nGEMINI_API_KEY=\r\n'
    Path(".env").write_bytes(text.encode(encoding))
    monkeypatch.setenv("XAI_API_KEY", "environment\n")
    keys = read_keys(["XAI_API_KEY", "VAPI_API_KEY", "GEMINI_API_KEY"])
    assert keys == {"XAI_API_KEY": "environment", "VAPI_API_KEY": "quoted"}
    assert "VAPI_API_KEY" not in os.environ


def test_a_garbled_key_is_refused_without_being_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "planted\nkey")
    with pytest.raises(InputError, match="OPENAI_API_KEY holds") as raised:
        resolve_agent("openai", {})
    assert "planted" not in str(raised.value)
    assert "OPENAI_API_KEY holds" in listed()["openai"]["needs"][0]


def test_a_description_names_the_model_and_no_secret():
    def described(secret, model="m"):
        url = f"ws://me:{secret}@127.0.0.1:1/?token={secret}&model={model}"
        return resolve_agent("openai", {"url": url, "header.X-Key": secret}).description

    assert described("planted-one")["name"] == "openai:gpt-realtime-2.1"
    assert "planted" not in json.dumps(described("planted-one"))
    assert described("planted-one")["fingerprint"] == described("planted-two")["fingerprint"]
    assert described("planted-one")["fingerprint"] != described("planted-one", "other")["fingerprint"]


def test_a_bots_secrets_are_hidden(monkeypatch):
    monkeypatch.setenv("TWILIO_AUTH_TOKEN", "planted-token")
    long = "planted0123456789abcdefgh"
    source = resolve_agent(
        f"twilio:ws://127.0.0.1:1/?t={long}1", {"param.a": f"{long}2", "form.B": f"{long}3"}
    )
    assert "planted" not in json.dumps(source.description) + source.scrub(
        f"planted-token {long}1 {long}2 {long}3"
    )


def test_listing_loads_no_sdk():
    code = "import sys, talkover.agents.registry as r; r.list_agents(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "talkover.agents.adapters.nova" in loaded
    assert not {"livekit.rtc", "livekit.api", "sphn", "awscrt", "openai", "pipecat"} & set(loaded)
    assert json.loads(json.dumps(list_agents())) == list_agents()


def test_the_manual_has_every_kind_option_and_key():
    docs = Path(__file__).parents[2] / "docs"
    manual = (docs / "agents.md").read_text(encoding="utf-8")
    for page in set(re.findall(r"\(([\w-]+\.md)", manual)):
        manual += (docs / page).read_text(encoding="utf-8")
    for entry in [e for e in list_agents() if e["kind"] in ("local", *registry._ADAPTERS, "python")]:
        assert entry["summary"]
        assert all(option["description"] for option in entry["options"])
        names = [entry["kind"], *entry["keys"], *(option["name"] for option in entry["options"])]
        assert [name for name in names if not re.search(f"`{re.escape(name)}[`:]", manual)] == []
        assert entry["default_target"] in manual


PLUG_IN = '''
from talkover.agents.interface import Agent
from talkover.agents.kind import Kind
from talkover.agents.options import Options


class Plain(Agent):
    """Says nothing."""

    def __init__(self, volume: int = 3, loud=False):
        self.made_with = volume, loud


class AcmeOptions(Options):
    silence_ms: int = 500


KIND = Kind("Acme", lambda *parts: Plain(parts), AcmeOptions, target="MODEL", keys=("ACME_KEY",))
'''


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """A package as an installer leaves it."""
    (tmp_path / "acme_voice.py").write_text(PLUG_IN)
    (tmp_path / "acme_broken.py").write_text("raise SystemExit('no licence')")
    (info := tmp_path / "acme_voice-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-voice\nVersion: 1.0\n")
    points = [
        "acme = acme_voice:KIND",
        "plain = acme_voice:Plain",
        "bad = acme_broken:KIND",
        "pcm = acme_voice:KIND",
    ]
    (info / "entry_points.txt").write_text("\n".join(["[talkover.agents]", *points]))
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("acme_voice", None)


def test_a_package_adds_agents(plug_in, monkeypatch):
    assert "ACME_KEY" in listed()["acme"]["needs"][0]
    assert (listed()["plain"]["summary"], listed()["plain"]["package"]) == ("Says nothing.", "acme-voice")
    assert listed()["acme"]["options"] == [
        {"name": "silence_ms", "default": 500, "required": False, "description": ""}
    ]
    monkeypatch.setenv("ACME_KEY", "planted-key")
    source = resolve_agent("acme:big", {"silence_ms": "200"})
    target, options, keys = source.make().made_with[0]
    assert (target, options.silence_ms, keys) == ("big", 200, {"ACME_KEY": "planted-key"})
    assert source.scrub("planted-key") == "***"
    assert resolve_agent("plain", {"volume": "5"}).make().made_with == (5, False)


def test_a_broken_plug_in_breaks_nothing_else(plug_in):
    broken = {entry["kind"]: entry["broken"] for entry in list_agents() if entry["broken"]}
    assert set(broken) == {"bad", "pcm"}
    assert "no licence" in broken["bad"]
    with pytest.raises(InputError, match="'bad' of the package acme-voice cannot be loaded"):
        resolve_agent("bad", {})
    assert type(resolve_agent("pcm:ws://127.0.0.1:1", {}).make()).__name__ == "PcmAgent"


@pytest.mark.parametrize("target", ["acme_voice:Plain", "acme_voice.py:Plain"])
def test_a_python_agent_takes_its_keywords_as_options(plug_in, target):
    assert resolve_agent(f"python:{target}", {"volume": "7", "loud": "yes"}).make().made_with == (7, True)
    with pytest.raises(InputError, match="Did you mean 'volume'"):
        resolve_agent(f"python:{target}", {"volum": "7"})


def test_a_factory_in_place_of_a_name():
    def factory(schema: str, api_key="", **more):
        if api_key:
            raise RuntimeError(f"refused {api_key}")
        agent = Agent()
        agent.input_rate = int(more.get("rate", 8000))
        return agent

    assert resolve_agent(factory, {"schema": "s", "rate": "24000"}).make().input_rate == 24_000
    for options, message in [
        ({}, "needs the option 'schema'"),
        ({"schema": "s", "rate": "8001"}, "multiple of 50"),
        ({"schema": "s", "api_key": "planted-key"}, r"RuntimeError: refused \*\*\*"),
    ]:
        with pytest.raises(InputError, match=message):
            resolve_agent(factory, options)
