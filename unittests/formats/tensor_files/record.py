"""Writes the files in Inputs/ with NumPy, PyTorch and the safetensors package.

They were last written by NumPy 2.5.4, PyTorch 2.10 and safetensors 0.8.0.
"""
import io
import zipfile
from pathlib import Path
from typing import Any, NoReturn
from unittest import mock

import numpy as np
import torch
from safetensors.torch import save_file

FOLDER = Path(__file__).parent / "Inputs"
VALUES = [[0, 1, 2], [3, 4, 5]]


class Pipe(io.BytesIO):
    """Makes zipfile put each member's size after its data."""

    def seek(self, *_: Any) -> NoReturn:
        raise OSError


def record_safetensors() -> None:
    names = ("bool uint8 int8 uint16 int16 uint32 int32 uint64 int64 float16 bfloat16 float32 "
             "float64 complex64 float8_e5m2 float8_e4m3fn float8_e5m2fnuz float8_e4m3fnuz")
    tensors = {name: torch.tensor(VALUES).to(getattr(torch, name)) for name in names.split()}
    save_file(tensors, FOLDER / "dtypes.safetensors")
    forms = {"scalar": torch.tensor(0.5), "empty": torch.zeros(0, 3), 'größe "1"/x': torch.ones(1),
             "lacking": torch.ones(2).to(torch.float8_e8m0fnu)}
    save_file(forms, FOLDER / "forms.safetensors", {"format": "pt", "note": "a\nb"})
    torch.save({}, FOLDER / "state.pt")


def record_numpy() -> None:
    codes = "u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8 c8 c16".split()
    arrays = {order + code + layout: np.array(VALUES, order + code, order=layout)
              for code in codes for order, layout in (("<", "C"), (">", "F"))}
    np.savez_compressed(FOLDER / "dtypes.npz", **arrays)

    def save_forms(target: Any) -> None:
        np.savez(target, 0.5, np.zeros((0, 3)), größe=[True, False], bytes=[b"a", b"bc"],
                 str=np.array(["é", "a😀"], ">U2"))

    save_forms(FOLDER / "forms.npz")
    with mock.patch.object(zipfile, "ZIP64_LIMIT", 1):
        save_forms(FOLDER / "zip64.npz")
    save_forms(pipe := Pipe())
    (FOLDER / "streamed.npz").write_bytes(pipe.getvalue())
    np.savez_compressed(FOLDER / "refused.npz", objects=np.array([{}]),
                        structured=np.zeros(1, [("é", "f4")]), dates=np.zeros(1, "M8[ns]"),
                        wide=np.zeros(1, np.longdouble))


if __name__ == "__main__":
    record_safetensors()
    record_numpy()
