"""`--traces`, with OpenTelemetry's own SDK as the sender."""

import gzip
import json
import socket
import threading
import time
import urllib.error
import urllib.request

import pytest
from clerk_agent import clerk, run, value
from material import moments

import talkover
from talkover.runs import afterwards
from talkover.runs.trace_receiver import MAX_BYTES, Receiver

sdk = pytest.importorskip("opentelemetry.sdk.trace", reason="needs the pipecat-example extra")
export = pytest.importorskip("opentelemetry.sdk.trace.export")
otlp = pytest.importorskip("opentelemetry.exporter.otlp.proto.http.trace_exporter")


@pytest.fixture
def port(monkeypatch):
    monkeypatch.setattr(afterwards, "TRACE_WAIT_S", 1.0)
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def traced(port, days, *, is_whole=True, is_ours=True, delay_s=0):
    """A clerk that sends no events, and books those days in its trace."""

    class Traced(clerk(shows_tools=False, commits=False)):
        async def close(self):
            provider = sdk.TracerProvider()
            exporter = otlp.OTLPSpanExporter(f"http://127.0.0.1:{port}/v1/traces")
            provider.add_span_processor(export.SimpleSpanProcessor(exporter))
            began, id_ = time.time_ns(), self.briefing.call_id if is_ours else "0" * 32

            def span(name, start_s, end_s, attributes):
                attributes["conversation.id"] = id_
                made = provider.get_tracer("t").start_span(
                    name, attributes=attributes, start_time=began + start_s * 10**9
                )
                made.end(began + end_s * 10**9)

            def book(day):
                arguments = json.dumps({"day": day})
                span(
                    "execute_tool",
                    1,
                    2,
                    {"gen_ai.tool.name": "book", "gen_ai.tool.call.arguments": arguments},
                )

            for day in days:
                threading.Timer(delay_s, book, [day]).start()
            if is_whole:
                span("conversation", 0, round(self.now), {})

    return Traced


@pytest.mark.parametrize(
    ("days", "failure"), [(["Friday"], None), (["Monday"], "wrong_argument"), (["Friday"] * 2, "twice")]
)
def test_a_traces_tools_are_judged(tmp_path, port, days, failure):
    result = run(tmp_path, traced(port, days), traces=port)
    assert ([m["failure"] for m in moments(tmp_path / "run", "deed")], result["incomplete"]) == (
        [failure],
        [],
    )


@pytest.mark.parametrize(("how", "problem"), [({"is_whole": False}, "late"), ({"is_ours": False}, "missing")])
def test_a_trace_that_is_not_all_there_passes_no_call_and_fails_none(tmp_path, port, how, problem):
    result = run(tmp_path, traced(port, ["Friday"], **how), traces=port)
    assert (result["failed"], value(result, "conversation.success_rate")) == ([], None)
    assert result["tools"]["bad_events"][problem] == 1


def test_a_tools_span_may_come_after_the_calls_own(tmp_path, port):
    run(tmp_path, traced(port, ["Friday"] * 2, delay_s=0.5), traces=port)
    assert [m["failure"] for m in moments(tmp_path / "run", "deed")] == ["twice"]


def test_a_port_in_use_is_named_before_any_call(tmp_path, port):
    with socket.create_server(("127.0.0.1", port)), pytest.raises(talkover.InputError, match="another port"):
        run(tmp_path, clerk(), traces=port)


def post(port, body, **headers):
    headers = {name.replace("_", "-"): text for name, text in headers.items()}
    try:
        return urllib.request.urlopen(
            urllib.request.Request(f"http://127.0.0.1:{port}/v1/traces", body, headers)
        ).status
    except urllib.error.HTTPError as error:
        return error.code


def test_json_is_read_and_junk_is_counted(port):
    span = {"traceId": "ab" * 16, "spanId": "cd" * 8, "name": "x", "endTimeUnixNano": "2000000000"}
    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).encode()
    with Receiver().listening(("127.0.0.1", port)) as receiver:
        assert (
            post(port, gzip.compress(body), Content_Type="application/json", Content_Encoding="gzip") == 200
        )
        assert post(port, b"\xff" * 9) == post(port, b"[" * 10**5, Content_Type="application/json") == 400
        assert post(port, gzip.compress(bytes(2 * MAX_BYTES)), Content_Encoding="gzip") == 400
    assert ([span.end for span in receiver.spans_of("ab" * 16)], receiver.malformed) == ([2.0], 3)
