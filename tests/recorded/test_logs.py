"""Recorded calls with their platform's logs."""

import asyncio
import json
import shutil
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from production import PHONE, PLATFORM_MS, PLATFORMS, SECRET, STARTED, Tool, constructed, keep

import talkover
from talkover.platforms.files import read_logs

each_platform = pytest.mark.parametrize("platform", PLATFORMS)


@pytest.fixture(scope="module")
def calls():
    """The caller opens every other one."""
    return [constructed(n, turns=4 + n, caller_opens=n % 2 == 1) for n in range(4)]


def analyze(folder, **options):
    return talkover.analyze(folder / "calls", out=folder / "out", **options)


def by_name(result, key):
    return {Path(own["path"]).stem: own.get(key) for own in result["calls"]}


def typical_wait(result):
    return result["recorded"]["latency_p50_ms"]["value"]


@each_platform
@pytest.mark.parametrize("forms", [("left", "right"), ("mono", "mono")])
def test_the_log_gives_the_roles_and_the_sound_gives_the_times(calls, tmp_path, platform, forms):
    for n, form in enumerate(forms):
        logged = calls[n].as_logged(np.random.default_rng(n), late_s=0.7)
        keep(calls[n], tmp_path / "calls" / f"{n}.wav", platform, form, logged)
    result = analyze(tmp_path)
    if "mono" in forms:
        assert by_name(result, "agent_speaks") == {"0": "first", "1": "second"}
    else:
        assert by_name(result, "agent_channel") == {"0": "left", "1": "right"}
    assert set(by_name(result, "roles_from").values()) == {"log"}
    figures = result["recorded"]["platform"]
    assert typical_wait(result) == figures["heard_latency_p50_ms"]["value"] == pytest.approx(900, abs=30)
    assert (figures["latency_p50_ms"]["value"], figures["stages_p50_ms"]["llm"]["value"]) == (
        PLATFORM_MS,
        300,
    )
    assert (figures["calls"], figures["endings"]) == ({platform: 2}, {"caller": 2})


@each_platform
def test_tools_and_groups_come_from_the_log_and_nothing_private(cli, calls, tmp_path, platform):
    for n, call in enumerate(calls[:2]):
        tools = [Tool("book", 6.0, 7.5, failed=n == 1), Tool(f"ring_{PHONE}", 9.0, 9.5)]
        own = replace(call, tools=tools, version=n + 1, started=STARTED + timedelta(days=n))
        keep(replace(own, ending="transfer" if n else "caller"), tmp_path / "calls" / f"{n}.wav", platform)

    def outputs(out, *flags):
        done = cli(
            "analyze", tmp_path / "calls", "--out", out, "--by", "date", "--by", "ending", "--details", *flags
        )
        files = (file for file in out.rglob("*") if file.is_file())
        return done.out + done.err + "".join(file.read_text(errors="ignore") for file in files)

    said = outputs(tmp_path / "out", *(() if platform == "livekit" else ("--by", "version")))
    assert (SECRET in said, PHONE[2:] in said) == (False, False)
    assert "platform's own log gives a typical wait of 640 ms" in " ".join(said.split())
    figures = json.loads((tmp_path / "out" / "result.json").read_bytes())["recorded"]
    book = figures["platform"]["tools"]["book"]
    assert (book["calls"], book["errors"], book["p50_ms"]["value"]) == (2, 1, pytest.approx(1500, abs=1))
    assert list(figures["by_date"]) == ["2026-03-02", "2026-03-03"]
    assert platform == "livekit" or [name[-1] for name in figures["by_version"]] == ["1", "2"]
    assert SECRET in outputs(tmp_path / "asked", "--log-words")


LISTS = {
    "calls.json": json.dumps,
    "page.json": lambda logs: json.dumps({"items": logs, "has_more": False}, indent=2),
    "calls.jsonl": lambda logs: "\r\n".join(map(json.dumps, logs)),
}


@pytest.mark.parametrize(("name", "platform"), list(zip(LISTS, PLATFORMS, strict=False)))
def test_a_list_finds_its_recordings_by_their_ids(calls, tmp_path, name, platform):
    for n, call in enumerate(calls[:2]):
        call.write(tmp_path / "calls" / "audio" / f"2026_c0ffee{n}_stereo.wav", "left")
    logs = [PLATFORMS[platform](call, f"c0ffee{n}") for n, call in enumerate(calls[:3])]
    (tmp_path / "calls" / name).write_text(LISTS[name](logs), encoding="utf-8-sig")
    result = analyze(tmp_path)
    assert list(by_name(result, "agent_channel").values()) == ["left", "left"]
    assert [Path(place).name for place in result["logs"]["without_audio"]] == [f"{name} (c0ffee2)"]


