"""Set up llama.cpp's server and a tiny chat model, for the test that runs recovery against a real server.

Needs: pip install gguf safetensors huggingface-hub, and llama-server or micromamba on the PATH.
The test looks in the default folder, or in the one that TALKOVER_LLAMA_DIR names.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import platformdirs
import safetensors
from huggingface_hub import hf_hub_download

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def install_server(folder: Path) -> None:
    if shutil.which("llama-server") or (folder / "env/bin/llama-server").exists():
        return
    if not shutil.which("micromamba"):
        sys.exit("Install llama.cpp so that llama-server is on the PATH, or install micromamba.")
    create = ["micromamba", "create", "-y", "-q", "-p", str(folder / "env"), "-c", "conda-forge"]
    subprocess.run([*create, "llama.cpp=*=cpu*"], check=True)


def read(name: str) -> Any:
    return json.loads(Path(hf_hub_download(REPOSITORY, name)).read_bytes())


def convert(path: Path) -> None:
    shape = read("config.json")
    layers, heads, kv_heads = (
        shape[f"num_{name}"] for name in ("hidden_layers", "attention_heads", "key_value_heads")
    )
    draft = path.with_suffix(".part")
    writer = gguf.GGUFWriter(draft, "llama")
    writer.add_block_count(layers)
    writer.add_context_length(shape["max_position_embeddings"])
    writer.add_embedding_length(shape["hidden_size"])
    writer.add_feed_forward_length(shape["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_layer_norm_rms_eps(shape["rms_norm_eps"])
    writer.add_rope_freq_base(shape["rope_theta"])
    add_tokenizer(writer, shape)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    stored = Path(hf_hub_download(REPOSITORY, "model.safetensors")).read_bytes()
    for name, tensor in sorted(safetensors.deserialize(stored)):
        # numpy has no bfloat16, which is the upper half of a float32.
        bits = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
        weights = bits.view(np.float32).reshape(tensor["shape"])
        if count := {"q_proj": heads, "k_proj": kv_heads}.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs, where transformers rotates a head's two halves.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    draft.replace(path)


def add_tokenizer(writer: gguf.GGUFWriter, shape: dict[str, Any]) -> None:
    tokenizer = read("tokenizer.json")
    ids, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(shape["bos_token_id"])
    writer.add_eos_token_id(shape["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read("tokenizer_config.json")["chat_template"])


if __name__ == "__main__":
    default = os.environ.get("TALKOVER_LLAMA_DIR") or platformdirs.user_cache_path("talkover") / "llama"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(default))
    folder = parser.parse_args().folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    install_server(folder)
    if not (folder / "model.gguf").exists():
        convert(folder / "model.gguf")
    print(folder)
