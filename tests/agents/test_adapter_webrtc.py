"""WebRTC against Pipecat's development runner, and its faults. Calls run in real time."""

import asyncio
import contextlib
import json
import re
import socket
import threading

import numpy as np
import peers
import pytest
from rig import dial, http_server

from talkover.agents.interface import Briefing
from talkover.agents.registry import resolve_agent
from talkover.agents.rtp import agent as rtp
from talkover.agents.rtp import peer_agent
from talkover.audio import silero
from talkover.calls.clock import RealClock
from talkover.core.errors import InputError

aiortc = pytest.importorskip("aiortc", reason="needs the webrtc extra")

RUNNER = f"webrtc:http://127.0.0.1:{peers.RUNNER}"


def call(agent, seconds=0.5, done_at=np.inf, **options):
    silero.load()  # or the first call would stall
    return dial(agent, options, seconds, briefing=Briefing(), done_at=done_at, clock=RealClock())


@pytest.fixture(scope="module")
def runner(start, tmp_path_factory):
    return start(peers.pipecat_runner, tmp_path_factory.mktemp("runner"))


@pytest.mark.real_bot
def test_pipecats_runner_by_both_routes_with_the_requests_data(runner):
    async def calls():
        quiet = {"param.greet": "false"}
        routes = [("", {}), ("/start", {}), ("/api/offer", quiet), ("/start", quiet)]
        return await asyncio.gather(*(call(RUNNER + path, 2.5, **options) for path, options in routes))

    made = asyncio.run(calls())
    assert [one.failure for one in made] == [None] * 4
    assert [bool(one.sounds) for one in made] == [True, True, False, False]
    assert all(one.log("session")[0]["settings"]["about"]["library"] == "pipecat-ai" for one in made)
    assert "HTTP 404" in asyncio.run(call(RUNNER + "/sessions/none/api/offer")).failure.reason


@pytest.mark.real_bot
def test_a_killed_runner_is_not_silence(runner, monkeypatch):
    monkeypatch.setattr(rtp, "STOPPED_S", 0.5)
    monkeypatch.setattr(peer_agent, "PROBE_TIMEOUT_S", 0.5)
    threading.Timer(1.5, runner.kill).start()
    assert "the connection went dead" in asyncio.run(call(RUNNER, 20)).failure.reason


def against(seconds=0.5, *, edit=lambda sdp: sdp, speaks=True, says=(), ends=False, during=call, **options):
    """Plain aiortc as the bot. Gives the call, and what came on its data channel."""

    async def main():
        loop, bot, got = asyncio.get_running_loop(), aiortc.RTCPeerConnection(aiortc.RTCConfiguration([])), []

        @bot.on("datachannel")
        def talk(channel):
            channel.on("message", lambda text: got.append(json.loads(text)))
            for message in says:
                channel.send(message if isinstance(message, str) else json.dumps(message))
            if ends:
                loop.call_later(0.3, lambda: asyncio.ensure_future(bot.close()))

        async def answer():
            await bot.setRemoteDescription(aiortc.RTCSessionDescription(**json.loads(requests[0]["body"])))
            bot.getTransceivers()[0].direction = "sendrecv"
            if speaks:
                bot.addTrack(aiortc.AudioStreamTrack())
            await bot.setLocalDescription(await bot.createAnswer())
            sdp = bot.localDescription.sdp
            if "127.0.0.3" in edit(sdp):  # or its own checks would reveal where it is
                await bot.close()
            return 200, {"sdp": edit(sdp), "type": "answer"}

        with http_server(lambda _: asyncio.run_coroutine_threadsafe(answer(), loop).result()) as (
            url,
            requests,
        ):
            made = await during(f"webrtc:{url}", seconds, **options)
        await bot.close()
        return made, got

    return asyncio.run(main())


def rtvi(kind, **data):
    return {"label": "rtvi-ai", "type": kind, "data": data}


def test_rtvis_transcripts_are_logged_and_strange_messages_noted(start):
    words = [rtvi("user-transcription", text="Hi", final=True), rtvi("bot-tts-text", text="Hello.")]
    made, got = against(says=[rtvi("bot-ready"), *words, "[", {"type": "new"}, {"type": "new"}])
    assert (made.failure, made.said) == (None, [("caller", "Hi"), ("agent", "Hello.")])
    assert made.notes == ["ignored messages without a type", "ignored messages of type 'new'"]
    assert [message["type"] for message in got] == ["client-ready"]


def test_a_key_is_what_pipecat_takes(start):
    models = pytest.importorskip("pipecat.processors.frameworks.rtvi.models")

    async def press(address, seconds):
        agent = resolve_agent(address, {}).make()
        agent.emit = lambda event: None
        await agent.connect()
        await asyncio.sleep(seconds)
        await agent.press("#")
        await asyncio.sleep(seconds)
        await agent.close()
        return agent.keypad

    keypad, got = against(0.3, says=[rtvi("bot-ready")], during=press)
    pressed = models.Message.model_validate(got[-1])
    assert (keypad, pressed.type) == (True, "dtmf")
    assert [key.value for key in models.DTMFInputData.model_validate(pressed.data).buttons] == ["#"]