WEBHOOKS = {
    "vapi": lambda log: {
        "message": {"type": "end-of-call-report", "artifact": log.pop("artifact"), "call": log}
    },
    "retell": lambda log: {"event": "call_analyzed", "call": log},
    "elevenlabs": lambda log: {"type": "post_call_transcription", "data": log},
}


@pytest.mark.parametrize("platform", WEBHOOKS)
def test_a_webhook_reads_as_its_call(calls, tmp_path, platform):
    log = PLATFORMS[platform](calls[0], "c0ffee")
    (tmp_path / "call.json").write_text(json.dumps(log))
    (tmp_path / "hook.json").write_text(json.dumps(WEBHOOKS[platform](log)))
    [call], [hook] = read_logs(tmp_path / "call.json"), read_logs(tmp_path / "hook.json")
    assert call == hook
    assert call.utterances


def test_each_bad_input_is_counted_and_named_and_the_rest_are_scored(cli, calls, tmp_path):
    folder = tmp_path / "calls"
    for name in ("good", "no-log", "no-audio", "unknown", "cut"):
        keep(calls[0], folder / f"{name}.wav", "retell")
    keep(
        calls[0],
        folder / "another.wav",
        "retell",
        logged=constructed(9, wait_s=3.0, turns=3, caller_opens=True),
    )
    (folder / "no-log.json").unlink()
    (folder / "no-audio.wav").unlink()
    (folder / "unknown.json").write_text(json.dumps({"said": SECRET}))
    (folder / "cut.json").write_text((folder / "cut.json").read_text()[:900])
    done = cli("analyze", folder, "--out", tmp_path / "out")
    result = json.loads((tmp_path / "out" / "result.json").read_bytes())
    assert (result["logs"].pop("used"), len(result["calls"])) == (1, 5)
    assert {
        key: [Path(place).name.split(".")[0] for place in own] for key, own in result["logs"].items()
    } == {
        "without_audio": ["no-audio"],
        "audio_without_log": ["cut", "no-log", "unknown"],
        "of_another_call": ["another"],
        "unknown_layout": ["unknown"],
        "unreadable": ["cut"],
    }
    assert (done.out + done.err).count("Logs: ") == 5
    assert SECRET not in done.out + done.err + json.dumps(result)


def test_the_right_channel_is_not_assumed_where_logs_show_the_left(calls, tmp_path):
    keep(calls[0], tmp_path / "calls" / "logged.wav", "vapi", "left")
    calls[1].write(tmp_path / "calls" / "unlogged.wav", "left")
    assert [Path(failed["id"]).stem for failed in analyze(tmp_path)["failed"]] == ["unlogged"]
    assert analyze(tmp_path, agent_channel="left")["failed"] == []
    [failed] = analyze(tmp_path, agent_channel="right")["failed"]
    assert "its log has the agent on the other side" in failed["reason"]


@pytest.mark.parametrize("form", ["left", "mono"])
def test_a_log_that_is_a_turn_late_leaves_the_side_unknown(calls, tmp_path, form):
    late = calls[0].as_logged(np.random.default_rng(0), late_s=5.0)
    with pytest.raises(talkover.InputError, match="Its log does not fit its sound"):
        talkover.analyze(keep(calls[0], tmp_path / "call.wav", "vapi", form, late), out=tmp_path / "out")


@each_platform
def test_another_calls_log_whose_turns_fall_on_the_other_side_is_refused(tmp_path, platform):
    call = constructed(9, wait_s=1.6, caller_opens=True, agent="m-us", caller="f-gb")
    other = constructed(10, wait_s=2.1, turns=5, agent="f-us", caller="local")
    path = keep(call, tmp_path / "call.wav", platform, "left", other)
    with pytest.raises(talkover.InputError, match="Its log does not fit its sound"):
        talkover.analyze(path, out=tmp_path / "out", agent_channel="auto")


def test_mixes_with_logs_may_lie_among_two_channel_calls(calls, tmp_path):
    for n, form in enumerate(("left", "mono")):
        keep(calls[n], tmp_path / "calls" / f"{n}.wav", "retell", form)
    result = analyze(tmp_path)
    assert (by_name(result, "agent_channel"), result["failed"]) == ({"0": "left", "1": None}, [])
    figures = result["recorded"]
    assert (figures["mixes"], figures["talk_overs_per_min"]["n"], figures["latency_p50_ms"]["n"]) == (1, 1, 9)


def test_a_changed_log_is_measured_again(calls, tmp_path):
    path = keep(calls[0], tmp_path / "calls" / "call.wav", "vapi")
    assert analyze(tmp_path)["recorded"]["platform"]["endings"] == {"caller": 1}
    path.with_suffix(".json").write_text(
        json.dumps(PLATFORMS["vapi"](replace(calls[0], ending="error"), "call"))
    )
    assert analyze(tmp_path)["recorded"]["platform"]["endings"] == {"error": 1}


