"""LiveKit Agents: the report of a session, as `make_session_report().to_dict()` gives it."""

from collections.abc import Iterator
from datetime import UTC, datetime

from pydantic import Field

from talkover.core.rules import USUAL_LETTERS_A_S
from talkover.platforms.log import (
    CallLog,
    Ending,
    Json,
    Listed,
    LoggedTool,
    Record,
    Speaker,
    Utterance,
    arguments_of,
    facts_of,
    file_names,
    known_ms,
)

_SPEAKERS: dict[str, Speaker] = {"user": "caller", "assistant": "agent"}
_ENDINGS: dict[str, Ending] = {
    "CR_PARTICIPANT_DISCONNECTED": "caller",
    "CR_USER_INITIATED": "agent",  # the user is the agent's program
    "CR_COMPLETED": "agent",
    "CR_ERROR": "error",
}


class _Metrics(Record):
    started_speaking_at: float | None = None
    stopped_speaking_at: float | None = None
    e2e_latency: float | None = None
    end_of_turn_delay: float | None = None
    transcription_delay: float | None = None
    llm_node_ttft: float | None = None
    tts_node_ttfb: float | None = None


class _Item(Record):
    type: str
    created_at: float | None = None
    role: str = ""
    content: Listed[object] = Field(default=[])
    metrics: _Metrics = _Metrics()
    name: str = ""
    call_id: str | None = None
    arguments: object = None
    is_error: bool = False

    @property
    def began_at(self) -> float | None:
        return self.metrics.started_speaking_at or self.created_at


class _History(Record):
    items: Listed[_Item] = Field(default=[])


class _Report(Record):
    job_id: str
    room_id: str | None = None
    room: str | None = None
    agent_name: str | None = None
    audio_recording_path: str | None = None
    audio_recording_started_at: float | None = None
    duration_ms: float | None = None
    close_reason: str | None = None
    chat_history: _History


def read(record: Json) -> CallLog | None:
    if not record.keys() >= {"job_id", "chat_history"}:
        return None
    report = _Report.model_validate(record)
    items = report.chat_history.items
    zero = report.audio_recording_started_at or min(
        filter(None, (item.began_at for item in items)), default=0
    )
    metrics = [item.metrics for item in items]
    return CallLog(
        "livekit",
        [
            *filter(None, (report.job_id, report.room_id, report.room)),
            *file_names(report.audio_recording_path),
        ],
        facts_of(
            datetime.fromtimestamp(zero, UTC) if zero else None, report.close_reason, agent=report.agent_name
        ),
        list(_utterances(items, zero)),
        list(_tools(items, zero)),
        known_ms(
            {
                "total": (own.e2e_latency for own in metrics),
                "endpointing": (own.end_of_turn_delay for own in metrics),
                "stt": (own.transcription_delay for own in metrics),
                "llm": (own.llm_node_ttft for own in metrics),
                "tts": (own.tts_node_ttfb for own in metrics),
            },
            1000,
        ),
        _ENDINGS.get(report.close_reason, "other") if report.close_reason else None,
        report.duration_ms / 1000 if report.duration_ms else None,
    )


def _utterances(items: list[_Item], zero: float) -> Iterator[Utterance]:
    for item in items:
        text = " ".join(part for part in item.content if isinstance(part, str))
        if item.type == "message" and item.role in _SPEAKERS and text and item.began_at:
            start, end = item.began_at, item.metrics.stopped_speaking_at
            if item.role == "user" and not item.metrics.started_speaking_at:  # it was made as the turn ended
                start -= sum(map(str.isalnum, text)) / USUAL_LETTERS_A_S
            yield Utterance(_SPEAKERS[item.role], text, start - zero, end - zero if end else None)


def _tools(items: list[_Item], zero: float) -> Iterator[LoggedTool]:
    results = {item.call_id: item for item in items if item.type == "function_call_output"}
    for item in items:
        if item.type == "function_call" and item.created_at:
            tool = LoggedTool(item.name, arguments_of(item.arguments), item.created_at - zero)
            if result := results.get(item.call_id):
                end_s = result.created_at - zero if result.created_at else None
                tool = tool._replace(end_s=end_s, status="error" if result.is_error else "done")
            yield tool
