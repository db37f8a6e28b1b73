"""Runs the steps of a case on a library and reports what it observed."""

import ctypes
import math
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from ctypes import c_char_p, c_float, c_int, c_int64, c_size_t, c_ubyte
from dataclasses import dataclass, field
from typing import Any

from c_api import Library, Ptr, StatusError, Violation, c_array
from remote import REMOTE_DEVICE, RemoteTask
from tensors import (
    ATTR_TYPES, DTYPE_NAMES, DTYPES, Json, Tensor, decode, encode, input_values, parse_string
)

STRING_SIZE = struct.calcsize(DTYPES["string"].code)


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
        # Is given each op that is ready to run, and its step.
        self.around_op: Callable[[int, Json], AbstractContextManager[None]] = (
            lambda op, step: nullcontext()
        )

    def new_context(self) -> int:
        options = self.lib.TFE_NewContextOptions()
        if self.settings.asynchronous:
            self.lib.TFE_ContextOptionsSetAsync(options, 1)
        context: int = self.lib.checked("TFE_NewContext", options)
        self.lib.TFE_DeleteContextOptions(options)
        if self.remote:
            self.remote.connect(context)
        return context

    def renew_context(self) -> None:
        self.lib.TFE_DeleteContext(self.context)
        self.context = self.new_context()

    @contextmanager
    def new_tensor(self, spec: Json) -> Iterator[int]:
        lib, shape, values = self.lib, spec["shape"], input_values(spec)
        dtype, is_string = DTYPES[spec["dtype"]], spec["dtype"] == "string"
        raw = bytes(len(values) * STRING_SIZE) if is_string else encode(spec["dtype"], values)
        tensor = lib.TF_AllocateTensor(dtype.enum, c_array(c_int64, shape), len(shape), len(raw))
        if not tensor:
            raise Violation("TF_AllocateTensor returned null")
        try:
            data = lib.TF_TensorData(tensor)
            if is_string:
                for i, value in enumerate(values):
                    lib.TF_StringInit(data + i * STRING_SIZE)
                    lib.TF_StringCopy(data + i * STRING_SIZE, value, len(value))
            elif raw:
                ctypes.memmove(data, raw, len(raw))
            yield tensor
        finally:
            lib.TF_DeleteTensor(tensor)

    def feed(self, name: str, spec: Json) -> None:
        with self.new_tensor(spec) as tensor:
            self.handles[name] = self.lib.checked("TFE_NewTensorHandle", tensor)

    def set_attr(self, op: int, name: bytes, value: Any) -> None:
        lib = self.lib
        match value:
            case bool():
                lib.TFE_OpSetAttrBool(op, name, value)
            case int():
                lib.TFE_OpSetAttrInt(op, name, value)
            case str() | {"hex": _}:
                text = parse_string(value)
                lib.TFE_OpSetAttrString(op, name, text, len(text))
            case list():
                lib.TFE_OpSetAttrIntList(op, name, c_array(c_int64, value), len(value))
            case {"float": number}:
                lib.TFE_OpSetAttrFloat(op, name, float(number))
            case {"type": dtype}:
                lib.TFE_OpSetAttrType(op, name, ATTR_TYPES[dtype])
            case {"types": dtypes}:
                enums = [ATTR_TYPES[dtype] for dtype in dtypes]
                lib.TFE_OpSetAttrTypeList(op, name, c_array(c_int, enums), len(enums))
            case {"bools": flags}:
                lib.TFE_OpSetAttrBoolList(op, name, c_array(c_ubyte, flags), len(flags))
            case {"floats": items}:
                numbers = c_array(c_float, [float(item) for item in items])
                lib.TFE_OpSetAttrFloatList(op, name, numbers, len(items))
            case {"strings": items}:
                texts = [parse_string(item) for item in items]
                sizes = c_array(c_size_t, [len(text) for text in texts])
                lib.TFE_OpSetAttrStringList(op, name, c_array(c_char_p, texts), sizes, len(texts))
            case {"shapes": shapes}:
                arrays = [c_array(c_int64, shape or []) for shape in shapes]
                addresses = c_array(Ptr, [ctypes.addressof(array) for array in arrays])
                ranks = c_array(c_int, [-1 if shape is None else len(shape) for shape in shapes])
                lib.checked("TFE_OpSetAttrShapeList", op, name, addresses, ranks, len(shapes))
            case {"tensor": spec}:
                with self.new_tensor(spec) as tensor:
                    lib.checked("TFE_OpSetAttrTensor", op, name, tensor)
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
            with self.around_op(op, step):
                lib.checked("TFE_Execute", op, results, ctypes.byref(count))
                if count.value != len(names) or not all(results[: len(names)]):
                    raise Violation(f"{step['op']} did not return {len(names)} handles")
                self.handles.update(zip(names, results))
        finally:
            lib.TFE_DeleteOp(op)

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

    def shape(self, handle: int) -> list[int]:
        rank = self.lib.checked("TFE_TensorHandleNumDims", handle)
        if rank < 0:
            raise Violation(f"a handle reports rank {rank}")
        return [self.lib.checked("TFE_TensorHandleDim", handle, i) for i in range(rank)]

    def describe(self, name: str) -> tuple[str, list[int]]:
        """Dtype and shape according to the handle alone."""
        enum = self.lib.TFE_TensorHandleDataType(self.handles[name])
        if enum not in DTYPE_NAMES:
            raise Violation(f"{name}: handle reports dtype {enum}")
        return DTYPE_NAMES[enum], self.shape(self.handles[name])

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
            data = lib.TF_TensorData(tensor)
            if dtype == "string":
                strings = [self.read_string(data + at) for at in range(0, size, STRING_SIZE)]
                return Tensor(dtype, shape, strings)
            raw = ctypes.string_at(data, size) if size else b""
        finally:
            lib.TF_DeleteTensor(tensor)
        return Tensor(dtype, shape, decode(dtype, raw))

    def read_string(self, address: int) -> bytes:
        lib = self.lib
        return ctypes.string_at(lib.TF_StringGetDataPointer(address), lib.TF_StringGetSize(address))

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
                    for name in step["resolve"]:
                        if name.startswith("_"):  # It has no values to read, but may have failed.
                            self.lib.checked("TFE_ContextAsyncWait", self.context)
                        else:
                            outcome.observed.append((name, self.resolve(name)))
            outcome.step = len(case["steps"])
            alive = [name for name in case.get("expect", {}) if name in self.handles]
            outcome.observed += [(name, self.resolve(name)) for name in alive]
            if self.settings.defers_errors:
                self.lib.checked("TFE_ContextAsyncWait", self.context)
        except StatusError as error:
            outcome.error = error
        finally:
            while self.tapes:
                self.lib.KEEN_DeleteTape(self.tapes.popitem()[1])
            self.release(list(self.handles))
        if outcome.error and self.settings.defers_errors:
            self.renew_context()  # The old one would report the error again.
        return outcome
