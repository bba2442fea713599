"""Inputs with the counts that TurnBench's own scorer gives."""

import json
from pathlib import Path

import numpy as np
import pytest
from material import annotated_row, write_dataset, write_predictions

from talkover.core.gold import gold_events
from talkover.core.labels import Annotation
from talkover.suites.end_of_turn.match import match

VECTORS = Path(__file__).parent / "vectors" / "end-of-turn.jsonl"


@pytest.fixture(scope="module")
def vectors():
    found = [json.loads(line) for line in VECTORS.read_text().splitlines()]
    assert len(found) == 40
    return found


def gold_of(vector):
    marks = vector["annotations"]
    return gold_events(
        {
            s: [[Annotation(*m) for m in marks[f"speaker_{s}_annotation_{who}"]] for who in "abc"]
            for s in (1, 2)
        }
    )


def test_gold_events(vectors):
    for vector in vectors:
        gold = gold_of(vector)
        assert [[s, t] for s in (1, 2) for t in gold[s].eot.positives] == vector["gold"]["turn_ends"]
        assert [[s, *pause] for s in (1, 2) for pause in gold[s].eot.negatives] == vector["gold"]["pauses"]


@pytest.mark.parametrize("task", ["eot", "interruption"])
def test_counts_and_latencies(vectors, task):
    for vector in vectors:
        gold, expected = gold_of(vector), dict(vector["expected"][task])
        both = [match(getattr(gold[s], task), vector["predictions"][f"speaker_{s}"][task]) for s in (1, 2)]
        hits = [(t, hit) for one in both for t, hit in one.hits]
        alarms = [alarm is not None for one in both for _, alarm in one.alarms]
        latencies = sorted((hit - t) * 1000 for t, hit in hits if hit is not None)
        assert latencies == pytest.approx(expected.pop("latencies_ms"), abs=1e-6)
        tp, fp = len(latencies), sum(alarms)
        assert {"tp": tp, "fn": len(hits) - tp, "fp": fp, "tn": len(alarms) - fp} == expected


def test_the_command_pools_them(vectors, tmp_path, cli):
    rows = [annotated_row(v["conversation_id"], v["annotations"]) for v in vectors]
    dataset = write_dataset(tmp_path / "set", rows, {v["conversation_id"]: v["duration_s"] for v in vectors})
    entries = [{"conversation_id": v["conversation_id"], **v["predictions"]} for v in vectors]
    predictions = write_predictions(tmp_path / "p.json", entries)
    done = cli("score", "end-of-turn", "--dataset", dataset, "--predictions", predictions, "--json")
    assert done.code == 0
    result = done.json["end_of_turn"]
    for task in ("eot", "interruption"):
        assert result[task] == {
            k: sum(v["expected"][task][k] for v in vectors) for k in ("tp", "fn", "fp", "tn")
        }
    latencies = [ms for v in vectors for ms in v["expected"]["eot"]["latencies_ms"]]
    assert result["latency_p90_ms"]["value"] == pytest.approx(np.percentile(latencies, 90))
    assert "unknown" in done.json["notes"][0]

    counts = np.array([[v["expected"]["eot"][k] for k in ("tp", "fn", "fp", "tn")] for v in vectors])
    tp, fn, fp, tn = counts[np.random.default_rng(7).integers(0, 40, size=(2000, 40))].sum(axis=1).T
    overall = (tp / (tp + fn) + 1 - fp / (fp + tn)) / 2
    assert result["overall"]["ci95"] == pytest.approx(np.percentile(overall, [2.5, 97.5]))
