"""`--traces`: an OTLP/HTTP receiver, which keeps each span until its call asks for it."""

import base64
import contextlib
import re
import threading
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from typing import Any, Self

from talkover.core.errors import SettingError, missing_extra
from talkover.runs.trace_spans import TraceSpan, is_a_tool, without_the_unused

MAX_BYTES = 10_000_000  # of one request, unpacked
MAX_SPANS = 100_000  # that are kept. The oldest traces go first
_CALL_ID = re.compile(r"(?=([0-9a-f]{32}))")
_LONGEST_ID_HOLDER = 200  # characters of an attribute


def address_of(traces: str | int) -> tuple[str, int]:
    host, _, port = str(traces).rpartition(":")
    if not (port.isdecimal() and 0 < int(port) < 65_536):
        raise SettingError("traces", "names where to listen. Write a port, such as 4318, or HOST:PORT.")
    if not find_spec("opentelemetry") or not find_spec("opentelemetry.proto"):
        raise missing_extra("traces", "--traces")
    return host or "127.0.0.1", int(port)


class Receiver:
    """Its threads add spans, and the calls' loop takes them."""

    def __init__(self) -> None:
        self.malformed = 0  # requests, of which nobody knows whose they were
        self.has_late_tools = False  # one came after its call was scored, so any call may lack one
        self._finished: set[str] = set()  # the ids of calls and traces that were asked for
        self._lock = threading.Lock()
        self._spans: dict[str, list[TraceSpan]] = {}  # by trace
        self._named: dict[str, set[str]] = {}  # for each trace, what may be a call's id in it
        self._count = 0

    @contextlib.contextmanager
    def listening(self, address: tuple[str, int]) -> Iterator[Self]:
        try:
            server = ThreadingHTTPServer(address, partial(_Handler, self))
        except OSError as error:
            cause = f"cannot listen on {address[0]}:{address[1]} ({error.strerror})"
            raise SettingError("traces", f"{cause}. Choose another port.") from None
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield self
        finally:
            server.shutdown()
            server.server_close()

    def add(self, spans: Iterable[TraceSpan]) -> None:
        with self._lock:
            for span in spans:
                texts = (
                    v for v in span.attributes.values() if isinstance(v, str) and len(v) <= _LONGEST_ID_HOLDER
                )
                ids = (id_ for text in texts for id_ in _CALL_ID.findall(text.replace("-", "")))
                self._named.setdefault(span.trace_id, {span.trace_id}).update(ids)
                if is_a_tool(span) and not self._finished.isdisjoint(self._named[span.trace_id]):
                    self.has_late_tools = True
                self._spans.setdefault(span.trace_id, []).append(without_the_unused(span))
                self._count += 1
            while self._count > MAX_SPANS:
                self._forget(next(iter(self._spans)))

    def spans_of(self, call_id: str) -> list[TraceSpan]:
        with self._lock:
            return [span for trace in self._traces_of(call_id) for span in self._spans[trace]]

    def forget(self, call_id: str) -> None:
        with self._lock:
            self._finished.update([call_id, *self._traces_of(call_id)])
            for trace in self._traces_of(call_id):
                self._forget(trace)

    def _traces_of(self, call_id: str) -> list[str]:
        return [trace for trace, ids in self._named.items() if call_id in ids]

    def _forget(self, trace: str) -> None:
        self._count -= len(self._spans.pop(trace))
        del self._named[trace]


class _Handler(BaseHTTPRequestHandler):
    timeout = 10

    def __init__(self, receiver: Receiver, *args: Any) -> None:
        self._receiver = receiver
        super().__init__(*args)

    def do_POST(self) -> None:
        is_json = "json" in self.headers.get("Content-Type", "")
        try:
            body, status = self._body(), HTTPStatus.OK
            if self.path.rstrip("/").endswith("/v1/traces"):  # logs and metrics are taken, and not kept
                self._receiver.add(list(_read_spans(body, is_json)))
        except ValueError, zlib.error:
            self._receiver.malformed += 1
            status = HTTPStatus.BAD_REQUEST
        answer = b"{}" if is_json else b""
        with contextlib.suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json" if is_json else "application/x-protobuf")
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

    def _body(self) -> bytes:
        body = (
            self._chunks()
            if "Transfer-Encoding" in self.headers
            else self._read(int(self.headers["Content-Length"] or 0))
        )
        if self.headers.get("Content-Encoding") in ("gzip", "deflate"):
            body = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, MAX_BYTES + 1)
        if len(body) > MAX_BYTES:
            raise ValueError("it is too long")
        return body

    def _chunks(self) -> bytes:
        """As Node's exporter sends it."""
        body = bytearray()
        while len(body) <= MAX_BYTES and (length := int(self.rfile.readline(100), 16)):
            body += self._read(length)
            self.rfile.readline(2)
        self.rfile.readline(2)
        return bytes(body)

    def _read(self, length: int) -> bytes:
        if not 0 <= length <= MAX_BYTES:
            raise ValueError("it is too long")
        return self.rfile.read(length)

    def log_message(self, format: str, *args: object) -> None:
        pass


def _read_spans(body: bytes, is_json: bool) -> Iterator[TraceSpan]:
    from google.protobuf import json_format, message
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    request = ExportTraceServiceRequest()
    try:
        if is_json:
            json_format.Parse(body, request, ignore_unknown_fields=True)
        else:
            request.ParseFromString(body)
    except (json_format.Error, message.Error) as error:
        raise ValueError(error) from None

    def written(id_: bytes) -> str:
        """OTLP's JSON has ids in hex, which protobuf's reader took for base64."""
        return base64.b64encode(id_).decode().lower() if is_json else id_.hex()

    for resource in request.resource_spans:
        shared = _attributes(resource.resource.attributes)
        for span in (span for scope in resource.scope_spans for span in scope.spans):
            yield TraceSpan(
                written(span.trace_id),
                written(span.span_id),
                span.name,
                span.start_time_unix_nano / 1e9,
                span.end_time_unix_nano / 1e9,
                shared | _attributes(span.attributes),
                has_failed=span.status.code == span.status.STATUS_CODE_ERROR,
            )


def _attributes(pairs: Iterable[Any]) -> dict[str, object]:
    kinds = ((pair, pair.value.WhichOneof("value")) for pair in pairs)
    plain = ("string_value", "bool_value", "int_value", "double_value")
    return {pair.key: getattr(pair.value, kind) for pair, kind in kinds if kind in plain}
