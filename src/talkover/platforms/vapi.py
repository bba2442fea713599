"""Vapi: a call as its API gives it, or its end-of-call report."""

from collections.abc import Iterator
from datetime import datetime
from urllib.parse import quote

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from talkover.core.files import dig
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
from talkover.platforms.service import PAGE, ListedCall, Service

_SPEAKERS: dict[str, Speaker] = {"user": "caller", "bot": "agent", "assistant": "agent"}
_DIRECTIONS = {"inboundPhoneCall": "inbound", "outboundPhoneCall": "outbound", "webCall": "web"}
_MAX_PAGE = 1000


class _Part(Record):
    model_config = ConfigDict(alias_generator=to_camel)


class _Function(_Part):
    name: str
    arguments: object = None


class _ToolCall(_Part):
    id: str
    function: _Function


class _Message(_Part):
    role: str
    message: str | None = None
    seconds_from_start: float | None = None
    time: float | None = None  # in ms, as is the next
    end_time: float | None = None
    tool_calls: Listed[_ToolCall] = Field(default=[])
    tool_call_id: str | None = None
    error: object = None


class _Turn(_Part):
    turn_latency: float | None = None
    endpointing_latency: float | None = None
    transcriber_latency: float | None = None
    model_latency: float | None = None
    voice_latency: float | None = None


class _Performance(_Part):
    turn_latencies: Listed[_Turn] = Field(default=[])


class _Artifact(_Part):
    messages: Listed[_Message] = Field(default=[])
    performance_metrics: _Performance | None = None
    recording_url: str | None = None
    stereo_recording_url: str | None = None


class _Call(_Part):
    id: str
    type: str | None = None
    status: str | None = None
    assistant_id: str | None = None
    assistant_version: str | None = None
    created_at: datetime | None = None
    started_at: datetime | None = None
    ended_at: datetime | None = None
    ended_reason: str | None = None
    messages: Listed[_Message] = Field(default=[])
    artifact: _Artifact | None = None


def read(record: Json) -> CallLog | None:
    report = record["message"] if isinstance(record.get("message"), dict) else record
    if report.get("type") == "end-of-call-report" and isinstance(own := report.get("call"), dict):
        record = own | {key: value for key, value in report.items() if key != "type"}
    if "id" not in record or not record.keys() & {"orgId", "artifact", "endedReason"}:
        return None
    call = _Call.model_validate(record)
    artifact = call.artifact or _Artifact()
    messages = artifact.messages or call.messages
    turns = (artifact.performance_metrics or _Performance()).turn_latencies
    return CallLog(
        "vapi",
        [call.id, *file_names(artifact.stereo_recording_url, artifact.recording_url)],
        facts_of(
            call.started_at or call.created_at,
            call.ended_reason,
            agent=call.assistant_id,
            version=call.assistant_version,
            direction=_DIRECTIONS.get(call.type or ""),
        ),
        list(_utterances(messages)),
        list(_tools(messages)),
        known_ms(
            {
                "total": (turn.turn_latency for turn in turns),
                "endpointing": (turn.endpointing_latency for turn in turns),
                "stt": (turn.transcriber_latency for turn in turns),
                "llm": (turn.model_latency for turn in turns),
                "tts": (turn.voice_latency for turn in turns),
            }
        ),
        _ending(call.ended_reason) if call.ended_reason else None,
        call.ended_at.timestamp() - call.started_at.timestamp()
        if call.ended_at and call.started_at
        else None,
    )


def _utterances(messages: list[_Message]) -> Iterator[Utterance]:
    for message in messages:
        if message.role in _SPEAKERS and message.message and (at_s := message.seconds_from_start) is not None:
            ms = message.end_time - message.time if message.end_time and message.time else 0
            yield Utterance(
                _SPEAKERS[message.role], message.message, at_s, at_s + ms / 1000 if ms > 0 else None
            )


def _tools(messages: list[_Message]) -> Iterator[LoggedTool]:
    results = {message.tool_call_id: message for message in messages}
    for message in messages:
        for call in message.tool_calls:
            function = call.function
            tool = LoggedTool(
                function.name, arguments_of(function.arguments), message.seconds_from_start or 0.0
            )
            if result := results.get(call.id):
                tool = tool._replace(
                    end_s=result.seconds_from_start, status="error" if result.error else "done"
                )
            yield tool


def _ending(reason: str) -> Ending:
    is_an_error = any(word in reason for word in ("error", "failed", "operator-busy", "worker-shutdown"))
    if reason.startswith("customer-ended"):
        return "caller"
    if "transfer" in reason or "forward" in reason:
        return "failed_transfer" if is_an_error else "transfer"
    if reason.startswith(("assistant-ended", "assistant-said-end")):
        return "agent"
    return "error" if is_an_error else "other"


class Vapi(Service):
    address = "https://api.vapi.ai"
    keys = ("VAPI_API_KEY",)

    def login(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._keys['VAPI_API_KEY']}"}

    def calls(self, since: datetime, agent: str | None) -> Iterator[ListedCall]:
        """It has no cursor. Each page takes in the last one's oldest instant, which calls may share."""
        seen: set[str] = set()
        until, limit = None, PAGE
        while True:
            query = {
                "assistantId": agent,
                "createdAtGe": since.isoformat(),
                "createdAtLe": until,
                "limit": limit,
            }
            page = list(map(_listed, self.ask("/call", query)))
            new = [call for call in page if call.id not in seen]
            seen.update(call.id for call in new)
            yield from new
            if not page or (not new and limit == _MAX_PAGE):
                return
            until, limit = min(call.started for call in page).isoformat(), PAGE if new else _MAX_PAGE

    def log(self, call: ListedCall) -> Json:
        if dig(call.record, "artifact", "messages"):
            return call.record
        return dict(self.ask(f"/call/{quote(call.id, '')}"))

    def recording(self, call: ListedCall, log: Json) -> bytes | None:
        path = f"/call/{quote(call.id, '')}"
        return self.download(f"{path}/stereo-recording") or self.download(f"{path}/mono-recording")


def _listed(record: Json) -> ListedCall:
    created = datetime.fromisoformat(record["createdAt"])
    return ListedCall(record["id"], created, record.get("status", "ended") == "ended", record)
