#!/usr/bin/env python3
"""Runs every signature of SavedModels in Keen, libtensorflow and Python, and compares the outputs.

    "$(tools/dev/reference.sh tensorflow)/bin/python" tools/dev/compare_saved_model.py FOLDER...

The inputs are random. Each engine makes the same calls in the same order, so signatures may have
state, but their results must not be random.
"""

import argparse
import pathlib
import pickle
import subprocess
import sys
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

from session_runner import Run, Value

HERE = pathlib.Path(__file__).resolve().parent
Arrays = dict[str, Any]
Call = tuple[str, Arrays]  # a signature's name, and its inputs


def random_input(info: Any, batch: int, options: argparse.Namespace, generator: Any) -> Any:
    shape = [dim.size if dim.size >= 0 else options.size if axis else batch
             for axis, dim in enumerate(info.tensor_shape.dim)]
    dtype = tf.as_dtype(info.dtype)
    if dtype.is_floating or dtype.is_complex:
        return generator.standard_normal(shape).astype(dtype.as_numpy_dtype)
    numbers = generator.integers(2 if dtype.is_bool else options.integers, size=shape)
    if dtype == tf.string:
        return numbers.astype(bytes).astype(object)
    return numbers.astype(dtype.as_numpy_dtype)


def to_value(array: Any) -> Value:
    dtype = tf.as_dtype(array.dtype)
    data = list(array.flat) if dtype == tf.string else array.tobytes()
    return dtype.as_datatype_enum, list(array.shape), data


def from_value(value: Value) -> Any:
    dtype, shape, data = value
    if isinstance(data, list):
        return np.array(data, dtype=object).reshape(shape)
    return np.frombuffer(data, tf.as_dtype(dtype).as_numpy_dtype).reshape(shape)


def run_in_library(library: str, folder: str, signatures: Any, calls: list[Call]) -> list[Arrays]:
    """Uses another process, since this one has TensorFlow's symbols."""
    runs: list[Run] = [
        ({signatures[name].inputs[key].name: to_value(array) for key, array in inputs.items()},
         {key: info.name for key, info in signatures[name].outputs.items()})
        for name, inputs in calls]
    done = subprocess.run([sys.executable, str(HERE / "session_runner.py"), library, folder],
                          input=pickle.dumps(runs), capture_output=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.decode(errors="replace")[-2000:])
    return [{key: from_value(value) for key, value in outputs.items()}
            for outputs in pickle.loads(done.stdout)]


def run_in_python(folder: str, calls: list[Call]) -> list[Arrays]:
    model = tf.saved_model.load(folder)
    print(f"  Python has {len(getattr(model, 'variables', []))} variables")
    results = [model.signatures[name](**{key: tf.constant(x) for key, x in inputs.items()})
               for name, inputs in calls]
    return [{key: np.asarray(y) for key, y in outputs.items()} for outputs in results]


def difference(ours: Any, theirs: Any) -> float:
    """The largest one, relative to the largest element."""
    if ours.shape != theirs.shape or ours.dtype != theirs.dtype:
        return float("inf")
    if np.array_equal(ours, theirs):
        return 0
    if ours.dtype == object:
        return float("inf")
    ours, theirs = ours.astype(complex), theirs.astype(complex)
    return float(np.abs(ours - theirs).max() / np.abs(theirs).max())


def compare(folder: str, options: argparse.Namespace) -> bool:
    model = saved_model_pb2.SavedModel.FromString(
        pathlib.Path(folder, "saved_model.pb").read_bytes())
    signatures = model.meta_graphs[0].signature_def
    generator = np.random.default_rng(0)
    cases = [(name, batch) for batch in options.batches for name in sorted(signatures)
             if not name.startswith("__saved_model")]
    calls = [(name, {key: random_input(info, batch, options, generator)
                     for key, info in sorted(signatures[name].inputs.items())})
             for name, batch in cases]
    results = zip(cases, run_in_library(options.keen, folder, signatures, calls),
                  run_in_library(options.libtensorflow, folder, signatures, calls),
                  run_in_python(folder, calls))
    agrees = True
    for (name, batch), keen, library, python in results:
        for key, ours in sorted(keen.items()):
            errors = [difference(ours, other[key]) for other in (library, python)]
            is_close = all(error <= options.tolerance for error in errors)
            agrees = agrees and is_close
            print(f"  {name}, batch {batch}: {key} {list(ours.shape)} differs by {errors[0]:.1e} "
                  f"from libtensorflow, {errors[1]:.1e} from Python{'' if is_close else ': FAIL'}")
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--keen", default=str(HERE.parents[1] / "build/lib/libkeen.so"))
    parser.add_argument("--libtensorflow", help="by default, that of reference.sh")
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 3],
                        help="the sizes for a free first axis")
    parser.add_argument("--size", type=int, default=5, help="the size of any other free axis")
    parser.add_argument("--integers", type=int, default=8, help="integers are below this")
    parser.add_argument("--tolerance", type=float, default=1e-4,
                        help="relative to an output's largest element")
    options = parser.parse_args()
    if options.libtensorflow is None:
        prefix = subprocess.check_output([HERE / "reference.sh", "libtensorflow"], text=True)
        options.libtensorflow = prefix.strip() + "/lib/libtensorflow.so"
    failures = 0
    for folder in options.folders:
        print(folder)
        try:
            failures += not compare(folder, options)
        except (OSError, RuntimeError, TypeError, ValueError, tf.errors.OpError) as error:
            print(f"  FAIL: {error}")
            failures += 1
    print(f"{len(options.folders) - failures} of {len(options.folders)} models agree")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
