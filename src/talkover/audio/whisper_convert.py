"""A Whisper model in the transformers layout, converted for faster-whisper without torch."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file


class _Weights:
    """Copies tensors, named as the transformers library names them, into CTranslate2's layers."""

    def __init__(self, path: Path) -> None:
        self._tensors = {name.removeprefix("model."): value for name, value in load_file(path).items()}

    def __getitem__(self, name: str) -> Any:
        return self._tensors[name]

    def linear(self, spec: Any, *names: str) -> None:
        """Several names make one fused layer. Whisper's key projections have no bias."""
        spec.weight = np.concatenate([self[f"{name}.weight"] for name in names])
        zeros = np.zeros(len(spec.weight) // len(names), spec.weight.dtype)
        spec.bias = np.concatenate([self._tensors.get(f"{name}.bias", zeros) for name in names])

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.weight"], self[f"{name}.bias"]

    def stack(self, spec: Any, side: str) -> None:
        spec.position_encodings.encodings = self[f"{side}.embed_positions.weight"]
        self.norm(spec.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(spec.layer):
            at = f"{side}.layers.{number}"
            self.linear(layer.self_attention.linear[0], *(f"{at}.self_attn.{p}_proj" for p in "qkv"))
            self.linear(layer.self_attention.linear[1], f"{at}.self_attn.out_proj")
            self.norm(layer.self_attention.layer_norm, f"{at}.self_attn_layer_norm")
            self.linear(layer.ffn.linear_0, f"{at}.fc1")
            self.linear(layer.ffn.linear_1, f"{at}.fc2")
            self.norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
            if side == "decoder":
                for linear, parts in zip(layer.attention.linear, (["q"], ["k", "v"], ["out"]), strict=True):
                    self.linear(linear, *(f"{at}.encoder_attn.{p}_proj" for p in parts))
                self.norm(layer.attention.layer_norm, f"{at}.encoder_attn_layer_norm")


def convert(source: Callable[[str], Path], folder: Path) -> None:
    """`source` gives each of the model's files by name."""

    def read(name: str) -> Any:
        return json.loads(source(name).read_bytes())

    shape, generation, tokenizer = map(read, ("config.json", "generation_config.json", "tokenizer.json"))
    weights = _Weights(source("model.safetensors"))
    sizes = (f"{side}_{size}" for side in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    spec = WhisperSpec(*(shape[size] for size in sizes))
    weights.linear(spec.encoder.conv1, "encoder.conv1")
    weights.linear(spec.encoder.conv2, "encoder.conv2")
    weights.stack(spec.encoder, "encoder")
    weights.stack(spec.decoder, "decoder")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    times = [f"<|{step * 0.02:.2f}|>" for step in range(shape["vocab_size"] - len(ids))]
    spec.register_vocabulary(sorted(ids, key=ids.get) + times)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    folder.mkdir(parents=True, exist_ok=True)
    spec.save(str(folder))
    shutil.copyfile(source("tokenizer.json"), folder / "tokenizer.json")
