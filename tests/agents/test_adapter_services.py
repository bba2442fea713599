"""What is particular to GPT-Live, Gemini, Moshi, ElevenLabs, Deepgram and Vapi."""

import base64
import contextlib
import json
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from rig import MOSHI, Close, call, conforms, end, http_server, interrupt, needs_opus, say, tone

from talkover.agents import defaults, remote
from talkover.agents.interface import Briefing
from talkover.agents.prompts import PROMPTS
from talkover.agents.registry import resolve_agent
from talkover.agents.standins.elevenlabs import ElevenLabsSide
from talkover.agents.wire import pcm_bytes, to_base64
from talkover.audio.pcm import to_mulaw
from talkover.core.errors import InputError

BURST_AND_CUT = {0.1: [say(2), end], 0.4: [interrupt]}


def test_gpt_live_fits_the_sdk():
    types = pytest.importorskip("openai.types.live")
    words = [
        {
            "type": f"session.{who}_transcript.delta",
            "event_id": "e",
            "delta": piece,
            "start_ms": 0,
            "end_ms": 200,
        }
        for who, piece in [("output", "Good mor"), ("input", "um hel"), ("output", "ning."), ("input", "lo")]
    ]
    options = {"eagerness": "high", "voice": "cedar"}
    made = call("gpt-live", {0.1: [say(0.2), *words]}, 0.9, options=options, briefing=Briefing())
    conforms(made.server.got, types.ClientEvent)
    conforms(made.server.sent, types.ServerEvent)
    start, greet, *_, last = made.server.json()
    assert start["session"]["speech_eagerness"] == "high"
    assert start["session"]["audio"]["output"] == {"voice": "cedar"}
    assert start["session"]["delegation"]["type"] == "responses"
    assert "null" not in json.dumps(start)
    assert greet["delegation_id"] is None
    assert last == {"type": "session.close"}
    assert made.server.request.path == "/"
    assert made.said == [("agent", "Good morning."), ("caller", "um hello")]
    assert "expires_at" not in made.log("session")[0]["settings"]


def test_gpt_live_without_a_backend_is_not_left_waiting():
    handed = {"type": "session.delegation.created", "delegation": {"id": "d1", "target": "client"}}
    made = call("gpt-live", {0.1: [handed]}, 0.2, options={"backend": "none"})
    assert "delegation" not in made.server.json("session.start")[0]["session"]
    assert made.server.json("session.commentary.append")[0]["delegation_id"] == "d1"


@pytest.mark.parametrize("protocol", ["gpt-live", MOSHI])
def test_an_unbroken_stream_that_stops_is_not_silence(protocol):
    made = call(protocol, {0.04: [say(0.4)]}, 5)
    assert made.verdict == "failed"
    assert "behind the caller's" in made.failure.reason
    assert call(protocol, {0.04: [say(0.4)]}, 3, options={"max_lag_ms": "0"}).failure is None


def test_gemini_fits_the_sdk(monkeypatch):
    types = pytest.importorskip("google.genai.types")
    monkeypatch.setenv("GEMINI_API_KEY", "planted-key")
    options = {"silence_ms": "0", "prefix_ms": "40", "start_sensitivity": "low", "end_sensitivity": "high"}
    options |= {"interrupt": "false", "thinking": "high", "voice": "Kore"}
    made = call("gemini", BURST_AND_CUT, 0.5, options=options, briefing=Briefing())
    first, *rest = made.server.json()
    turn = types.RealtimeInputConfig.model_validate(first["setup"].pop("realtimeInputConfig"))
    assert turn.activity_handling == types.ActivityHandling.NO_INTERRUPTION
    assert turn.automatic_activity_detection == types.AutomaticActivityDetection(
        silence_duration_ms=0,
        prefix_padding_ms=40,
        start_of_speech_sensitivity=types.StartSensitivity.START_SENSITIVITY_LOW,
        end_of_speech_sensitivity=types.EndSensitivity.END_SENSITIVITY_HIGH,
    )
    parsed = [types.LiveClientMessage.model_validate_json(json.dumps(m)) for m in (first, *rest)]
    assert parsed[0].setup.model == "models/stand-in"
    assert parsed[0].setup.output_audio_transcription is not None
    assert parsed[1].realtime_input.text
    assert len(parsed[2].realtime_input.audio.data) == 640
    assert all(types.LiveServerMessage.model_validate_json(m).model_fields_set for m in made.server.sent)
    assert made.server.request.headers["x-goog-api-key"] == "planted-key"


