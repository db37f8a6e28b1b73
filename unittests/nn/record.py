"""Records PyTorch's answers for the tests beside it. Needs PyTorch; the files are from 2.10.

A tensor is named CASE/PART/NAME. Each case has a twin of the same name in a *_test.cc.
"""

import json
import struct
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import nn, optim
from torch.nn import functional
from torch.optim import lr_scheduler

Tensor = Any
Tensors = dict[str, Tensor]
DTYPES = {torch.float32: "F32", torch.float64: "F64", torch.int64: "I64", torch.bool: "BOOL"}
STEPS = 6


class Answers:
    def __init__(self) -> None:
        torch.manual_seed(1)
        self.header: dict[str, object] = {}
        self.data = b""

    def add(self, part: str, tensors: Iterable[tuple[object, Tensor]]) -> None:
        for name, tensor in tensors:
            start = len(self.data)
            self.data += tensor.detach().numpy().tobytes()
            self.header[f"{part}/{name}"] = {
                "dtype": DTYPES[tensor.dtype],
                "shape": list(tensor.shape),
                "data_offsets": [start, len(self.data)],
            }

    def save(self, name: str) -> None:
        header = json.dumps(self.header, separators=(",", ":")).encode()
        header += b" " * (-len(header) % 8)
        path = Path(__file__).parent / "answers" / f"{name}.safetensors"
        path.write_bytes(struct.pack("<Q", len(header)) + header + self.data)

    def call(self, case: str, function: Callable[..., Tensor], inputs: list[Tensor],
             state: Tensors | None = None) -> None:
        """Records an output, the gradients of its randomly weighted sum, and changed buffers."""
        state = state or {}
        self.add(f"{case}/state", state.items())
        self.add(f"{case}/inputs", enumerate(inputs))
        inputs = [x.clone().requires_grad_(x.is_floating_point()) for x in inputs]
        output = function(*inputs)
        weights = torch.randn(output.shape)
        self.add(f"{case}/output", [("value", output), ("weights", weights)])
        sources = {str(i): x for i, x in enumerate(inputs)} | state
        sources = {name: x for name, x in sources.items() if x.requires_grad}
        gradients = torch.autograd.grad((output * weights).sum(), list(sources.values()))
        self.add(f"{case}/gradients", zip(sources, gradients))
        self.add(f"{case}/buffers", [(name, x) for name, x in state.items() if not x.requires_grad])

    def layer(self, case: str, layer: Any, inputs: list[Tensor],
              function: Callable[..., Tensor] | None = None) -> None:
        self.call(case, function or layer, inputs, randomized(layer))


def randomized(layer: Any) -> Tensors:
    """Gives a layer's float variables values that differ from the first ones, and returns them."""
    state = {k: x for k, x in layer.state_dict(keep_vars=True).items() if x.is_floating_point()}
    for name, x in state.items():
        x.data.uniform_(0.5 if name == "running_var" else -0.7, 0.7)
    return state


def channels_last(layer: Any) -> Callable[[Tensor], Tensor]:
    return lambda x: layer(x.movedim(-1, 1)).movedim(1, -1)


def record_convolution(answers: Answers, case: str, layer: Any, images: Tensor) -> None:
    """Keen's weight has its axes in another order."""
    state = randomized(layer)
    state["weight"] = state["weight"].detach().permute(2, 3, 1, 0).requires_grad_()
    theirs = state | {"weight": state["weight"].permute(3, 2, 0, 1)}
    call = channels_last(partial(torch.func.functional_call, layer, theirs))
    answers.call(case, call, [images], state)


