"""Checks that shape inference admits an op's real results, whatever it is told of the inputs."""

import ctypes
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, c_int, c_int64

from c_api import Ptr, StatusError, Violation, c_array
from comparison import judge
from machine import Machine
from tensors import ATTR_TYPES, Json

Shape = list[int] | None  # None if the rank is unknown; a size of -1 is unknown
TRIALS = 3
RESOURCE, VARIANT = ATTR_TYPES["resource"], ATTR_TYPES["variant"]


class Item(ctypes.Structure):
    _fields_ = [("rank", c_int), ("sizes", POINTER(c_int64)), ("dtype", c_int)]


class Items(ctypes.Structure):
    _fields_ = [("count", c_int), ("items", POINTER(Item))]


def hidden(shape: list[int], draw: random.Random) -> Shape:
    return None if draw.random() < 0.2 else [-1 if draw.random() < 0.3 else n for n in shape]


def admits(inferred: Shape, real: list[int]) -> bool:
    if inferred is None:
        return True
    return len(inferred) == len(real) and all(a in (-1, b) for a, b in zip(inferred, real))


def infer(machine: Machine, op: int, handles: Sequence[int], draw: random.Random) -> list[Shape]:
    """Hides some of the inputs' sizes, ranks and values."""
    lib, result = machine.lib, POINTER(Items)()
    inputs, tensors = lib.TF_NewShapeAndTypeList(len(handles)), []
    try:
        for i, handle in enumerate(handles):
            dtype, shape = lib.TFE_TensorHandleDataType(handle), hidden(machine.shape(handle), draw)
            lib.TF_ShapeAndTypeListSetDtype(inputs, i, dtype)
            rank = -1 if shape is None else len(shape)
            lib.TF_ShapeAndTypeListSetShape(inputs, i, c_array(c_int64, shape or []), rank)
            is_given = dtype not in (RESOURCE, VARIANT) and draw.random() < (0.7 if i else 0.3)
            tensors.append(lib.checked("TFE_TensorHandleResolve", handle) if is_given else None)
        values = c_array(Ptr, tensors)
        lib.checked("TFE_InferShapes", op, inputs, values, None, None, ctypes.byref(result), None)
        items = result.contents.items[: result.contents.count]
        return [None if item.rank < 0 else item.sizes[: item.rank] for item in items]
    finally:
        for tensor in tensors:
            lib.TF_DeleteTensor(tensor)
        lib.TF_DeleteShapeAndTypeList(inputs)
        lib.TF_DeleteShapeAndTypeList(result)


def judge_with_shapes(machine: Machine, case: Json) -> str | None:
    draw = random.Random(case["id"])

    @contextmanager
    def check(op: int, step: Json) -> Iterator[None]:
        names = [n for item in step["in"] for n in (item if isinstance(item, list) else [item])]
        handles = [machine.handles[name] for name in names]
        try:
            answers = [infer(machine, op, handles, draw) for _ in range(TRIALS)]
        except StatusError as error:
            yield  # The op may fail too.
            raise Violation(f"the op runs, but {error}") from None
        yield
        for answer in answers:
            for name, inferred in zip(step["out"], answer, strict=True):
                handle = machine.handles[name]
                if machine.lib.TFE_TensorHandleDataType(handle) == RESOURCE and inferred == [2]:
                    continue  # TensorFlow states this for the scalar handles of arrays and stacks.
                if not admits(inferred, real := machine.shape(handle)):
                    raise Violation(f"{name} has shape {real}, but {inferred} was inferred")

    machine.around_op = check
    return judge(machine, case)
