"""Faults that any socket protocol can meet. None may pass for something that the agent did."""

import asyncio
import contextlib
import json
import socket
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from rig import (
    BOTS,
    CARRIERS,
    MOSHI,
    PROTOCOLS,
    PROVIDERS,
    Close,
    call,
    dial,
    end,
    http_server,
    interrupt,
    say,
    tone,
)
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from talkover.agents import link, remote, web, websocket
from talkover.agents.adapters import pipecat_frames
from talkover.agents.standins import agent_for
from talkover.agents.wire import to_base64
from talkover.calls.clock import RealClock, VirtualClock

# How each protocol wraps a piece of audio, which is bytes or else base64.
WRAP = {
    "pcm": lambda data: data,
    "deepgram": lambda data: data,
    "vapi": lambda data: data,
    "vonage": lambda data: data,
    "pipecat": lambda data: pipecat_frames._frame(audio={"audio": data, "sample_rate": 24_000}),
}
WRAP_TEXT = {
    "openai": lambda text: {"type": "response.output_audio.delta", "item_id": "i", "delta": text},
    "gpt-live": lambda text: {"type": "session.output_audio.delta", "delta": text},
    "gemini": lambda text: {"serverContent": {"modelTurn": {"parts": [{"inlineData": {"data": text}}]}}},
    "elevenlabs": lambda text: {"type": "audio", "audio_event": {"audio_base_64": text, "event_id": 1}},
    **dict.fromkeys(
        ("twilio", "telnyx", "exotel"),
        lambda text: lambda side: side.send_event("media", media={"payload": text}),
    ),
    "plivo": lambda text: {"event": "playAudio", "media": {"payload": text}},
}


def wrapped(protocol, data):
    return WRAP[protocol](data) if protocol in WRAP else WRAP_TEXT[protocol](to_base64(data))


def against(handler, seconds, clock, **options):
    """A pcm server of the test's own making. Its handler is cancelled when the call is over."""

    async def handle(connection):
        handlers.append(asyncio.current_task())
        with contextlib.suppress(ConnectionClosed, asyncio.CancelledError):
            await handler(connection)
        connection.transport.abort()

    async def main():
        async with serve(handle, "127.0.0.1", 0, **options) as server:
            made = await dial(*agent_for("pcm", server.sockets[0].getsockname()[1]), seconds, clock=clock)
            for task in handlers:
                task.cancel()
            return made

    handlers = []
    return asyncio.run(main())


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_refused_connection(protocol):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        made = asyncio.run(dial(*agent_for(protocol, unheard.getsockname()[1])))
    assert made.verdict == "failed"
    assert "the connection was refused" in made.failure.reason


@pytest.mark.parametrize("agent", ["pcm:ws", "twilio:http"])
def test_a_server_that_never_answers(agent, monkeypatch):
    monkeypatch.setattr(web, "CONNECT_TIMEOUT_S", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        made = asyncio.run(dial(f"{agent}://127.0.0.1:{deaf.getsockname()[1]}", {}))
    assert "no answer within 0.2 s" in made.failure.reason


@pytest.mark.parametrize("protocol", ["openai", "gpt-live", "gemini", "elevenlabs", "deepgram"])
def test_no_audio_is_sent_before_the_handshake_is_acknowledged(protocol, monkeypatch):
    monkeypatch.setattr(remote, "HANDSHAKE_TIMEOUT_S", 0.1)
    made = call(protocol, {"open": [{"type": "ping", "ping_event": {"event_id": 1}}]})
    assert made.verdict == "failed"
    assert "the handshake hung" in made.failure.reason
    assert made.recording.duration_s == 0


@pytest.mark.parametrize(
    ("protocol", "status", "body", "verdict"),
    [
        ("openai", 401, "", "fatal"),
        ("openai", 403, "", "fatal"),
        ("openai", 429, "", "busy"),
        ("openai", 429, '{"error": {"code": "insufficient_quota"}}', "fatal"),
        ("deepgram", 402, "", "fatal"),
        ("gemini", 503, "<html>Forbidden words</html>", "busy"),
        ("gemini", 500, "", "failed"),
        ("twilio", 401, "", "fatal"),
        ("twilio", 403, "Forbidden", "failed"),
        ("pcm", 503, "", "busy"),
    ],
)
def test_an_http_refusal(protocol, status, body, verdict):
    made = call(protocol, refuse=(status, body))
    assert made.verdict == verdict
    assert f"HTTP {status}" in made.failure.reason


def test_a_sockets_redirect_is_not_followed():
    def redirect(connection, request):
        response = connection.respond(302, "")
        response.headers["Location"] = elsewhere.replace("http", "ws")
        return response

    with http_server(lambda path: (404, "")) as (elsewhere, followed):
        assert "HTTP 302" in against(None, 1, VirtualClock(), process_request=redirect).failure.reason
    assert not followed


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    ("close", "reason"), [(Close(), "the connection broke"), (Close(1011, "oops"), "oops")]
)
def test_a_close_in_mid_reply(protocol, close, reason):
    made = call(protocol, {0.12: [say(0.4)], 0.2: [close]}, done_at=0)
    assert made.verdict == "failed"
    assert reason in made.failure.reason


