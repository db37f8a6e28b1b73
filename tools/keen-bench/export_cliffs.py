"""Exports the models of keen-bench-cliffs for one seed into a folder. Needs TensorFlow."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import tensorflow as tf

from export_models import save
from zoo import VOCABULARY, encode, keras, layers


class Exporter:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.seed = folder, seed
        self.random = numpy.random.default_rng(seed)
        self.width = 128 if seed == 0 else int(self.random.choice([96, 112, 160]))
        keras.utils.set_random_seed(seed)

    def save(self, name: str, owner: Any, serve: Callable[[Any], Any], spec: Any) -> None:
        save(self.folder / name, owner, serve, spec)

    def save_model(self, name: str, x: Any, y: Any) -> None:
        model = keras.Model(x, y)
        self.save(name, model, model, (x.shape, x.dtype))

    def text_models(self) -> None:
        ids, width, is_plain = keras.Input((None,), dtype="int32"), self.width, self.seed == 0
        cell = layers.GRU(width) if is_plain else layers.Bidirectional(layers.LSTM(width))
        embedded = layers.Embedding(VOCABULARY, 64, mask_zero=not is_plain)(ids)
        self.save_model("recurrent", ids, cell(embedded))
        self.save_model("encoder", ids, encode(layers.Embedding(VOCABULARY, 2 * width)(ids), 4, 4))

        encoded = encode(layers.Embedding(VOCABULARY, width)(ids), 2, 4)
        model = keras.Model(ids, layers.Dense(100)(encoded))

        def train(x: Any) -> Any:
            with tf.GradientTape() as tape:
                losses = tf.nn.sparse_softmax_cross_entropy_with_logits(x % 100, model(x))
                loss = tf.reduce_mean(losses)
            weights = model.trainable_variables
            for weight, gradient in zip(weights, tape.gradient(loss, weights)):
                weight.assign_sub(0.01 * tf.convert_to_tensor(gradient))
            return loss

        self.save("training", model, train, (ids.shape, ids.dtype))

    def image_model(self) -> None:
        image = keras.Input((None, None, 3))
        name = "MobileNetV3Large" if self.seed else "MobileNetV2"
        application = getattr(keras.applications, name)
        model = application(weights=None, input_tensor=image, include_top=False, pooling="avg")
        self.save_model("cnn", image, model.output)

    def loops(self) -> None:
        width, state = self.width, tf.Module()
        state.w = tf.Variable(self.random.normal(0, width**-0.5, (4, width, width)).astype("f4"))
        state.field = tf.Variable(self.random.random((4 * width, 4 * width), "f4"))

        def attend(turn: Any, x: Any, keys: Any, values: Any) -> tuple[Any, ...]:
            keys = tf.concat([keys, x @ state.w[0]], 0)
            values = tf.concat([values, x @ state.w[1]], 0)
            shares = tf.nn.softmax(tf.matmul(x @ state.w[2], keys, transpose_b=True))
            return turn + 1, tf.tanh(x + shares @ values @ state.w[3]), keys, values

        def decode(count: Any) -> Any:
            x, growing = tf.ones([1, width]), tf.TensorShape([None, width])
            shapes = (tf.TensorShape([]), x.shape, growing, growing)
            return tf.while_loop(lambda turn, *_: turn < count, attend, (0, x, x, x), shapes)[1]

        def diffuse(turn: Any, field: Any) -> tuple[Any, ...]:
            return turn + 1, (field + tf.roll(field, 1, 0) + tf.roll(field, -1, 1)) / 3

        def simulate(x: Any) -> Any:
            return x * tf.while_loop(lambda turn, _: turn < 500, diffuse, (0, state.field + 0))[1]

        def decay(x: Any) -> Any:
            return tf.scan(lambda total, row: 0.9 * total + row, x)

        self.save("decoder", state, decode, ([], "int32"))
        self.save("simulation", state, simulate, ([], "float32"))
        self.save("scan", tf.Module(), decay, ([None, 4], "float32"))

    def formula(self) -> None:
        def serve(x: Any) -> Any:
            values = [x]
            for choice in self.random.integers(5, size=5000):
                earlier = values[-1 - self.random.integers(min(50, len(values)))]
                op = (tf.tanh, tf.sigmoid, tf.multiply, tf.subtract, tf.maximum)[choice]
                values.append(op(values[-1]) if choice < 2 else op(values[-1], earlier))
            return values[-1]

        self.save("formula", tf.Module(), serve, ([64], "float32"))


def main() -> None:
    exporter = Exporter(Path(sys.argv[2]), int(sys.argv[1]))
    for export in (exporter.text_models, exporter.image_model, exporter.loops, exporter.formula):
        export()


if __name__ == "__main__":
    main()