def test_gemini_asks_for_nothing_by_default():
    setup = call("gemini", seconds=0.1).server.json("setup")[0]["setup"]
    assert "realtimeInputConfig" not in setup
    assert setup["generationConfig"] == {"responseModalities": ["AUDIO"]}


def test_gemini_reads_every_part_of_a_message():
    def part(rate, **more):
        data = base64.urlsafe_b64encode(pcm_bytes(tone(0.1, rate))).decode().rstrip("=")
        return {"inlineData": {"mimeType": f"audio/pcm;rate={rate}", "data": data}, **more}

    parts = [part(24_000, thought=True), {"text": "hm"}, part(24_000), part(16_000)]
    content = {"modelTurn": {"parts": parts}, "outputTranscription": {"text": "Hel"}}
    script = {
        0.1: [{"serverContent": content, "usageMetadata": {}}],
        0.2: [{"serverContent": {"outputTranscription": {"text": "lo"}, "turnComplete": True}}],
    }
    made = call("gemini", script, 0.5)
    assert (made.sounds, made.said, made.notes) == ([(100, 300)], [("agent", "Hello")], [])


def test_gemini_at_its_time_limit():
    made = call("gemini", {0.1: [{"goAway": {"timeLeft": "5s"}}], 0.2: [Close(1000)]}, done_at=0)
    assert made.verdict == "failed"
    assert "time limit" in made.notes[0]


@needs_opus
def test_moshi_gets_an_ogg_stream_and_personaplex_its_query():
    made = call("moshi", {0.12: [b"\2 Hel", b"\2lo.", b"\6", b"\4x"]}, 0.4, briefing=Briefing("long"))
    query = parse_qs(urlsplit(made.server.request.path).query)
    assert query == {"text_prompt": [PROMPTS["long"]], "voice_prompt": ["NATF2.pt"]}
    assert made.server.got[0].startswith(b"\1OggS")
    assert (made.said, len(made.notes)) == ([("agent", "Hello.")], 1)


@needs_opus
def test_moshi_is_busy_while_it_gives_no_handshake(monkeypatch):
    monkeypatch.setattr(remote, "HANDSHAKE_TIMEOUT_S", 0.2)
    made = call("moshi", {"open": []})
    assert (made.verdict, made.server.got) == ("busy", [])


def eleven_audio(event_id, data):
    return {"type": "audio", "audio_event": {"event_id": event_id, "audio_base_64": to_base64(data)}}


def test_elevenlabs_drops_late_audio_and_answers_what_waits_for_an_answer():
    script = {
        0.1: [say(2), {"type": "ping", "ping_event": {"event_id": 7, "ping_ms": None}}],
        0.2: [{"type": "client_tool_call", "client_tool_call": {"tool_name": "x", "tool_call_id": "t1"}}],
        0.3: [interrupt, eleven_audio("1", pcm_bytes(tone(0.2, 16_000)))],
        0.6: [say(0.1), {"type": "user_transcript", "user_transcription_event": {"user_transcript": "No."}}],
    }
    made = call("elevenlabs", script)
    assert (made.sounds, made.said) == ([(100, 300), (600, 700)], [("caller", "No.")])
    assert made.server.json("pong") == [{"type": "pong", "event_id": 7}]
    assert made.server.json("client_tool_result")[0]["tool_call_id"] == "t1"
    assert made.server.json()[0] == {"type": "conversation_initiation_client_data"}  # nothing is overridden