def test_closing_is_a_hang_up_and_an_error_is_a_failure(start):
    made, _ = against(10, ends=True, done_at=0)
    assert (made.failure, len(made.log("hang_up"))) == (None, 1)
    assert "TTS broke" in against(10, says=[rtvi("error", error="TTS broke")])[0].failure.reason


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (r"127\.0\.0\.2", "127.0.0.3", "ICE failed: no route to the agent's addresses (127.0.0.3)"),
        (r"(a=fingerprint:\S+ ).{11}", r"\g<1>00:00:00:00", "DTLS handshake failed"),
        ("opus/48000/2", "PCMU/8000", "no common codec"),
        ("a=sendrecv", "a=recvonly", "one-way audio"),
        ("(?s).*", "nonsense", "SDP cannot be used"),
    ],
    ids=["ice", "dtls", "codec", "direction", "sdp"],
)
def test_an_answer_that_cannot_work(start, monkeypatch, old, new, cause):
    monkeypatch.setattr(peer_agent, "ICE_TIMEOUT_S", 0.5 if "ICE" in cause else 10)
    made, _ = against(edit=lambda sdp: re.sub(old, new, sdp))
    assert (made.verdict, made.recording.duration_s) == ("failed", 0)
    assert cause in made.failure.reason


def test_no_audio_at_all_is_not_silence(start):
    made, _ = against(1.2, speaks=False, ready_ms=0)
    assert "one-way audio: no packet came" in made.failure.reason


@pytest.mark.parametrize(
    ("status", "body", "verdict", "cause"),
    [
        (401, "planted-0123456789", "fatal", "HTTP 401: ***"),
        (503, "", "busy", "HTTP 503"),
        (200, "<html>", "failed", "cannot be read"),
        (200, "{}", "failed", "holds no SDP"),
        (200, "x" * 300_000, "failed", "more than 200 kB"),
    ],
    ids=["key", "busy", "html", "empty", "huge"],
)
def test_an_offer_that_gets_no_answer(start, status, body, verdict, cause):
    with http_server(lambda path: (status, body)) as (url, _):
        made = asyncio.run(call(f"webrtc:{url}", **{"header.Authorization": "Bearer planted-0123456789"}))
    assert (made.verdict, cause in made.failure.reason) == (verdict, True)


def test_a_refused_connection_and_a_server_that_never_answers(start):
    assert "the connection was refused" in asyncio.run(call("webrtc:http://127.0.0.1:9")).failure.reason
    with socket.create_server(("127.0.0.1", 5999)):
        made = asyncio.run(call("webrtc:http://127.0.0.1:5999", start_s=0.2))
    assert "no answer within 0.2 s. If it starts slowly, raise -o start_s=" in made.failure.reason


def test_only_a_stun_server_that_the_user_names_is_asked(start, monkeypatch):
    from aioice import ice

    asked = []

    async def ask(protocol, server):
        asked.append(server)
        raise TimeoutError

    monkeypatch.setattr(ice, "server_reflexive_candidate", ask)
    offered = {"sessionId": "1", "iceConfig": {"iceServers": [{"urls": "stun:127.0.0.1:1"}]}}
    with http_server(lambda path: (200, offered)) as (url, requests):
        asyncio.run(call(f"webrtc:{url}/start"))
        assert (asked, requests[-1]["path"]) == ([], "/sessions/1/api/offer")
        asyncio.run(call(f"webrtc:{url}", ice_server="stun:127.0.0.1:3478"))
        assert set(asked) == {("127.0.0.1", 3478)}
        asyncio.run(call(f"webrtc:{url}/start", offered_ice=True))
    assert asked[-1] == ("127.0.0.1", 1)


def test_wrong_input_is_named():
    with pytest.raises(InputError, match="like webrtc:http://"):
        resolve_agent("webrtc:ws://localhost", {})
    with pytest.raises(InputError, match="TURN_PASSWORD"):
        resolve_agent(RUNNER, {"ice_server": "turn:127.0.0.1"})


@pytest.mark.real_bot
def test_calibrate_has_a_row_for_each(start, cli):
    """Whether the errors are on target is for the machine to say. A jitter buffer would add 80 ms to each."""
    start(lambda: contextlib.nullcontext([peers.module(name) for name in ("livekit.agents", "pylibsrtp")]))
    kinds = ["sip", "webrtc", "livekit-agent"]
    done = cli("calibrate", "--protocol", ",".join(kinds), "--seconds", 4, "--max-calls", 0, "--json")
    measured = done.json["calibration"]["protocols"]
    assert list(measured) == kinds
    assert all(-10 < errors["reply"]["median_ms"] < 60 for errors in measured.values())
