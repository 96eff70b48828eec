"""Writes SmolLM2-135M-Instruct as a GGUF file for the llama.cpp test: tiny_model.py OUT.gguf

Needs huggingface_hub, gguf and numpy, and no PyTorch.
"""
import json
import sys
from pathlib import Path

import gguf
import numpy
from huggingface_hub import snapshot_download

folder = Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"]))
writer = gguf.GGUFWriter(sys.argv[1], "llama")


def load(name):
    return json.loads((folder / f"{name}.json").read_bytes())


config = load("config")
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
writer.add_context_length(config["max_position_embeddings"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

tokenizer = load("tokenizer")
tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
controls = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in controls else gguf.TokenType.NORMAL for token in tokens])
writer.add_add_bos_token(False)
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
with open(folder / "model.safetensors", "rb") as file:
    header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
    data = file.read()
header.pop("__metadata__", None)
for key, entry in header.items():
    # A bfloat16 is the upper half of a float32.
    halves = numpy.frombuffer(data[slice(*entry["data_offsets"])], "<u2")
    tensor = (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])
    if count := heads.get(key.split(".")[-2]):
        # llama.cpp wants each head's two rotary halves interleaved.
        tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
    kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim > 1 else gguf.GGMLQuantizationType.F32
    writer.add_tensor(names.get_name(key, try_suffixes=(".weight",)), gguf.quantize(tensor, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
