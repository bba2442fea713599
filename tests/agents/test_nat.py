"""Calls from behind a real NAT, to far ends that send only to the addresses that we name."""

import asyncio
import contextlib

import nat
import peers
import pytest
from rig import dial

from talkover.agents.rtp import peer_agent
from talkover.audio import silero
from talkover.calls.clock import RealClock

pytest.importorskip("pylibsrtp", reason="needs the sip extra")
pytest.importorskip("aiortc", reason="needs the webrtc extra")
retell_server = pytest.importorskip("retell_server", reason="needs aiohttp")

TONES = [(n * 0.4 + 0.1, 0.2) for n in range(100)]
ECHO = f"sip:echo@{nat.SERVER}:{peers.BARESIP}"
TURN = f"{nat.TURN_SERVER}:{nat.TURN_PORT}"


@pytest.fixture(scope="module")
def router(start, tmp_path_factory):
    silero.load()  # or the first call would stall
    router, folder = start(nat.nat), tmp_path_factory.mktemp("outside")
    start(peers.baresip, folder, nat.SERVER)
    start(nat.coturn, folder)
    return router


def call(agent, options, speech=TONES, **how):
    return asyncio.run(dial(agent, options, speech=speech, clock=RealClock(), **how))


@pytest.mark.parametrize("transport", ["udp", "tcp"])
def test_sip_needs_no_setting(router, transport):
    with router.behind():
        made = call(ECHO, {"transport": transport}, until_heard=True)
    assert (made.failure, bool(made.sounds), made.notes) == (None, True, [])


def test_sip_through_a_nat_that_changes_ports_needs_them_forwarded(router):
    with router.behind(keeps_ports=False):
        lost = call(ECHO, {}, TONES[:4])
    assert f"asked to send to {nat.PUBLIC}" in lost.failure.reason
    with router.behind(keeps_ports=False, forwarded="20000-20009"):
        made = call(ECHO, {"rtp_ports": "20000-20003", "sip_port": "20009"}, until_heard=True)
    assert (made.failure, bool(made.sounds)) == (None, True)


@pytest.mark.parametrize("keeps_ports", [True, False])
def test_a_sip_agents_hang_up_comes_through(router, start, tmp_path, keeps_ports):
    with contextlib.ExitStack() as stack:
        start(lambda: contextlib.nullcontext(peers.module("baresip")))
        stack.enter_context(peers.gateway(tmp_path, "python:scripted_agents:Leaves", nat.SERVER))
        with router.behind(keeps_ports=keeps_ports, forwarded=None if keeps_ports else "20000-20001"):
            agent = f"sip:agent@{nat.SERVER}:{peers.GATEWAY}"
            made = call(agent, {"rtp_ports": "20000-20001"}, (), seconds=15, done_at=0)
    assert (made.failure, len(made.log("hang_up"))) == (None, 1)


def call_over_webrtc(router, server, options, **nat_is):
    """The bot stays outside, on a thread of its own."""

    def from_behind(url):
        with router.behind(**nat_is):
            return call("retell:agent_1", {"url": url, **options}, done_at=0)

    async def main():
        async with server.running(nat.SERVER) as url:
            return await asyncio.to_thread(from_behind, url)

    return asyncio.run(main())


@pytest.mark.parametrize("keeps_ports", [True, False])
def test_webrtc_reaches_a_public_bot_with_no_setting(router, monkeypatch, keeps_ports):
    monkeypatch.setenv("RETELL_API_KEY", retell_server.KEY)
    server = retell_server.Retell(ends_with="agent_hangup", ends_after_s=2)
    made = call_over_webrtc(router, server, {}, keeps_ports=keeps_ports)
    assert (made.failure, bool(made.sounds), len(made.log("hang_up"))) == (None, True, 1)


@pytest.mark.parametrize("how", ["named", "offered", "wrong password"])
def test_webrtc_goes_through_turn_where_udp_is_blocked(router, monkeypatch, how):
    monkeypatch.setenv("RETELL_API_KEY", retell_server.KEY)
    monkeypatch.setenv("TURN_PASSWORD", "another" if how == "wrong password" else peers.PASSWORD)
    monkeypatch.setattr(peer_agent, "ICE_TIMEOUT_S", 1 if how == "wrong password" else 10)
    url = f"turn:{TURN}?transport=tcp"
    offered = [{"urls": ["gopher:x", url], "username": peers.USERNAME, "credential": peers.PASSWORD}]
    options = {} if how == "offered" else {"ice_server": url, "turn_username": peers.USERNAME}
    server = retell_server.Retell(offered * (how == "offered"), "agent_hangup", 2)
    made = call_over_webrtc(router, server, options, passes_udp=False)
    if how == "wrong password":
        assert "Check its address, -o turn_username= and TURN_PASSWORD" in made.failure.reason
    else:
        assert (made.failure, bool(made.sounds), len(made.log("hang_up"))) == (None, True, 1)
