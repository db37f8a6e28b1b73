"""Writes .npy files into a folder, byte for byte as NumPy does, and a .npz file."""

import struct
import sys
import zipfile
from pathlib import Path

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)


def save(name, descr, shape, data, fortran=False, version=1):
    header = f"{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}"
    length = "<H" if version == 1 else "<I"
    header = header.ljust(128 - 9 - struct.calcsize(length)) + "\n"
    start = b"\x93NUMPY" + bytes([version, 0]) + struct.pack(length, len(header))
    (folder / f"{name}.npy").write_bytes(start + header.encode() + data)


save("matrix", "<i4", (2, 3), struct.pack("<6i", 1, 2, 3, 4, 5, -6))
save("fortran", ">i4", (2, 3), struct.pack(">6i", 1, 4, 2, 5, 3, -6), fortran=True, version=3)
save("scalar", "<f8", (), struct.pack("<d", 0.1))
save("empty", "|b1", (0, 2), b"")
save("short", "<f4", (2, 2), bytes(15))
save("extra", "<f4", (1, 2), struct.pack("<f", 3) * 2)
save("image", "<f4", (1, 9, 9, 3), struct.pack("<f", 2) * 243)
with zipfile.ZipFile(folder / "batch.npz", "w") as archive:
    for member in ("extra.npy", "image.npy"):
        archive.write(folder / member, member)
