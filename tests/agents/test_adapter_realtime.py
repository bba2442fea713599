import json
from urllib.parse import parse_qs, urlsplit

import pytest
from rig import call, conforms, end, interrupt, say, tone

from talkover.agents.interface import Briefing
from talkover.agents.prompts import PROMPTS
from talkover.agents.registry import resolve_agent
from talkover.agents.standins.openai import OpenAiSide
from talkover.agents.wire import pcm_bytes, to_base64
from talkover.core.errors import InputError
from talkover.runs.providers import provider_agent


def cuts(made):
    return [(m["item_id"], m["audio_end_ms"]) for m in made.server.json("conversation.item.truncate")]


def session(made):
    return made.server.json("session.update")[0]["session"]


def delta(reply, kind="response.output_audio.delta"):
    ids = {"response_id": f"resp_{reply}", "item_id": f"item_{reply}", "content_index": 0}
    return {"type": kind, **ids, "delta": to_base64(pcm_bytes(tone(0.2, 24_000)))}


def echoing(**session):
    class Echoing(OpenAiSide):
        def event(self, kind, **fields):
            super().event(kind, **({"session": session} if kind == "session.updated" else fields))

    return Echoing


def test_each_reply_is_truncated_where_its_playing_stopped():
    script = {
        0.1: [say(0.2), end],  # heard in full
        0.4: [say(5), end],
        1.0: [interrupt],
        1.2: [say(0.1)],  # runs dry, and goes on
        1.5: [say(3), end],
        1.76: [interrupt],
        1.9: [interrupt],  # nothing is playing
    }
    made = call("openai", script, 2.2)
    assert made.sounds == [(100, 300), (400, 1000), (1200, 1300), (1500, 1760)]
    assert cuts(made) == [("item_2", 600), ("item_3", 360)]


def test_a_reply_queued_behind_another_was_not_heard_at_all():
    made = call("openai", {0.1: [say(1), end, say(1), end], 0.5: [interrupt]})
    assert cuts(made) == [("item_1", 400), ("item_2", 0)]


def test_late_chunks_of_a_cancelled_reply_do_not_play():
    started = {"type": "response.created", "response": {"id": "resp_9"}}
    script = {0.1: [say(0.2)], 0.4: [interrupt], 0.5: [delta(1)], 0.6: [started, interrupt, delta(9)]}
    made = call("openai", script | {0.9: [say(0.1)]}, 1.2)
    assert made.sounds == [(100, 300), (900, 1000)]
    assert cuts(made) == [("item_1", 200)]  # it had more to say, and must not think that it said it


def test_nothing_is_cleared_if_the_server_does_not_interrupt():
    side = echoing(audio={"input": {"turn_detection": {"type": "server_vad", "interrupt_response": False}}})
    made = call("openai", {0.1: [say(0.6), end], 0.3: [interrupt]}, side=side)
    assert (made.sounds, cuts(made)) == ([(100, 700)], [])


def test_truncation_can_be_turned_off():
    made = call("openai", {0.1: [say(1)], 0.3: [interrupt]}, options={"truncate": "false"})
    assert (made.sounds, cuts(made)) == ([(100, 300)], [])


@pytest.mark.parametrize(
    "options",
    [
        {"silence_ms": "300", "threshold": "0.6", "prefix_ms": "250", "voice": "marin", "interrupt": "true"},
        {"eagerness": "medium", "effort": "high", "transcribe": "whisper-1", "noise_reduction": "near_field"},
    ],
)
def test_both_sides_fit_the_sdk(options):
    types = pytest.importorskip("openai.types.realtime")
    script = {0.1: [say(1), end], 0.3: [interrupt], 0.4: [say(1)], 0.5: [interrupt]}
    made = call("openai", script, 0.7, options=options, briefing=Briefing())
    assert made.failure is None
    assert len({message["type"] for message in made.server.json()}) == 4
    conforms(made.server.got, types.RealtimeClientEvent)
    conforms(made.server.sent, types.RealtimeServerEvent)
    sent = json.dumps(session(made))
    assert all(value in sent for value in options.values())


def test_the_older_shape_fits_the_sdk():
    types = pytest.importorskip("openai.types.beta.realtime")
    options = {"shape": "beta", "silence_ms": "300", "voice": "ash", "transcribe": "whisper-1"}
    words = {"type": "response.audio_transcript.done", "transcript": "Hi."}
    script = {0.02: [delta(1, "response.audio.delta"), words]}
    made = call("openai", script, 0.5, options=options | {"input_rate": "16000"})
    conforms(made.server.got, types.RealtimeClientEvent)
    assert (len(made.sounds), made.said) == (1, [("agent", "Hi.")])
    assert len(made.server.json("input_audio_buffer.append")[0]["audio"]) == len(to_base64(bytes(640)))


