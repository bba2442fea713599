"""`pull`, against a mock of each platform that the maker's own SDK reads too."""

import os
import subprocess
import sys
import threading
import time
from dataclasses import replace
from datetime import timedelta

import pytest
from platform_server import ACCOUNT, KEY, KEYS, Kept, Platform, serving
from production import STARTED, Tool, constructed

import talkover
from talkover.platforms import service

NAMES = ("vapi", "retell", "elevenlabs", "twilio")
SINCE = "2026-03-02"


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    call = replace(constructed(0, turns=3), tools=[Tool("book", 6.0, 7.0)])
    audio = call.write(tmp_path_factory.mktemp("audio") / "call.wav").read_bytes()
    return lambda n, hours=None: Kept(
        f"id{n:04}", replace(call, started=STARTED + timedelta(hours=n if hours is None else hours)), audio
    )


@pytest.fixture(params=NAMES)
def platform(request, kept, monkeypatch):
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)
    monkeypatch.setattr(service, "BACK_OFF_S", (0.01,) * 7)
    with serving(Platform(request.param, [kept(n) for n in range(7)], page=3)) as own:
        yield own


def pull(platform, out, **more):
    return talkover.pull(platform.name, out=out, url=platform.url, **more)


def ids(platform):
    return [own.id for own in platform.newest_first()]


def test_it_pages_and_then_fetches_only_what_is_new(platform, kept, tmp_path):
    platform.calls += [kept(90, hours=-30), kept(91, hours=4), kept(92, hours=4), kept(93, hours=4)]
    platform.by_id("id0001").audio, platform.by_id("id0002").is_over = None, False
    first = pull(platform, tmp_path, since=SINCE)
    assert set(first["fetched"]) == set(ids(platform)) - {"id0090", "id0001", "id0002"}
    assert (first["no_recording"], first["not_over"], first["failed"]) == (["id0001"], ["id0002"], [])

    platform.by_id("id0002").is_over = True
    platform.calls.append(kept(94))
    assert pull(platform, tmp_path)["fetched"] == ["id0094", "id0002"]
    assert pull(platform, tmp_path)["fetched"] == []
    assert len(platform.downloads) == len(set(platform.downloads)) == 10
    assert (tmp_path / "id0094.wav").read_bytes() == kept(0).audio


def test_no_secret_is_sent_on_or_kept_and_analyze_reads_the_folder(platform, tmp_path):
    pull(platform, tmp_path / "calls", since=SINCE)
    assert "host" in platform.store_headers
    assert not {"authorization", "xi-api-key"} & set(platform.store_headers)
    saved = "".join(file.read_text() for file in (tmp_path / "calls").glob("*.json"))
    assert [secret for secret in (KEY, "signed-", "theirs") if secret in saved] == []

    result = talkover.analyze(tmp_path / "calls", out=tmp_path / "out", by="date")
    assert result["logs"]["used"] == 7
    assert list(result["recorded"]["by_date"]) == ["2026-03-02"]
    assert result["recorded"]["latency_p50_ms"]["value"] == pytest.approx(900, abs=30)


def test_a_rate_limit_is_waited_out(platform, tmp_path):
    asked = []

    def limit(_):
        asked.append(time.monotonic())
        return (429, {}, {"Retry-After": "0.3"}) if len(asked) < 3 else None

    platform.intercept = limit
    assert pull(platform, tmp_path, since=SINCE)["fetched"] == ids(platform)
    assert asked[2] - asked[0] >= 0.6


@pytest.mark.parametrize("answer", [(500, {}), (200, b"<html>Sign in</html>")])
def test_a_failed_download_is_named_and_made_up_for(platform, kept, tmp_path, answer):
    platform.calls.append(kept(99))
    platform.intercept = lambda path: answer if path == "/id0000.wav" else None
    assert [failed["id"] for failed in pull(platform, tmp_path, since=SINCE)["failed"]] == ["id0000"]
    platform.intercept = None
    assert pull(platform, tmp_path)["fetched"] == ["id0000"]


def test_a_pull_that_is_killed_loses_nothing(platform, cli, kept, tmp_path):
    is_held, is_killed = threading.Event(), threading.Event()

    def hold(path):
        if path == "/id0002.wav":
            is_held.set()
            is_killed.wait(60)

    platform.intercept = hold
    flags = ["pull", platform.name, "--out", tmp_path, "--url", platform.url]
    with subprocess.Popen([sys.executable, "-m", "talkover", *flags, "--since", SINCE]) as process:
        assert is_held.wait(60)
        process.kill()
    is_killed.set()
    done = cli(*flags, "--json")
    assert (done.code, len(done.json["fetched"]) + done.json["had"]) == (0, 7)
    assert "id0002" in done.json["fetched"]
    assert {file.read_bytes() for file in tmp_path.glob("*.wav")} == {kept(0).audio}