def test_elevenlabs_fits_the_sdk():
    types = pytest.importorskip("elevenlabs.types")
    words = {"agent_response": "Hi.", "event_id": 1, "response_id": "r"}
    tool = {"tool_name": "end_call", "tool_call_id": "t", "tool_type": "system", "event_id": 1}
    tool |= {"is_error": False, "is_called": True}
    conforms([words], types.AgentResponseClientEventData)
    conforms([tool], types.AgentToolResponseClientEventData)
    script = {
        0.1: [{"type": "agent_response", "agent_response_event": words}],
        0.2: [{"type": "agent_tool_response", "agent_tool_response": tool}, Close(1000)],
    }
    made = call(
        "elevenlabs", script, options={"brief": "true", "voice": "v1", "variable.name": "Ada"}, done_at=0
    )
    start = made.server.json()[0]
    del start["type"]
    conforms([start], types.ConversationInitiationClientDataRequestInput)
    agent = start["conversation_config_override"]["agent"]
    assert agent == {"prompt": {"prompt": PROMPTS["short"]}, "first_message": ""}
    assert (made.failure, len(made.log("hang_up")), made.said) == (None, 1, [("agent", "Hi.")])


def test_elevenlabs_at_other_formats():
    class Phone(ElevenLabsSide):
        def send(self, message):
            super().send(json.dumps(message).replace("pcm_16000", "ulaw_8000"))

    wrong = call("elevenlabs", side=Phone)
    assert wrong.verdict == "fatal"
    assert "-o input_format=ulaw_8000" in wrong.failure.reason
    script = {0.02: [eleven_audio(1, to_mulaw(tone(0.2, 8000)))]}
    made = call("elevenlabs", script, side=Phone, options={"input_format": "ulaw_8000"})
    assert [end - start for start, end in made.sounds] == [200]
    assert base64.b64decode(made.server.json("user_audio_chunk")[0]["user_audio_chunk"]) == b"\xff" * 160


def through_api(protocol, answer, options=None, **how):
    """`answer(path, socket_url)` is the provider's HTTP API."""
    with contextlib.ExitStack() as stack:
        seen = []

        def reach(port):
            api, requests = stack.enter_context(
                http_server(lambda path: answer(path, f"ws://127.0.0.1:{port}"))
            )
            seen.append(requests)
            return {"url": api, **(options or {})}

        return call(protocol, options=reach, seconds=0.1, **how), seen[0]


def test_elevenlabs_asks_for_a_signed_address(monkeypatch):
    monkeypatch.setenv("ELEVENLABS_API_KEY", "planted-key")
    made, (request,) = through_api(
        "elevenlabs", lambda path, url: (200, {"signed_url": f"{url}/c?token=abc"})
    )
    assert request["path"] == "/v1/convai/conversation/get-signed-url?agent_id=stand-in"
    assert request["headers"]["xi-api-key"] == "planted-key"
    assert (made.failure, made.server.request.path) == (None, "/c?token=abc")
    assert "xi-api-key" not in made.server.request.headers


def test_a_public_elevenlabs_agent_is_dialled_directly():
    made = call(
        "elevenlabs", seconds=0.1, options=lambda port: {"url": f"http://127.0.0.1:{port}", "public": "true"}
    )
    assert (made.failure, made.server.request.path) == (None, "/v1/convai/conversation?agent_id=stand-in")


@pytest.mark.parametrize("protocol", ["elevenlabs", "vapi"])
@pytest.mark.parametrize(
    ("answer", "verdict", "reason"),
    [
        ((401, {"detail": "who?"}), "fatal", "HTTP 401"),
        ((404, {"message": "no such agent"}), "fatal", "no such agent"),
        ((400, {"message": "Over Concurrency Limit"}), "busy", "Concurrency"),
        ((429, ""), "busy", "HTTP 429"),
        ((500, "<html>"), "failed", "HTTP 500"),
        ((200, "<html>"), "failed", "JSON"),
        ((200, {}), "failed", "no WebSocket address"),
        ((200, " " * 1_100_000), "failed", "more than 1000 kB"),
    ],
)
def test_faults_of_an_http_api(protocol, answer, verdict, reason):
    made, _ = through_api(protocol, lambda path, url: answer)
    assert made.verdict == verdict
    assert reason in made.failure.reason