def test_turn_settings_are_the_providers_unless_given(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-planted")
    made = call("openai", seconds=0.1, agent="openai:gpt-x")
    assert "turn_detection" not in json.dumps(session(made))
    assert made.server.request.path == "/?model=gpt-x"
    assert made.server.request.headers["Authorization"] == "Bearer sk-planted"
    assert made.log("session")[0]["model"] == "stand-in"  # what the server said, not what we asked for
    assert not made.server.json("response.create")


def test_a_header_of_ones_own_replaces_the_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-planted")
    made = call("openai", seconds=0.1, options={"header.authorization": "Basic other"})
    assert made.server.request.headers.get_all("Authorization") == ["Basic other"]


@pytest.mark.parametrize(
    ("briefing", "options", "prompt"),
    [
        (Briefing("short"), {}, PROMPTS["short"]),
        (Briefing("long"), {}, PROMPTS["long"]),
        (Briefing("long"), {"prompt": "Mine."}, "Mine."),
        (Briefing(prompt="The suite's."), {"prompt": "Mine."}, "The suite's."),
    ],
    ids=["short", "long", "option", "briefing"],
)
def test_the_prompt(briefing, options, prompt):
    made = call("openai", seconds=0.1, briefing=briefing, options=options)
    assert session(made)["instructions"] == prompt
    assert made.server.json("response.create")[0]["response"]["instructions"].startswith(prompt)


def test_a_setting_that_the_server_changed_is_noted():
    side = echoing(audio={"input": {"turn_detection": {"type": "semantic_vad", "threshold": 0.60000002}}})
    made = call("openai", seconds=0.1, side=side, options={"threshold": "0.6"})
    assert made.notes == ["the server runs turn_detection.type = semantic_vad, not the server_vad asked for"]


@pytest.mark.parametrize(
    ("echo", "reason"),
    [
        ({"audio": {"output": {"format": {"type": "audio/pcm", "rate": 16000}}}}, "not the 24 kHz PCM"),
        ({"output_audio_format": "g711_ulaw"}, "not the 24 kHz PCM"),
    ],
)
def test_a_session_that_would_give_wrong_numbers_stops_the_run(echo, reason):
    made = call("openai", side=echoing(**echo))
    assert made.verdict == "fatal"
    assert reason in made.failure.reason


NULLS = {"audio": {"input": {"turn_detection": None}, "output": {"format": {"type": None, "rate": None}}}}


def test_a_server_that_reports_its_settings_as_null_is_asked_for_detection_and_then_called():
    made = call("openai", {0.1: [say(1)], 0.3: [interrupt]}, 10.1, side=echoing(model=None, **NULLS))
    assert (made.failure, made.sounds) == (None, [(100, 300)])
    asked = [update["session"]["audio"]["input"] for update in made.server.json("session.update")]
    assert [audio.get("turn_detection") for audio in asked] == [None, {"type": "server_vad"}]


def test_a_server_whose_detection_really_is_off_is_not_scored_as_silent():
    made = call("openai", {0.1: [say(0.2), end]}, 10.1, side=echoing(**NULLS))
    assert made.verdict == "fatal"
    assert "turn detection is off" in made.failure.reason


def error(**fields):
    return {"type": "error", "error": {"type": "invalid_request_error", "message": "No.", **fields}}


def done(status, **details):
    return {"type": "response.done", "response": {"status": status, "status_details": details}}


@pytest.mark.parametrize(
    ("event", "verdict"),
    [
        (error(code="response_cancel_not_active"), None),
        (error(code="conversation_already_has_active_response"), None),
        (error(code="invalid_value", event_id="talkover_cut"), None),
        (error(code="invalid_api_key"), "fatal"),
        (error(code="insufficient_quota"), "fatal"),
        (error(code="rate_limit_exceeded"), "busy"),
        (error(code="session_expired"), "failed"),
        (done("failed", error={"type": "server_error"}), "failed"),
        (done("failed", error={"code": "rate_limit_exceeded"}), "busy"),
        (done("failed", error={"code": "insufficient_quota"}), "fatal"),
        (done("incomplete", reason="content_filter"), "failed"),
        (done("cancelled", reason="turn_detected"), None),
    ],
)
def test_errors(event, verdict):
    assert call("openai", {0.1: [event]}, 0.2).verdict == verdict


def test_a_refused_session_stops_the_run():
    made = call("openai", {"open": [{"type": "session.created"}, error(code="unknown_parameter")]})
    assert made.verdict == "fatal"


def test_the_callers_words_are_passed_on():
    event = {"type": "conversation.item.input_audio_transcription.completed", "transcript": "Hello?"}
    assert call("openai", {0.1: [event]}, 0.2).said == [("caller", "Hello?")]


@pytest.mark.parametrize("options", [{"silence_ms": "1"}, {"turn_detection": "server_vad"}])
def test_options_of_two_detectors_are_refused(options):
    with pytest.raises(InputError, match="do not go together"):
        resolve_agent("openai", {"url": "ws://127.0.0.1:1", "eagerness": "low", **options})


def test_grok(monkeypatch):
    class Grok(OpenAiSide):
        def open(self):
            self.event("conversation.created")

    monkeypatch.setenv("XAI_API_KEY", "xai-planted")
    script = {0.1: [say(1), {"type": "ping"}], 0.3: [interrupt]}
    made = call("openai", script, 0.5, agent="grok", side=Grok, options={"voice": "eve", "silence_ms": "400"})
    assert made.server.request.headers["Authorization"] == "Bearer xai-planted"
    assert session(made)["voice"] == "eve"
    assert session(made)["turn_detection"] == {"type": "server_vad", "silence_duration_ms": 400}
    assert len(made.server.json("response.cancel")) == 1
    assert (cuts(made), made.notes[1:]) == ([("item_1", 200)], [])  # the first names the stand-in's model


def test_groks_effort_and_transcripts():
    events = pytest.importorskip("pipecat.services.xai.realtime.events")
    words = {"type": "conversation.item.input_audio_transcription.completed", "transcript": "Hello?"}
    script = {0.1: [words | {"status": "in_progress", "transcript": "Hel"}, words]}
    made = call(
        "openai", script, 0.2, agent="grok", options={"effort": "none", "transcribe": "grok-transcribe"}
    )
    sent = events.SessionProperties.model_validate(session(made))
    assert (sent.reasoning.effort, sent.audio.input.transcription.model) == ("none", "grok-transcribe")
    assert made.said == [("caller", "Hello?")]


def test_azure_from_its_endpoint(monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-planted")
    made = call(
        "openai", seconds=0.1, agent="azure:mine", options=lambda port: {"url": f"http://127.0.0.1:{port}/"}
    )
    assert made.server.request.path == "/openai/v1/realtime?model=mine"
    assert made.server.request.headers["api-key"] == "azure-planted"
    assert "Authorization" not in made.server.request.headers
    assert session(made)["type"] == "realtime"


def test_azure_voice_live():
    options = {"voice": "ava", "voice_type": "azure-realtime-native", "turn_detection": "azure_semantic_vad"}
    path = "/voice-live/realtime?api-version=2026-07-15"
    made = call("openai", seconds=0.1, agent="azure:azure-realtime", options=options, path=path)
    assert parse_qs(urlsplit(made.server.request.path).query)["model"] == ["azure-realtime"]
    assert session(made)["voice"] == {"type": "azure-realtime-native", "name": "ava"}
    assert session(made)["turn_detection"] == {"type": "azure_semantic_vad"}


def test_cekuras_azure_provider_reaches_voice_live_from_the_resources_endpoint():
    agent, options = provider_agent("s2s:azure-realtime", {"input_rate": "16000", "effort": "low"})
    made = call(
        "openai", seconds=0.1, agent=agent, options=lambda port: options | {"url": f"http://127.0.0.1:{port}"}
    )
    assert made.server.request.path == "/voice-live/realtime?api-version=2026-07-15&model=azure-realtime"
    sent = session(made)
    assert sent["voice"] == {"type": "azure-realtime-native", "name": "ava"}
    assert sent["turn_detection"] == {
        "type": "azure_semantic_vad",
        "threshold": 0.5,
        "prefix_padding_ms": 420,
        "silence_duration_ms": 500,
    }
    assert (sent["input_audio_sampling_rate"], sent["reasoning_effort"]) == (16_000, "low")
    assert "reasoning" not in sent


@pytest.mark.parametrize(
    ("served", "warns"), [("voice-2", False), ("voice-2-2026-08-28", False), ("voice-3", True)]
)
def test_another_model_than_was_asked_for_is_noted(served, warns):
    updated = {"type": "session.updated", "session": {"model": served, "turn_detection": {}}}
    made = call("openai", {0.1: [updated]}, agent="grok:voice-2")
    assert any(f"ran the model {served}," in note for note in made.notes) == warns
