"""Texts as vectors, from all-MiniLM-L6-v2 (Apache-2.0) with a change that tools/train_meaning.py trained."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from talkover.audio.runtime import open_model
from talkover.core.errors import InputError, missing_extra
from talkover.core.hub import model_file

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = ("onnx/model.onnx", "tokenizer.json")
_CHANGE = Path(__file__).parent / "data" / "meaning.npz"
_MAX_TOKENS = 128  # of a text's end
_NEEDED_FOR = "Choosing answers by meaning"


class Encoder:
    def __init__(self, session: Any, tokenizer: Any) -> None:
        self._session, self._tokenizer = session, tokenizer

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of length 1 for each text."""
        rows = []
        for text in texts:
            ids = np.array([self._tokenizer.encode(text.encode(errors="ignore").decode()).ids])
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            row = self._session.run(None, inputs)[0][0].mean(axis=0)
            rows.append(row / np.linalg.norm(row))
        return np.array(rows, np.float32)


@cache
def load_encoder(folder: str | None = None) -> Encoder:
    """From a copy of the model's repository, or else downloaded once. Raises InputError."""
    try:
        import onnx
        from tokenizers import Tokenizer
    except ImportError:
        raise missing_extra("transcribe", _NEEDED_FOR) from None
    fix = "Check the connection, or name a copy of it with --meaning-model."
    weights, vocabulary = (
        Path(folder, name).expanduser()
        if folder
        else model_file(MODEL, name, extra="transcribe", needed_for=_NEEDED_FOR, fix=fix)
        for name in FILES
    )
    try:
        tokenizer = Tokenizer.from_file(str(vocabulary))
        _change(model := onnx.load(weights))
    except Exception as error:  # whatever is wrong with the files, the fix is the same
        raise InputError(
            f"{folder or weights}: is no copy of {MODEL} ({type(error).__name__}). "
            f"Download its {' and '.join(FILES)} again."
        ) from None
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS, direction="left")
    return Encoder(open_model(model.SerializeToString()), tokenizer)


def _change(model: Any) -> None:
    """Add to each of its matrices the product of two thin ones."""
    from onnx import numpy_helper

    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    nodes = {node.name: node for node in model.graph.node}
    with np.load(_CHANGE) as change:
        for name in {key.partition(":")[0] for key in change}:
            down, up = (change[f"{name}:{half}"].astype(np.float32) for half in ("down", "up"))
            tensor = tensors[nodes[name].input[1]]
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor) + down @ up, tensor.name))