def test_a_key_does_not_follow_a_redirect(monkeypatch):
    monkeypatch.setenv("VAPI_API_KEY", "planted-key")
    with http_server(lambda path: (404, "")) as (elsewhere, followed):
        _, asked = through_api("vapi", lambda path, url: (302, "", ("Location", elsewhere)))
    assert asked[0]["headers"]["Authorization"] == "Bearer planted-key"
    assert "Authorization" not in followed[0]["headers"]


def test_deepgram_fits_the_sdk(monkeypatch):
    types = pytest.importorskip("deepgram.agent.v1.types")
    monkeypatch.setenv("DEEPGRAM_API_KEY", "planted-key")
    words = {"type": "ConversationText", "role": "user", "content": "Hi."}
    warning = {"type": "Warning", "code": "SLOW_THINK_REQUEST", "description": "Slow."}
    options = {"threshold": "0.8", "eager_threshold": "0.5", "silence_ms": "3000"}
    made = call(
        "deepgram", BURST_AND_CUT | {0.5: [words, warning]}, 0.6, options=options, briefing=Briefing()
    )
    (settings,) = made.server.json()
    conforms([settings], types.AgentV1Settings)
    for message in [json.loads(m) for m in made.server.sent if isinstance(m, str)]:
        conforms([message], getattr(types, f"AgentV1{message['type']}"))
    assert settings["agent"]["greeting"]
    assert settings["agent"]["listen"]["provider"]["eot_timeout_ms"] == 3000
    assert made.server.request.headers["Authorization"] == "Token planted-key"
    assert (made.failure, made.said, len(made.notes)) == (None, [("caller", "Hi.")], 1)
    assert "greeting" not in call("deepgram", seconds=0.1).server.json()[0]["agent"]


SAVED = {
    "model": {"provider": "openai", "model": "gpt-4o", "messages": [{"role": "system", "content": "Own."}]},
    "stopSpeakingPlan": {"backoffSeconds": 2},
    "server": {"secret": "not ours to keep"},
}


def vapi_api(path, url):
    return 200, {"transport": {"websocketCallUrl": f"{url}/call-1"}} if path == "/call" else SAVED


def test_vapi_creates_a_call_and_leaves_the_assistant_as_it_is():
    made, (_, create) = through_api("vapi", vapi_api, briefing=Briefing())
    sound = {"format": "pcm_s16le", "container": "raw", "sampleRate": 16000}
    transport = {"provider": "vapi.websocket", "audioFormat": sound}
    assert json.loads(create["body"]) == {"assistantId": "stand-in", "transport": transport}
    assert (made.server.request.path, made.server.json()) == ("/call-1", [{"type": "end-call"}])
    (session,) = made.log("session")
    assert (session["model"], session["settings"]) == ("gpt-4o", {"stopSpeakingPlan": {"backoffSeconds": 2}})


def test_vapi_overrides():
    options = {"prompt": "Mine.", "voice": "vapi:Elliot", "wait_ms": "600", "interrupt_words": "0"}
    _, (_, create) = through_api("vapi", vapi_api, options)
    assert json.loads(create["body"])["assistantOverrides"] == {
        "model": {
            "provider": "openai",
            "model": "gpt-4o",
            "messages": [{"role": "system", "content": "Mine."}],
        },
        "voice": {"provider": "vapi", "voiceId": "Elliot"},
        "firstMessageMode": "assistant-waits-for-user",
        "startSpeakingPlan": {"waitSeconds": 0.6},
        "stopSpeakingPlan": {"backoffSeconds": 2, "numWords": 0},
    }


def test_vapi_ahead_of_real_time_is_noted_and_can_be_cleared():
    script = {0.1: [say(0.8)], 0.3: [interrupt]}
    made = call("vapi", script)
    assert made.sounds == [(100, 900)]
    assert made.notes[0].startswith("0.8 s of audio is waiting")
    assert call("vapi", script, options={"clear": "true"}).sounds == [(100, 300)]


