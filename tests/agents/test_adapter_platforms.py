"""Retell and Pipecat Cloud, against servers that their makers' own clients take for the real ones."""

import asyncio
import json
import os
from pathlib import Path

import httpx
import peers
import pytest
from rig import Server, conforms, dial, http_server

from talkover.agents.interface import Briefing
from talkover.agents.registry import resolve_agent
from talkover.audio import silero
from talkover.calls.clock import RealClock
from talkover.core.errors import InputError

pytest.importorskip("aiortc", reason="needs the webrtc extra")
retell_server = pytest.importorskip("retell_server", reason="needs aiohttp")
KEY, SESSIONS = retell_server.KEY, retell_server.SESSIONS


@pytest.fixture(autouse=True)
def keys(monkeypatch, start):
    silero.load()  # or the first call would stall
    monkeypatch.setenv("RETELL_API_KEY", KEY)
    monkeypatch.setenv("PIPECAT_CLOUD_API_KEY", KEY)


def call_retell(server, agent="agent_1", seconds=1.0, options=None, **how):
    async def main():
        async with server.running() as url:
            return await dial(
                f"retell:{agent}", {"url": url, **(options or {})}, seconds, clock=RealClock(), **how
            )

    return asyncio.run(main())


def steps(server):
    """Without the candidates that a browser sends one by one, and our question how the call ended."""
    return [
        (method, path, login, sorted(body) if path == SESSIONS else body.get("agent_id"))
        for method, path, login, body in server.requests
        if method not in ("PATCH", "GET")
    ]


def test_retell_hears_us_and_is_left():
    server = retell_server.Retell()
    options = {"variable.who": "{call_id}", "version": "3"}
    made = call_retell(
        server, options=options, speech=[(n * 0.4, 0.2) for n in range(1, 50)], until_heard=True
    )
    assert (made.failure, bool(made.sounds), server.channels) == (None, True, ["control"])
    created = server.requests[0][3]
    assert created["retell_llm_dynamic_variables"] == {"who": made.log("call")[0]["id"]}
    assert server.requests[-1][:2] == ("DELETE", f"{SESSIONS}/session_1")
    assert "planted" not in json.dumps(made.recording.events)
    params = pytest.importorskip("retell.types").CallCreateWebCallParams
    assert (set(created) <= set(params.__annotations__), created["agent_version"]) == (True, 3)


def test_retells_python_client_takes_the_stand_in():
    retell = pytest.importorskip("retell")

    async def main():
        async with server.running() as url, retell.AsyncRetell(api_key=KEY, base_url=url) as client:
            return await client.call.create_web_call(agent_id="agent_1")

    server = retell_server.Retell(
        ice_servers=[{"urls": ["turn:127.0.0.1"], "username": "a", "credential": "b"}]
    )
    created = asyncio.run(main())
    conforms([created.to_dict()], type(created))


def test_retells_browser_client_takes_the_same_steps():
    playwright = pytest.importorskip("playwright.async_api")
    if not (folder := Path(os.environ.get("RETELL_CLIENT", "nowhere"))).is_dir():
        pytest.skip("RETELL_CLIENT must name a folder with retell-client-js-sdk. .ci/run installs it")
    try:
        chromium = peers.program("chromium")
    except peers.Unavailable as why:
        pytest.skip(str(why))

    async def main():
        flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
        async with theirs.running() as url, playwright.async_playwright() as driver:
            browser = await driver.chromium.launch(
                executable_path=chromium, args=[*flags, "--allow-loopback-in-peer-connection"]
            )
            page = await browser.new_page()
            await page.goto(url)
            await page.add_script_tag(path=folder / "eventemitter3/dist/eventemitter3.umd.js")
            await page.evaluate("() => { eventemitter3 = {EventEmitter: EventEmitter3}; livekitClient = {} }")
            await page.add_script_tag(path=folder / "retell-client-js-sdk/dist/index.umd.js")
            await page.evaluate(
                "([key, baseURL]) => { window.call = new retellClientJsSdk.RetellClient({key, baseURL})"
                ".createWebCall({agent_id: 'agent_1'}) }",
                [KEY, url],
            )
            async with asyncio.timeout(60):
                while not theirs.channels:  # so it is connected
                    await asyncio.sleep(0.05)
                await page.evaluate("call.end()")
                while theirs.requests[-1][0] != "DELETE":
                    await asyncio.sleep(0.05)
            await browser.close()

    # Given none, it would ask Google's STUN server.
    ours, theirs = retell_server.Retell(), retell_server.Retell([{"urls": "stun:127.0.0.1:9"}])
    asyncio.run(main())
    call_retell(ours)
    assert (steps(ours), ours.channels) == (steps(theirs), theirs.channels)


