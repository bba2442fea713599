"""The telephone carriers, against Pipecat's serializers and the carriers' own SDKs."""

import asyncio
import json
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from rig import CARRIERS, Close, call, http_server, interrupt, say, tone

from talkover.agents.registry import resolve_agent
from talkover.agents.standins import SIDES
from talkover.agents.wire import to_base64
from talkover.core.errors import InputError
from talkover.runs.health import line_facts, line_notes


@pytest.fixture(scope="module")
def frames():
    return pytest.importorskip("pipecat.frames.frames")


def pipecat_serializer(carrier, stream_id):
    module = pytest.importorskip(f"pipecat.serializers.{carrier}")
    kind = getattr(module, f"{carrier.title()}FrameSerializer")
    arguments = {"vonage": (), "telnyx": (stream_id, "PCMU", "PCMU")}.get(carrier, (stream_id,))
    serializer = kind(*arguments, params=kind.InputParams(auto_hang_up=False))
    at_once(serializer.setup(SimpleNamespace(audio_in_sample_rate=SIDES[carrier].input_rate)))
    return serializer


def at_once(coroutine):
    """The result of a coroutine that never waits, also where an event loop is running."""
    with pytest.raises(StopIteration) as done:
        coroutine.send(None)
    return done.value.value


@pytest.mark.parametrize("carrier", CARRIERS)
def test_pipecats_serializer_reads_our_audio_and_keys_and_we_read_it(carrier, frames):
    rate = SIDES[carrier].input_rate

    def written(frame):
        return lambda side: side.send(
            at_once(pipecat_serializer(carrier, getattr(side, "stream_id", "")).serialize(frame))
        )

    script = {
        0.1: [written(frames.OutputAudioRawFrame(tone(1, rate).tobytes(), rate, 1))],
        0.3: [written(frames.InterruptionFrame())],
    }
    made = call(carrier, script, 0.5, speech=[(0, 0.04)], keys="1#")
    assert (made.failure, made.notes, made.sounds) == (None, [], [(100, 300)])
    serializer = pipecat_serializer(carrier, "id")
    read = [at_once(serializer.deserialize(message)) for message in made.server.got]
    heard = np.frombuffer(b"".join(f.audio for f in read if isinstance(f, frames.AudioRawFrame)), np.int16)
    assert len(heard) == rate // 2
    assert np.abs(heard[: rate // 25] - tone(0.04, rate)).max() < 200
    assert [f.button.value for f in read if isinstance(f, frames.InputDTMFFrame)] == ["1", "#"]


@pytest.mark.parametrize("carrier", ["twilio", "telnyx", "plivo", "exotel"])
def test_pipecats_runner_knows_the_carrier_by_our_first_messages(carrier, frames):
    from pipecat.runner.utils import parse_telephony_websocket

    messages = call(carrier, seconds=0.1).server.got

    async def iter_text():
        for message in messages:
            yield message

    found, details = asyncio.run(parse_telephony_websocket(SimpleNamespace(iter_text=iter_text)))
    assert (found, bool(details.call_id)) == (carrier, True)
    assert details.stream_id in messages[-1]


def mark(carrier, name):
    if carrier == "vonage":
        return {"action": "notify", "payload": {"name": name}}
    if carrier == "plivo":
        return lambda side: side.send_event("checkpoint", name=name)
    return lambda side: side.send_event("mark", mark={"name": name})


def marked_call(carrier):
    script = {
        0.1: [say(0.25), mark(carrier, "played")],
        0.5: [say(2), mark(carrier, "cleared")],
        0.7: [interrupt, say(0.11), mark(carrier, "next")],
    }
    return call(carrier, script, keys="5", options={"param.team": "a", "param.shift": "b"})


@pytest.mark.parametrize("carrier", CARRIERS)
def test_marks_come_back_when_their_audio_has_played(carrier):
    frames_sent, echoed = 0, {}
    for message in marked_call(carrier).server.got:
        content = {"event": "media"} if isinstance(message, bytes) else json.loads(message)
        frames_sent += content["event"] == "media"
        if content["event"] in ("mark", "playedStream", "websocket:notify"):
            echoed[content.get("mark", content.get("payload", content))["name"]] = frames_sent
    assert echoed.pop("cleared", None) in ([None] if carrier == "plivo" else [35, 36])
    assert echoed == {"played": 17, "next": 40}


def test_plivos_own_types_read_every_message():
    types = pytest.importorskip("plivo_stream.types")
    messages = marked_call("plivo").server.json()
    for message in messages:
        name = message["event"]
        getattr(types, f"{name[0].upper()}{name[1:]}Event").model_validate(message, strict=True)
    assert {m["event"] for m in messages} == {"start", "media", "playedStream", "clearedAudio", "dtmf"}
    assert [m["sequenceNumber"] for m in messages] == list(range(1, len(messages) + 1))
    assert messages[0]["extra_headers"] == "team=a;shift=b"


def test_custom_parameters_go_where_each_carrier_puts_them():
    def start(carrier, **how):
        return call(carrier, seconds=0.1, options={"param.a": "1"}, **how).server.json()

    assert start("telnyx")[1]["start"]["custom_parameters"] == {"a": "1"}
    assert start("exotel", path="/?b=2")[1]["start"]["custom_parameters"] == {"a": "1", "b": "2"}
    assert start("vonage")[0]["a"] == "1"


@pytest.mark.parametrize(
    ("carrier", "how"),
    [
        ("telnyx", {"options": {"codec": "L16"}}),
        ("plivo", {"options": {"content_type": "audio/x-l16;rate=16000"}}),
        ("exotel", {"path": "/?sample-rate=16000"}),
    ],
)
def test_linear_audio_at_16_khz(carrier, how):
    class Linear(SIDES[carrier]):
        input_rate, mulaw = 16_000, False

    media = {"payload": (payload := to_base64(tone(0.02, 16_000).tobytes()))}
    reply = {"event": "playAudio" if carrier == "plivo" else "media", "media": media}
    made = call(carrier, {0.1: [reply] * 10}, 0.5, side=Linear, speech=[(0, 0.02)], **how)
    assert made.sounds == [(100, 300)]
    assert made.server.json("media")[0]["media"]["payload"] == payload
    assert "16000" in json.dumps(made.server.json("start"))


@pytest.mark.parametrize(
    ("carrier", "message", "fix"),
    [
        ("telnyx", {"event": "playAudio", "media": {"payload": "AAAA"}}, "Use the agent plivo"),
        ("twilio", {"event": "playAudio", "media": {"payload": "AAAA"}}, "Use the agent plivo"),
        ("plivo", {"event": "media", "media": {"payload": "AAAA"}}, "twilio, telnyx or exotel"),
        ("vonage", {"event": "media", "media": {"payload": "AAAA"}}, "twilio, telnyx or exotel"),
        ("exotel", bytes(640), "the vonage agent"),
        ("pcm", {"action": "clear"}, "vonage agent"),
        ("plivo", {"event": "playAudio", "media": {"sampleRate": 16000, "payload": ""}}, "-o content_type"),
    ],
)
def test_a_bot_that_speaks_otherwise_is_not_taken_for_silent(carrier, message, fix):
    assert fix in call(carrier, {0.1: [message]}, 0.2).failure.reason


@pytest.mark.parametrize(
    ("agent", "options", "message"),
    [
        ("exotel:ws://127.0.0.1:1/?sample-rate=44100", {}, "8000, 16000 or 24000"),
        ("vonage:ws://127.0.0.1:1", {"rate": "44100"}, "8000, 16000 or 24000"),
        ("telnyx:http://127.0.0.1:1", {}, "Write it like telnyx:ws://"),
    ],
)
def test_what_a_carrier_does_not_offer_is_refused(agent, options, message):
    with pytest.raises(InputError, match=message):
        resolve_agent(agent, options)


def test_plivos_sdk_accepts_our_signature(monkeypatch):
    validate = pytest.importorskip("plivo.utils").validate_v3_signature
    monkeypatch.setenv("PLIVO_AUTH_TOKEN", "planted-token")
    headers = call("plivo", seconds=0.1, path="/ws?b=2&a=x%20y").server.request.headers
    signed = [f"http://{headers['Host']}/ws?b=2&a=x%20y", headers["X-Plivo-Signature-V3-Nonce"]]
    assert validate("GET", *signed, "planted-token", headers["X-Plivo-Signature-V3"])
    assert not validate("GET", *signed, "another-token", headers["X-Plivo-Signature-V3"])


@pytest.mark.parametrize("method", ["POST", "GET", None])
def test_twilios_sdk_accepts_the_signatures_of_the_webhook_and_the_socket(method, monkeypatch):
    validator = pytest.importorskip("twilio.request_validator").RequestValidator("planted-token")
    monkeypatch.setenv("TWILIO_AUTH_TOKEN", "planted-token")
    if not method:
        headers = call("twilio", seconds=0.1, path="/ws").server.request.headers
        assert validator.validate(f"ws://{headers['Host']}/ws", {}, headers["X-Twilio-Signature"])
        return
    public = "wss://bot.example/ws"
    page = f'<Response><Connect><Stream url="{public}"/></Connect></Response>'
    with http_server(lambda path: (200, page)) as (url, requests):
        made = call(
            "twilio",
            seconds=0.1,
            agent=f"twilio:{url}/",
            options=lambda port: {"stream_url": f"ws://127.0.0.1:{port}", "method": method},
        )
    (ring,) = requests
    form = dict(parse_qsl(ring["body"].decode()))
    assert (form if method == "POST" else dict(parse_qsl(urlsplit(ring["path"]).query)))["FromCity"]
    assert validator.validate(url + ring["path"], form, ring["headers"]["X-Twilio-Signature"])
    assert validator.validate(public, {}, made.server.request.headers["X-Twilio-Signature"])


@pytest.mark.parametrize("carrier", ["twilio", "plivo"])
def test_a_refusal_names_the_token_that_signs(carrier):
    token = f"{carrier.upper()}_AUTH_TOKEN"
    assert token in call(carrier, refuse=(403, "")).failure.reason
    assert token in call(carrier, {"open": [Close(1008)]}).failure.reason


def test_the_forms_ids_are_those_of_the_stream():
    made = call("twilio", seconds=0.1, options={"form.AccountSid": "AC1", "form.CallSid": "CA1"})
    start = made.server.json("start")[0]["start"]
    assert (start["accountSid"], start["callSid"]) == ("AC1", "CA1")


@pytest.mark.parametrize(
    "clear",
    [
        {"event": "clear"},
        {"event": "clear", "streamSid": "MZ0"},
        lambda side: side.send(json.dumps({"event": "clear", "streamSid": side.stream_id}).encode()),
    ],
)
def test_a_clear_that_twilio_would_ignore_stops_nothing_and_the_run_says_so(clear):
    made = call("twilio", {0.1: [say(0.5)], 0.2: [clear, clear]})
    assert (made.failure, made.sounds, len(made.notes)) == (None, [(100, 600)], 1)
    (note,) = line_notes([{"line": line_facts(made.recording.events), "moments": []}])
    assert note.startswith("In 1 of 1 calls, the bot sent 'clear'")


def test_audio_that_twilio_would_ignore_is_not_scored_as_silence():
    stray = {"event": "media", "streamSid": None, "media": {"payload": to_base64(bytes(800))}}
    early = call("twilio", {0.1: [stray], 0.3: [say(0.1)], 1.2: [stray]}, 1.5)
    assert (early.failure, early.sounds) == (None, [(300, 400)])
    always = call("twilio", {0.1: [stray], 1.2: [stray]}, 1.5)
    assert (always.verdict, always.sounds) == ("fatal", [])
    assert "without the call's streamSid" in always.failure.reason
