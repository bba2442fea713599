"""Each platform's API for its calls, on loopback. Recordings lie at a second server, which gets no key."""

import base64
import contextlib
import json
import re
import threading
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import production

KEY, ACCOUNT = "key-that-must-stay-secret", "AC" + "0" * 32
KEYS = dict.fromkeys(("VAPI_API_KEY", "RETELL_API_KEY", "ELEVENLABS_API_KEY", "TWILIO_AUTH_TOKEN"), KEY)
KEYS["TWILIO_ACCOUNT_SID"] = ACCOUNT
_LOGINS = (KEY, f"Bearer {KEY}", f"Basic {base64.b64encode(f'{ACCOUNT}:{KEY}'.encode()).decode()}")


@dataclass
class Kept:
    id: str
    call: production.Call
    audio: bytes | None
    is_over: bool = True


@dataclass
class Platform:
    name: str
    calls: list[Kept]
    page: int = 100  # at most
    url: str = ""
    store: str = ""
    downloads: list[str] = field(default_factory=list)
    store_headers: list[str] = field(default_factory=list)
    intercept: object = None  # may answer a path in the API's place

    def newest_first(self, since_s=0.0, until_s=float("inf")):
        own = [kept for kept in self.calls if since_s <= kept.call.started.timestamp() <= until_s]
        return sorted(own, key=lambda kept: kept.call.started, reverse=True)

    def by_id(self, id_):
        return next(kept for kept in self.calls if kept.id == id_)

    def address(self, kept):
        return f"{self.store}/{kept.id}.wav?signature=signed-{kept.id}"

    def redirect(self, id_):
        kept = self.by_id(id_)
        return (302, b"", {"Location": self.address(kept)}) if kept.audio else (404, {})

    def paged(self, calls, cursor, limit):
        first = int(cursor or 0)
        last = first + min(int(limit), self.page)
        return calls[first:last], str(last) if last < len(calls) else None

    def vapi(self, path, query):
        def record(kept):
            own = production.vapi(kept.call, kept.id) | {
                "assistant": {"credentials": [{"provider": "openai", "apiKey": "theirs"}]}
            }
            return own if kept.is_over else own | {"status": "in-progress"}

        if path == "/call":
            since_s, until_s = (
                _seconds(query.get(*key))
                for key in (("createdAtGe", "1971-01-01"), ("createdAtLe", "2100-01-01"))
            )
            limit = int(query.get("limit", 100))
            return 200, list(
                map(record, self.newest_first(since_s, until_s)[: self.page if limit == 100 else limit])
            )
        _, _, id_, *recording = path.split("/")
        return self.redirect(id_) if recording else (200, record(self.by_id(id_)))

    def retell(self, path, query):
        def record(kept):
            own = production.retell(kept.call, kept.id) | {
                "call_status": "ended" if kept.is_over else "ongoing"
            }
            return own | ({"recording_multi_channel_url": self.address(kept)} if kept.audio else {})

        if path != "/v3/list-calls":
            return 200, record(self.by_id(path.removeprefix("/v2/get-call/")))
        calls = self.newest_first(query["filter_criteria"]["start_timestamp"]["value"] / 1000)
        page, onward = self.paged(calls, query.get("pagination_key"), query["limit"])
        items = [
            {key: value for key, value in record(kept).items() if "transcript" not in key} for kept in page
        ]
        return 200, {"items": items, "has_more": bool(onward), "pagination_key": onward}

    def elevenlabs(self, path, query):
        if asked := re.fullmatch("/v1/convai/conversations/([^/]+)(/audio)?", path):
            kept = self.by_id(asked[1])
            own = production.elevenlabs(kept.call, kept.id) | {"has_audio": bool(kept.audio)}
            return self.redirect(kept.id) if asked[2] else (200, own)
        calls = self.newest_first(int(query["call_start_after_unix"]) + 0.5)
        page, onward = self.paged(calls, query.get("cursor"), query["page_size"])
        listed = [
            {
                "agent_id": "desk",
                "conversation_id": kept.id,
                "start_time_unix_secs": int(kept.call.started.timestamp()),
                "call_duration_secs": int(kept.call.duration_s),
                "message_count": len(kept.call.lines),
                "status": "done" if kept.is_over else "in-progress",
                "call_successful": "success",
            }
            for kept in page
        ]
        return 200, {"conversations": listed, "has_more": bool(onward), "next_cursor": onward}

    def twilio(self, path, query):
        if path.endswith(".wav"):
            return self.redirect(path.rpartition("/")[2].removesuffix(".wav"))
        page, onward = self.paged(
            self.newest_first(_seconds(query["DateCreated>"])), query.get("PageToken"), query["PageSize"]
        )
        listed = [
            {
                "sid": kept.id,
                "call_sid": f"CA{kept.id}",
                "channels": 2,
                "date_created": format_datetime(kept.call.started),
                "status": "processing" if not kept.is_over else "completed" if kept.audio else "absent",
            }
            for kept in page
        ]
        next_page = onward and f"{path}?{urlencode(query | {'PageToken': onward})}"
        return 200, {"recordings": listed, "next_page_uri": next_page, "uri": path}

    def api(self, path, query, headers):
        if headers.get("xi-api-key", headers.get("Authorization")) not in _LOGINS:
            return 401, {}
        return (self.intercept and self.intercept(path)) or getattr(self, self.name)(path, query)

    def stored(self, path, query, headers):
        kept = self.by_id(path[1:].removesuffix(".wav"))
        self.store_headers += [name.lower() for name in headers]
        if query.get("signature") != f"signed-{kept.id}":
            return 403, {}
        if answer := self.intercept and self.intercept(path):
            return answer
        self.downloads.append(kept.id)
        return 200, kept.audio


def _seconds(time):
    return datetime.fromisoformat(time).timestamp()


@contextlib.contextmanager
def _served(answer):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send(
                *answer(asked.path, json.loads(body) if body else dict(parse_qsl(asked.query)), self.headers)
            )

        do_POST = do_GET

        def send(self, status, body, headers=None):
            is_json = not isinstance(body, bytes)
            body = json.dumps(body).encode() if is_json else body
            with contextlib.suppress(ConnectionError):  # the client may have been killed
                self.send_response(status)
                self.send_header("Content-Type", "application/json" if is_json else "audio/wav")
                for header, value in {"Content-Length": len(body), **(headers or {})}.items():
                    self.send_header(header, value)
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def serving(platform):
    with _served(platform.api) as platform.url, _served(platform.stored) as platform.store:
        yield platform
