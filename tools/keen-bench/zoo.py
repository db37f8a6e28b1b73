"""The models of keen-bench-models, with random weights. Needs TensorFlow.

Each has one input and one output, both of a fixed shape.
"""

import importlib
from typing import Any

import numpy as np

keras: Any = importlib.import_module("keras")
layers, ops = keras.layers, keras.ops

VOCABULARY = 8000
PADDING = {"padded_encoder": 19}  # How many tokens at the end of the input are 0.


def tokens(batch: int, length: int) -> Any:
    return keras.Input((length,), batch, dtype="int32")


def pixels(height: int, width: int, batch: int = 1) -> Any:
    return keras.Input((height, width, 3), batch)


def encode(x: Any, depth: int, heads: int, **masks: Any) -> Any:
    width = x.shape[-1]
    for _ in range(depth):
        attended = layers.MultiHeadAttention(heads, width // heads)(x, x, **masks)
        x = layers.LayerNormalization()(x + attended)
        hidden = layers.Dense(4 * width, activation="gelu")(x)
        x = layers.LayerNormalization()(x + layers.Dense(width)(hidden))
    return x


def encoder(x: Any, width: int, depth: int, heads: int, **masks: Any) -> Any:
    embedded = layers.LayerNormalization()(layers.Embedding(VOCABULARY, width)(x))
    return keras.Model(x, encode(embedded, depth, heads, **masks))


def application(build: Any) -> Any:
    return build(weights=None, input_tensor=pixels(224, 224), classifier_activation=None)


def two_convolutions(x: Any, channels: int) -> Any:
    for _ in range(2):
        x = layers.Conv2D(channels, 3, padding="same", activation="relu")(x)
    return x


def normalized_convolution(x: Any, channels: int, window: Any, stride: int = 1) -> Any:
    convolution = layers.Conv2D(channels, window, stride, "same", use_bias=False)
    return layers.BatchNormalization()(convolution(x))


def convolution_block(x: Any, channels: int, window: Any, stride: int = 1) -> Any:
    return layers.ReLU()(normalized_convolution(x, channels, window, stride))


# The standard set.


def resnet50() -> Any:
    return application(keras.applications.ResNet50)


def mobilenet_v2() -> Any:
    return application(keras.applications.MobileNetV2)


def efficientnet_b0() -> Any:
    return application(keras.applications.EfficientNetB0)


def unet() -> Any:
    def level(x: Any, channels: int, levels_below: int) -> Any:
        x = two_convolutions(x, channels)
        if not levels_below:
            return x
        coarse = level(layers.MaxPool2D()(x), 2 * channels, levels_below - 1)
        fine = layers.Conv2DTranspose(channels, kernel_size=2, strides=2)(coarse)
        return two_convolutions(ops.concatenate([fine, x], -1), channels)

    image = pixels(192, 192)
    return keras.Model(image, layers.Conv2D(2, 1)(level(image, channels=16, levels_below=3)))


def bert_base() -> Any:
    return encoder(tokens(1, 128), width=768, depth=12, heads=12)


def long_causal() -> Any:
    return encoder(tokens(1, 1536), width=256, depth=2, heads=4, use_causal_mask=True)


def lstm_tagger() -> Any:
    recurrent = [layers.Bidirectional(layers.LSTM(128, return_sequences=True)) for _ in range(2)]
    stack = [layers.Embedding(VOCABULARY, 128), *recurrent, layers.Dense(17)]
    return keras.Sequential([tokens(1, 100), *stack])


def ranker() -> Any:
    """Scores 128 candidates from the embeddings of 26 fields, and their dot products."""
    ids = tokens(128, 26)
    fields = layers.Embedding(VOCABULARY, 32)(ids)
    interactions = layers.dot([fields, fields], axes=2)
    features = layers.concatenate([layers.Flatten()(x) for x in (fields, interactions)])
    head = keras.Sequential([layers.Dense(256, "relu"), layers.Dense(128, "relu"), layers.Dense(1)])
    return keras.Model(ids, head(features))


# The awkward set.


def odd_vgg() -> Any:
    x = y = pixels(101, 75)
    for channels in (40, 72, 136):
        y = layers.MaxPool2D()(two_convolutions(y, channels))
    y = layers.Dense(200, activation="relu")(layers.Flatten()(y))
    return keras.Model(x, layers.Dense(37)(y))


def odd_inception() -> Any:
    def mixed(x: Any, channels: int) -> Any:
        square = convolution_block(convolution_block(x, channels - 7, 1), channels + 9, 3)
        cross = convolution_block(x, channels - 11, 1)
        for window in ((1, 7), (7, 1)):
            cross = convolution_block(cross, channels, window)
        pooled = convolution_block(layers.AveragePooling2D(3, 1, "same")(x), channels // 2, 1)
        return layers.Concatenate()([convolution_block(x, channels, 1), square, cross, pooled])

    x = pixels(149, 131)
    y = convolution_block(x, 27, 3, stride=2)
    for channels in (35, 58):
        y = mixed(mixed(layers.MaxPool2D(3, 2)(y), channels), channels)
    return keras.Model(x, layers.Dense(101)(layers.GlobalAveragePooling2D()(y)))


def odd_resnet() -> Any:
    def residual(x: Any, channels: int, stride: int) -> Any:
        y = normalized_convolution(convolution_block(x, channels, 3, stride), channels, 3)
        shortcut = x if stride == 1 else normalized_convolution(x, channels, 1, stride)
        return layers.ReLU()(y + shortcut)

    x = pixels(117, 117, batch=3)
    y = layers.MaxPool2D(3, 2, "same")(convolution_block(x, 44, 7, stride=2))
    for channels, stride in ((44, 1), (44, 1), (92, 2), (92, 1), (180, 2), (180, 1)):
        y = residual(y, channels, stride)
    return keras.Model(x, layers.Dense(43)(layers.GlobalAveragePooling2D()(y)))


def padded_encoder() -> Any:
    x = tokens(1, 77)
    is_token = ops.expand_dims(ops.not_equal(x, 0), 1)
    return encoder(x, width=312, depth=4, heads=12, attention_mask=is_token)


def grouped_decoder() -> Any:
    """Six query heads share two of keys and values. The causal mask is added to the scores."""
    length, heads, shared_heads, head_width, hidden_width = 1000, 6, 2, 56, 904
    width = heads * head_width

    def project(x: Any, units: int) -> Any:
        return layers.Dense(units, use_bias=False)(x)

    def rms_norm(x: Any) -> Any:
        return x * ops.rsqrt(ops.mean(ops.square(x), -1, keepdims=True) + 1e-6)

    def split(x: Any, count: int) -> Any:
        y = ops.reshape(project(x, count * head_width), (1, length, count, head_width))
        y = ops.transpose(y, (0, 2, 1, 3))
        return y if count == heads else ops.repeat(y, heads // count, 1)

    def attend(x: Any, mask: Any) -> Any:
        queries, keys, values = (split(x, count) for count in (heads, shared_heads, shared_heads))
        scores = ops.matmul(queries, ops.transpose(keys, (0, 1, 3, 2))) * head_width**-0.5
        y = ops.transpose(ops.matmul(ops.softmax(scores + mask), values), (0, 2, 1, 3))
        return project(ops.reshape(y, (1, length, width)), width)

    def gate(x: Any) -> Any:
        return project(ops.silu(project(x, hidden_width)) * project(x, hidden_width), width)

    causal = np.triu(np.full((length, length), -1e9, "float32"), 1)
    x = tokens(1, length)
    y = layers.Embedding(VOCABULARY, width)(x)
    for _ in range(2):
        y = y + attend(rms_norm(y), causal)
        y = y + gate(rms_norm(y))
    return keras.Model(x, rms_norm(y))
