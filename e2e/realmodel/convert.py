"""Convert a SmolLM2 checkpoint to a Q8_0 GGUF file: convert.py CHECKPOINT_DIR OUT.gguf

llama.cpp's own converter is not in its conda package, and needs torch.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float32]
Q8_0 = gguf.GGMLQuantizationType.Q8_0


def read_tensors(path: Path) -> Iterator[tuple[str, Weights]]:
    """Read a safetensors file: a header's length, the JSON header, then the data."""
    data = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:start].tobytes())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}, and only BF16 can be converted.")
        begin, end = entry["data_offsets"]
        # NumPy has no bfloat16, which is the upper half of a float32.
        halves = np.asarray(data[start + begin : start + end]).view("<u2")
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleave(weights: Weights, heads: int) -> Weights:
    """Reorder rows for RoPE: the checkpoint pairs a head's two halves, llama.cpp neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_shape(out: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_quantization_version(gguf.GGML_QUANT_VERSION)
    out.add_context_length(config["max_position_embeddings"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(out: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    out.add_token_merges(tokenizer["model"]["merges"])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)  # The chat template writes it.


def add_tensors(out: gguf.GGUFWriter, config: dict[str, Any], path: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source, weights in read_tensors(path):
        name = names.get_name(source, try_suffixes=[".weight"])
        if name is None:
            sys.exit(f"{source} is not a tensor of a Llama model.")
        if name.endswith("attn_q.weight"):
            weights = interleave(weights, config["num_attention_heads"])
        elif name.endswith("attn_k.weight"):
            weights = interleave(weights, config["num_key_value_heads"])
        if weights.ndim == 1:  # llama.cpp wants norms unquantised.
            out.add_tensor(name, weights)
        else:
            out.add_tensor(name, gguf.quantize(weights, Q8_0), raw_dtype=Q8_0)


def convert(checkpoint: Path, target: Path) -> None:
    config = json.loads((checkpoint / "config.json").read_bytes())
    out = gguf.GGUFWriter(target, "llama")
    add_shape(out, config)
    add_tokenizer(out, config, json.loads((checkpoint / "tokenizer.json").read_bytes()))
    add_tensors(out, config, checkpoint / "model.safetensors")
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