@pytest.mark.parametrize("protocol", [*(name for name in PROVIDERS if name != "elevenlabs"), MOSHI])
def test_a_providers_clean_close_is_no_hang_up(protocol):
    assert call(protocol, {0.12: [Close(1000)]}, done_at=0).verdict == "failed"


@pytest.mark.parametrize("protocol", BOTS)
def test_a_bot_hangs_up_by_closing(protocol):
    made = call(protocol, {0.1: [say(0.3), Close(1000)]}, done_at=0)
    assert (made.failure, made.sounds) == (None, [(100, 400)])
    assert "before the caller's last line" in call(protocol, {0.1: [Close(1000)]}).failure.reason
    assert call(protocol, {0.1: [Close(1013)]}).verdict == "busy"


@pytest.mark.parametrize("protocol", ["openai", "elevenlabs", "gemini", "deepgram"])
def test_pings_and_nothing_else(protocol):
    ping = {"gemini": [{}], "deepgram": []}.get(protocol, [{"type": "ping", "ping_event": {"event_id": 1}}])
    script = dict.fromkeys(range(1, 10), ping)
    assert "nothing but pings" in call(protocol, script, 10.1).failure.reason
    assert call(protocol, script | {5: [interrupt]}, 10.1).failure is None  # it listens, and says nothing


def test_a_link_that_died_without_a_word(monkeypatch):
    async def die(connection):
        connection.transport.pause_reading()
        await asyncio.Future()

    monkeypatch.setattr(websocket, "PING_TIMEOUT_S", 0.1)
    assert "went dead" in against(die, 0.2, VirtualClock()).failure.reason


def test_the_round_trip_is_timed():
    async def hang_up_once_it_is(connection):
        while not clock.agent._tasks[1:] or not clock.agent._tasks[1].done():
            await connection.recv()
        await connection.close()

    clock = RealClock()
    assert 0 <= against(hang_up_once_it_is, 25, clock).log("round_trip")[0]["ms"] < 25_000


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("text", ['{"type": ', "[]", "[" * 100_000], ids=["cut", "list", "deep"])
def test_malformed_json(protocol, text):
    made = call(protocol, {0.12: [text]})
    assert made.verdict == "failed"
    assert "cannot be read" in made.failure.reason


@pytest.mark.parametrize("protocol", WRAP_TEXT)
@pytest.mark.parametrize("text", ["no base64!", "AAAAA", "\xe9"])
def test_malformed_base64(protocol, text):
    assert "not base64" in call(protocol, {0.1: [WRAP_TEXT[protocol](text)]}).failure.reason


@pytest.mark.parametrize("protocol", [*WRAP, *WRAP_TEXT])
def test_an_empty_first_chunk_and_odd_ones_change_nothing(protocol):
    data = tone(0.2, 24_000).tobytes()
    whole = call(protocol, {0.2: [wrapped(protocol, data)]}, 0.6)
    pieces = [wrapped(protocol, data[start : start + 333]) for start in range(0, len(data), 333)]
    split = call(protocol, {0.1: [wrapped(protocol, b"")], 0.2: pieces}, 0.6)
    assert split.failure is None
    assert whole.sounds
    assert np.array_equal(whole.recording.agent, split.recording.agent)


@pytest.mark.parametrize(
    "protocol", ["pcm", "pipecat", "exotel", "vonage", "openai", "gemini", "elevenlabs", "deepgram"]
)
def test_a_stray_byte_does_not_spoil_the_next_reply(protocol):
    clean = call(protocol, {0.3: [say(0.1)]}, 0.5)
    made = call(protocol, {0.1: [wrapped(protocol, bytes(1)), interrupt], 0.3: [say(0.1), end]}, 0.5)
    assert np.array_equal(clean.recording.agent, made.recording.agent)


def strange(protocol, name):
    if protocol == "pipecat":
        return pipecat_frames.rtvi_frame(name, {})
    if protocol in CARRIERS:
        return {"action" if protocol == "vonage" else "event": name}
    return {name: {}} if protocol == "gemini" else {"type": name}


@pytest.mark.parametrize("protocol", [*BOTS, *PROVIDERS])
def test_unknown_events_get_one_note_a_type(protocol):
    made = call(
        protocol, {0.1: [strange(protocol, name) for name in ["new", "newer"] * 50] + [say(0.1)]}, 0.3
    )
    assert made.notes == ["ignored messages of type 'new'", "ignored messages of type 'newer'"]
    assert (made.failure, made.sounds) == (None, [(100, 200)])


