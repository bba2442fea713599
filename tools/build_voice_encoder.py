"""Rebuild the shipped voice encoder from the weights in the makers' wheel, without torch.

    pip install onnx && pip download --no-deps resemblyzer==0.1.4
    python tools/build_voice_encoder.py Resemblyzer-0.1.4-py3-none-any.whl

The weights are stored as 16-bit floats, and the optimiser's state is left out: 17 MB become 3.
"""

import hashlib
import io
import pickle
import sys
import zipfile
from collections import OrderedDict
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from talkover.audio import voice_encoder

SOURCE = "resemblyzer/pretrained.pt"
SOURCE_SHA256 = "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e"
LAYERS, HIDDEN = 3, 256


class Checkpoint(pickle.Unpickler):
    """Reads torch's old format, in which a tensor names its storage, and the storages come last."""

    def find_class(self, module: str, name: str) -> Any:
        return {"OrderedDict": OrderedDict, "FloatStorage": None, "_rebuild_tensor_v2": lambda *a: a[:3]}[
            name
        ]

    def persistent_load(self, pid: Any) -> Any:
        return pid[2]


def read_weights(data: bytes) -> dict[str, NDArray[np.float32]]:
    file = io.BytesIO(data)
    *_, checkpoint, keys = (Checkpoint(file).load() for _ in range(5))
    stored = {
        key: np.frombuffer(file.read(4 * int.from_bytes(file.read(8), "little")), "<f4") for key in keys
    }
    return {
        name: stored[key][at : at + np.prod(shape)].reshape(shape)
        for name, (key, at, shape) in checkpoint["model_state"].items()
    }


def build(weights: dict[str, NDArray[np.float32]]) -> onnx.ModelProto:
    nodes, constants = [], [numpy_helper.from_array(np.array([axis]), f"axis{axis}") for axis in (0, 1)]

    def constant(name: str, values: NDArray[np.float32]) -> str:
        constants.append(numpy_helper.from_array(values.astype(np.float16), f"{name}_half"))
        nodes.append(helper.make_node("Cast", [f"{name}_half"], [name], to=TensorProto.FLOAT))
        return name

    def gates(name: str) -> NDArray[np.float32]:
        """From torch's order to ONNX's."""
        entry, forget, cell, output = np.split(weights[f"lstm.{name}"], 4)
        return np.concatenate([entry, output, forget, cell])[None]

    for n in range(LAYERS):
        inputs = [
            f"x{n}" if n else "mels",
            constant(f"w{n}", gates(f"weight_ih_l{n}")),
            constant(f"r{n}", gates(f"weight_hh_l{n}")),
            constant(f"b{n}", np.hstack([gates(f"bias_ih_l{n}"), gates(f"bias_hh_l{n}")])),
            "lengths",
        ]
        nodes.append(helper.make_node("LSTM", inputs, [f"y{n}", f"h{n}"], hidden_size=HIDDEN))
        nodes.append(helper.make_node("Squeeze", [f"y{n}", "axis1"], [f"x{n + 1}"]))
    nodes[-1] = helper.make_node("Squeeze", [f"h{LAYERS - 1}", "axis0"], ["last"])
    linear = [constant(part, weights[f"linear.{part}"]) for part in ("weight", "bias")]
    nodes.append(helper.make_node("Gemm", ["last", *linear], ["projected"], transB=1))
    nodes.append(helper.make_node("Relu", ["projected"], ["embeddings"]))
    graph = helper.make_graph(
        nodes,
        "voice_encoder",
        [
            helper.make_tensor_value_info("mels", TensorProto.FLOAT, ["frames", "clips", voice_encoder.MELS]),
            helper.make_tensor_value_info("lengths", TensorProto.INT32, ["clips"]),
        ],
        [helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, ["clips", HIDDEN])],
        constants,
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


if __name__ == "__main__":
    source = zipfile.ZipFile(sys.argv[1]).read(SOURCE) if len(sys.argv) == 2 else sys.exit(__doc__)
    if hashlib.sha256(source).hexdigest() != SOURCE_SHA256:
        sys.exit(f"{sys.argv[1]}: is not Resemblyzer 0.1.4.")
    voice_encoder.WEIGHTS.write_bytes(built := build(read_weights(source)).SerializeToString())
    print(f"Set SHA256 in audio/voice_encoder.py to {hashlib.sha256(built).hexdigest()}")
