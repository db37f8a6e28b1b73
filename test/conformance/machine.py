"""Runs the steps of a case on a library and reports what it observed."""

import ctypes
import math
import struct
from collections.abc import Sequence
from ctypes import c_int, c_int64
from dataclasses import dataclass, field
from typing import Any

from c_api import Library, Ptr, StatusError, Violation, c_array
from remote import REMOTE_DEVICE, RemoteTask
from tensors import DTYPE_NAMES, DTYPES, Json, Tensor, decode, encode, input_values


@dataclass(frozen=True)
class Settings:
    lib: str
    asynchronous: bool = False
    device: str | None = None
    timeout: float = 30.0
    show_output: bool = False

    @property
    def defers_errors(self) -> bool:
        return self.asynchronous or self.device == REMOTE_DEVICE


@dataclass
class Outcome:
    observed: list[tuple[str, Tensor]] = field(default_factory=list)
    error: StatusError | None = None
    step: int = -1  # the step in progress; len(steps) while final outputs are read


class Machine:
    """One eager context and the named handles of the case in progress."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.lib = Library(settings.lib)
        self.handles: dict[str, int] = {}
        self.tapes: dict[str, int] = {}
        self.remote = RemoteTask(self.lib) if settings.device == REMOTE_DEVICE else None
        self.context = self.new_context()

    def new_context(self) -> int:
        options = self.lib.TFE_NewContextOptions()
        if self.settings.asynchronous:
            self.lib.TFE_ContextOptionsSetAsync(options, 1)
        context: int = self.lib.checked("TFE_NewContext", options)
        self.lib.TFE_DeleteContextOptions(options)
        if self.remote:
            self.remote.connect(context)
        return context

    def feed(self, name: str, spec: Json) -> None:
        lib, shape = self.lib, spec["shape"]
        raw = encode(spec["dtype"], input_values(spec))
        enum = DTYPES[spec["dtype"]].enum
        tensor = lib.TF_AllocateTensor(enum, c_array(c_int64, shape), len(shape), len(raw))
        if not tensor:
            raise Violation("TF_AllocateTensor returned null")
        try:
            if raw:
                ctypes.memmove(lib.TF_TensorData(tensor), raw, len(raw))
            self.handles[name] = lib.checked("TFE_NewTensorHandle", tensor)
        finally:
            lib.TF_DeleteTensor(tensor)

    def set_attr(self, op: int, name: bytes, value: Any) -> None:
        lib = self.lib
        match value:
            case bool():
                lib.TFE_OpSetAttrBool(op, name, value)
            case int():
                lib.TFE_OpSetAttrInt(op, name, value)
            case str():
                lib.TFE_OpSetAttrString(op, name, value.encode(), len(value.encode()))
            case list():
                lib.TFE_OpSetAttrIntList(op, name, c_array(c_int64, value), len(value))
            case {"float": number}:
                lib.TFE_OpSetAttrFloat(op, name, number)
            case {"type": dtype}:
                lib.TFE_OpSetAttrType(op, name, DTYPES[dtype].enum)
            case {"types": dtypes}:
                enums = [DTYPES[dtype].enum for dtype in dtypes]
                lib.TFE_OpSetAttrTypeList(op, name, c_array(c_int, enums), len(enums))
            case {"shape": None}:
                lib.checked("TFE_OpSetAttrShape", op, name, None, -1)
            case {"shape": dims}:
                lib.checked("TFE_OpSetAttrShape", op, name, c_array(c_int64, dims), len(dims))
            case _:
                raise ValueError(f"malformed attr {name!r}: {value!r}")

    def execute(self, step: Json) -> None:
        lib, names = self.lib, step["out"]
        op = lib.checked("TFE_NewOp", self.context, step["op"].encode())
        try:
            if self.settings.device:
                lib.checked("TFE_OpSetDevice", op, self.settings.device.encode())
            for operand in step["in"]:
                if isinstance(operand, list):
                    handles = c_array(Ptr, [self.handles[name] for name in operand])
                    lib.checked("TFE_OpAddInputList", op, handles, len(operand))
                else:
                    lib.checked("TFE_OpAddInput", op, self.handles[operand])
            for name, value in step.get("attrs", {}).items():
                self.set_attr(op, name.encode(), value)
            results, count = (Ptr * max(1, len(names)))(), c_int(len(names))
            lib.checked("TFE_Execute", op, results, ctypes.byref(count))
        finally:
            lib.TFE_DeleteOp(op)
        if count.value != len(names) or not all(results[: len(names)]):
            raise Violation(f"{step['op']} did not return {len(names)} handles")
        self.handles.update(zip(names, results))

    def watch(self, step: Json) -> None:
        tape = self.tapes[step["tape"]] = self.lib.checked("KEEN_NewTape", self.context, False)
        for name in step["watch"]:
            self.lib.checked("KEEN_TapeWatch", tape, self.handles[name])

    def differentiate(self, step: Json) -> None:
        of, weights, by = (
            c_array(Ptr, [self.handles[name] for name in step[key]])
            for key in ("of", "weights", "by")
        )
        tape, results = self.tapes[step["tape"]], (Ptr * len(by))()
        self.lib.checked("KEEN_TapeGradient", tape, of, len(of), weights, by, len(by), results)
        for source, name, handle in zip(step["by"], step["out"], results):
            if handle:
                self.handles[name or f"unwanted gradient of {source}"] = handle
        for source, name, handle in zip(step["by"], step["out"], results):
            if bool(handle) != bool(name):
                problem = "is null" if name else "should be null"
                raise Violation(f"tape {step['tape']}: the gradient of {source} {problem}")

    def describe(self, name: str) -> tuple[str, list[int]]:
        """Dtype and shape according to the handle alone."""
        lib, handle = self.lib, self.handles[name]
        enum = lib.TFE_TensorHandleDataType(handle)
        rank = lib.checked("TFE_TensorHandleNumDims", handle)
        shape = [lib.checked("TFE_TensorHandleDim", handle, i) for i in range(rank)]
        if enum not in DTYPE_NAMES or rank < 0:
            raise Violation(f"{name}: handle reports dtype {enum} and rank {rank}")
        return DTYPE_NAMES[enum], shape

    def resolve(self, name: str) -> Tensor:
        lib = self.lib
        dtype, shape = self.describe(name)
        tensor = lib.checked("TFE_TensorHandleResolve", self.handles[name])
        if not tensor:
            raise Violation(f"{name}: TFE_TensorHandleResolve returned null with status OK")
        try:
            actual = DTYPE_NAMES.get(lib.TF_TensorType(tensor))
            dims = [lib.TF_Dim(tensor, i) for i in range(lib.TF_NumDims(tensor))]
            if (actual, dims) != (dtype, shape):
                raise Violation(f"{name}: handle says {dtype}{shape}, tensor is {actual}{dims}")
            layout = DTYPES[dtype]
            size = math.prod(shape) * layout.components * struct.calcsize(layout.code)
            if lib.TF_TensorByteSize(tensor) != size:
                raise Violation(f"{name}: TF_TensorByteSize is not {size}")
            raw = ctypes.string_at(lib.TF_TensorData(tensor), size) if size else b""
        finally:
            lib.TF_DeleteTensor(tensor)
        return Tensor(dtype, shape, decode(dtype, raw))

    def release(self, names: Sequence[str]) -> None:
        for name in names:
            self.lib.TFE_DeleteTensorHandle(self.handles.pop(name))

    def run(self, case: Json) -> Outcome:
        """Runs a case up to its end or its first error."""
        outcome = Outcome()
        try:
            for name, spec in case["inputs"].items():
                self.feed(name, spec)
            for outcome.step, step in enumerate(case["steps"]):
                if "op" in step:
                    self.execute(step)
                elif "watch" in step:
                    self.watch(step)
                elif "tape" in step:
                    self.differentiate(step)
                elif "release" in step:
                    self.release(step["release"])
                else:
                    outcome.observed += [(n, self.resolve(n)) for n in step["resolve"]]
            outcome.step = len(case["steps"])
            alive = [name for name in case.get("expect", {}) if name in self.handles]
            outcome.observed += [(name, self.resolve(name)) for name in alive]
            if self.remote:
                self.lib.checked("TFE_ContextAsyncWait", self.context)
        except StatusError as error:
            outcome.error = error
        finally:
            while self.tapes:
                self.lib.KEEN_DeleteTape(self.tapes.popitem()[1])
            self.release(list(self.handles))
        if outcome.error and self.settings.defers_errors:
            # The context would report the error again.
            self.lib.TFE_DeleteContext(self.context)
            self.context = self.new_context()
        return outcome
