"""Every decoder gives well-formed events or raises ValueError, whatever it is sent."""

import contextlib
import copy
import dataclasses
import json
import sys
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rig import PROTOCOLS, needs_opus, tone

from talkover.agents.adapters import nova, pipecat_frames
from talkover.agents.adapters.opus import OggOpus
from talkover.agents.interface import Audio, Mark
from talkover.agents.registry import resolve_agent
from talkover.agents.standins import SIDES, agent_for

PCM = "AAABAA=="
ERROR = {"type": "error", "error": {"type": "t", "code": "c", "message": "m", "event_id": "e"}}
TURN = {"type": "server_vad", "threshold": 0.5, "interrupt_response": True}
SESSION = {"model": "m", "audio": {"input": {"turn_detection": TURN}, "output": {"format": {"rate": 24000}}}}
PART = {"inlineData": {"mimeType": "audio/pcm;rate=24000", "data": PCM}, "thought": False}
FORMATS = {"user_input_audio_format": "pcm_16000", "agent_output_audio_format": "pcm_16000"}

# Sound messages, for the fuzzer to damage: random JSON would never get past the type.
SAMPLES = {
    "pcm": [{"type": "clear"}],
    **{
        carrier: [
            {"event": "media", "streamSid": "MZ", "media": {"payload": PCM}},
            {"event": "mark", "streamSid": "MZ", "mark": {"name": "a"}},
        ]
        for carrier in ("twilio", "telnyx", "exotel")
    },
    "plivo": [
        {"event": "playAudio", "media": {"contentType": "audio/x-mulaw", "sampleRate": 8000, "payload": PCM}},
        {"event": "checkpoint", "name": "a"},
        {"event": "clearAudio"},
    ],
    "vonage": [{"action": "notify", "payload": {"a": 1}}, {"action": "clear"}],
    "pipecat": [
        {"label": "rtvi-ai", "type": kind, "data": {"text": "a", "final": True, "version": "1", "error": "e"}}
        for kind in ("bot-ready", "user-transcription", "bot-tts-text", "error")
    ],
    "openai": [
        {"type": "session.updated", "session": SESSION},
        {"type": "response.created", "response": {"id": "r"}},
        {
            "type": "response.audio.delta",
            "response_id": "r",
            "item_id": "i",
            "content_index": 0,
            "delta": PCM,
        },
        {"type": "input_audio_buffer.speech_started"},
        {"type": "response.audio_transcript.done", "transcript": "a"},
        {"type": "response.done", "response": {"id": "r", "status": "failed", "status_details": ERROR}},
        ERROR,
    ],
    "gpt-live": [
        {"type": "session.started", "session": SESSION},
        {"type": "session.output_audio.delta", "delta": PCM},
        {"type": "session.input_transcript.delta", "delta": "a."},
        {"type": "session.delegation.created", "delegation": {"id": "d"}},
        {"type": "response.event", "event": {"type": "response.failed", "response": ERROR}},
        ERROR,
    ],
    "gemini": [
        {"serverContent": {"modelTurn": {"parts": [PART]}, "inputTranscription": {"text": "a"}}},
        {"serverContent": {"interrupted": True, "turnCompleteReason": "NEED_MORE_INPUT"}},
        {"goAway": {"timeLeft": "1s"}, "error": ERROR},
    ],
    "moshi": [{}],
    "elevenlabs": [
        {"type": "conversation_initiation_metadata", "conversation_initiation_metadata_event": FORMATS},
        {"type": "audio", "audio_event": {"audio_base_64": PCM, "event_id": 1}},
        {"type": "interruption", "interruption_event": {"event_id": 1}},
        {"type": "ping", "ping_event": {"event_id": 1}},
        {"type": "agent_response", "agent_response_event": {"agent_response": "a"}},
        {"type": "agent_tool_response", "agent_tool_response": {"tool_name": "a"}},
        {"type": "client_error", "error_event": ERROR},
    ],
    "deepgram": [
        {"type": "ConversationText", "role": "user", "content": "a"},
        {"type": "Error", "code": "c"},
    ],
    "vapi": [
        {"type": "transcript", "transcriptType": "final", "role": "user", "transcript": "a"},
        {"type": "status-update", "status": "ended", "endedReason": "a"},
    ],
    "nova": [
        {"event": {"contentStart": {"additionalModelFields": "{}"}}},
        {"event": {"audioOutput": {"content": PCM}}},
        {"event": {"textOutput": {"role": "USER", "content": "a"}}},
        {"event": {"contentEnd": {"type": "AUDIO", "stopReason": "INTERRUPTED"}}},
    ],
}
ODD = [None, True, 0, -1, 10**30, 1.5, float("nan"), "", "=", chr(0xD800), [], [None], [[]], {}, {"type": {}}]


