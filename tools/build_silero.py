"""Rebuild the shipped speech detector from the weights in the makers' wheel.

    pip install onnx && pip download --no-deps silero-vad==6.3
    python tools/build_silero.py silero_vad-6.3-py3-none-any.whl

A 32 ms chunk is only four STFT windows, so each convolution over them can be written as one matrix
product over a block of chunks. That gives the same probabilities over three times as fast.
"""

import hashlib
import sys
import zipfile

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from talkover.audio import silero

SOURCE = "silero_vad/data/silero_vad_16k_sequence.onnx"
SOURCE_SHA256 = "b8918bcf4e9e13870dd43a6eda22ab4faaa0afcb22b9c7cd6bc85900d30cffca"
BINS = 129


def as_matrix(kernel: NDArray[np.float32], steps: int, stride: int) -> NDArray[np.float32]:
    """A convolution of width 3 and padding 1, as a matrix from (step, channel) to (step, channel)."""
    outputs, inputs, _ = kernel.shape
    centres = range(0, steps, stride)
    matrix = np.zeros((steps, inputs, len(centres), outputs), np.float32)
    for column, centre in enumerate(centres):
        for tap in range(3):
            if 0 <= (step := centre + tap - 1) < steps:
                matrix[step, :, column, :] = kernel[:, :, tap].T
    return matrix.reshape(steps * inputs, -1)


def folded(basis: NDArray[np.float32], sign: int) -> NDArray[np.float32]:
    """A basis that is mirrored about its middle needs only the sums, or differences, across it."""
    ahead, behind = basis[:, 128:], basis[:, 128:0:-1]
    assert np.allclose(ahead, sign * behind, atol=1e-6)
    assert not basis[:, 0].any()
    return (ahead * np.r_[0.5, np.ones(127)]).T.astype(np.float32)  # the middle is summed with itself


def build(source: onnx.ModelProto) -> onnx.ModelProto:
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in source.graph.initializer}
    nodes, constants = [], []

    def op(kind: str, *inputs: str | NDArray[np.generic], **attributes: object) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                constants.append(numpy_helper.from_array(value, f"constant{len(constants)}"))
            names.append(value if isinstance(value, str) else constants[-1].name)
        nodes.append(helper.make_node(kind, names, [f"value{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def reshape(value: str, *shape: int) -> str:
        return op("Reshape", value, np.array(shape, np.int64))

    basis = weights["stft.forward_basis_buffer"][:, 0]
    real = op("MatMul", reshape("sums", -1, 128), folded(basis[:BINS], 1))
    imaginary = op("MatMul", reshape("differences", -1, 128), folded(basis[BINS:], -1))
    x = reshape(op("Sqrt", op("Add", op("Mul", real, real), op("Mul", imaginary, imaginary))), -1, 4 * BINS)
    for layer, (steps, stride) in enumerate([(4, 1), (4, 2), (2, 2), (1, 1)]):
        matrix = as_matrix(weights[f"encoder.{layer}.weight"], steps, stride)
        bias = np.tile(weights[f"encoder.{layer}.bias"], len(range(0, steps, stride)))
        if layer:
            x = op("Relu", op("Gemm", x, matrix, bias))
            continue
        halves = []  # each half of the largest layer's output sees only three of the four steps
        for first, columns in ((0, slice(256)), (BINS, slice(256, None))):
            seen = op("Slice", x, *(np.array([n], np.int64) for n in (first, first + 3 * BINS, 1)))
            halves.append(
                op("Relu", op("Gemm", seen, matrix[first : first + 3 * BINS, columns], bias[columns]))
            )
        x = op("Concat", *halves, axis=1)
    lstm = [weights[f"onnx::LSTM_{number}"] for number in (209, 210, 211)]
    x = op("LSTM", reshape(x, -1, 1, 128), *lstm, "", "h", "c", hidden_size=128)
    nodes[-1].output.extend(["next_h", "next_c"])
    x = op("Gemm", op("Relu", reshape(x, -1, 128)), weights["output.weight"][0], weights["output.bias"])
    reshape(op("Sigmoid", x), -1)
    nodes[-1].output[0] = "probabilities"

    def port(name: str, *shape: int | str) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

    inputs = [port(name, "chunks", 4, 128) for name in ("sums", "differences")] + [
        port(name, 1, 1, 128) for name in "hc"
    ]
    outputs = [port("probabilities", "chunks"), port("next_h", 1, 1, 128), port("next_c", 1, 1, 128)]
    graph = helper.make_graph(nodes, "silero-vad-6.3", inputs, outputs, constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 16)], ir_version=8)


def largest_difference(original: bytes) -> float:
    """Between the makers' graph and the shipped one, on the local agent's speech."""
    import soundfile

    from talkover.audio.pcm import resample, to_float

    clips = sorted((silero.WEIGHTS.parents[2] / "agents" / "data").glob("*.ogg"))
    speech = resample(np.concatenate([soundfile.read(c, dtype="int16")[0] for c in clips]), 24_000, 16_000)
    speech = speech[: len(speech) // 512 * 512]
    chunks = np.lib.stride_tricks.sliding_window_view(np.pad(to_float(speech), (64, 0)), 576)[::512]
    state = np.zeros((1, 1, 128), np.float32)
    feed = {"input": chunks.copy(), "h": state, "c": state}
    theirs = onnxruntime.InferenceSession(original).run(None, feed)[0]
    return float(np.abs(theirs - silero.probabilities(speech, 1 / 32768)).max())


def main(wheel: str) -> None:
    original = zipfile.ZipFile(wheel).read(SOURCE)
    if hashlib.sha256(original).hexdigest() != SOURCE_SHA256:
        sys.exit(f"{wheel}: these are not the weights of silero-vad 6.3.")
    built = build(onnx.load_from_string(original)).SerializeToString()
    silero.WEIGHTS.write_bytes(built)
    print(f"{silero.WEIGHTS.name}: SHA-256 {hashlib.sha256(built).hexdigest()} (pin it in audio/silero.py)")
    print(f"largest difference from the makers' graph: {largest_difference(original):.1e}")


if __name__ == "__main__":
    main(sys.argv[1])
