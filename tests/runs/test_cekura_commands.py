"""Cekura's command lines, on files written here in its layout."""

import hashlib
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from hub_server import hub_server
from material import dataset_row, moments, silence, speech, wav, write_dataset
from scripted_agents import Programmed

import talkover
from talkover.runs.providers import cekura_agent

LINES = {"Tell me more.": 1.0, "Hold on.": 0.9}


def clip(text):
    return np.concatenate([silence(0.1, 24_000), speech(LINES[text], 24_000, skip=4), silence(0.1, 24_000)])


@pytest.fixture
def published(tmp_path):
    audio = np.concatenate([silence(0.5), speech(1.0), silence(1)])
    folder = write_dataset(
        tmp_path / "set", [dataset_row(i, [(0.5, 1.5, "Normal Turn")], audio=audio) for i in ("8011", "8021")]
    )
    (renders := folder / "interruption-clips/renders/elevenlabs").mkdir(parents=True)
    for text in LINES:
        line = {"renderer": "elevenlabs", "model": "eleven_turbo_v2_5", "voice": "f-us", "text": text}
        key, data = (
            hashlib.sha256("\n".join(line.values()).encode()).hexdigest()[:24],
            wav(clip(text), 24_000),
        )
        facts = {
            "sample_rate": 24_000,
            "samples": len(clip(text)),
            "sha256": hashlib.sha256(data).hexdigest(),
        }
        (renders / f"{key}.wav").write_bytes(data)
        (renders / f"{key}.json").write_text(json.dumps(line | facts | {"file": f"{key}.wav"}))
    items = [
        {"id": "c", "speaker": "caller", "text": "Tell me more."},
        {"id": "a", "speaker": "agent", "text": "Gladly."},
        {
            "id": "x",
            "speaker": "caller",
            "text": "Hold on.",
            "kind": "barge_in",
            "into": "a",
            "offset_s": 0.6,
        },
    ]
    spec = {"schema_version": 2, "id": "NB-1", "conversation_id": "821", "title": "t", "items": items}
    (folder / "specs").mkdir()
    (folder / "specs/nb-1.json").write_text(
        json.dumps(spec | {"pairings": [{"caller": "f-us", "agent": "m-us"}]})
    )
    return folder


def test_its_two_live_commands_reach_a_provider(cli, published, tmp_path):
    serve = [
        sys.executable,
        "-m",
        "talkover",
        "serve",
        "--protocol",
        "openai",
        "--port",
        "0",
        "-o",
        "reply_s=3",
    ]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            there = (
                "-o",
                "url=" + re.search(r"ws://127\.0\.0\.1:\d+", server.stderr.readline())[0],
                "--json",
            )
            first = cli(
                "run",
                "--dataset",
                published,
                "--model",
                "s2s:openai-realtime",
                *("--limit", 1, "--workers", 2, "--config", "model=gpt-realtime-2.1-mini"),
                *("--config", "turn_detection=semantic_vad"),
                *there,
                cwd=tmp_path,
            )
            files = ("--specs", published / "specs", "--cache-dir", published / "interruption-clips/renders")
            who = ("--split", "dev", "--caller-voice", "f-us", "--provider", "openai-realtime")
            second = cli("s2s", "t2-run", *files, *who, "--out", tmp_path / "t2", *there)
        finally:
            server.terminate()
    assert (first.code, first.json["agent"], first.json["end_of_turn"]["calls"]) == (
        0,
        "openai:gpt-realtime-2.1-mini",
        1,
    )
    assert ("interruptions" in first.json, second.json["failed"]) == (False, [])
    (event,) = json.loads((tmp_path / "t2/t2-events.json").read_text())["events"]
    assert (event["conversation_id"], event["nominal_offset_s"], event["stage"]) == ("8211", 1.0, "injected")