def record_layers() -> None:
    answers = Answers()
    x = torch.randn(2, 3, 4)
    answers.layer("linear", nn.Linear(4, 5), [x])
    answers.layer("linear_vector", nn.Linear(4, 5, bias=False), [x[0, 0]])
    answers.layer("embedding", nn.Embedding(5, 3), [torch.tensor([[4, 0, 4], [1, 4, 0]])])
    answers.layer("layer_norm", nn.LayerNorm(4), [x])
    answers.layer("layer_norm_epsilon", nn.LayerNorm(4, eps=0.1), [x])
    answers.layer("rms_norm", nn.RMSNorm(4, eps=1e-5), [x])
    answers.layer("rms_norm_epsilon", nn.RMSNorm(4, eps=0.1), [x])
    answers.layer("batch_norm", nn.BatchNorm1d(4), [x[0]])
    images = torch.randn(2, 6, 5, 4)
    for case, is_training in ("batch_norm_images", True), ("batch_norm_evaluating", False):
        norm = nn.BatchNorm2d(4, momentum=0.3, eps=0.1).train(is_training)
        answers.layer(case, norm, [images[:, :2]], channels_last(norm))
    mlp = nn.Sequential(nn.Linear(4, 6), nn.ReLU(), nn.Dropout(0.5), nn.Linear(6, 2))
    answers.layer("sequential_evaluating", mlp.eval(), [x])

    convolutions = {
        "conv": nn.Conv2d(4, 2, 3),
        "conv_same": nn.Conv2d(4, 2, (3, 1), padding="same", dilation=2, bias=False),
        "conv_groups": nn.Conv2d(4, 6, (2, 3), stride=(2, 1), padding=(1, 2), groups=2),
        "conv_depthwise": nn.Conv2d(4, 4, 3, stride=2, padding=1, groups=4),
    }
    for case, layer in convolutions.items():
        record_convolution(answers, case, layer, images)

    lstm = nn.LSTM(4, 3, batch_first=True)
    names = {"ih": "input", "hh": "hidden"}
    state = {f"{names[k.split('_')[1]]}.{k.split('_')[0]}": v for k, v in randomized(lstm).items()}

    def outputs_and_memory(x: Tensor, *memory: Tensor) -> Tensor:
        outputs, last = lstm(x, tuple(part[None] for part in memory) or None)
        return torch.cat([outputs, *(part.transpose(0, 1) for part in last)], 1)

    answers.call("lstm", outputs_and_memory, [x], state)
    answers.call("lstm_memory", outputs_and_memory, [x, *torch.randn(2, 2, 3)], state)
    answers.save("layers")


def rotated(x: Tensor, base: float) -> Tensor:
    """Takes elements i and i + size / 2 as a complex number, and turns it by its position."""
    length, size = x.shape[-2:]
    angles = torch.outer(torch.arange(length), base ** (-torch.arange(0, size, 2) / size))
    turned = torch.complex(*x.chunk(2, -1)) * torch.polar(torch.ones_like(angles), angles)
    return torch.cat([turned.real, turned.imag], -1)


def record_attention() -> None:
    answers = Answers()

    def record(case: str, inputs: list[Tensor], heads: int = 2, kv_heads: int = 2, size: int = 4,
               bias: bool = True, base: float = 0, is_causal: bool = False,
               is_cross: bool = False) -> None:
        layer = nn.ModuleDict({
            "q_proj": nn.Linear(8, heads * size, bias),
            "k_proj": nn.Linear(8, kv_heads * size, bias),
            "v_proj": nn.Linear(8, kv_heads * size, bias),
            "o_proj": nn.Linear(heads * size, 8, bias),
        })

        def attend(x: Tensor, *rest: Tensor) -> Tensor:
            memory, masks = (rest[0], rest[1:]) if is_cross else (x, rest)
            q, k, v = (y.unflatten(-1, (-1, size)).transpose(1, 2)
                       for y in (layer.q_proj(x), layer.k_proj(memory), layer.v_proj(memory)))
            if base:
                q, k = rotated(q, base), rotated(k, base)
            if is_causal and masks:
                masks = (masks[0] & torch.ones(5, 5).tril().bool(),)
            mixed = functional.scaled_dot_product_attention(
                q, k, v, *masks, is_causal=is_causal and not masks, enable_gqa=True)
            return layer.o_proj(mixed.transpose(1, 2).flatten(2))

        answers.layer(case, layer, inputs, attend)

    x = torch.randn(2, 5, 8)
    # In the first sequence, causal attention leaves the first query no key.
    padding = torch.tensor([[0, 1, 1, 1, 1], [1, 1, 1, 0, 0]]).bool()[:, None, None]
    record("plain", [x])
    record("causal", [x], is_causal=True)
    record("bool_mask", [x, padding])
    record("causal_mask", [x, padding], is_causal=True)
    record("float_mask", [x, torch.randn(2, 5, 5).masked_fill(torch.eye(5).bool(), -torch.inf)])
    record("cross", [x[:, :3], torch.randn(2, 5, 8), padding], is_cross=True)
    record("one_kv_head", [x], kv_heads=1)
    record("llama", [x], heads=4, size=6, bias=False, base=100, is_causal=True)
    answers.call("rotary", partial(rotated, base=10000), [x])
    answers.save("attention")


def record_losses() -> None:
    answers = Answers()
    logits = 3 * torch.randn(2, 3, 4)
    classes = torch.tensor([[3, -100, 1], [0, 1, -100]])
    # Far out, at the kink of L1 and at Huber's two bounds.
    x = torch.tensor([[-90, 90, 0.5, 1], [0, 0.75, -0.3, 2.5]])
    targets = torch.tensor([[0.2, 0, 0.5, 0], [1, 0.25, 0.1, 0.9]])

    def cross_entropy(logits: Tensor, classes: Tensor, **options: object) -> Tensor:
        return functional.cross_entropy(logits.movedim(-1, 1), classes, **options)

    losses: list[tuple[str, Callable[..., Tensor], list[Tensor]]] = [
        ("cross_entropy", cross_entropy, [logits, classes]),
        ("smoothed", partial(cross_entropy, label_smoothing=0.2, ignore_index=1),
         [logits, classes.abs() % 4]),
        ("binary", functional.binary_cross_entropy_with_logits, [x, targets]),
        ("mse", functional.mse_loss, [x, targets]),
        ("l1", functional.l1_loss, [x, targets]),
        ("huber", functional.huber_loss, [x, targets]),
        ("huber_delta", partial(functional.huber_loss, delta=0.5), [x, targets]),
    ]
    for case, loss, inputs in losses:
        for reduction in "mean", "sum", "none":
            answers.call(f"{case}_{reduction}", partial(loss, reduction=reduction), inputs)
    answers.call("one_row", functional.cross_entropy, [logits[0, 0], classes[0, 0]])
    answers.save("losses")


