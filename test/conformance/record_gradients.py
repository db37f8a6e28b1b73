"""Writes the `gradients` tier, with the answers of TensorFlow's own tf.GradientTape.

    "$(tools/dev/reference.sh tensorflow)/bin/python" test/conformance/record_gradients.py [FILE...]

Each line of a file in gradient_drafts/ is a call of an op, in Python:

    Maximum([0.0, 1.0], [[1.0], [2.0]])        numbers make f32, i32 or bool tensors
    ConcatV2((floats(2, 1), floats(2, 3)), 1)  a tuple is a list input; floats() draws a tensor
    Tile(floats(2), longs([3]))                longs() makes a tensor of i64
    LeakyRelu(edges, alpha=0.25)               edges has 0, -0 and +-100; keywords are attributes

A case takes the gradient of the float outputs, weighted, by every float input, and then the
gradient of those gradients. `orders=1` leaves out the latter, and `targets=N` uses only N outputs.
"""

import argparse
import ast
import inspect
import itertools
import math
import os
from collections import defaultdict
from pathlib import Path
from typing import Any

from corpus import CASES, append_case
from recording import expectation
from tensors import DTYPE_NAMES, DTYPES, Json, Tensor, decode, encode, input_values

os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import numpy  # noqa: E402
import tensorflow as tf  # noqa: E402

DRAFTS = Path(__file__).resolve().parent / "gradient_drafts"
EDGES = [-100.0, -1.0, -0.0, 0.0, 0.5, 1.0, 100.0]


def to_spec(value: Any) -> Json:
    if isinstance(value, dict):
        return value
    array = numpy.array(value)
    data = [v if math.isfinite(v) else str(v) for v in array.flatten().tolist()]
    dtype = {"f": "f32", "i": "i32", "b": "bool"}[array.dtype.kind]
    return {"dtype": dtype, "shape": list(array.shape), "data": data}


def longs(value: Any) -> Json:
    return to_spec(value) | {"dtype": "i64"}


def dtype_name(tensor: Any) -> str:
    return DTYPE_NAMES[tensor.dtype.as_datatype_enum]


def to_tf_attr(value: Any) -> Any:
    return tf.as_dtype(DTYPES[value["type"]].enum) if isinstance(value, dict) else value


def to_case_attr(value: Any) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], str):
        return {"strings": value}
    return {"float": value} if isinstance(value, float) else value


class Recorder:
    """Runs one draft in TensorFlow, and writes down the steps that do the same."""

    def __init__(self) -> None:
        self.case: Json = {"inputs": {}, "steps": [], "expect": {}}
        self.tensors: dict[str, Any] = {}
        self.tapes: dict[str, Any] = {}
        self.seeds = itertools.count(1)

    def floats(self, *shape: int, dtype: str = "f32") -> Json:
        return {"dtype": dtype, "shape": list(shape), "seed": next(self.seeds), "range": [-2, 2]}

    def feed(self, value: Any) -> Any:
        """Returns the input's name, or a list of them for a tuple."""
        if isinstance(value, tuple):
            return [self.feed(item) for item in value]
        name, spec = f"x{len(self.case['inputs'])}", to_spec(value)
        dtype = tf.as_dtype(DTYPES[spec["dtype"]].enum)
        array = numpy.frombuffer(encode(spec["dtype"], input_values(spec)), dtype.as_numpy_dtype)
        self.case["inputs"][name] = spec
        self.tensors[name] = tf.constant(array.reshape(spec["shape"]))
        return name

    def only_floats(self, names: list[str]) -> list[str]:
        present = [name for name in names if name in self.tensors]
        return [name for name in present if DTYPES[dtype_name(self.tensors[name])].is_float]

    def watch(self, tape: str, names: list[str]) -> None:
        self.tapes[tape] = tf.GradientTape().__enter__()
        self.tapes[tape].watch([self.tensors[name] for name in names])
        self.case["steps"].append({"tape": tape, "watch": names})

    def run(self, op: str, inputs: list[Any], attrs: Json) -> list[str]:
        keywords = {name: to_tf_attr(value) for name, value in attrs.items()}
        function = getattr(tf.raw_ops, op)
        for parameter, names in zip(inspect.signature(function).parameters, inputs):
            keywords[parameter] = tf.nest.map_structure(self.tensors.get, names)
        results = tf.nest.flatten(function(**keywords))
        outputs = [f"y{i}" for i in range(len(results))]
        self.tensors.update(zip(outputs, results))
        attrs = {name: to_case_attr(value) for name, value in attrs.items()}
        self.case["steps"].append({"op": op, "in": inputs, "out": outputs, "attrs": attrs})
        return outputs

    def gradient(self, tape: str, targets: list[str], sources: list[str]) -> list[str]:
        like = [self.tensors[name] for name in targets]
        weights = [self.feed(self.floats(*y.shape, dtype=dtype_name(y))) for y in like]
        self.tapes[tape].__exit__(None, None, None)
        gradients = self.tapes[tape].gradient(
            like, [self.tensors[n] for n in sources], [self.tensors[n] for n in weights]
        )
        names = [None if g is None else f"{tape}_{x}" for g, x in zip(gradients, sources)]
        step = {"tape": tape, "of": targets, "weights": weights, "by": sources, "out": names}
        self.case["steps"].append(step)
        for name, gradient in zip(names, gradients):
            if name is not None:
                self.expect(name, tf.convert_to_tensor(gradient))
        return [name for name in names if name is not None]

    def expect(self, name: str, tensor: Any) -> None:
        self.tensors[name] = tensor
        dtype = dtype_name(tensor)
        values = decode(dtype, numpy.asarray(tensor).tobytes())
        # Most gradients are sums of a few terms that are about as large as the weights.
        answer = Tensor(dtype, list(tensor.shape), values)
        self.case["expect"][name] = expectation(answer, {"scale": 4})

    def record(self, op: str, *arguments: Any, **attrs: Any) -> None:
        orders, targets = attrs.pop("orders", 2), attrs.pop("targets", None)
        inputs = [self.feed(argument) for argument in arguments]
        sources = self.only_floats(list(self.tensors))
        for tape in ["second", "first"][-orders:]:
            self.watch(tape, sources)
        outputs = self.run(op, inputs, attrs)[:targets]
        gradients = self.gradient("first", self.only_floats(outputs) or outputs, sources)
        if orders == 2 and gradients:
            self.gradient("second", gradients, sources)
        elif orders == 2:
            self.tapes["second"].__exit__(None, None, None)


def record_line(line: str) -> tuple[str, Json]:
    call = ast.parse(line, mode="eval").body
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
        raise SystemExit(f"expected a call of an op: {line}")
    op, recorder = call.func.id, Recorder()
    names: dict[str, Any] = {"floats": recorder.floats, "longs": longs}
    names |= {"edges": EDGES, "inf": math.inf, "nan": math.nan}
    eval(line, names | {op: lambda *args, **keywords: recorder.record(op, *args, **keywords)})
    return op, recorder.case


def main() -> None:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(DRAFTS.glob("*.txt")))
    cases = defaultdict(list)
    for path in parser.parse_args().files:
        for line in path.read_text().splitlines():
            if line.strip() and not line.startswith("#"):
                op, case = record_line(line)
                cases[op].append(case)
    for op, group in cases.items():
        (CASES / f"gradients/{op}.jsonl").unlink(missing_ok=True)
        for case in group:
            append_case(CASES, f"gradients/{op}", case)


if __name__ == "__main__":
    main()
