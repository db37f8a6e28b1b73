"""Exports full-size models with random weights into a folder. Needs TensorFlow."""

import importlib
import os
import sys
from pathlib import Path
from typing import Any

os.environ["TF_FLAG_SAVED_MODEL_FINGERPRINTING"] = "false"  # conda-forge's build crashes in it
keras: Any = importlib.import_module("keras")
numpy: Any = importlib.import_module("numpy")
layers = keras.layers

VOCABULARY, LENGTH, WIDTH, HEADS, DEPTH = 30522, 128, 768, 12, 12


def encode(x: Any, depth: int, heads: int) -> Any:
    width = x.shape[-1]
    for _ in range(depth):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(heads, width // heads)(x, x))
        hidden = layers.Dense(4 * width, activation="gelu")(x)
        x = layers.LayerNormalization()(x + layers.Dense(width)(hidden))
    return x


def encoder() -> Any:
    """Of the size of BERT-base."""
    tokens = keras.Input((LENGTH,), dtype="int32", name="x")
    positions = numpy.random.normal(0, 0.02, (LENGTH, WIDTH)).astype("float32")
    x = layers.LayerNormalization()(layers.Embedding(VOCABULARY, WIDTH)(tokens) + positions)
    return keras.Model(tokens, encode(x, DEPTH, HEADS))


def classifier(application: Any) -> Any:
    image = keras.Input((224, 224, 3), name="x")
    model = application(weights=None, input_tensor=image, classifier_activation=None)
    # With the initial statistics the signal would die out, and any answer would match.
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    model(numpy.random.uniform(0, 1, (2, 224, 224, 3)).astype("float32"), training=True)
    return model


def main() -> None:
    name, folder = sys.argv[1], Path(sys.argv[2])
    keras.utils.set_random_seed(1)
    applications = {"resnet50": "ResNet50", "mobilenet_v2": "MobileNetV2"}
    model = (
        encoder()
        if name == "bert_base"
        else classifier(getattr(keras.applications, applications[name]))
    )
    model.export(str(folder), verbose=False)


if __name__ == "__main__":
    main()