def test_a_list_that_breaks_off_is_incomplete(platform, cli, tmp_path):
    platform.intercept = lambda _: (200, {"other": "layout"})
    done = cli("pull", platform.name, "--out", tmp_path, "--url", platform.url, "--since", "7d")
    assert (done.code, "could not be read" in done.out) == (3, True)


@pytest.mark.parametrize("platform", ["vapi"], indirect=True)
def test_wrong_use(platform, tmp_path, monkeypatch):
    for more, cause in (({}, "Add --since"), ({"since": "Tuesday"}, "Give a date")):
        with pytest.raises(talkover.InputError, match=cause):
            pull(platform, tmp_path, **more)
    monkeypatch.setitem(os.environ, "VAPI_API_KEY", "wrong")
    with pytest.raises(talkover.InputError, match=r"refused the key\. Check VAPI_API_KEY"):
        pull(platform, tmp_path, since=SINCE)
    monkeypatch.delenv("VAPI_API_KEY")
    with pytest.raises(talkover.InputError, match="needs VAPI_API_KEY"):
        pull(platform, tmp_path, since=SINCE)


@pytest.mark.parametrize("platform", ["vapi"], indirect=True)
def test_an_id_cannot_lead_out_of_the_folder(platform, tmp_path):
    platform.calls[0].id, platform.calls[0].audio = "../out", None
    platform.intercept = lambda path: (404, {}) if "out" in path else None
    assert pull(platform, tmp_path / "calls", since=SINCE)["no_recording"] == ["../out"]
    assert [path.name for path in tmp_path.iterdir()] == ["calls"]


def vapi_sdk(url):
    client = pytest.importorskip("vapi").Vapi(token=KEY, base_url=url)
    calls = client.calls.list(created_at_ge=STARTED, limit=1000)
    artifact = client.calls.get(calls[0].id).artifact
    assert artifact.performance_metrics.turn_latencies[0].turn_latency == 640
    assert (calls[0].ended_reason, artifact.messages[1].seconds_from_start) == ("customer-ended-call", 0.5)
    return [call.id for call in calls]


def retell_sdk(url):
    client = pytest.importorskip("retell").Retell(api_key=KEY, base_url=url)
    since = {"start_timestamp": {"op": "ge", "type": "number", "value": 0}}
    pages = [client.call.list(filter_criteria=since, limit=100)]
    while pages[-1].has_more:
        pages.append(
            client.call.list(filter_criteria=since, limit=100, pagination_key=pages[-1].pagination_key)
        )
    call = client.call.retrieve(pages[0].items[0].call_id)
    type(call).model_validate(call.to_dict())
    assert (call.transcript_object[0].words[0].start, call.latency.e2e.values[0]) == (0.5, 640)
    assert call.recording_multi_channel_url.startswith("http://127.0.0.1")
    return [call.call_id for page in pages for call in page.items]


def elevenlabs_sdk(url):
    client = (
        pytest.importorskip("elevenlabs")
        .ElevenLabs(api_key=KEY, base_url=url)
        .conversational_ai.conversations
    )
    pages = [client.list(call_start_after_unix=0, page_size=100)]
    while pages[-1].has_more:
        pages.append(client.list(call_start_after_unix=0, page_size=100, cursor=pages[-1].next_cursor))
    call = client.get(pages[0].conversations[0].conversation_id)
    assert [tool.tool_name for turn in call.transcript for tool in turn.tool_calls or ()] == ["book"]
    assert call.metadata.termination_reason == "Call ended by remote party"
    assert b"".join(client.audio.get(call.conversation_id)).startswith(b"RIFF")
    return [call.conversation_id for page in pages for call in page.conversations]


def twilio_sdk(url):
    client = pytest.importorskip("twilio.rest").Client(ACCOUNT, KEY)
    client.api.base_url = url
    recordings = client.recordings.list(date_created_after=STARTED, page_size=100)
    assert (recordings[-1].channels, recordings[-1].date_created) == (2, STARTED)
    return [recording.sid for recording in recordings]


def test_the_makers_sdk_reads_the_same_calls(platform, tmp_path):
    sdk = {"vapi": vapi_sdk, "retell": retell_sdk, "elevenlabs": elevenlabs_sdk, "twilio": twilio_sdk}
    assert (
        sdk[platform.name](platform.url) == pull(platform, tmp_path, since=SINCE)["fetched"] == ids(platform)
    )
