import numpy as np
import pytest
from released_surface import breaks, key_paths, snapshot

from talkover.agents.standins import SIDES
from talkover.calls.sample_rate import SampleRateCheck
from talkover.runs.health import line_notes


def likely_rate(declared, true, chunk_s=0.02, jitter_s=0.004):
    pace, rng = SampleRateCheck(), np.random.default_rng(0)
    told = (
        pace.add(round(true * chunk_s), declared, n * chunk_s + rng.random() * jitter_s) for n in range(200)
    )
    return [rate for rate in told if rate]


@pytest.mark.parametrize(
    ("declared", "true", "told"),
    [(16_000, 24_000, [24_000]), (16_000, 8_000, [8_000]), (24_000, 24_000, []), (24_000, 90_000, [])],
)
def test_a_steady_stream_at_another_rate_is_told_once(declared, true, told):
    assert likely_rate(declared, true) == likely_rate(declared, true, chunk_s=0.1) == told


def score(open_calls, latency_s, late_sends=0):
    moments = [
        {"kind": "turn_end", "at_s": 10 * n, "latency_ms": 1000 * latency_s + 10 * n} for n in range(5)
    ]
    return {"moments": moments, "line": {"late_sends": late_sends, "open_calls": [[0, open_calls]]}}


def test_latency_that_rises_with_load_is_noted():
    (note,) = line_notes([score(1, 0.5), score(8, 1.2), score(8, 1.3)])
    assert "520 ms with up to 4" in note
    assert list(line_notes([score(1, 0.5), score(8, 0.5), score(8, 0.55)])) == []


def test_a_busy_machine_is_noted():
    (note,) = line_notes([score(1, 0.5, late_sends=3), score(1, 0.5)])
    assert "in 1 of 2 calls" in note


def test_calibrate_measures_every_socket_protocol(cli):
    """Whether the errors are on target is for the machine to say, and not for a test."""
    done = cli("calibrate", "--protocol", ",".join(SIDES), "--seconds", 6, "--max-calls", 2, "--json")
    measured = done.json["calibration"]
    lost = [failure for failure in done.json["failed"] if "stretches of speech" not in failure["reason"]]
    assert (lost, len(measured["protocols"]) >= 7, measured["capacity"][0]["calls"]) == ([], True, 2)
    for errors in measured["protocols"].values():
        assert errors["reply"]["n"] == 3
        assert errors["reply"]["median_ms"] > -10  # load can only make it later
    one_protocol = measured | {"protocols": {"pcm": errors}}
    assert breaks(snapshot("keys-calibration"), key_paths(done.json | {"calibration": one_protocol})) == []


def test_agents_lists_what_each_needs(cli, tmp_path):
    listed = {entry["kind"]: entry for entry in cli("agents", "--json", cwd=tmp_path).json["agents"]}
    assert listed["openai"]["keys"] == ["OPENAI_API_KEY"]
    assert "-o silence_ms" in cli("agents", "local").out
