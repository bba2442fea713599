"""Loading a history into the realtime APIs. The makers' own types check what we send."""

import base64
import json
import threading

import pytest
from pydantic import BaseModel, TypeAdapter
from recovery_kit import FIRST_ROW, read_jsonl, run_recovery
from websockets.sync.server import serve

import talkover
from talkover.core.errors import InputError


@pytest.fixture
def ask(published, tmp_path):
    def ask(model, handler, **settings):
        received = []

        def talk(socket):
            def messages():
                for message in socket:
                    received.append(json.loads(message))
                    yield received[-1]

            for answer in handler(messages(), socket):
                socket.send(json.dumps(answer).encode())

        with serve(talk, "127.0.0.1", 0) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            options = {"url": f"ws://127.0.0.1:{server.socket.getsockname()[1]}", "timeout_s": 20}
            result = run_recovery(
                model, options=options, dataset=published, ids=f"{FIRST_ROW}_5", out="run", **settings
            )
        return (
            result["recovery"]["usage"]["model"],
            read_jsonl(tmp_path / "run/responses.jsonl")[0]["response"],
            received,
        )

    return ask


def has_no_unknown_keys(value):
    if isinstance(value, BaseModel):
        return not value.model_extra and all(has_no_unknown_keys(inner) for _, inner in value)
    return all(map(has_no_unknown_keys, value)) if isinstance(value, list) else True


def realtime(messages, socket, status="completed"):
    assert "model=gpt-realtime-2.1" in socket.request.path
    yield {"type": "session.created", "session": {"model": "gpt-realtime-2.1-x"}}
    output = [
        {"type": "reasoning"},
        {"type": "message", "content": [{"type": "output_text", "text": "Sure."}]},
    ]
    response = {"status": status, "output": output, "usage": {"input_tokens": 50, "output_tokens": 2}}
    for message in messages:
        yield {"type": "rate_limits.updated"}
        yield {
            "session.update": {"type": "session.updated"},
            "conversation.item.create": {"type": "conversation.item.added"},
            "response.create": {"type": "response.done", "response": response},
        }[message["type"]]


@pytest.mark.parametrize("mode", ["audio", "text"])
def test_openai_realtime(ask, mode):
    events = pytest.importorskip("openai.types.realtime")
    usage, reply, sent = ask("openai:gpt-realtime-2.1", realtime, input=mode)
    assert (reply, usage["input_tokens"], usage["model"]) == ("Sure.", 50, "gpt-realtime-2.1-x")
    assert all(has_no_unknown_keys(TypeAdapter(events.RealtimeClientEvent).validate_python(e)) for e in sent)
    assert sent[0]["session"]["audio"]["input"]["turn_detection"] is None
    assert sent[0]["session"]["instructions"] == f"SYSTEM of {FIRST_ROW}"
    parts = [event["item"]["content"][0] for event in sent[1:-1]]
    assert [part["type"] for part in parts] == ["output_text", f"input_{mode}"] * 3
    if mode == "audio":
        assert len(base64.b64decode(parts[1]["audio"])) == 2 * 2400  # 0.1 s at 24 kHz, with no header


def test_a_failed_response_is_never_a_reply(ask):
    with pytest.raises(InputError, match="the response failed"):
        ask("openai:gpt-realtime-2.1", lambda *args: realtime(*args, status="failed"))


def gemini(messages, socket, words=("Sure,", " go on.")):
    history_is_quiet = "historyConfig" in next(messages)["setup"]
    yield {"setupComplete": {}}
    for message in messages:
        live = message.get("realtimeInput", {})
        if "text" in live or "activityEnd" in live or not history_is_quiet:
            yield {"serverContent": {"modelTurn": {"parts": [{"text": "hm", "thought": True}]}}}
            yield from ({"serverContent": {"outputTranscription": {"text": text}}} for text in words[:1])
            yield {"serverContent": {"generationComplete": True}, "usageMetadata": {"promptTokenCount": 9}}
            yield from ({"serverContent": {"outputTranscription": {"text": text}}} for text in words[1:])
            if not history_is_quiet or not words:  # otherwise as if the speech were still playing
                yield {"serverContent": {"turnComplete": True}}


@pytest.mark.parametrize(
    ("model", "mode", "loaded"),
    [
        ("gemini-3.8-live", "audio", 5),
        ("gemini-3.8-live", "text", 5),
        ("gemini-2.5-flash-native-audio", "audio", 6),
    ],
)
def test_gemini_live(ask, model, mode, loaded):
    types = pytest.importorskip("google.genai.types")
    usage, reply, sent = ask(f"gemini:{model}", gemini, input=mode)
    assert (reply, usage["input_tokens"]) == ("Sure, go on.", 9)
    # The SDK sends this key, but types it only as part of its own config.
    listening = types.RealtimeInputConfig.model_validate(sent[0]["setup"].pop("realtimeInputConfig", {}))
    for message in sent:
        types.LiveClientMessage.model_validate_json(json.dumps(message))
    turns = sent[1]["clientContent"]["turns"]
    assert [turn["role"] for turn in turns] == (["model", "user"] * 3)[:loaded]
    if mode == "audio":
        assert listening.automatic_activity_detection.disabled
        clip = turns[1]["parts"][0]["inlineData"]
        assert (clip["mimeType"], len(base64.b64decode(clip["data"]))) == ("audio/pcm;rate=16000", 3200)


def test_the_letter_case_of_gemini_lives_transcript_fails_nothing(ask):
    ask("gemini:gemini-3.8-live", lambda *args: gemini(*args, words=("your name, please.", " Thank you.")))
    assert talkover.score_run("run")["recovery"]["checks"]["by_check"]["fresh_start"]["value"] == 1


def test_a_missing_transcript_is_never_an_empty_reply(ask):
    with pytest.raises(InputError, match="no transcript"):
        ask("gemini:gemini-3.8-live", lambda *args: gemini(*args, words=()))