def record_training(answers: Answers, first: Tensors, ids: Tensor, case: str,
                    *makers: Callable[[Tensors], Any],
                    clip: Callable[[Iterable[Tensor]], Tensor] | None = None) -> None:
    """The table's rows repeat, and the bias has a gradient only in every other step."""
    named = {name: x.clone().requires_grad_() for name, x in first.items()}
    optimizers = [make(named) for make in makers]
    is_sparse = isinstance(optimizers[0], optim.SparseAdam)
    norms = []
    for step in range(STEPS):
        x = functional.embedding(ids[step], named["table"], sparse=is_sparse) @ named["weight"]
        (x + named["bias"] if step % 2 else x).tanh().square().sum().backward()
        if clip:
            norms.append(clip(named.values()))
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
    answers.add(f"{case}/last", named.items())
    if norms and norms[0] is not None:
        answers.add(f"{case}/norms", [("value", torch.stack(norms))])


def record_optimizers() -> None:
    answers = Answers()
    first = {"table": torch.randn(7, 3), "weight": torch.randn(3, 2), "bias": torch.randn(2)}
    ids = torch.randint(6, (STEPS, 4))
    answers.add("start/state", first.items())
    answers.add("start/inputs", [("ids", ids)])
    record = partial(record_training, answers, first, ids)

    def of_all(kind: Any, **options: object) -> Callable[[Tensors], Any]:
        return lambda named: kind(named.values(), **options)

    def of_some(kind: Any, *names: str, **options: object) -> Callable[[Tensors], Any]:
        return lambda named: kind([named[name] for name in names], **options)

    adam = {"lr": 0.1, "betas": (0.8, 0.95), "eps": 0.01}
    sgd = of_all(optim.SGD, lr=0.1)
    record("sgd", of_all(optim.SGD))
    record("sgd_decay", of_all(optim.SGD, lr=0.1, weight_decay=0.2))
    record("momentum", of_all(optim.SGD, lr=0.1, momentum=0.9))
    record("nesterov", of_all(optim.SGD, lr=0.1, momentum=0.9, nesterov=True, weight_decay=0.2))
    record("adam", of_all(optim.Adam))
    record("adam_options", of_all(optim.Adam, weight_decay=0.2, **adam))
    record("adamw", of_all(optim.AdamW))
    record("adamw_matrices", of_some(optim.AdamW, "table", "weight", weight_decay=0.2, **adam),
           of_some(optim.AdamW, "bias", weight_decay=0, **adam))
    record("sparse_adam", of_some(optim.SparseAdam, "table", **adam),
           of_some(optim.Adam, "weight", "bias", **adam))
    record("clip_norm", sgd, clip=partial(nn.utils.clip_grad_norm_, max_norm=2))
    record("clip_value", sgd, clip=partial(nn.utils.clip_grad_value_, clip_value=0.3))

    cosine = partial(lr_scheduler.CosineAnnealingLR, T_max=7, eta_min=0.1)
    schedules: dict[str, Callable[[Any], Any]] = {
        "linear": partial(lr_scheduler.LinearLR, start_factor=1, end_factor=0.2, total_iters=5),
        "cosine": cosine,
        "exponential": partial(lr_scheduler.ExponentialLR, gamma=0.9),
        "step": partial(lr_scheduler.StepLR, step_size=3),
        "warmup": lambda optimizer: lr_scheduler.ChainedScheduler([
            lr_scheduler.LinearLR(optimizer, start_factor=1 / 4, total_iters=3),
            lr_scheduler.ExponentialLR(optimizer, gamma=0.9)]),
    }
    for name, make in schedules.items():
        optimizer = optim.SGD([torch.zeros(1)], lr=0.5)
        schedule = make(optimizer)
        rates = []
        for _ in range(8):
            rates.append(schedule.get_last_lr()[0])
            optimizer.step()
            schedule.step()
        answers.add("schedules/rates", [(name, torch.tensor(rates, dtype=torch.float64))])
    answers.save("optimizers")


if __name__ == "__main__":
    record_layers()
    record_attention()
    record_losses()
    record_optimizers()