def test_metadata_may_be_a_folder_of_facts_or_of_logs(calls, tmp_path):
    (tmp_path / "facts").mkdir()
    (tmp_path / "logs").mkdir()
    for n, region in enumerate(("eu", "us")):
        path = keep(calls[n], tmp_path / "calls" / f"call-{n}.wav", "retell", "left")
        shutil.move(path.with_suffix(".json"), tmp_path / "logs")
        (tmp_path / "facts" / f"call-{n}.json").write_text(json.dumps({"customer": {"region": region}}))
    result = analyze(tmp_path, metadata=tmp_path / "facts", by="region", agent_channel="left")
    assert list(result["recorded"]["by_region"]) == ["eu", "us"]
    assert typical_wait(analyze(tmp_path, metadata=tmp_path / "logs")) == pytest.approx(900, abs=30)


@pytest.mark.parametrize(
    "names", [("{n}-caller", "{n}-agent"), ("customer/{n}", "assistant/{n}"), ("{n}/user", "{n}/bot")]
)
def test_a_folder_of_pairs_needs_one_command(calls, tmp_path, names):
    for n, late_s in ((0, 0.0), (1, 2.0)):
        for side, name in enumerate(names):
            (path := tmp_path / "calls" / f"{name.format(n=n)}.wav").parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(path, calls[n].audio[round(side * late_s * calls[n].rate) :, side], calls[n].rate)
    result = analyze(tmp_path)
    assert [call["agent_offset_s"] for call in result["calls"]] == [0.0, 2.0]
    assert result["recorded"]["latency_p90_ms"]["value"] == pytest.approx(900, abs=30)


def test_harper_valleys_pairs_are_lined_up_as_its_transcripts_are(shared, tmp_path):
    corpus = shared / "data" / "harper-valley"
    for call in talkover.analyze(corpus / "audio", out=tmp_path)["calls"]:
        said = json.loads((corpus / "transcript" / f"{Path(call['path']).stem}.json").read_text())
        own = next(s for s in said if s["speaker_role"] == "agent")
        assert call["agent_offset_s"] == pytest.approx((own["offset_ms"] - own["start_ms"]) / 1000, abs=0.3)


def test_livekits_own_report_is_read(tmp_path):
    report = pytest.importorskip("livekit.agents.voice.report")
    from livekit.agents import AgentSession, llm

    async def default_options():  # a session needs a running loop
        return AgentSession().options

    zero, history = STARTED.timestamp(), llm.ChatContext()
    times = {"started_speaking_at": zero + 4, "stopped_speaking_at": zero + 6, "e2e_latency": 0.64}
    history.add_message(role="user", content="Friday.", created_at=zero + 2)
    history.add_message(role="assistant", content="Booked.", created_at=zero + 6, metrics=times)
    history.items.append(
        llm.FunctionCall(call_id="1", name="book", arguments='{"day": 5}', created_at=zero + 3)
    )
    made = report.SessionReport(
        job_id="AJ_1",
        room_id="RM_1",
        room="room",
        options=asyncio.run(default_options()),
        events=[],
        chat_history=history,
        audio_recording_path=Path("audio.ogg"),
        audio_recording_started_at=zero,
    )
    (tmp_path / "report.json").write_text(json.dumps(made.to_dict()))
    [log] = read_logs(tmp_path / "report.json")
    assert log.utterances == [("caller", "Friday.", 1.5, None), ("agent", "Booked.", 4, 6)]
    assert (log.tools[0][:3], log.latencies_ms) == (("book", {"day": 5}, 3), {"total": [640]})


def places(value):
    """Each container in it, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in ((value, key), *places(value[key]))]


@settings(max_examples=60)
@given(
    st.sampled_from(list(PLATFORMS)),
    st.data(),
    st.sampled_from([None, -1, 1e300, 1e12, float("nan"), "", [], {}, [1], True]),
)
def test_any_damage_to_a_log_still_gives_the_right_wait(calls, tmp_path_factory, platform, data, odd):
    log = PLATFORMS[platform](replace(calls[0], tools=[Tool("book", 6, 7)]), "call")
    container, key = (every := places(log))[data.draw(st.integers(0, len(every) - 1))]
    container[key] = odd
    path = calls[0].write((folder := tmp_path_factory.mktemp("damaged")) / "calls" / "call.wav")
    path.with_suffix(".json").write_text(json.dumps(log))
    assert typical_wait(analyze(folder)) == pytest.approx(900, abs=30)
