"""Exports a model of zoo.py into a folder, with an input for it in x.bin. Needs TensorFlow."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

import zoo
from zoo import keras, layers


def save(folder: Path, owner: Any, serve: Callable[[Any], Any], spec: Any) -> None:
    """`spec` has the shape and the dtype of the one input, which is called x."""
    archive = keras.export.ExportArchive()
    archive.track(owner)
    archive.add_endpoint("serve", lambda x: serve(x), [tf.TensorSpec(*spec, name="x")])
    archive.write_out(str(folder), verbose=False)


def make_input(model: Any, padding: int) -> Any:
    """Pixels, or tokens."""
    shape, random = model.input_shape, np.random.default_rng(1)
    if model.inputs[0].dtype != "int32":
        return random.uniform(0, 255, shape).astype("float32")
    tokens = random.integers(0, zoo.VOCABULARY, shape).astype("int32")
    tokens[:, shape[1] - padding :] = 0
    return tokens


def fit_batch_norms(model: Any, x: Any) -> None:
    """With the initial statistics the signal would die out, and any answer would match."""
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    model(x, training=True)


def main() -> None:
    name, folder = sys.argv[1], Path(sys.argv[2])
    keras.utils.set_random_seed(1)
    model = getattr(zoo, name)()
    x = make_input(model, zoo.PADDING.get(name, 0))
    fit_batch_norms(model, x)
    save(folder, model, model, (x.shape, x.dtype))
    x.tofile(folder / "x.bin")


if __name__ == "__main__":
    main()
