"""A Llama of 135M random weights, in eager PyTorch. It saves the model, and then times decoding.

Usage: llama_peer.py FOLDER IDS TOKENS. It prints the ids and their times, as `gpt llama` does.
"""
import json
import pathlib
import statistics
import struct
import sys
import time

import torch
import torch.nn.functional as F

# The sizes of SmolLM-135M.
VOCABULARY, WIDTH, HIDDEN, LAYERS, HEADS, KV_HEADS, HEAD = 49152, 576, 1536, 30, 9, 3, 64
CONFIG = {"model_type": "llama", "vocab_size": VOCABULARY, "hidden_size": WIDTH,
          "intermediate_size": HIDDEN, "num_hidden_layers": LAYERS, "num_attention_heads": HEADS,
          "num_key_value_heads": KV_HEADS, "rms_norm_eps": 1e-5, "tie_word_embeddings": True}
LAYER = {"input_layernorm": [WIDTH], "post_attention_layernorm": [WIDTH],
         "self_attn.q_proj": [WIDTH, WIDTH], "self_attn.k_proj": [KV_HEADS * HEAD, WIDTH],
         "self_attn.v_proj": [KV_HEADS * HEAD, WIDTH], "self_attn.o_proj": [WIDTH, WIDTH],
         "mlp.gate_proj": [HIDDEN, WIDTH], "mlp.up_proj": [HIDDEN, WIDTH],
         "mlp.down_proj": [WIDTH, HIDDEN]}

Weights = dict[str, torch.Tensor]


def random_weights() -> Weights:
    shapes = {"embed_tokens": [VOCABULARY, WIDTH], "norm": [WIDTH]}
    shapes |= {f"layers.{i}.{name}": shape for i in range(LAYERS) for name, shape in LAYER.items()}
    torch.manual_seed(0)
    return {name: 0.04 * torch.randn(shape) if len(shape) == 2 else torch.ones(shape)
            for name, shape in shapes.items()}


def save(weights: Weights, folder: pathlib.Path) -> None:
    entries, end = {}, 0
    for name, weight in weights.items():
        entries[f"model.{name}.weight"] = {"dtype": "F32", "shape": weight.shape,
                                           "data_offsets": [end, end + weight.nbytes]}
        end += weight.nbytes
    header = json.dumps(entries).encode()
    header += b" " * (-len(header) % 8)
    with open(folder / "model.safetensors", "wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        for weight in weights.values():
            file.write(weight.numpy().data)
    (folder / "config.json").write_text(json.dumps(CONFIG))


class Decoder:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.layers = [[weights[f"layers.{i}.{name}"] for name in LAYER] for i in range(LAYERS)]
        self.caches = [[torch.empty(1, KV_HEADS, 0, HEAD)] * 2 for _ in range(LAYERS)]
        self.frequencies = (10000 ** -(torch.arange(0, HEAD, 2) / HEAD)).repeat(2)

    def feed(self, ids: list[int]) -> torch.Tensor:
        past = self.caches[0][0].shape[2]
        angles = torch.arange(past, past + len(ids))[:, None] * self.frequencies
        cos, sin = angles.cos(), angles.sin()

        def heads(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
            return F.linear(x, weight).unflatten(2, (-1, HEAD)).transpose(1, 2)

        def turned(x: torch.Tensor) -> torch.Tensor:
            first, second = x.chunk(2, -1)
            return x * cos + torch.cat([-second, first], -1) * sin

        def normal(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
            return F.rms_norm(x, [WIDTH], weight, 1e-5)

        x = F.embedding(torch.tensor([ids]), self.weights["embed_tokens"])
        for (norm1, norm2, q, k, v, out, gate, up, down), cache in zip(self.layers, self.caches):
            h = normal(x, norm1)
            cache[:] = torch.cat([cache[0], turned(heads(h, k))], 2), torch.cat(
                [cache[1], heads(h, v)], 2)
            mixed = F.scaled_dot_product_attention(turned(heads(h, q)), cache[0], cache[1],
                                                   is_causal=len(ids) > 1, enable_gqa=True)
            x = x + F.linear(mixed.transpose(1, 2).flatten(2), out)
            h = normal(x, norm2)
            x = x + F.linear(F.silu(F.linear(h, gate)) * F.linear(h, up), down)
        return F.linear(normal(x[0, -1], self.weights["norm"]), self.weights["embed_tokens"])


def main(folder: str, prompt: str, tokens: str) -> None:
    weights = random_weights()
    if not pathlib.Path(folder, "config.json").exists():
        save(weights, pathlib.Path(folder))
    decoder, ids = Decoder(weights), [int(word) for word in prompt.split(",")]
    chosen, times = [], []
    with torch.inference_mode():
        for _ in range(int(tokens)):
            start = time.perf_counter()
            ids = [int(decoder.feed(ids).argmax())]
            times.append(1e3 * (time.perf_counter() - start))
            chosen += ids
    print(*chosen, sep=",")
    print(f"first token {times[0]} ms, median {statistics.median(times)} ms, all {sum(times)} ms",
          file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
