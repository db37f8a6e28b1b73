#!/usr/bin/env python3
"""Writes the fixtures in this folder, with TensorFlow's answers. See README.md."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

os.environ["TF_FLAG_SAVED_MODEL_FINGERPRINTING"] = "false"  # conda-forge's build crashes in it
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"

import keras  # noqa: E402
import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402
from keras import layers  # noqa: E402
from tensorflow.core.framework import attr_value_pb2  # noqa: E402

v1 = tf.compat.v1
HERE = Path(__file__).parent
RANDOM = np.random.default_rng(1)
WORDS = ["The cat sat.", "a dog, a CAT and a  bird!", "", "unseen words here", "the the the dog"]


def floats(*shape):
    return RANDOM.normal(size=shape).astype(np.float32)


def ids(limit, *shape):
    return RANDOM.integers(0, limit, shape).astype(np.int32)


def export_keras(path, inputs, outputs):
    model = keras.Model(inputs, outputs)
    for weight in model.weights:
        if weight.dtype == "float32" and len(weight.shape) == 1:
            weight.assign(weight + 0.3 * np.abs(floats(*weight.shape)))
    model.export(str(path), verbose=False)


def recurrent(path):
    tokens = keras.Input((None,), dtype="int32", name="tokens")
    x = layers.Embedding(11, 4, mask_zero=True)(tokens)
    x = layers.Bidirectional(layers.GRU(3, return_sequences=True))(x)
    export_keras(path, tokens, layers.Dense(2)(layers.SimpleRNN(3)(x)))
    return [{"tokens": ids(11, *shape)} for shape in [(2, 5), (2, 5), (2, 5), (1, 3)]]


def encoder_decoder(path):
    source, target = (keras.Input((None,), dtype="int32", name=n) for n in ("source", "target"))
    embed = layers.Embedding(9, 8)
    memory = layers.Conv1D(8, 3, padding="same", activation="gelu")(embed(source))
    x = embed(target)
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True))
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 4)(x, memory))
    export_keras(path, [source, target], layers.Dense(9, activation="softmax")(x))
    return [
        {"source": ids(9, b, s), "target": ids(9, b, t)}
        for b, s, t in [(2, 5, 3)] * 2 + [(1, 2, 4)]
    ]


def several_inputs(path):
    image = keras.Input((9, 9, 3), name="image")
    extra = keras.Input((2,), name="extra")
    x = layers.Rescaling(0.5)(layers.CenterCrop(8, 8)(layers.Resizing(10, 10)(image)))
    x = layers.BatchNormalization()(layers.SeparableConv2D(4, 3, strides=2)(x))
    mask = layers.Conv2DTranspose(1, 2, strides=2, activation="sigmoid")(layers.UpSampling2D()(x))
    joined = layers.Concatenate()([layers.GlobalMaxPooling2D()(x), extra])
    export_keras(path, [image, extra], {"mask": mask, "score": layers.Dense(1)(joined)})
    return [{"image": floats(b, 9, 9, 3), "extra": floats(b, 2)} for b in (2, 2, 1)]


def text(path):
    line = keras.Input((), dtype="string", name="line")
    outputs = {}
    for name, options in {
        "ids": {"output_sequence_length": 5},
        "counts": {"output_mode": "tf_idf", "ngrams": 2},
        "letters": {"split": "character", "output_mode": "multi_hot"},
    }.items():
        layer = layers.TextVectorization(max_tokens=12, **options)
        layer.adapt(WORDS[:2] + WORDS[4:])
        outputs[name] = layer(line)
    export_keras(path, line, outputs)
    return [{"line": np.array(lines, object)} for lines in (WORDS[:2], WORDS[2:4], WORDS)]


def tabular(path):
    city = keras.Input((1,), dtype="string", name="city")
    code = keras.Input((1,), dtype="int64", name="code")
    size = keras.Input((1,), name="size")
    cities = layers.StringLookup(vocabulary=["rome", "oslo"], num_oov_indices=2)
    outputs = {
        "city": layers.CategoryEncoding(4, output_mode="one_hot")(cities(city)),
        "hashed": layers.Hashing(1000)(city),
        "salted": layers.Hashing(1000, salt=[133, 137])(city),
        "code": layers.IntegerLookup(vocabulary=[7, 40], output_mode="multi_hot")(code),
        "hashed_code": layers.Hashing(50)(code),
        "bucket": layers.Discretization([-0.5, 0.0, 1.0])(size),
        "normal": layers.Normalization(mean=1.0, variance=4.0)(size),
    }
    export_keras(path, [city, code, size], outputs)
    cases = [(["oslo", "paris" * 20], [40, 3]), (["", "rome"], [7, -1])]
    return [
        {"city": np.array(c, object)[:, None], "code": np.array(n)[:, None], "size": floats(2, 1)}
        for c, n in cases
    ]


def stateful(path):
    vocabulary = Path(tempfile.mkdtemp(), "words.txt")
    vocabulary.write_text("cat\ndog\r\nthe\n")
    module = tf.Module()
    module.ids = tf.lookup.StaticVocabularyTable(
        tf.lookup.TextFileInitializer(str(vocabulary), tf.string, -2, tf.int64, -1), 3
    )
    module.seen = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
    module.seen.insert(["cat"], tf.constant([10], tf.int64))
    module.total = tf.Variable(0.5)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, "lines")])
    def serve(lines):
        words = tf.strings.split(tf.strings.strip(tf.strings.lower(lines)))
        flat, _ = tf.unique(words.flat_values)
        module.seen.insert(flat, module.seen.lookup(flat) + 1)
        numbers = tf.boolean_mask(flat, tf.strings.regex_full_match(flat, r"-?[\d.]+"))
        module.total.assign_add(tf.reduce_sum(tf.strings.to_number(numbers)))
        return {
            "ids": tf.ragged.map_flat_values(module.ids.lookup, words).to_tensor(-1),
            "seen": module.seen.lookup(flat),
            "size": module.seen.size(),
            "total": module.total.read_value(),
            "heads": tf.strings.reduce_join(
                tf.strings.upper(tf.strings.substr(flat, 0, 2)), 0, separator="|"
            ),
            "last": tf.gather(words, [1, 0])[:, -1:].to_tensor(),
        }

    tf.saved_model.save(module, str(path), serve)
    return [
        {"lines": np.array(lines, object)}
        for lines in ([" The cat 2.5", "bird -1 cat"], ["dog 4", "cat"])
    ]


def reference_variables(path):
    with v1.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [None, 5], "x")
        parts = v1.fixed_size_partitioner(2)
        w = v1.get_variable("w", [5, 3], partitioner=parts, use_resource=False)
        step = v1.train.get_or_create_global_step()
        loss = tf.reduce_mean(tf.square(tf.matmul(x, w) - 1))
        with tf.control_dependencies([loss]):
            train = v1.train.AdamOptimizer(0.1).minimize(loss, step)
        with tf.control_dependencies([train]):
            outputs = {"loss": tf.identity(loss), "step": step + 0}
        session.run(v1.global_variables_initializer())
        v1.saved_model.simple_save(session, str(path), {"x": x}, outputs)
    return [{"x": floats(4, 5)} for _ in range(3)]


def text_form(path):
    """Its signature uses only the first of its two tables."""
    with v1.Graph().as_default(), v1.Session() as session, tempfile.TemporaryDirectory() as scratch:
        words, ids = v1.placeholder(tf.string, [None], "words"), {}
        for name in "used", "spare":
            Path(scratch, name).write_text("cat\ndog\n")
            lines = tf.lookup.TextFileInitializer(f"{scratch}/{name}", tf.string, -2, tf.int64, -1)
            ids[name] = tf.identity(v1.lookup.StaticHashTable(lines, -1).lookup(words), name)
        outputs = {"y": tf.cast(ids["used"], tf.float32) * tf.Variable(1.5)}
        session.run(v1.global_variables_initializer())
        signature = v1.saved_model.predict_signature_def({"words": words}, outputs)
        builder = v1.saved_model.Builder(str(path))
        builder.add_meta_graph_and_variables(
            session,
            ["serve"],
            {"serving_default": signature},
            assets_collection=v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS),
            main_op=v1.tables_initializer(),
        )
        builder.save(as_text=True)
    return [{"words": np.array(words, object)} for words in (["dog", "bird"], ["cat"])]


def record(path, calls):
    """Each tensor is an attribute of a NameAttrList, called CALL/in/NAME or CALL/out/NAME."""
    answers = attr_value_pb2.NameAttrList()
    with v1.Graph().as_default(), v1.Session() as session:
        signature = v1.saved_model.load(session, ["serve"], str(path)).signature_def[
            "serving_default"
        ]
        for number, call in enumerate(calls):
            feeds = {signature.inputs[key].name: value for key, value in call.items()}
            fetched = session.run({o.name: o.name for o in signature.outputs.values()}, feeds)
            for side, tensors in ("in", feeds), ("out", fetched):
                for name, value in tensors.items():
                    answers.attr[f"{number}/{side}/{name}"].tensor.CopyFrom(
                        tf.make_tensor_proto(value)
                    )
    (path / "calls.pb").write_bytes(answers.SerializeToString(deterministic=True))


def checkpoint(path):
    """Two shards, and an index of several blocks, which end at 256 KB."""
    path.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        shards = [f"{scratch}/a", f"{scratch}/b"]
        names = ["floats", "strings", "flag"]
        values = [np.float32([[1, 2, 3], [4, 5, 6]]), ["", "ab", "c" * 200], True]
        tf.raw_ops.SaveV2(
            prefix=shards[0], tensor_names=names, shape_and_slices=[""] * 3, tensors=values
        )
        names = [f"{i:02}" + "x" * 9000 for i in range(32)]
        numbers = [np.int64(i) for i in range(32)]
        tf.raw_ops.SaveV2(
            prefix=shards[1], tensor_names=names, shape_and_slices=[""] * 32, tensors=numbers
        )
        tf.raw_ops.MergeV2Checkpoints(
            checkpoint_prefixes=shards, destination_prefix=str(path / "ckpt"), delete_old_dirs=False
        )


def version_1(path):
    """Two shards, each with some rows of "w"."""
    path.mkdir()
    tf.raw_ops.SaveSlices(
        filename=str(path / "ckpt-00000-of-00002"),
        tensor_names=["w", "strings", "step"],
        shapes_and_slices=["3 2 0,1:-", "", ""],
        data=[np.float32([[1, 2]]), ["", "ab"], np.int8(-7)],
    )
    tf.raw_ops.SaveSlices(
        filename=str(path / "ckpt-00001-of-00002"),
        tensor_names=["w"],
        shapes_and_slices=["3 2 1,2:-"],
        data=[np.float32([[3, 4], [5, 6]])],
    )


def main():
    models = [
        recurrent,
        encoder_decoder,
        several_inputs,
        text,
        tabular,
        stateful,
        checkpoint,
        version_1,
        text_form,
        reference_variables,
    ]
    for make in models:
        if len(sys.argv) > 1 and make.__name__ not in sys.argv:
            continue
        path = HERE / make.__name__
        shutil.rmtree(path, ignore_errors=True)
        keras.utils.set_random_seed(1)
        if make is reference_variables:
            v1.disable_resource_variables()
        if calls := make(path):
            record(path, calls)


if __name__ == "__main__":
    main()
