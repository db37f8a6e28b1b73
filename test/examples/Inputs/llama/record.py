"""Saves tiny random Llamas with Hugging Face's transformers, and records their greedy decoding.

It needs PyTorch and transformers. The files beside it are from PyTorch 2.10 and transformers 5.17.
"""
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

HERE = Path(__file__).resolve().parent
PROMPT_LENGTH = 60
TOKENS = 75  # With the prompt, these outgrow a cache of 128 positions.


def save_random(folder: Path, dtype: Any, shard_size: str, **settings: Any) -> None:
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(
        vocab_size=32, hidden_size=16, intermediate_size=24, num_hidden_layers=2,
        eos_token_id=None, **settings))
    # The usual initial values would hide mistakes with biases, norms and positions.
    for name, parameter in model.named_parameters():
        torch.nn.init.normal_(parameter, 1 if "norm" in name else 0, 0.3)
    shutil.rmtree(folder, ignore_errors=True)
    model.to(dtype).save_pretrained(folder, max_shard_size=shard_size)
    (folder / "generation_config.json").unlink()


def record(folder: Path) -> None:
    """Computes in f32, and without a cache."""
    model = transformers.LlamaForCausalLM.from_pretrained(folder, dtype=torch.float32)
    ids = torch.randint(model.config.vocab_size, [PROMPT_LENGTH]).tolist()
    (folder / "prompt.txt").write_text(",".join(map(str, ids)) + "\n")
    rows = []
    for _ in range(TOKENS):
        rows.append(model(torch.tensor([ids]), use_cache=False).logits[0, -1].numpy())
        ids.append(int(rows[-1].argmax()))
    np.save(folder / "logits.npy", np.stack(rows))


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    save_random(HERE / "tied", torch.float32, "1GB", num_attention_heads=4, num_key_value_heads=2,
                tie_word_embeddings=True)
    # Of the four frequencies, this keeps one, blends one and slows two.
    rope = {"rope_type": "llama3", "rope_theta": 500.0, "factor": 8.0, "low_freq_factor": 1.0,
            "high_freq_factor": 4.0, "original_max_position_embeddings": 64}
    save_random(HERE / "untied", torch.bfloat16, "8KB", num_attention_heads=4, head_dim=8,
                attention_bias=True, mlp_bias=True, rms_norm_eps=1e-2, rope_parameters=rope)
    for name in "tied", "untied":
        record(HERE / name)


if __name__ == "__main__":
    main()