def vapi_ended(why):
    return {"type": "status-update", "status": "ended", "endedReason": why}


def test_vapi_hangs_up_and_passes_on_final_transcripts():
    words = [
        {"type": "transcript", "role": "user", "transcriptType": t, "transcript": t}
        for t in ("partial", "final")
    ]
    made = call("vapi", {0.1: [*words, vapi_ended("assistant-ended-call"), Close(1000)]}, done_at=0)
    assert (made.failure, len(made.log("hang_up")), made.said) == (None, 1, [("caller", "final")])


@pytest.mark.parametrize(
    ("protocol", "thing", "verdict"),
    [
        ("gpt-live", {"type": "error", "error": {"code": "credit_balance_exhausted"}}, "fatal"),
        ("gpt-live", {"type": "error", "error": {"code": "forbidden"}}, "fatal"),
        ("gpt-live", {"type": "error", "error": {"code": "rate_limit_exceeded"}}, "busy"),
        ("gpt-live", {"type": "session.closed", "reason": "expired"}, "failed"),
        ("gpt-live", {"type": "response.event", "event": {"type": "response.failed"}}, "failed"),
        ("gpt-live", {"type": "response.event", "event": {"type": "response.completed"}}, None),
        ("gemini", Close(1007, "API key not valid. Please pass a valid API key."), "fatal"),
        ("gemini", Close(1011, "You exceeded your current quota, please check your plan"), "fatal"),
        ("gemini", Close(1011, "Resource has been exhausted (e.g. check quota)."), "busy"),
        ("gemini", Close(1011, "Quota exceeded for concurrent sessions"), "busy"),
        ("gemini", Close(1007, "Request contains an invalid argument."), "failed"),
        ("gemini", {"serverContent": {"turnCompleteReason": "RESPONSE_REJECTED"}}, "failed"),
        ("gemini", {"serverContent": {"turnCompleteReason": "NEED_MORE_INPUT"}}, None),
        ("gemini", Close(1011, "Invalid token count"), "failed"),
        ("gemini", Close(1011, "Invalid token"), "fatal"),
        ("elevenlabs", Close(1002, "This request exceeds your quota limit."), "fatal"),
        ("elevenlabs", {"type": "error", "message": "This request exceeds your quota limit."}, "fatal"),
        ("elevenlabs", {"type": "client_error", "error_event": {"error_type": "llm_error"}}, "failed"),
        ("deepgram", {"type": "Error", "code": "MAXIMUM_SESSION_LENGTH_REACHED"}, "failed"),
        ("deepgram", {"type": "Error", "code": "INVALID_SETTINGS"}, "fatal"),
        ("vapi", vapi_ended("exceeded-max-duration"), "failed"),
        ("vapi", vapi_ended("pipeline-error-openai-401-unauthorized"), "fatal"),
        ("vapi", vapi_ended("pipeline-error-openai-429-rate-limit-reached"), "busy"),
    ],
)
def test_each_services_errors(protocol, thing, verdict):
    assert call(protocol, {0.1: [thing]}, 0.2, done_at=0).verdict == verdict


@pytest.mark.parametrize(
    ("protocol", "how"),
    [
        (
            "gemini",
            {"script": {"open": [Close(1008, "models/gemini-1.5-x is not found for API version v1")]}},
        ),
        ("openai", {"script": {"open": [{"type": "error", "error": {"code": "model_not_found"}}]}}),
        ("openai", {"refuse": (404, "")}),
        ("gpt-live", {"refuse": (400, "The model `gpt-live-0.9` does not exist")}),
        ("deepgram", {"script": {0.1: [{"type": "Error", "description": "Unsupported think model"}]}}),
    ],
)
def test_an_unknown_model_stops_the_run_and_says_how_to_name_another(protocol, how):
    made = call(protocol, **how)
    assert made.verdict == "fatal"
    assert f"write --agent {protocol}:MODEL" in made.failure.reason


