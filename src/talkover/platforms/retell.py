"""Retell: a call as its API gives it, or as a webhook does."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise
from urllib.parse import quote

from pydantic import Field

from talkover.agents import defaults
from talkover.core.rules import REPLY_GAP_S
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
from talkover.platforms.service import PAGE, ListedCall, Service, download

_SPEAKERS: dict[str, Speaker] = {"user": "caller", "agent": "agent", "transfer_target": "other"}
_LATENCIES: dict[Timed, str] = {"total": "e2e", "stt": "asr", "llm": "llm", "tts": "tts"}
_ENDINGS: dict[str, Ending] = {
    "user_hangup": "caller",
    "agent_hangup": "agent",
    "call_transfer": "transfer",
    "transfer_bridged": "transfer",
    "transfer_cancelled": "failed_transfer",
}
_RECORDINGS = (  # the best first
    "recording_multi_channel_url",
    "scrubbed_recording_multi_channel_url",
    "recording_url",
    "scrubbed_recording_url",
)


class _Word(Record):
    word: str | None = None
    start: float | None = None
    end: float | None = None


class _Entry(Record):
    role: str
    words: Listed[_Word] = Field(default=[])
    name: str = ""
    arguments: object = None
    tool_call_id: str | None = None
    successful: bool | None = None
    time_sec: float | None = None


class _Latency(Record):
    values: Listed[float] = Field(default=[])


class _Call(Record):
    call_id: str
    agent_id: str | None = None
    agent_version: str | None = None
    direction: str | None = None
    start_timestamp: datetime | None = None
    duration_ms: float | None = None
    disconnection_reason: str | None = None
    transcript_object: Listed[_Entry] = Field(default=[])
    transcript_with_tool_calls: Listed[_Entry] = Field(default=[])
    scrubbed_transcript_with_tool_calls: Listed[_Entry] = Field(default=[])
    latency: dict[str, _Latency | None] | None = None


def read(record: Json) -> CallLog | None:
    record = record["call"] if "event" in record and isinstance(record.get("call"), dict) else record
    if "call_id" not in record or not record.keys() & {"call_status", "transcript_object"}:
        return None
    call = _Call.model_validate(record)
    entries = call.transcript_with_tool_calls or call.scrubbed_transcript_with_tool_calls
    latency, reason = call.latency or {}, call.disconnection_reason
    return CallLog(
        "retell",
        [call.call_id],
        facts_of(
            call.start_timestamp,
            reason,
            agent=call.agent_id,
            version=call.agent_version,
            direction=call.direction,
        ),
        [phrase for entry in call.transcript_object or entries for phrase in _phrases(entry)],
        list(_tools(entries)),
        known_ms({name: (latency.get(key) or _Latency()).values for name, key in _LATENCIES.items()}),
        _ENDINGS.get(reason, "error" if reason.startswith("error") else "other") if reason else None,
        call.duration_ms / 1000 if call.duration_ms else None,
    )


def _phrases(entry: _Entry) -> Iterator[Utterance]:
    """An utterance, parted at its pauses."""
    words = [
        (w.word.strip(), w.start, w.end or w.start) for w in entry.words if w.word and w.start is not None
    ]
    pauses = [n for n in range(1, len(words)) if words[n][1] - words[n - 1][2] >= REPLY_GAP_S]
    for first, last in pairwise([0, *pauses, len(words)]) if words and entry.role in _SPEAKERS else ():
        text = " ".join(word for word, _, _ in words[first:last])
        yield Utterance(_SPEAKERS[entry.role], text, words[first][1], words[last - 1][2])


def _tools(entries: list[_Entry]) -> Iterator[LoggedTool]:
    """One that has no time is placed at the last word before it."""
    results = {entry.tool_call_id: entry for entry in entries if entry.role == "tool_call_result"}
    last_word_s = 0.0
    for entry in entries:
        last_word_s = max([last_word_s, *(word.end or 0.0 for word in entry.words)])
        if entry.role == "tool_call_invocation":
            tool = LoggedTool(entry.name, arguments_of(entry.arguments), entry.time_sec or last_word_s)
            if result := results.get(entry.tool_call_id):
                end_s = result.time_sec if entry.time_sec else None
                tool = tool._replace(end_s=end_s, status="error" if result.successful is False else "done")
            yield tool


class Retell(Service):
    address = defaults.RETELL.url
    keys = ("RETELL_API_KEY",)

    def login(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._keys['RETELL_API_KEY']}"}

    def calls(self, since: datetime, agent: str | None) -> Iterator[ListedCall]:
        criteria: Json = {
            "start_timestamp": {"op": "ge", "type": "number", "value": int(since.timestamp() * 1000)}
        }
        if agent:
            criteria["agent"] = [{"agent_id": agent}]
        body: Json = {"filter_criteria": criteria, "limit": PAGE}
        while True:
            page = self.ask("/v3/list-calls", body=body)
            for record in page["items"]:
                ms = record.get("start_timestamp")
                started = datetime.fromtimestamp(ms / 1000, UTC) if ms else since
                is_over = record.get("call_status") not in ("registered", "ongoing")
                yield ListedCall(record["call_id"], started, is_over, record)
            if not page["has_more"]:
                return
            body["pagination_key"] = page["pagination_key"]

    def log(self, call: ListedCall) -> Json:
        return dict(self.ask(f"/v2/get-call/{quote(call.id, '')}"))

    def recording(self, call: ListedCall, log: Json) -> bytes | None:
        """It lies at another host, which gets no key."""
        found = (download(log[key], {}) for key in _RECORDINGS if log.get(key))
        return next(filter(None, found), None)
