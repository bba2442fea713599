"""Rescoring 30 hours of annotations, and ten times the events a call: python benchmarks/rescoring.py

The audio columns hold 600 MB of noise that is no audio file, so any attempt to decode them would fail.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from measuring import TALKOVER, cost, exit_status, hold

# isort: split
from material import annotated_row, write_predictions

CALLS, CALL_S = 150, 720
LABELS = ["Normal Turn"] * 6 + ["Continuer Backchannel"] * 3 + ["Floor-taking Competitive Interruption"]


def write_set(folder: Path, call_s: int) -> int:
    """An event starts about every 3 s, as in conversation. Gives their number over all annotators."""
    rng, entries, writer, events = np.random.default_rng(0), [], None, 0
    folder.mkdir()
    for number in range(CALLS):
        starts = np.sort(rng.uniform(1, call_s - 10, call_s // 3))
        true = np.stack([starts, starts + rng.uniform(0.6, 4, len(starts))], axis=1)
        speakers, labels = rng.integers(1, 3, len(starts)), rng.choice(LABELS, len(starts))
        marks = {}
        for s in (1, 2):
            for who in "abc":
                times = (true + rng.normal(0, 0.06, true.shape))[speakers == s].round(2)
                marks[f"speaker_{s}_annotation_{who}"] = [
                    (*t, str(label)) for t, label in zip(times, labels[speakers == s], strict=True)
                ]
        audio = {f"speaker_{s}_audio": {"bytes": rng.bytes(2_000_000), "path": ""} for s in (1, 2)}
        table = pa.Table.from_pylist([annotated_row(str(number), marks) | audio])
        writer = writer or pq.ParquetWriter(folder / "calls.parquet", table.schema)
        writer.write_table(table)
        own = {
            s: {"eot": np.unique(true[speakers == s, 1] + 0.4).tolist(), "interruption": []} for s in (1, 2)
        }
        entries.append({"conversation_id": str(number), "speaker_1": own[1], "speaker_2": own[2]})
        events += 3 * len(starts)
    writer.close()
    (folder / "durations.json").write_text(json.dumps({"durations": {str(n): call_s for n in range(CALLS)}}))
    write_predictions(folder / "predictions.json", entries)
    return events


def rescore(call_s: int) -> tuple[int, object]:
    with tempfile.TemporaryDirectory() as name:
        events = write_set(folder := Path(name, "set"), call_s)
        flags = ("--dataset", folder, "--predictions", folder / "predictions.json")
        return events, cost(*TALKOVER, "score", "end-of-turn", *flags)


events, spent = rescore(CALL_S)
hold(f"{CALLS * CALL_S // 3600} hours, {events:,} annotations: seconds", spent.wall_s, at_most=3)
hold("  MB", spent.peak_mb, at_most=300)
hold("ten times the events a call: times as long", rescore(10 * CALL_S)[1].wall_s / spent.wall_s, at_most=11)
sys.exit(exit_status())
