"""Dtypes, their tolerances, and the conversions between a case's numbers and tensor bytes."""

import array
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class DType:
    enum: int  # TF_DataType
    code: str  # struct format of one stored component
    rtol: float = 0.0
    atol: float = 0.0
    components: int = 1

    @property
    def is_float(self) -> bool:
        return self.rtol > 0


DTYPES = {
    "f16": DType(19, "e", 4e-3, 1e-3),
    "bf16": DType(14, "H", 3e-2, 8e-3),
    "f32": DType(1, "f", 1e-5, 1e-6),
    "f64": DType(2, "d", 1e-12, 1e-13),
    "c64": DType(8, "f", 1e-5, 2e-6, components=2),
    "c128": DType(18, "d", 1e-12, 2e-13, components=2),
    "i8": DType(6, "b"),
    "i16": DType(5, "h"),
    "i32": DType(3, "i"),
    "i64": DType(9, "q"),
    "u8": DType(4, "B"),
    "u16": DType(17, "H"),
    "u32": DType(22, "I"),
    "u64": DType(23, "Q"),
    "bool": DType(10, "B"),
    "qint8": DType(11, "b"),
    "quint8": DType(12, "B"),
    "qint16": DType(15, "h"),
    "quint16": DType(16, "H"),
    "qint32": DType(13, "i"),
    "string": DType(7, "24s"),  # A TF_TString, which only the library reads and writes.
}
# Attributes may also name the types that have no readable values.
ATTR_TYPES = {name: dtype.enum for name, dtype in DTYPES.items()} | {"resource": 20, "variant": 21}
DTYPE_NAMES = {dtype.enum: name for name, dtype in DTYPES.items()}
F16_OVERFLOW = 65520.0


@dataclass
class Tensor:
    dtype: str
    shape: list[int]
    values: Sequence[Any]  # row-major; complex numbers as re, im; strings as bytes


def encode(dtype: str, values: Sequence[Any]) -> bytes:
    """Packs numbers as `dtype`, rounding to nearest even."""
    if dtype == "bf16":
        quiet = [v if v == v else math.nan for v in values]  # A NaN's payload could carry over.
        words = array.array("I", array.array("f", quiet).tobytes())
        values = [(w + 0x7FFF + (w >> 16 & 1)) >> 16 for w in words]
    elif dtype == "f16":
        values = [v * math.inf if abs(v) >= F16_OVERFLOW else v for v in values]
        return struct.pack(f"{len(values)}e", *values)
    return array.array(DTYPES[dtype].code, values).tobytes()


def decode(dtype: str, raw: bytes) -> Sequence[Any]:
    code = DTYPES[dtype].code
    values = struct.unpack(f"{len(raw) // struct.calcsize(code)}{code}", raw)
    if dtype == "bf16":
        return array.array("f", array.array("I", [v << 16 for v in values]).tobytes()).tolist()
    return values


def rounded(dtype: str, values: Sequence[Any]) -> Sequence[Any]:
    return values if dtype == "string" else decode(dtype, encode(dtype, values))


def parse_string(item: str | Json) -> bytes:
    return item.encode() if isinstance(item, str) else bytes.fromhex(item["hex"])


def json_string(value: bytes) -> str | Json:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return {"hex": value.hex()}


def parse_values(dtype: str, items: Sequence[Any]) -> list[Any]:
    if dtype == "string":
        return [parse_string(item) for item in items]
    return [float(v) if isinstance(v, str) else v for v in items]


def input_values(spec: Json) -> list[Any]:
    """The values of an input, before rounding to its dtype."""
    if "data" in spec:
        return parse_values(spec["dtype"], spec["data"])
    dtype = DTYPES[spec["dtype"]]
    state, draws = spec["seed"], []
    for _ in range(math.prod(spec["shape"]) * dtype.components):
        state = (state * 6364136223846793005 + 1442695040888963407) & 0xFFFFFFFFFFFFFFFF
        draws.append(state >> 32)
    low, high = spec["range"]
    if dtype.is_float and "step" not in spec:
        return [low + (high - low) * (r / 2**32) for r in draws]
    step = spec.get("step", 1)
    levels = int((high - low) // step) + 1
    return [low + step * (r * levels >> 32) for r in draws]
