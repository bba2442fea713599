import io

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile

# caller   0.5 - 1.5   2.1 - 3.0   (agent 4 - 5)   7.0 - 8.0   9.0 - 9.5
CALLER = [(0.5, 1.5), (2.1, 3.0), (7.0, 8.0), (9.0, 9.5)]


def channel(spans):
    samples = np.zeros(12 * 48_000, np.int16)
    for start, end in spans:
        first, last = round(start * 48_000), round(end * 48_000)
        samples[first:last] = 8000 * np.sin(np.arange(last - first) / 20)
    flac = io.BytesIO()
    soundfile.write(flac, samples, 48_000, format="FLAC")
    marks = [{"start_s": start, "end_s": end, "label": "Normal Turn"} for start, end in spans]
    return {"audio": {"bytes": flac.getvalue()}, **{f"annotation_{who}": marks for who in "abc"}}


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """One call of 12 s. The caller pauses for 0.6 s and for 1 s, and ends two turns."""
    folder = tmp_path_factory.mktemp("dataset")
    row = {"conversation_id": "7"}
    for speaker, spans in ((1, CALLER), (2, [(4.0, 5.0)])):
        row |= {f"speaker_{speaker}_{name}": cell for name, cell in channel(spans).items()}
    pq.write_table(pa.Table.from_pylist([row]), folder / "calls.parquet")
    return folder


@pytest.fixture(scope="session")
def mine(tmp_path_factory):
    """A user's module of detectors."""
    path = tmp_path_factory.mktemp("code") / "my_detectors.py"
    path.write_text(
        """
class Patient:
    def __init__(self, sure_after_s: float = 2.0):
        self.frames, self.sure_after = None, sure_after_s * 50

    def hear(self, frame):
        assert frame.base is None and len(frame) == 320
        self.frames = 0 if abs(frame).max() > 1000 else None if self.frames is None else self.frames + 1
        return min(1, (self.frames or 0) / self.sure_after)


class Says:
    def __init__(self, answer):
        self.answer = float(answer) if answer[0] in "n1" else answer

    def hear(self, frame):
        return self.answer
"""
    )
    return f"detector:{path}"
