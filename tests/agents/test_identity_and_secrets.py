import base64
import html
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest
from material import ANSWER, write_script
from websockets.sync.server import serve

import talkover
from talkover.agents.local import LocalAgent, LocalOptions
from talkover.agents.registry import resolve_agent
from talkover.agents.secrets import Scrubber, hide_in_urls
from talkover.api.ranking import rank_runs
from talkover.models.registry import resolve_model


def anything(**options):
    return LocalAgent(LocalOptions())


def described(name, value):
    return resolve_agent(anything, {name: value}).description


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("bypass_ms", "0", "900"),
        ("max_tokens", "100", "200"),
        ("header.X-Bot-Version", "v1.2", "canary"),
        ("param.tag", "blue", "build-42"),
        ("keyword", "hello", "hey"),
        ("design", "old", "new"),
        ("author", "Ann", "Bo"),
        ("auth_mode", "strict", "loose"),
        ("session_timeout_s", "30", "60"),
        ("ms_per_token", "20", "40"),
        ("two_pass", "true", "false"),
    ],
)
def test_a_setting_is_shown_and_makes_another_agent(name, one, other):
    assert described(name, one)["options"] == {name: one}
    assert described(name, one)["fingerprint"] != described(name, other)["fingerprint"]
    in_address = [resolve_agent(f"pcm:ws://localhost/?{name}={v}", {}).description for v in (one, other)]
    assert in_address[0]["fingerprint"] != in_address[1]["fingerprint"]


@pytest.mark.parametrize(
    "name",
    [
        "api_key",
        "apiKey",
        "APIKEY",
        "header.Authorization",
        "header.X-Api-Key",
        "header.Cookie",
        "param.auth_token",
        "accessToken",
        "client_secret",
        "password",
        "session_id",
        "aws_access_key_id",
        "sig",
    ],
)
def test_a_credential_is_hidden_and_may_be_renewed(name):
    assert described(name, "old") == described(name, "new")
    assert described(name, "old")["options"] == {name: "***"}


def test_a_value_that_may_be_a_secret_is_hidden_and_still_counts():
    one, other = described("header.X-Tenant", "hunter2"), described("header.X-Tenant", "a81f3c9e77")
    assert one["options"] == other["options"] == {"header.X-Tenant": "***"}
    assert one["fingerprint"] != other["fingerprint"]
    assert described("header.X-Tenant", "Bearer one") == described("header.X-Tenant", "Bearer two")


def test_a_models_headers_count_too():
    one, other = (resolve_model("ollama:m", {"header.X-Route": route}).description for route in "ab")
    assert one["fingerprint"] != other["fingerprint"]


@pytest.fixture
def script(tmp_path):
    return write_script(tmp_path / "scripts", [{"say": [0.6]}, ANSWER])


def test_a_changed_agent_neither_resumes_nor_joins_a_row(script, tmp_path):
    def run(out, **options):
        return talkover.run(anything, options=options, scripts=script, out=tmp_path / out)

    run("a", api_key="one")
    run("a", api_key="two")
    with pytest.raises(talkover.InputError, match="other settings"):
        run("a", api_key="two", bypass_ms=900)
    for name in "bc":
        run(name, **{"param.tenant": f"hunter2{name}"})
    assert len({row["system"] for row in rank_runs([tmp_path / name for name in "abc"])["leaderboard"]}) == 3


def test_a_run_of_the_first_release_says_what_it_did_not_record(script, tmp_path):
    def notes():
        return [note for note in talkover.score_run(folder)["notes"] if "the value of bypass_ms," in note]

    talkover.run(anything, options={"bypass_ms": 0}, scripts=script, out=(folder := tmp_path / "run"))
    assert not notes()
    info = json.loads((folder / "run.json").read_text())
    del info["stopped_early"]
    (folder / "run.json").write_text(json.dumps(info))
    assert len(notes()) == len(notes()) == 1


def test_a_webhooks_login_is_sent_and_no_secret_comes_back(script, tmp_path):
    login, parameter, seen = base64.b64encode(b"ann:p@ss-word").decode(), "c0ffee1234beef56", []

    def repeat(socket):
        next(message for message in socket if "customParameters" in message)
        socket.close(1011, f"bad {seen[0]} {parameter}")

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append(self.headers["Authorization"])
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                f'<Response><Connect><Stream url="ws://127.0.0.1:{bot.socket.getsockname()[1]}">'
                f'<Parameter name="t" value="{parameter}"/></Stream></Connect></Response>'.encode()
            )

    with serve(repeat, "127.0.0.1", 0) as bot, HTTPServer(("127.0.0.1", 0), Webhook) as webhook:
        for server in (bot, webhook):
            threading.Thread(target=server.serve_forever, daemon=True).start()
        agent = f"twilio:http://ann:p%40ss-word@127.0.0.1:{webhook.server_port}/voice"
        result = talkover.run(agent, scripts=script, out=tmp_path / "run")
        webhook.shutdown()
    assert seen[0] == f"Basic {login}"
    assert "bad Basic *** ***" in result["failed"][0]["reason"]
    written = b"".join(path.read_bytes() for path in (tmp_path / "run").rglob("*.*") if path.is_file())
    assert not [secret for secret in (login, parameter, "ss-word") if secret.encode() in written]


def test_the_start_of_a_secret_is_hidden_in_a_message_that_was_cut_short():
    assert Scrubber("", {}, ["0123456789abcdefghij"])("bad key 0123456789abc…") == "bad key ***…"