def places(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from places(value[key], (*path, key))


def damaged(message, path, value):
    holder = {"": copy.deepcopy(message)}
    inner, path = holder, ("", *path)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return holder[""]


def on_the_wire(protocol, message):
    text = json.dumps(message)
    return pipecat_frames._frame(message={"data": text}) if protocol == "pipecat" else text


def maker(protocol):
    if protocol != "nova":
        return resolve_agent(*agent_for(protocol, 1)).make

    def make():
        with patch.dict(
            sys.modules, {"talkover.agents.adapters.bedrock": SimpleNamespace(BedrockStream=lambda *_: None)}
        ):
            return nova.NovaAgent("m", nova.NovaOptions(), {})

    return make


def check(agent, messages):
    events = []
    agent.emit, agent.stream_id = events.append, "MZ"
    for message in messages:
        agent.ended = None  # go on after a failure, to reach the later messages
        with contextlib.suppress(ValueError):
            for event in agent.decode(message):
                agent.report(event)
    for event in events:
        if isinstance(event, Audio):
            assert (event.samples.dtype, event.samples.ndim) == (np.int16, 1)
            assert event.rate > 0
        elif not isinstance(event, Mark):  # which is only echoed
            assert (
                len(json.dumps(dataclasses.asdict(event), allow_nan=False, ensure_ascii=False).encode())
                < 100_000
            )
    return events


@pytest.mark.parametrize("protocol", [*PROTOCOLS, "nova"])
def test_an_odd_value_in_every_place(protocol):
    make, samples = maker(protocol), SAMPLES[protocol]
    sound = [on_the_wire(protocol, message) for message in samples]
    assert protocol == "moshi" or check(make(), sound)
    for i, message in enumerate(samples):
        for path in places(message):
            odd = [on_the_wire(protocol, damaged(message, path, value)) for value in ODD]
            check(make(), [m for one in odd for m in (*sound[:i], one, *sound[i + 1 :])])


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "id", "x"]), inner),
    max_leaves=4,
)


@pytest.mark.parametrize("protocol", [*PROTOCOLS, "nova"])
def test_random_messages(protocol):
    make = maker(protocol)
    spots = st.sampled_from([(message, path) for message in SAMPLES[protocol] for path in places(message)])
    changed = st.builds(lambda spot, value: on_the_wire(protocol, damaged(*spot, value)), spots, VALUES)

    @settings(max_examples=40, derandomize=True, deadline=None)
    @given(st.lists(changed | st.binary(max_size=20) | st.text(max_size=20), max_size=6))
    def run(messages):
        check(make(), messages)
        if protocol in SIDES:
            for message in messages:
                with contextlib.suppress(ValueError):
                    assert SIDES[protocol](16_000).read(message).dtype == np.int16

    run()


def flipped(data):
    flips = st.lists(st.tuples(st.integers(0, len(data) - 1), st.integers(0, 255)), max_size=4)
    return flips.map(lambda changes: bytes(dict(changes).get(i, byte) for i, byte in enumerate(data)))


def test_damaged_pipecat_audio():
    wav = b"RIFF,\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\xc0]\0\0\x80\xbb\0\0\2\0\x10\0data\x08\0\0\0" + bytes(8)
    frame = pipecat_frames._frame(audio={"audio": wav, "sample_rate": 24_000, "num_channels": 1})
    make = maker("pipecat")
    assert len(check(make(), [frame])[0].samples) == 4

    @settings(max_examples=200, derandomize=True, deadline=None)
    @given(flipped(frame))
    def run(data):
        check(make(), [data])

    run()


@needs_opus
def test_damaged_ogg_opus():
    codec, make = OggOpus(), maker("moshi")
    stream = b"\1" + b"".join(codec.encode(tone(0.02, 24_000)) for _ in range(4))
    assert sum(len(event.samples) for event in check(make(), [stream])) == 1920

    @settings(max_examples=100, derandomize=True, deadline=None)
    @given(flipped(stream))
    def run(data):
        check(make(), [data])

    run()
