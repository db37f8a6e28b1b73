"""Writes a tiny data set in Fashion-MNIST's format: make_data.py FOLDER [DAMAGE]."""

import gzip
import shutil
import struct
import sys
from pathlib import Path

COUNT = 30
TRAIN_IMAGES, TRAIN_LABELS = "train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz"
TEST_IMAGES, TEST_LABELS = "t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz"


def idx(dims, items):
    return gzip.compress(struct.pack(f">{1 + len(dims)}I", 0x0800 + len(dims), *dims) + items)


def flip_byte(data, position):
    damaged = bytearray(data)
    damaged[position] ^= 0xFF
    return damaged


# An image's one bright row tells its class.
labels = bytes(i % 10 for i in range(COUNT))
pixels = bytes(255 * (row == label) for label in labels for row in range(28) for _ in range(28))
images_file, labels_file = idx([COUNT, 28, 28], pixels), idx([COUNT], labels)

DAMAGES = {
    "missing": {TEST_LABELS: None},
    "zero-bytes": {TRAIN_IMAGES: b""},
    "uncompressed": {TRAIN_IMAGES: gzip.decompress(images_file)},
    "truncated": {TRAIN_IMAGES: images_file[: len(images_file) // 2]},
    "truncated-trailer": {TRAIN_IMAGES: images_file[:-4]},
    "bad-checksum": {TEST_IMAGES: flip_byte(images_file, -8)},
    "bad-magic": {TRAIN_IMAGES: labels_file},
    "no-items": {TRAIN_IMAGES: idx([0, 28, 28], b"")},
    "wrong-size": {TRAIN_IMAGES: idx([COUNT, 14, 56], pixels)},
    "huge-header": {TRAIN_IMAGES: idx([2**32 - 1, 28, 28], pixels)},
    "extra-items": {TRAIN_LABELS: idx([COUNT], labels + b"\0")},
    "bad-label": {TEST_LABELS: idx([COUNT], labels[:-1] + b"\x0a")},
    "fewer-labels": {TRAIN_LABELS: idx([COUNT - 1], labels[:-1])},
}

files = {
    TRAIN_IMAGES: images_file,
    TRAIN_LABELS: labels_file,
    TEST_IMAGES: images_file,
    TEST_LABELS: labels_file,
}
for damage in sys.argv[2:]:
    files |= DAMAGES[damage]

folder = Path(sys.argv[1])
shutil.rmtree(folder, ignore_errors=True)
folder.mkdir(parents=True)
for name, content in files.items():
    if content is not None:
        (folder / name).write_bytes(content)