@pytest.mark.parametrize(
    ("agent", "option"),
    [
        ("pcm:ws:/ann:SECRET@localhost/ws", None),
        ("pcm:ws//localhost/ws?token=SECRET", None),
        ("pcm:ann:SECRET@localhost:1/ws", None),
        ("pcm:ws://ann:SE/C#R ET@localhost/ws", None),
        ("pcm:ws://ann:SECRET/localhost/ws", None),
        ("pcm:ws://localhost/ws?a=1 &token=SECRET", None),
        ("localhost/ws?token=SECRET", None),
        ("pcm:ws://localhost:1", "header.Authorization: Basic SECRET"),
        ("pcm:ws://localhost:1", "Authorization: Basic SECRET"),
    ],
)
def test_a_mistake_is_named_without_its_secret(agent, option):
    with pytest.raises(talkover.InputError) as caught:
        resolve_agent(agent, {option: ""} if option else {})
    assert not {"SECRET", "SE/", "ET@"} & {str(caught.value)[i : i + n] for i in range(300) for n in (3, 6)}


def test_an_unquoted_header_is_not_repeated(cli):
    done = cli("run", "--agent", "local", "-o", "header.Authorization=Bearer", "SECRET")
    assert (done.code, "SECRET" in done.err) == (2, False)


ESCAPES = {
    "plain": str,
    "repr": repr,
    "ascii": ascii,
    "bytes": lambda text: repr(text.encode()),
    "json": json.dumps,
    "php": lambda text: json.dumps(text).replace("/", "\\/"),
    "dotnet": lambda text: json.dumps(text).replace("+", "\\u002B"),
    "path": quote,
    "form": quote_plus,
    "html": html.escape,
    "jinja": lambda text: html.escape(text).replace("&#x27;", "&#39;"),
}
KEYS = ["HEAD-0123-TAIL\n", ' "HEAD/01+23=TAIL"\r\n', "HEAD'\"\\\\<&%25 TAIL", "HEADé€🙂\n\tTAIL"]


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("escape", ESCAPES.values(), ids=ESCAPES)
def test_a_key_is_hidden_however_it_is_stripped_or_escaped(key, escape):
    scrub = Scrubber("", {}, [key])
    for text in (escape(key), escape(key.strip(' "\r\n')), escape(escape(key)), repr(escape(key))):
        shown = scrub(f"bad key {text}, try again")
        assert ("HEAD" in shown, "TAIL" in shown, shown.endswith(", try again")) == (False, False, True)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("<sip:desk:pw99@pbx.test?X-Token=abc>", "<sip:desk:***@pbx.test?X-Token=***>"),
        ("sip:desk:pa?s;s@pbx.test", "sip:desk:***@pbx.test"),
        ("SIPS:desk:p@ss@[::1]:5061;transport=tls", "SIPS:desk:***@[::1]:5061;transport=tls"),
        ("sip:pbx.test:5060?Replaces=a@b%3Bto-tag%3D1&Pin=12", "sip:pbx.test:5060?Replaces=***&Pin=***"),
        ("<sip:a@pbx.test?Authorization=Bearer abc>", "<sip:a@pbx.test?Authorization=***>"),
        (
            "sip:+1555;code=12@pbx.test;user=phone;abc;t=a@b",
            "sip:+1555;code=***@pbx.test;user=phone;***;t=***",
        ),
        ("tel:+15550100;ext=12;postd=pp1234", "tel:+15550100;ext=12;postd=***"),
        ("sip:agent@[::1]:5060;lr", "sip:agent@[::1]:5060;lr"),
    ],
)
def test_the_secrets_in_a_sip_address_are_hidden(address, shown):
    assert hide_in_urls(f"moved to {address} now") == f"moved to {shown} now"
    assert hide_in_urls(shown) == shown


def written(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("source", ["environment", ".env", "its own file"])
def test_an_agents_own_key_is_hidden(script, tmp_path, monkeypatch, source):
    key = "made-up-0123456789\n"
    monkeypatch.chdir(tmp_path)
    if source == "environment":
        monkeypatch.setenv("CRM_API_KEY", key)
    elif source == ".env":
        Path(".env").write_text(f"CRM_API_KEY={key}")

    class Leaky(talkover.Agent):
        sample_driven = True

        async def hear(self, frame, played_s):
            if source == "its own file":
                monkeypatch.setenv("CRM_API_KEY", key)
            raise ValueError(f"illegal header {key.encode()!r}")

    result = talkover.run(Leaky, scripts=script, out="run")
    assert "illegal header b'***" in result["failed"][0]["reason"]
    assert b"made-up" not in written(tmp_path / "run")


def test_a_key_is_hidden_when_an_import_fails(tmp_path, monkeypatch):
    monkeypatch.setenv("CRM_TOKEN", "made-up-0123456789")
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "bad_import.py").write_text("import os\nint(os.environ['CRM_TOKEN'])")
    with pytest.raises(talkover.InputError, match=r"base 10: '\*\*\*'"):
        resolve_agent("python:bad_import:Bot", {})


@pytest.mark.parametrize("model", ["ollama:m", lambda messages: ""])
def test_a_model_or_a_judge_hides_the_environments_keys(monkeypatch, model):
    monkeypatch.setenv("VENDORKEY_PROD", "'made/up+0123456789' ")
    assert resolve_model(model, {}).scrub("bad made%2fup%2b0123456789") == "bad ***"


def test_ordinary_values_of_the_environment_are_not_hidden(monkeypatch):
    values = {
        "DB_PASSWORD": "password",
        "PWD": os.fspath(Path.cwd()),
        "TOKEN_URL": "https://login.example.test/v2",
        "BAD_PASSWORD_MESSAGE": "Sorry, that is not right",
    }
    for name, value in values.items():
        monkeypatch.setenv(name, value)
    said = " ".join(values.values())
    assert resolve_agent("local", {}).scrub(said) == said