def test_no_default_model_is_one_that_openai_is_retiring():
    module = pytest.importorskip("openai.types.shared.chat_model")
    offered, _, retiring = Path(module.__file__).read_text().partition("Deprecated values")
    assert '"gpt-4o-mini"' in retiring
    for model in (defaults.DEEPGRAM.model, defaults.GPT_LIVE_BACKEND):
        assert (f'"{model}"' in offered, f'"{model}"' in retiring) == (True, False)


def test_elevenlabs_plays_a_reply_that_has_the_interruptions_own_id():
    data = pcm_bytes(tone(0.2, 16_000))
    cut = {"type": "interruption", "interruption_event": {"event_id": 7}}
    script = {0.1: [eleven_audio(5, data)], 0.2: [cut, eleven_audio(5, data)], 0.5: [eleven_audio(7, data)]}
    assert call("elevenlabs", script).sounds == [(100, 200), (500, 700)]


def test_elevenlabs_hangs_up_by_a_normal_close_except_at_its_time_limit():
    def ending(*things, **options):
        made = call("elevenlabs", {0.1: list(things)}, options=options, done_at=0)
        return made.verdict or made.log("hang_up")[0]["type"]

    kind = "agent_tool_response_full_payload"
    assert ending(Close(1000)) == "hang_up"
    assert ending(Close(1000, "Conversation has exceeded maximum duration")) == "failed"
    assert ending(Close(1000), max_call_s="1") == "failed"
    assert ending({"type": kind, kind: {"tool_name": "end_call"}}, Close(1000), max_call_s="1") == "hang_up"


def test_vapis_time_limit_is_raised_only_for_a_call_that_needs_it():
    def overrides(expected_s):
        _, (_, create) = through_api("vapi", vapi_api, briefing=Briefing(expected_s=expected_s))
        return json.loads(create["body"]).get("assistantOverrides", {})

    assert (overrides(60), overrides(690)) == ({}, {"maxDurationSeconds": 1380})


def test_vapi_is_busy_past_its_calls_at_once():
    made, _ = through_api(
        "vapi", lambda path, url: (200, {"subscriptionLimits": {"concurrencyBlocked": True}})
    )
    assert made.verdict == "busy"


def test_vapi_warns_of_a_setting_that_has_no_effect():
    def api(path, url):
        return vapi_api(path, url) if path == "/call" else (200, {"stopSpeakingPlan": {"numWords": 2}})

    (note,) = through_api("vapi", api, {"interrupt_ms": "300"})[0].log("note")
    assert (note["warning"], "interrupt_words=0" in note["text"]) == (True, True)
    assert not through_api("vapi", api, {"interrupt_ms": "300", "interrupt_words": "0"})[0].notes


@pytest.mark.parametrize(
    ("agent", "option", "value"),
    [
        ("vapi:a", "interrupt_ms", 501),
        ("vapi:a", "wait_ms", 5001),
        ("vapi:a", "interrupt_words", 11),
        ("deepgram", "threshold", 0.4),
        ("deepgram", "eager_threshold", 0.95),
        ("deepgram", "silence_ms", 400),
        ("flux", "threshold", 0.4),
        ("flux", "silence_ms", 400),
    ],
)
def test_a_value_outside_the_services_range_is_refused_before_any_call(agent, option, value):
    with pytest.raises(InputError, match=f"The option '{option}'"):
        resolve_agent(agent, {"url": "ws://127.0.0.1:1", option: value})


def test_deepgrams_end_of_turn_is_routine():
    assert call("deepgram", {0.1: [{"type": "EndOfTurn"}]}, 0.2).notes == []


@pytest.mark.parametrize(("status", "verdict"), [("waiting", "busy"), ("admitted", None)])
def test_elevenlabs_queue_is_not_the_agent(status, verdict):
    queued = {"type": "queue_status", "queue_status_event": {"status": status}}
    assert call("elevenlabs", {0.1: [queued, say(0.2)]}).verdict == verdict
    assert call("elevenlabs", {0.1: [Close(4300)]}).verdict == "busy"
