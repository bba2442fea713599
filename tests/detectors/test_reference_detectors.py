import json
import threading
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from websockets.sync.server import serve

import talkover
from talkover.agents.detectors import smart_turn_model
from talkover.agents.detectors.smart_turn import SmartTurn, TurnScore
from talkover.agents.local import recorded_speech
from talkover.agents.registry import resolve_agent
from talkover.calls.clock import RealClock, run_loop
from talkover.calls.line import Line
from talkover.calls.log import DecisionEntry, entries
from talkover.core.errors import InputError

needs_weights = pytest.mark.skipif(
    not smart_turn_model.in_pipecat("v3.2-cpu"), reason="Pipecat is not installed"
)


def test_energy_fires_at_the_end_of_each_frame_that_changes():
    agent = resolve_agent("energy", {}).make()
    levels = [400, 400, 327, 0, 328, 0]  # 0.01 of full scale is 327.68
    said = [[d.kind for d in agent.step(np.full(960, level, np.int16))] for level in levels]
    assert said == [[], [], ["eot"], [], ["interruption"], ["eot"]]


def test_energy_takes_every_pause_for_a_turns_end(dataset, tmp_path):
    figures = talkover.run("energy", dataset=dataset, suites="end-of-turn", out=tmp_path)["end_of_turn"]
    assert figures["eot"] == {"tp": 2, "fn": 0, "fp": 2, "tn": 0}
    assert figures["latency_p50_ms"]["value"] == pytest.approx(20)


def asked_about(*runs):
    """The chunks' numbers in each segment that the model gets. `runs` are of silence and speech in turn."""
    asked = []
    turn = TurnScore(lambda segment: asked.append(segment.tolist()) or len(asked) / 100)
    flags = [bool(n % 2) for n, length in enumerate(runs) for _ in range(length)]
    return asked, [turn.after(np.array([n]), flag) for n, flag in enumerate(flags)]


def test_smart_turn_asks_after_a_second_then_every_eighth_chunk_and_then_holds():
    asked, scores = asked_about(20, 10, 200, 1)
    assert asked[0] == [*range(14, 21), *range(20, 62)]
    assert [segment[-1] for segment in asked] == list(range(61, 118, 8))
    assert (scores[60], scores[61], scores[229], scores[230]) == (0, 0.01, 0.08, 0)


def test_speech_after_a_verdict_opens_a_segment_with_no_pre_roll():
    assert [(s[0], s[-1]) for s in asked_about(0, 5, 31, 5, 33, 5, 32)[0]] == [(0, 72), (74, 110)]
    assert len(asked_about(0, 300, 32)[0][0]) == 250


def test_a_score_is_given_once_the_last_chunk_of_its_frame_is_whole():
    detector = SmartTurn(lambda segment: 1.0)
    given_ms = [20 * n for n in range(1, 17) if detector.hear(np.zeros(320, np.int16)) is not None]
    assert given_ms == [100, 160, 260, 320]


@needs_weights
def test_the_features_are_the_makers():
    theirs = pytest.importorskip("pipecat.audio.turn.smart_turn._whisper_features")
    speech = recorded_speech(16_000)[1][4] / np.float32(32768)
    signal = np.pad(speech, (128_000 - len(speech), 0))
    difference = smart_turn_model.log_mel(signal) - theirs.compute_whisper_log_mel_features(signal)
    assert np.abs(difference).max() < 1e-5


@needs_weights
def test_smart_turn_ends_a_whole_sentence_after_a_second():
    agent, speech = resolve_agent("smart-turn", {"threshold": 0.5}).make(), recorded_speech(16_000)[1][5]
    frames = np.pad(speech, (0, 20_480 - len(speech) % 320)).reshape(-1, 320)
    ends = [(n + 1) / 50 for n, frame in enumerate(frames) for d in agent.step(frame) if d.kind == "eot"]
    assert [t - len(speech) / 16_000 for t in ends] == [pytest.approx(1.1, abs=0.2)]


