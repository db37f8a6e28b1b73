"""Times cases of op_cases.py on one library. Needs NumPy.

Usage: time_ops.py LIBRARY SEED SECONDS CASE...
Prints a line of JSON for each case: the fields of a Timing, or why the case failed.
"""

import ctypes
import importlib
import json
import signal
import statistics
import sys
import time
from typing import Any

import numpy

from op_cases import Case, Operand, Timing, Uniform, cases
from references import ROOT
from runtimes import TIMEOUT_SECONDS

# The conformance runner has the binding of the C API.
sys.path.append(str(ROOT / "test/conformance"))
c_api: Any = importlib.import_module("c_api")
machine: Any = importlib.import_module("machine")
tensors: Any = importlib.import_module("tensors")
c_api.SIGNATURES["TFE_OpSetAttrFloatList"] = (None, [c_api.Ptr] * 3 + [ctypes.c_int])

MIN_CALLS = 5


def draw(spec: Uniform, seed: int) -> Any:
    """An array with the bytes of the tensor."""
    dtype, generator = tensors.DTYPES[spec.dtype], numpy.random.default_rng(seed)
    shape = spec.shape if dtype.components == 1 else (*spec.shape, dtype.components)
    values = generator.uniform(spec.low, spec.high, shape)
    if spec.form == "ascending":
        values.sort()
    elif spec.form == "positive_definite":  # Symmetric, with a dominant diagonal.
        values = (values + values.swapaxes(-1, -2)) / 2 + shape[-1] * numpy.identity(shape[-1])
    if spec.dtype == "bool":
        values = values > 0
    elif spec.dtype == "bf16":
        values = values.astype("f4").view("u4") >> 16
    elif not dtype.is_float:
        values = numpy.floor(values)
    return values.astype(dtype.code)


class OpTimer(machine.Machine):  # type: ignore[misc]
    def set_attr(self, op: int, name: bytes, value: Any) -> None:
        match value:
            case {"floats": numbers}:
                floats = c_api.c_array(ctypes.c_float, numbers)
                self.lib.TFE_OpSetAttrFloatList(op, name, floats, len(numbers))
            case _:
                super().set_attr(op, name, value)

    def add_input(self, operand: Operand) -> Any:
        """Returns its name, or a list of names for a list."""
        if isinstance(operand, list):
            return [self.add_input(item) for item in operand]
        name = f"x{len(self.handles)}"
        if isinstance(operand, Uniform):
            raw = draw(operand, seed=len(self.handles)).tobytes()
            shape = c_api.c_array(ctypes.c_int64, operand.shape)
            enum = tensors.DTYPES[operand.dtype].enum
            tensor = self.lib.TF_AllocateTensor(enum, shape, len(shape), len(raw))
            ctypes.memmove(self.lib.TF_TensorData(tensor), raw, len(raw))
            self.handles[name] = self.lib.checked("TFE_NewTensorHandle", tensor)
            self.lib.TF_DeleteTensor(tensor)
        else:
            values = numpy.array(operand)
            dtype = "i32" if values.dtype.kind == "i" else "f32"
            self.feed(name, {"dtype": dtype, "shape": values.shape, "data": list(values.flat)})
        return name

    def fingerprint(self, tensor: int) -> tuple[float, float, float]:
        """The projection, the norm and the tolerance of a Timing."""
        name = tensors.DTYPE_NAMES[self.lib.TF_TensorType(tensor)]
        raw = ctypes.string_at(self.lib.TF_TensorData(tensor), self.lib.TF_TensorByteSize(tensor))
        values = numpy.frombuffer(raw, tensors.DTYPES[name].code)
        if name == "bf16":
            values = (values.astype("u4") << 16).view("f4")
        values = values.astype("f8")
        direction = numpy.random.default_rng(0).standard_normal(len(values))
        return values @ direction, numpy.linalg.norm(values), max(tensors.DTYPES[name].rtol, 1e-3)

    def measure(self, case: Case, seconds: float) -> Timing:
        inputs, outputs = self.add_input(list(case.operands)), list(map(str, range(case.outputs)))
        step = {"op": case.op, "in": inputs, "out": outputs, "attrs": case.attrs}

        def compute() -> Any:
            self.execute(step)
            tensor = self.lib.checked("TFE_TensorHandleResolve", self.handles[outputs[0]])
            self.release(outputs)
            return tensor

        clock = [time.perf_counter()]
        while len(clock) <= MIN_CALLS or clock[-1] < clock[0] + seconds:
            self.lib.TF_DeleteTensor(compute())
            clock.append(time.perf_counter())
        # The earlier half is the warm-up, in which Keen may still be compiling.
        warm = numpy.diff(clock[len(clock) // 2 :])
        result = compute()
        timing = Timing(statistics.median(warm) * 1e6, *self.fingerprint(result))
        self.lib.TF_DeleteTensor(result)
        return timing


def main() -> None:
    library, seed, seconds, *names = sys.argv[1:]
    timer, known = OpTimer(machine.Settings(library)), cases(int(seed))
    for name in names:
        signal.setitimer(signal.ITIMER_REAL, TIMEOUT_SECONDS + float(seconds))  # Ends a hang.
        try:
            print(json.dumps(timer.measure(known[name], float(seconds))), flush=True)
        except c_api.StatusError as error:
            print(json.dumps(str(error)), flush=True)
        timer.release(list(timer.handles))


if __name__ == "__main__":
    try:
        main()
    except (OSError, c_api.StatusError, c_api.Violation) as error:
        sys.exit(str(error))
