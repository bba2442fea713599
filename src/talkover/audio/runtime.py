"""Opening a model on onnxruntime."""

import os
from typing import Any


def open_model(weights: bytes | str, threads: int = 1) -> Any:
    """One thread is deterministic, and leaves the other cores to live calls. 0 uses every core."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read on import; it reports home by default
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # errors only
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
