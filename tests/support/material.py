"""Speech with exact edges, scripts made of it, and datasets."""

import io
import json
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import soundfile
import yaml

from talkover.agents.local import recorded_speech


@cache
def speech(seconds, rate=16_000, skip=0):
    """Real speech with its quiet parts taken out, so that it is loud from its first sample to its last."""
    frames = np.concatenate(recorded_speech(rate)[1][skip:])
    frames = frames[: len(frames) // (rate // 100) * (rate // 100)].reshape(-1, rate // 100)
    loud = frames[np.sqrt((frames.astype(float) ** 2).mean(axis=1)) > 400]
    return np.resize(loud.ravel(), round(seconds * rate))


def sentence(seconds, skip=0):
    """Likewise, but it rises and dies away, as speech does that nothing has cut."""
    samples = speech(seconds, skip=skip)
    return (samples * np.minimum(1, np.minimum(at := np.arange(len(samples)), at[::-1]) / 1600) ** 2).astype(
        np.int16
    )


def silence(seconds, rate=16_000):
    return np.zeros(round(seconds * rate), np.int16)


def write_script(folder, items, name="script", **keys):
    """An item's `say` lists seconds of speech and of pause in turn, and becomes a recording."""
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    for number, item in enumerate(items):
        item = dict(item)
        if lengths := item.pop("say", None):
            parts = [silence(s) if i % 2 else speech(s, skip=4) for i, s in enumerate(lengths)]
            item["audio"] = f"{name}-{number}.wav"
            soundfile.write(folder / item["audio"], np.concatenate(parts), 16_000)
        written.append(item)
    (folder / f"{name}.yaml").write_text(yaml.safe_dump({"items": written, **keys}))
    return folder / f"{name}.yaml"


ANSWER = {"agent": "An answer."}


def wav(samples, rate=16_000):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, format="WAV")
    return buffer.getvalue()


def dataset_row(id_, caller, other=(), audio=None):
    """`caller` and `other` are lists of (start, end, label), which all three annotators give."""
    marks = {f"speaker_{s}_annotation_{who}": own for s, own in ((1, caller), (2, other)) for who in "abc"}
    return annotated_row(id_, marks, audio)


def annotated_row(id_, marks, audio=None):
    track = {"bytes": wav(silence(0.1) if audio is None else audio), "path": "call.wav"}
    lists = {
        column: [{"start_s": float(a), "end_s": float(b), "label": label, "text": ""} for a, b, label in own]
        for column, own in marks.items()
    }
    return {"conversation_id": id_, "speaker_1_audio": track, "speaker_2_audio": track, **lists}


def write_dataset(folder, rows, durations=None):
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), folder / "calls-00000-of-00001.parquet", row_group_size=3)
    if durations:
        (folder / "durations.json").write_text(json.dumps({"durations": durations}))
    return folder


def prediction(id_, eot=(), interruption=()):
    nothing = {"eot": [], "interruption": []}
    own = {"eot": list(eot), "interruption": list(interruption)}
    return {"conversation_id": id_, "speaker_1": own, "speaker_2": nothing}


def write_predictions(path, entries):
    path.write_text(json.dumps({"schema_version": 1, "predictions": entries}))
    return path


def moments(run, *kinds):
    files = sorted(run.glob("calls/*/moments.json"))
    return [m for file in files for m in json.loads(file.read_text())["moments"] if m["kind"] in kinds]
