"""Constructed calls whose times are known, and the log that each platform would keep of one."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from rooms import RATE, sentences

PHONE = "+15555550168"
SECRET = "zanzibar"  # a word of every transcript
STARTED = datetime(2026, 3, 2, 9, 14, tzinfo=UTC)
PLATFORM_MS = 640


class Line(NamedTuple):
    speaker: str
    text: str
    start_s: float
    end_s: float


class Tool(NamedTuple):
    name: str
    start_s: float
    end_s: float
    failed: bool = False


@dataclass
class Call:
    audio: np.ndarray  # the caller's track and the agent's
    lines: list[Line]
    rate: int = RATE
    tools: list[Tool] = field(default_factory=list)
    ending: str = "caller"
    started: datetime = STARTED
    version: int = 1

    @property
    def duration_s(self):
        return len(self.audio) / self.rate

    def write(self, path, form="right"):
        """`form` is the agent's channel, or "mono"."""
        audio = {"right": self.audio, "left": self.audio[:, ::-1], "mono": self.audio.sum(axis=1)}[form]
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, 0.7 * soxr.resample(audio, self.rate, 8000), 8000)
        return path

    def as_logged(self, random, late_s=0.0, sloppy_s=0.15):
        """With the times of a platform, whose clock is off and whose edges are loose."""

        def off(t):
            return max(0.0, t + late_s + random.uniform(-sloppy_s, sloppy_s))

        lines = [line._replace(start_s=off(line.start_s), end_s=off(line.end_s)) for line in self.lines]
        return Call(**{**vars(self), "lines": lines})