@pytest.mark.parametrize(
    ("reason", "verdict"),
    [
        ("agent_hangup", None),
        ("error_llm_websocket_open", "failed"),
        ("concurrency_limit_reached", "busy"),
        ("no_valid_payment", "fatal"),
    ],
)
def test_a_retell_agent_that_broke_has_not_hung_up(reason, verdict):
    made = call_retell(retell_server.Retell(ends_with=reason), seconds=20, done_at=0)
    assert (made.verdict, made.recording.duration_s < 10) == (verdict, True)
    assert reason in made.failure.reason if verdict else made.log("hang_up")


def test_an_end_that_retell_does_not_explain_is_no_hang_up():
    made = call_retell(retell_server.Retell(ends_with="error_asr", has_a_record=False), seconds=20, done_at=0)
    assert "Retell does not say why" in made.failure.reason


def test_retell_refuses_a_wrong_key_and_a_wrong_agent(monkeypatch):
    assert call_retell(retell_server.Retell(), "agent_2").verdict == "fatal"
    monkeypatch.setenv("RETELL_API_KEY", "another")
    made = call_retell(retell_server.Retell())
    assert (made.verdict, "HTTP 401" in made.failure.reason) == ("fatal", True)


@pytest.fixture(scope="module")
def runner(start, tmp_path_factory):
    start(peers.pipecat_runner, tmp_path_factory.mktemp("runner"))


@pytest.mark.real_bot
def test_pipecat_cloud_with_pipecats_runner_behind_it(runner):
    """The service passes a session's requests on to the bot."""

    def pass_on(path):
        request = requests[-1]
        if request["headers"]["Authorization"] != f"Bearer {KEY}" or not path.startswith("/v1/public/desk/"):
            return 401, {}
        onward = f"http://127.0.0.1:{peers.RUNNER}{path.removeprefix('/v1/public/desk')}"
        answer = httpx.post(onward, json=json.loads(request["body"]), trust_env=False, timeout=30)
        return answer.status_code, answer.json()

    with http_server(pass_on) as (url, requests):
        options = {"url": url, "offered_ice": False}  # the runner would offer Google's STUN server
        made = asyncio.run(dial("pipecat-cloud:desk", options, 2.5, briefing=Briefing(), clock=RealClock()))
    assert (made.failure, bool(made.sounds)) == (None, True)


def test_pipecat_cloud_is_started_as_its_own_client_does_it(monkeypatch):
    cloud = pytest.importorskip("pipecatcloud")
    with http_server(lambda path: (200, {})) as (url, requests):
        monkeypatch.setenv("PIPECAT_API_HOST", url)
        asyncio.run(cloud.Session("desk", KEY, cloud.SessionParams({"room": "4"})).start())
        made = asyncio.run(dial("pipecat-cloud:desk", {"url": url, "param.room": "4"}, clock=RealClock()))
    theirs, ours = (
        (r["path"], r["headers"]["Authorization"], json.loads(r["body"])["body"]) for r in requests
    )
    assert (ours, json.loads(requests[1]["body"])["enableDefaultIceServers"]) == (theirs, True)
    assert (made.verdict, "gave no sessionId" in made.failure.reason) == ("fatal", True)


def test_pipecat_clouds_websocket_gets_its_token_and_not_our_key():
    async def main():
        async with server.running() as port:
            with http_server(lambda _: (200, {"wsUrl": f"ws://127.0.0.1:{port}", "token": "t0"})) as (url, _):
                return await dial("pipecat-cloud:desk", {"url": url, "transport": "websocket"}, 0.2)

    server = Server("pipecat")
    assert asyncio.run(main()).failure is None
    assert server.request.headers["Authorization"] == "Bearer t0"


def test_each_needs_its_key(monkeypatch):
    for agent, key in (("retell:a", "RETELL_API_KEY"), ("pipecat-cloud:a", "PIPECAT_CLOUD_API_KEY")):
        monkeypatch.delenv(key)
        with pytest.raises(InputError, match=key):
            resolve_agent(agent, {})
