"""ElevenLabs: a conversation as its API gives it, or as the post-call webhook does."""

from collections.abc import Iterator
from datetime import UTC, datetime
from urllib.parse import quote

from pydantic import Field

from talkover.platforms.log import (
    CallLog,
    Ending,
    Json,
    Listed,
    LoggedTool,
    Record,
    Speaker,
    Timed,
    Utterance,
    arguments_of,
    facts_of,
    known_ms,
)
from talkover.platforms.service import PAGE, ListedCall, Service

_SPEAKERS: dict[str, Speaker] = {"user": "caller", "agent": "agent"}
_LATENCIES: dict[Timed, str] = {
    "total": "convai_ttf_audio_since_silence",
    "endpointing": "convai_turn_silence_before_initiation",
    "stt": "convai_asr_trailing_service_latency",
    "llm": "convai_llm_service_ttfb",
    "tts": "convai_tts_service_ttfb",
}
_ENDINGS: dict[str, Ending] = {  # by words of its reason, which is free text
    "transfer": "transfer",
    "end_call": "agent",
    "remote party": "caller",
    "client disconnected": "caller",
}
_CONVERSATIONS = "/v1/convai/conversations"


class _ToolCall(Record):
    request_id: str
    tool_name: str
    params_as_json: object = None


class _ToolResult(Record):
    request_id: str
    is_error: bool = False
    tool_latency_secs: float | None = None


class _Metric(Record):
    elapsed_time: float


class _Metrics(Record):
    metrics: dict[str, _Metric] | None = None


class _Turn(Record):
    role: str
    message: str | None = None
    time_in_call_secs: float
    tool_calls: Listed[_ToolCall] = Field(default=[])
    tool_results: Listed[_ToolResult] = Field(default=[])
    conversation_turn_metrics: _Metrics | None = None


class _PhoneCall(Record):
    direction: str | None = None


class _Metadata(Record):
    start_time_unix_secs: datetime | None = None
    call_duration_secs: float | None = None
    termination_reason: str | None = None
    error: object = None
    phone_call: _PhoneCall | None = None


class _Conversation(Record):
    conversation_id: str
    agent_id: str | None = None
    version_id: str | None = None
    metadata: _Metadata = _Metadata()
    transcript: Listed[_Turn] = Field(default=[])


def read(record: Json) -> CallLog | None:
    record = record["data"] if record.get("type") == "post_call_transcription" else record
    if "conversation_id" not in record or not isinstance(record.get("transcript"), list):
        return None
    call = _Conversation.model_validate(record)
    turns, about = call.transcript, call.metadata
    metrics = [(turn.conversation_turn_metrics or _Metrics()).metrics or {} for turn in turns]
    latencies = {
        name: [own[key].elapsed_time for own in metrics if key in own] for name, key in _LATENCIES.items()
    }
    return CallLog(
        "elevenlabs",
        [call.conversation_id],
        facts_of(
            about.start_time_unix_secs,
            _ending(about),  # its own reason is free text, which may quote the caller
            agent=call.agent_id,
            version=call.version_id,
            direction=about.phone_call.direction if about.phone_call else None,
        ),
        [
            Utterance(_SPEAKERS[turn.role], turn.message, turn.time_in_call_secs)
            for turn in turns
            if turn.role in _SPEAKERS
            and turn.message
            and turn.message.strip(". ")  # "..." stands for silence
        ],
        list(_tools(turns)),
        known_ms(latencies, 1000),
        _ending(about),
        about.call_duration_secs,
        rounded_down_s=1.0,
    )


def _tools(turns: list[_Turn]) -> Iterator[LoggedTool]:
    results = {result.request_id: result for turn in turns for result in turn.tool_results}
    for turn in turns:
        for call in turn.tool_calls:
            tool = LoggedTool(call.tool_name, arguments_of(call.params_as_json), turn.time_in_call_secs)
            if result := results.get(call.request_id):
                end_s = tool.start_s + result.tool_latency_secs if result.tool_latency_secs else None
                tool = tool._replace(end_s=end_s, status="error" if result.is_error else "done")
            yield tool


def _ending(about: _Metadata) -> Ending | None:
    if about.error:
        return "error"
    if not (reason := (about.termination_reason or "").lower()):
        return None
    if "transfer" in reason and "fail" in reason:
        return "failed_transfer"
    return next((ending for words, ending in _ENDINGS.items() if words in reason), "other")


class ElevenLabs(Service):
    address = "https://api.elevenlabs.io"
    keys = ("ELEVENLABS_API_KEY",)

    def login(self) -> dict[str, str]:
        return {"xi-api-key": self._keys["ELEVENLABS_API_KEY"]}

    def calls(self, since: datetime, agent: str | None) -> Iterator[ListedCall]:
        query = {"agent_id": agent, "call_start_after_unix": int(since.timestamp()) - 1, "page_size": PAGE}
        while True:
            page = self.ask(_CONVERSATIONS, query)
            for record in page["conversations"]:
                started = datetime.fromtimestamp(record["start_time_unix_secs"], UTC)
                yield ListedCall(
                    record["conversation_id"], started, record["status"] in ("done", "failed"), record
                )
            if not page["has_more"]:
                return
            query["cursor"] = page["next_cursor"]

    def log(self, call: ListedCall) -> Json:
        return dict(self.ask(f"{_CONVERSATIONS}/{quote(call.id, '')}"))

    def recording(self, call: ListedCall, log: Json) -> bytes | None:
        return self.download(f"{_CONVERSATIONS}/{quote(call.id, '')}/audio") if log.get("has_audio") else None