def test_a_dataset_folder_gives_both_tests_and_its_clips_go_out_sample_for_sample(published, tmp_path):
    heard = []

    class Listening(Programmed):
        input_rate = 24_000

        async def hear(self, frame, played_s):
            heard.append(frame.tobytes())
            await super().hear(frame, played_s)

    result = talkover.run(Listening, options={"reply_s": 5.0}, dataset=published, out=tmp_path / "run")
    assert (result["end_of_turn"]["calls"], "cekura-schedule" in result["signature"]) == (2, True)
    assert all(clip(text).tobytes() in b"".join(heard) for text in LINES)
    # From the clip's first sample, so its 100 ms of silence count.
    assert [m["stop_ms"] for m in moments(tmp_path / "run", "cut_in")] == [pytest.approx(400, abs=3)]


def test_a_missing_clip_is_named_before_any_call(published, tmp_path):
    next(published.rglob("4d4fe4462b81c8a5a1844f2b.wav")).unlink()
    with pytest.raises(talkover.InputError, match=r"nb-1\.json.*Hold on"):
        talkover.run("local", dataset=published, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_hub_id_is_fetched_at_its_revision_and_then_needs_no_hub(cli, published, tmp_path):
    pytest.importorskip("huggingface_hub")

    def run(dataset, out):
        flags = ("--agent", "local", "--dataset", dataset, "--out", tmp_path / out, "--json")
        return cli("run", *flags, env=os.environ | {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path / "hub")})

    with hub_server("owner/bench", "v1", published) as url:
        fetched, wrong = run("owner/bench@v1", "fetched"), run("owner/bench@v2", "wrong")
    assert (wrong.code, "RevisionNotFound" in wrong.err) == (2, True)
    own, cached = run(published, "own"), run("owner/bench@v1", "cached")
    for part in ("end_of_turn", "interruptions"):
        assert fetched.json[part] == cached.json[part] == own.json[part]


@pytest.mark.parametrize(
    ("name", "config", "agent", "options"),
    [
        ("s2s:grok-realtime", {"model": "g", "turn_detection": "server_vad"}, "grok:g", {"voice": "eve"}),
        (
            "s2s:gemini-live-thinking",
            {"voice": "null"},
            "gemini:gemini-3.8-live-extended-thinking",
            {"voice": "Kore", "thinking": "high"},
        ),
        ("s2s:deepgram-voice-agent", {"voice": '"v"'}, "deepgram:gpt-4o-mini", {"voice": "v"}),
        ("s2s:elevenlabs-agents", {}, "elevenlabs:agent_1", {"brief": True}),
        (
            "s2s:openai-realtime",
            {"silence_duration_ms": "300"},
            "openai:gpt-realtime-2.1",
            {"voice": "marin", "silence_ms": "300"},
        ),
        ("cascade_flux", {"eot_threshold": "0.8"}, "flux", {"threshold": "0.8"}),
    ],
)
def test_its_names_and_settings_become_ours(monkeypatch, name, config, agent, options):
    monkeypatch.setenv("ELEVENLABS_AGENT_ID", "agent_1")
    assert cekura_agent(name, config) == (agent, options)


def test_a_plan_needs_no_provider_and_keys_come_from_the_named_file(cli, published, tmp_path):
    files = ("--specs", published / "specs", "--cache-dir", published / "interruption-clips/renders")
    assert cli("s2s", "t2-run", *files, "--plan-only", "--out", tmp_path / "plan.json").code == 0
    assert json.loads((tmp_path / "plan.json").read_text())["ids"] == ["8211"]
    (tmp_path / "keys").write_text("A_KEY=from-the-file")
    (tmp_path / "needs_key.py").write_text(
        "import os\ndef make(): raise ValueError(len(os.environ['A_KEY']))"
    )
    who = ("--provider", "python:needs_key:make", "--turn-detection", "server_vad", "--env", "keys")
    assert "ValueError: 13" in cli("s2s", "t2-run", *files, *who, cwd=tmp_path).err