def test_wrong_weights_are_named(tmp_path, monkeypatch):
    (path := tmp_path / "model.onnx").write_text("<html>")
    for target, message in ((path, "no Smart Turn v3 model"), ("3.2", "or a release: v3.1-gpu, v3.2-cpu")):
        with pytest.raises(InputError, match=message):
            resolve_agent(f"smart-turn:{target}", {})


@needs_weights
def test_a_release_from_the_hub_must_have_its_hash(monkeypatch):
    hub, other = pytest.importorskip("huggingface_hub"), smart_turn_model.in_pipecat("v3.2-cpu")
    asked = []
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *names: None)
    monkeypatch.setattr(hub, "hf_hub_download", lambda *names: asked.append(names) or other)
    with pytest.raises(InputError, match="its hash differs"):
        resolve_agent("smart-turn:v3.1-gpu", {})
    assert asked == [("pipecat-ai/smart-turn-v3", "smart-turn-v3.1-gpu.onnx")]


def turn_info(event):
    return {
        "type": "TurnInfo",
        "request_id": "r",
        "sequence_id": 1,
        "event": event,
        "turn_index": 0,
        "audio_window_start": 0.0,
        "audio_window_end": 0.01,  # earlier than the message, and so not its time
        "transcript": "Hello.",
        "words": [],
        "end_of_turn_confidence": 0.9,
    }


def call_flux(monkeypatch, messages):
    """The stand-in sends `messages[n]` on getting frame `n`."""
    heard = {"bytes": 0}

    def handle(socket):
        heard["request"] = socket.request
        socket.send(json.dumps({"type": "Connected", "request_id": "r", "sequence_id": 0}))
        for number, message in enumerate(socket, 1):
            heard["last"] = message
            heard["bytes"] += len(message) * isinstance(message, bytes)
            if number in messages:
                socket.send(json.dumps(messages[number]))

    async def call(agent):
        line = Line(agent, RealClock())
        await line.connect()
        await line.talk(lambda caller: caller.wait_until(1.5), 10)
        await line.close()
        return line

    monkeypatch.setenv("DEEPGRAM_API_KEY", "flux-test-key")
    with serve(handle, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/v2/listen"
        return run_loop(call(resolve_agent("flux", {"url": url}).make())), heard


def test_flux_is_timed_by_the_audio_sent(monkeypatch):
    events = {5: "StartOfTurn", 6: "Update", 7: "EagerEndOfTurn", 8: "TurnResumed", 20: "EndOfTurn"}
    line, heard = call_flux(monkeypatch, {number: turn_info(event) for number, event in events.items()})
    assert line.failure is None
    start, end = entries(line.tracks().recording().events, DecisionEntry)
    assert (start["kind"], end["kind"]) == ("interruption", "eot")
    assert (start["at_s"] >= 0.1, end["at_s"] >= 0.4) == (True, True)
    assert heard["request"].headers["Authorization"] == "Token flux-test-key"
    assert dict(parse_qsl(urlsplit(heard["request"].path).query)) == {
        "model": "flux-general-en",
        "encoding": "linear16",
        "sample_rate": "16000",
        "eot_threshold": "0.7",
        "eot_timeout_ms": "5000",
    }
    assert (heard["bytes"], json.loads(heard["last"])) == (48_000, {"type": "CloseStream"})


def test_the_stand_ins_messages_fit_deepgrams_types():
    types = pytest.importorskip("deepgram.listen.v2.types")
    assert types.ListenV2TurnInfo.model_validate(turn_info("EndOfTurn")).event == "EndOfTurn"


def test_an_error_from_flux_fails_the_call(monkeypatch):
    error = {"type": "Error", "sequence_id": 1, "code": "INTERNAL_SERVER_ERROR", "description": "Sorry"}
    assert "INTERNAL_SERVER_ERROR: Sorry" in call_flux(monkeypatch, {2: error})[0].failure.reason