def test_endless_new_types_are_not_all_noted():
    assert (
        len(call("pcm", {0.1: [{"type": str(n)} for n in range(500)]}, 0.2).notes) == remote.MAX_UNKNOWN_TYPES
    )


def test_one_huge_message():
    async def send(connection):
        await connection.send(bytes(link.MAX_MESSAGE_BYTES + 2))
        await connection.wait_closed()

    assert call("pcm", {0.1: [bytes(3_000_000)]}, 0.2).failure is None
    assert "over the limit of 16 MB" in against(send, 25, RealClock()).failure.reason


@pytest.mark.parametrize("frame", [bytes([0x82, 2, 0, 0]), bytes([0x89, 0])], ids=["sample", "ping"])
def test_a_flood_of_tiny_frames_is_cut_off(frame):
    async def flood(connection):
        connection.transport.write(frame * 1_000_000)
        await connection.wait_closed()

    clock = RealClock()
    assert "flooded" in against(flood, 25, clock).failure.reason
    assert clock.agent._socket._tiny_frames < 20_000


def test_a_flood_of_audio_ends_in_bounded_memory():
    async def flood(connection):
        while True:
            await connection.send(bytes(640_000))
            await asyncio.sleep(0)

    tracemalloc.start()
    try:
        made = against(flood, 25, RealClock())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "10 minutes of audio" in made.failure.reason
    assert peak < 150e6


def test_a_flood_of_messages_ends_the_call(monkeypatch):
    monkeypatch.setattr(remote, "MAX_MESSAGES", 1_000)
    assert "more than 1,000 messages" in call("pcm", {0.1: [bytes(40)] * 2_000}).failure.reason


def test_a_flood_leaves_the_event_loop_to_other_calls(monkeypatch):
    """The messages all arrive in one read, so only the reader's giving way lets anything else run."""
    turns, seen, report = [0], [], remote.Remote.report
    monkeypatch.setattr(remote, "_TIME_SLICE_S", 0)
    monkeypatch.setattr(remote.Remote, "report", lambda *args: (seen.append(turns[0]), report(*args)))

    async def flood(connection):
        connection.transport.write(bytes([0x82, 2, 0, 0]) * 500)
        while len(seen) < 500:
            turns[0] += 1
            await asyncio.sleep(0)

    against(flood, 25, RealClock())
    assert len(set(seen)) > 400


KEY = "sk-planted/0123456789+abcdef"
KEYS = ["OPENAI_API_KEY", "GEMINI_API_KEY", "ELEVENLABS_API_KEY", "DEEPGRAM_API_KEY", "VAPI_API_KEY"]
OTHERS = ["header-0123456789", "query-0123456789", "path0123456789abcdefghij"]
ECHO = " ".join([KEY, *OTHERS])


@pytest.mark.parametrize("protocol", PROVIDERS)
@pytest.mark.parametrize("how", ["refusal", "close", "error", "cut"])
def test_secrets_that_a_server_echoes_are_hidden(protocol, how):
    Path(".env").write_text("".join(f"{name}={KEY}\n" for name in KEYS))
    error = {"type": "Error" if protocol == "deepgram" else "error", "error": {"message": ECHO}}
    cut = [strange(protocol, "x" * 45 + KEY), Close(1011)]  # a note keeps 60 characters of a type
    made = call(
        protocol,
        {0.1: {"close": [Close(1011, ECHO)], "error": [error], "cut": cut}.get(how, [])},
        refuse=(401, ECHO) if how == "refusal" else None,
        options={"header.X-Team": f"Bearer {OTHERS[0]}"},
        path=f"/{OTHERS[2]}?token={OTHERS[1]}",
    )
    assert KEY in str(made.server.request.headers)
    assert "***" in json.dumps([made.failure.reason, made.notes])
    kept = json.dumps([made.failure.reason, made.recording.events, made.source.description])
    for text in (kept, made.source.scrub(ECHO)):
        assert "planted" not in text
        assert "0123456789" not in text


def test_a_reported_session_is_small_strict_json_without_secrets(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    session = {
        "model": f"m {KEY}",
        "client_secret": {"value": "ek_ephemeral"},
        "max_output_tokens": 5,
        "odd": [float("nan"), 10**400, chr(0xD800), json.loads("[" * 100 + "]" * 100)],
        "instructions": "x" * 100_000,
        "tools": [{"name": "t"}] * 10_000,
    }
    made = call("openai", {0.1: [{"type": "session.updated", "session": session}]}, 0.2)
    reported = made.log("session")[-1]
    text = json.dumps(reported, allow_nan=False, ensure_ascii=False).encode()
    assert len(text) < 5_000
    assert b"ek_" not in text
    assert (reported["model"], reported["settings"]["max_output_tokens"]) == ("m ***", 5)