def spoken(script, agent="local", caller="m-us", first=0, tail_s=1.0):
    """Each line of `script` is a speaker, the silence before it, and the words that its log is to have.

    The sound is some other sentence in that speaker's voice.
    """
    pieces, lines, now_s = [], [], 0.0
    numbers = defaultdict(lambda: count(first // 2))
    for speaker, wait_s, text in script:
        clips = sentences({"agent": agent, "caller": caller}.get(speaker, speaker))
        clip = np.trim_zeros(clips[next(numbers[speaker]) % len(clips)])
        pieces.append(np.outer(np.pad(clip, (round(wait_s * RATE), 0)), np.eye(2)[int(speaker != "caller")]))
        words = text or " ".join(
            [SECRET, *(f"word{'s' * (n % 3)}" for n in range(round(2.3 * len(clip) / RATE)))]
        )
        start_s, now_s = now_s + wait_s, now_s + wait_s + len(clip) / RATE
        if speaker in ("agent", "caller"):
            lines.append(Line(speaker, words, start_s, now_s))
    return Call(np.concatenate([*pieces, np.zeros((round(tail_s * RATE), 2))]), lines)


def constructed(seed, wait_s=0.9, turns=4, caller_opens=False, **voices):
    """The agent always replies after `wait_s`."""
    random = np.random.default_rng(seed)
    script = [] if caller_opens else [("agent", 0.5, "")]
    for _ in range(turns):
        script += [("caller", random.uniform(0.4, 2.4), ""), ("agent", wait_s, "")]
    return spoken(script, first=int(random.integers(40)), **voices)


def _ms(call, t):
    return (call.started.timestamp() + t) * 1000


def _replies(call):
    return [line for line in call.lines[1:] if line.speaker == "agent"]


def vapi(call, id_):
    def message(role, at_s, **more):
        return {"role": role, "time": _ms(call, at_s), "secondsFromStart": at_s, **more}

    messages = [
        message("bot" if who == "agent" else "user", start_s, message=text, endTime=_ms(call, end_s))
        for who, text, start_s, end_s in call.lines
    ]
    for n, tool in enumerate(call.tools):
        function = {"name": tool.name, "arguments": json.dumps({"phone": PHONE})}
        result = {"error" if tool.failed else "result": SECRET, "toolCallId": f"t{n}", "name": tool.name}
        messages += [
            message(
                "tool_calls", tool.start_s, message="", toolCalls=[{"id": f"t{n}", "function": function}]
            ),
            message("tool_call_result", tool.end_s, **{"result": "", **result}),
        ]
    turn = {"turnLatency": PLATFORM_MS, "modelLatency": 300, "voiceLatency": 140, "transcriberLatency": 0}
    return {
        "id": id_,
        "orgId": "org",
        "type": "inboundPhoneCall",
        "status": "ended",
        "assistantId": "desk",
        "assistantVersion": f"v{call.version}",
        "customer": {"number": PHONE},
        **dict.fromkeys(("createdAt", "updatedAt", "startedAt"), call.started.isoformat()),
        "endedAt": (call.started + timedelta(seconds=call.duration_s)).isoformat(),
        "endedReason": {
            "caller": "customer-ended-call",
            "agent": "assistant-ended-call",
            "transfer": "assistant-forwarded-call",
            "error": "pipeline-error-openai-llm-failed",
        }[call.ending],
        "artifact": {
            "messages": [
                message("system", 0, message="Be kind."),
                *sorted(messages, key=lambda m: m["time"]),
            ],
            "performanceMetrics": {"turnLatencies": [turn for _ in _replies(call)]},
        },
    }


def retell(call, id_):
    def utterance(line):
        words = line.text.split()
        edges = np.linspace(line.start_s, line.end_s, len(words) + 1).tolist()
        timed = [{"word": f"{word} ", "start": edges[n], "end": edges[n + 1]} for n, word in enumerate(words)]
        return {"role": "agent" if line.speaker == "agent" else "user", "content": line.text, "words": timed}

    entries = [(line.start_s, utterance(line)) for line in call.lines]
    for n, tool in enumerate(call.tools):
        invoked = {
            "role": "tool_call_invocation",
            "name": tool.name,
            "arguments": json.dumps({"phone": PHONE}),
        }
        result = {"role": "tool_call_result", "content": SECRET, "successful": not tool.failed}
        for at_s, entry in ((tool.start_s, invoked), (tool.end_s, result)):
            entries.append((at_s, {**entry, "tool_call_id": f"t{n}", "time_sec": at_s}))
    return {
        "call_id": id_,
        "call_type": "phone_call",
        "call_status": "ended",
        "agent_id": "desk",
        "agent_version": call.version,
        "direction": "inbound",
        "from_number": PHONE,
        "to_number": PHONE,
        "start_timestamp": round(_ms(call, 0)),
        "duration_ms": round(1000 * call.duration_s),
        "disconnection_reason": {
            "caller": "user_hangup",
            "agent": "agent_hangup",
            "transfer": "call_transfer",
            "error": "error_llm_websocket_runtime",
        }[call.ending],
        "transcript_object": list(map(utterance, call.lines)),
        "transcript_with_tool_calls": [entry for _, entry in sorted(entries, key=lambda pair: pair[0])],
        "latency": {
            name: {"values": [ms for _ in _replies(call)]}
            for name, ms in (("e2e", PLATFORM_MS), ("llm", 300))
        },
    }


def elevenlabs(call, id_):
    seconds = {"convai_ttf_audio_since_silence": PLATFORM_MS / 1000, "convai_llm_service_ttfb": 0.3}
    metrics = {"metrics": {name: {"elapsed_time": s} for name, s in seconds.items()}}
    turns = [
        {
            "role": "agent" if line.speaker == "agent" else "user",
            "message": line.text,
            "time_in_call_secs": int(line.start_s),
            "conversation_turn_metrics": metrics if line in _replies(call) else None,
        }
        for line in call.lines
    ]
    for n, tool in enumerate(call.tools):
        both = {"request_id": f"t{n}", "tool_name": tool.name, "tool_has_been_called": True}
        result = {
            "result_value": SECRET,
            "is_error": tool.failed,
            "tool_latency_secs": tool.end_s - tool.start_s,
        }
        turn = {"role": "agent", "message": None, "time_in_call_secs": int(tool.start_s)}
        turns += [
            turn | {"tool_calls": [both | {"params_as_json": json.dumps({"phone": PHONE})}]},
            turn | {"tool_results": [both | result]},
        ]
    reasons = {
        "caller": "Call ended by remote party",
        "agent": "end_call tool was called.",
        "transfer": f"Call was transferred to {PHONE}",
        "error": "",
    }
    return {
        "conversation_id": id_,
        "agent_id": "desk",
        "version_id": f"v{call.version}",
        "status": "done",
        **dict.fromkeys(("has_audio", "has_user_audio", "has_response_audio"), True),
        "has_auxiliary_audio": False,
        "transcript": sorted(turns, key=lambda turn: turn["time_in_call_secs"]),
        "metadata": {
            "start_time_unix_secs": int(call.started.timestamp()),
            "call_duration_secs": int(call.duration_s),
            "termination_reason": reasons[call.ending],
            "error": {"code": 1011} if call.ending == "error" else None,
        },
    }


def livekit(call, id_):
    zero = call.started.timestamp()
    timed = {"e2e_latency": PLATFORM_MS / 1000, "llm_node_ttft": 0.3}
    items = [
        {
            "type": "message",
            "role": "assistant" if line.speaker == "agent" else "user",
            "content": [line.text],
            "created_at": zero + line.end_s,
            "metrics": {"started_speaking_at": zero + line.start_s, "stopped_speaking_at": zero + line.end_s}
            | (timed if line in _replies(call) else {}),
        }
        for line in call.lines
    ]
    for n, tool in enumerate(call.tools):
        both = {"call_id": f"t{n}", "name": tool.name}
        items += [
            both
            | {
                "type": "function_call",
                "arguments": json.dumps({"phone": PHONE}),
                "created_at": zero + tool.start_s,
            },
            both
            | {
                "type": "function_call_output",
                "output": SECRET,
                "is_error": tool.failed,
                "created_at": zero + tool.end_s,
            },
        ]
    return {
        "job_id": id_,
        "room": f"call-{PHONE}",
        "agent_name": "desk",
        "audio_recording_path": "/tmp/session/audio.ogg",
        "audio_recording_started_at": zero,
        "duration_ms": round(1000 * call.duration_s),
        "close_reason": {"agent": "CR_USER_INITIATED", "error": "CR_ERROR"}.get(
            call.ending, "CR_PARTICIPANT_DISCONNECTED"
        ),
        "chat_history": {"items": sorted(items, key=lambda item: item["created_at"])},
    }


PLATFORMS = {log.__name__: log for log in (vapi, retell, elevenlabs, livekit)}


def keep(call, path, platform, form="right", logged=None):
    """The recording, and beside it the log of `logged`, or of this call."""
    call.write(path, form)
    path.with_suffix(".json").write_text(json.dumps(PLATFORMS[platform](logged or call, path.stem)))
    return path
