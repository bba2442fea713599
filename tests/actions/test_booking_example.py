"""The booking desk on real LiveKit and real Pipecat, in real time. The truth is the bug that is planted."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import peers
import pytest
from material import moments

from talkover.audio.whisper_files import is_on_disk

pytest.importorskip("pipecat", reason="needs the pipecat-example extra")
pytest.importorskip("livekit.agents", reason="needs the livekit-agent extra")
MODEL, TRACES = "openai/whisper-tiny", 4318
BOT = f"ws://127.0.0.1:{peers.BOT}"
STATE = f"python:{peers.EXAMPLES / 'booking_desk.py'}:state"
LIVEKIT = f"livekit-agent:{peers.EXAMPLES / 'booking_livekit.py'}"
CASES = {
    "twice": (LIVEKIT, "-o", "env.BUG=twice", "-o", "env.TOOL_SECS=1"),
    "said_not_done": (f"pipecat:{BOT}/pipecat?bug=no_book&tool_secs=1",),
    "wrong_argument": (f"twilio:{BOT}/ws?bug=wrong_day&tool_secs=1", "--traces", TRACES),
}


@pytest.mark.real_bot
@pytest.mark.skipif(not is_on_disk(MODEL), reason=f"needs {MODEL}")
def test_each_source_of_events_shows_a_planted_bug(tmp_path, monkeypatch):
    monkeypatch.setenv("BOOKING_RECORDS", str(tmp_path / "records"))
    script = tmp_path / "booking.yaml"
    script.write_text((peers.EXAMPLES / script.name).read_text() + "state: {bookings: [$day]}\nprobes: off\n")

    def run(name):
        flags = ("--agent", *CASES[name], "--scripts", script, "--state", STATE, "--out", tmp_path / name)
        command = [sys.executable, "-m", "talkover", "run", *map(str, flags), "--json"]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)

    bot = [sys.executable, peers.EXAMPLES / "booking_pipecat.py", "--port", peers.BOT]
    bot += ["--traces", f"http://127.0.0.1:{TRACES}/v1/traces"]
    try:
        with (
            peers.only_loopback(),
            peers.running(bot, peers.BOT, tmp_path / "bot.log"),
            ThreadPoolExecutor() as pool,
        ):
            results = dict(zip(CASES, pool.map(run, CASES), strict=True))
    except peers.Unavailable as reason:
        pytest.skip(str(reason))
    for name, result in results.items():
        assert [m["failure"] for m in moments(tmp_path / name, "deed")] == [name, "wrong_state"]
        assert all(
            result["stages"][stage]["p50_ms"] for stage in ("endpointing", "stt", "llm", "tool", "tts")
        )
