"""The cases of keen-bench-ops, as descriptions. time_ops.py makes their tensors."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple


@dataclass(frozen=True)
class Uniform:
    """A tensor of values from [low, high). A bool is true where such a value is positive."""

    shape: tuple[int, ...]
    dtype: str = "f32"
    low: float = -1
    high: float = 1
    form: Literal["plain", "ascending", "positive_definite"] = "plain"

    def to(self, dtype: str) -> "Uniform":
        return replace(self, dtype=dtype)

    def within(self, low: float, high: float) -> "Uniform":
        return replace(self, low=low, high=high)

    def below(self, limit: int, dtype: str = "i32") -> "Uniform":
        """Whole numbers from 0."""
        return self.to(dtype).within(0, limit)

    def ascending(self) -> "Uniform":
        return replace(self, form="ascending")


def tensor(*shape: int) -> Uniform:
    return Uniform(shape)


# A number, or tuples of numbers, is a constant of i32 or f32. A list is one list argument.
Operand = Uniform | int | float | tuple[Any, ...] | list["Operand"]


class Case:
    """`name` is the op, or op/variant. Attributes are written as in a conformance case."""

    def __init__(self, name: str, *operands: Operand, outputs: int = 1, **attrs: Any) -> None:
        self.name, self.operands, self.outputs, self.attrs = name, operands, outputs, attrs
        self.op = name.partition("/")[0]


class Timing(NamedTuple):
    """What time_ops.py finds for a case. All but `us` describe the first output."""

    us: float
    projection: float  # on a vector of normal numbers that is the same for every library
    norm: float
    tolerance: float

    def agrees_with(self, expected: "Timing") -> bool:
        """The projections of two vectors differ by about the distance between the vectors."""
        differences = self.projection - expected.projection, self.norm - expected.norm
        return all(abs(d) <= expected.tolerance * expected.norm for d in differences)


class Sizes(NamedTuple):
    rows: int = 1000
    columns: int = 1000
    elements: int = 1_000_000
    m: int = 512
    k: int = 768
    n: int = 2048
    side: int = 56

    @property
    def vector(self) -> Uniform:
        return tensor(self.elements)

    @property
    def matrix(self) -> Uniform:
        return tensor(self.rows, self.columns)

    def narrow(self, width: int) -> Uniform:
        """As many elements as the vector, in rows of this width."""
        return tensor(self.elements // width, width)

    def picture(self, shrink: int, channels: int, batch: int = 1) -> Uniform:
        return tensor(batch, self.rows // shrink, self.columns // shrink, channels)

    def features(self, channels: int, zoom: float = 1, batch: int = 2) -> Uniform:
        side = int(self.side * zoom)
        return tensor(batch, side, side, channels)


def sliding(stride: int = 1, spatial_axes: int = 2, **attrs: Any) -> dict[str, Any]:
    return {"strides": [1, *[stride] * spatial_axes, 1], "padding": "SAME"} | attrs


def elementwise(size: Sizes) -> Iterator[Case]:
    x = size.vector
    fraction = x.within(0.01, 0.99)
    for op in ("Erf", "Exp", "Log", "Sin", "Tanh"):
        yield Case(op, fraction)
        yield Case(f"{op}/f64", fraction.to("f64"))
    for op in "Asin Atan Erfc Erfinv Expm1 Lgamma Log1p Rsqrt Sigmoid Sinh Softplus Tan".split():
        yield Case(op, fraction)
    for op in ("AddV2", "Atan2", "FloorMod", "Pow", "RealDiv"):
        yield Case(op, x.within(0.1, 9), x.within(0.2, 3))
    for op, dtype in (("AddV2", "f16"), ("AddV2", "bf16"), ("Mul", "c64")):
        yield Case(f"{op}/{dtype}", x.to(dtype), x.to(dtype))
    yield Case("Pow/f64", x.within(0.1, 1).to("f64"), x.to("f64"))
    yield Case("Mul/by_3", size.narrow(3), tensor(3))
    yield Case("FloorDiv/i32", x.below(2**30), x.to("i32").within(1, 100))
    yield Case("FloorMod/i64", x.below(2**30, "i64"), tensor().to("i64").within(1009, 1010))
    yield Case("Cast/u8_f32", tensor(4 * size.elements).below(256, "u8"), DstT={"type": "f32"})
    yield Case("Cast/f32_u8", x.within(0, 255), DstT={"type": "u8"})
    yield Case("SelectV2", x.to("bool"), x, x)
    yield Case("AddN", [tensor(size.elements // 4)] * 16)
    yield from (Case(op, x.within(0.1, 12)) for op in ("BesselI0e", "BesselJ0", "BesselK1"))
    yield Case("Igamma", *[tensor(size.elements // 16).within(0.5, top) for top in (5, 9)])
    yield Case("FakeQuantWithMinMaxVars", x, -0.5, 0.75)


def reductions(size: Sizes) -> Iterator[Case]:
    layouts = {
        "all": (size.vector, 0),
        "rows": (size.matrix, 1),
        "columns": (size.matrix, 0),
        "short_rows": (size.narrow(10), 1),
    }
    for variant, (x, axis) in layouts.items():
        yield from (Case(f"{op}/{variant}", x, axis) for op in ("ArgMax", "Max", "Sum"))
    for variant, layout in (("long", "all"), ("rows", "rows"), ("columns", "columns")):
        x, axis = layouts[layout]
        yield Case(f"Cumsum/{variant}", x.within(0, 1), axis)
    yield Case("Mean/image", size.picture(18, 64, batch=8), (1, 2))
    yield Case("Any", tensor(size.rows, 4 * size.columns).within(-20_000, 1).to("bool"), 1)
    yield Case("Softmax/10", size.narrow(10))
    yield Case("Softmax/vocabulary", tensor(1, size.elements // 8))
    examples, classes = size.rows // 4, 8 * size.columns
    logits, labels = tensor(examples, classes), tensor(examples).below(classes)
    yield Case("SparseSoftmaxCrossEntropyWithLogits", logits, labels, outputs=2)


def searches(size: Sizes) -> Iterator[Case]:
    quarter = size.elements // 4
    for variant, x, k in (
        ("50", tensor(16, 32 * size.columns), 50),
        ("short_rows", size.narrow(16), 2),
        ("sort", tensor(quarter), quarter),
    ):
        yield Case(f"TopKV2/{variant}", x, k, outputs=2)
    yield Case("Unique", tensor(size.elements // 2).below(size.elements // 10), outputs=2)
    yield Case("Where", size.matrix.within(-3, 1).to("bool"))
    yield Case("Bincount", size.vector.below(256), 256, tensor(0))
    yield Case("LowerBound", tensor(1, 10 * size.columns).ascending(), tensor(1, quarter))
    yield Case("Bucketize", size.vector, boundaries={"floats": [i / 50 for i in range(-50, 50)]})


def copies(size: Sizes) -> Iterator[Case]:
    rows, columns = size.matrix.shape
    doubled = tensor(2 * rows, 2 * columns)
    for variant, x, permutation in (
        ("matrix", size.matrix, (1, 0)),
        ("u8", doubled.below(256, "u8"), (1, 0)),
        ("to_nchw", size.picture(4, 3, batch=4), (0, 3, 1, 2)),
        ("to_nhwc", tensor(4, 3, rows // 4, columns // 4), (0, 2, 3, 1)),
    ):
        yield Case(f"Transpose/{variant}", x, permutation)
    yield Case("ConcatV2/channels", [tensor(size.elements // 128, width) for width in (96, 32)], 1)
    yield Case("ConcatV2/many", [tensor(rows, 16)] * 64, 1)
    yield Case("Split", 1, tensor(rows, columns - columns % 4), num_split=4, outputs=4)
    yield Case("Pack/last", [tensor(size.elements // 3)] * 3, axis=1)
    yield Case("Unpack/last", size.narrow(3), axis=1, num=3, outputs=3)
    yield Case("StridedSlice", doubled, (0, 0), doubled.shape, (2, 2))
    yield Case("Tile", tensor(rows // 10, columns // 10), (10, 10))
    yield Case("Roll", tensor(rows // 10, columns // 10, 96), (3, 3), (0, 1))
    yield Case("ReverseV2/rgb", tensor(rows // 2, columns // 2, 3), (2,))
    steps = rows // 8
    yield Case("ReverseSequence", tensor(64, steps, 128), tensor(64).below(steps), seq_dim=1)
    margins = ((0, 0), (3, 3), (3, 3), (0, 0))
    yield Case("Pad/rgb", size.picture(2, 3), margins)
    yield Case("MirrorPad", size.picture(4, 16), margins, mode="REFLECT")
    yield Case("DepthToSpace", size.picture(4, 12), block_size=2)
    even = tensor(1, rows // 16 * 2, columns // 16 * 2, 64)
    yield Case("SpaceToBatchND", even, (2, 2), ((2, 2), (2, 2)))
    yield Case("OneHot", tensor(rows).below(columns), columns, 1.0, 0.0)
    yield Case("MatrixBandPart", size.matrix, -1, 0)


def gathers_and_scatters(size: Sizes) -> Iterator[Case]:
    rows, columns, count = size.rows, size.columns, size.elements
    for variant, table, lookups, axis in (
        ("rows", tensor(30 * rows, 256), 4 * columns, 0),
        ("columns", size.matrix, columns // 2, 1),
        ("elements", size.vector, count // 2, 0),
    ):
        yield Case(f"GatherV2/{variant}", table, tensor(lookups).below(table.shape[axis]), axis)
    yield Case("GatherNd", tensor(rows, rows, 4), tensor(count // 8, 2).below(rows))
    yield Case("ScatterNd", tensor(count // 4, 1).below(count), tensor(count // 4), (count,))
    targets = tensor(columns, 1).below(10 * rows)
    yield Case("TensorScatterAdd", tensor(10 * rows, 64), targets, tensor(columns, 64))

    items = 20 * rows
    segments = tensor(items).below(columns)
    yield Case("SegmentSum", tensor(items, 64), segments.ascending())
    yield Case("UnsortedSegmentSum/rows", tensor(items, 64), segments, columns)
    yield Case("UnsortedSegmentSum/elements", size.vector, size.vector.below(columns), columns)
    bag, words = tensor(20 * columns), 50 * rows
    bags = bag.below(columns).ascending()
    yield Case("SparseSegmentMean", tensor(words, 64), bag.below(words), bags)
    bag_gradients = tensor(columns, 64)
    yield Case("SparseSegmentMeanGrad", bag_gradients, bag.below(words), bags, words)
    square = tensor(2).to("i64").within(columns, columns + 1)
    sparse = tensor(items, 2).below(columns, "i64"), tensor(items), square
    yield Case("SparseTensorDenseMatMul", *sparse, tensor(columns, 64))
    yield Case("SparseReduceSum", *sparse, (1,))
    yield Case("SparseReorder", *sparse, outputs=2)
    yield Case("SparseFillEmptyRows", *sparse, 0.0, outputs=4)
    sets = tensor(rows, 50).below(100)
    yield Case("DenseToDenseSetOperation", sets, sets, set_operation="union", outputs=3)
    parts = tensor(items).below(4)
    yield Case("DynamicPartition", tensor(items, 32), parts, num_partitions=4, outputs=4)
    places = tuple(random.Random(0).sample(range(items), items))
    half = tensor(items // 2, 32)
    # Given two list arguments, libtensorflow would take T from the indices.
    yield Case("DynamicStitch", places[::2], places[1::2], half, half, N=2, T={"type": "f32"})


def matmuls(size: Sizes) -> Iterator[Case]:
    m, k, n = size.m, size.k, size.n
    row, square, tall = tensor(1, n), tensor(n, n), tensor(50 * size.rows, 32)
    yield Case("MatMul", tensor(m, k), tensor(k, n))
    yield Case("MatMul/vector", row, square)
    yield Case("MatMul/vector_tb", row, square, transpose_b=True)
    yield Case("MatMul/column", square, tensor(n, 1))
    yield Case("MatMul/gram", tall, tall, transpose_a=True)
    # Whatever the seed, the rows lie a power of two apart, so they compete for the cache's sets.
    yield Case("MatMul/ta_8192", tensor(m, 8192), tensor(m, m // 2), transpose_a=True)

    small = tensor(m // 2, m // 2)
    for dtype, a, b in (
        ("f64", tensor(m, k), tensor(k, k)),
        ("f16", tensor(m // 4, k), tensor(k, n)),
        ("bf16", tensor(m // 4, k), tensor(k, n)),
        ("c64", small, small),
        ("i32", small.below(100), small.below(100)),
    ):
        yield Case(f"MatMul/{dtype}", a.to(dtype), b.to(dtype))
    yield Case("MatMul/bf16_vector", row.to("bf16"), square.to("bf16"))
    for variant, pair in (("i8", (tensor(m, k), tensor(k, n))), ("i8_vector", (row, square))):
        operands = (x.to("i8").within(-128, 128) for x in pair)
        yield Case(f"BatchMatMulV3/{variant}", *operands, Tout={"type": "i32"})

    rotations, heads = tensor(50 * size.rows, 3, 3), tensor(48, m // 4, 64)
    yield Case("BatchMatMulV2/3x3", rotations, rotations)
    yield Case("BatchMatMulV2/heads", heads, heads, adj_y=True)
    yield Case("Einsum", [tensor(2, m // 4, 12, 64), tensor(12, 64, k)], equation="bthd,hdo->bto")


def convolutions(size: Sizes) -> Iterator[Case]:
    features = size.features
    x, kernel = features(64), tensor(3, 3, 64, 64)
    for variant, image, weights, attrs in (
        ("3x3", x, kernel, sliding()),
        ("dilated", x, kernel, sliding(dilations=[1, 2, 2, 1])),
        ("groups", features(128), tensor(3, 3, 4, 128), sliding()),
        ("stem", features(3, zoom=4), tensor(7, 7, 3, 64), sliding(2)),
        ("deep", features(512, zoom=0.125), tensor(3, 3, 512, 512), sliding()),
        ("to_rgb", features(32, zoom=2), tensor(3, 3, 32, 3), sliding()),
        ("blur", features(1, zoom=8), tensor(5, 5, 1, 1), sliding()),
        ("audio", tensor(1, 1, 16 * size.rows, 32), tensor(1, 9, 32, 32), sliding()),
    ):
        yield Case(f"Conv2D/{variant}", image, weights, **attrs)
    video = tensor(1, 16, size.side // 2, size.side // 2, 32)
    yield Case("Conv3D", video, tensor(3, 3, 3, 32, 32), **sliding(spatial_axes=3))
    for window, channels in ((3, 144), (7, 96)):
        operands = features(channels), tensor(window, window, channels, 1)
        yield Case(f"DepthwiseConv2dNative/{window}x{window}", *operands, **sliding())

    for op, variant, image, weights, stride in (
        ("Conv2D", "/1", x, kernel, 1),
        ("Conv2D", "/2", x, kernel, 2),
        ("DepthwiseConv2dNative", "", features(96), tensor(3, 3, 96, 1), 1),
    ):
        side, attrs = math.ceil(size.side / stride), sliding(stride)
        gradient = tensor(image.shape[0], side, side, image.shape[3])
        yield Case(f"{op}BackpropInput{variant}", image.shape, weights, gradient, **attrs)
        yield Case(f"{op}BackpropFilter{variant}", image, weights.shape, gradient, **attrs)


def pools_and_norms(size: Sizes) -> Iterator[Case]:
    x, pooled = size.features(64, zoom=2), size.features(64)
    pooling = sliding(2, ksize=[1, 3, 3, 1])
    yield from (Case(op, x, **pooling) for op in ("AvgPool", "MaxPool"))
    yield Case("MaxPoolWithArgmax", x, outputs=2, **pooling)
    yield Case("AvgPoolGrad", x.shape, pooled, **pooling)
    yield Case("MaxPoolGrad", x, pooled, pooled, **pooling)
    patches = sliding(ksizes=[1, 5, 5, 1], rates=[1, 1, 1, 1])
    yield Case("ExtractImagePatches", size.features(16), **patches)
    batch, per_channel, absent = size.features(64, batch=8), tensor(64), tensor(0)
    operands = batch, per_channel, per_channel, absent, absent
    yield Case("FusedBatchNormV3/training", *operands, outputs=6)
    yield Case("BiasAddGrad", batch)
    yield Case("LRN", size.features(96))


def images(size: Sizes) -> Iterator[Case]:
    photo, doubled = size.picture(1, 3).below(256, "u8"), (2 * size.side,) * 2
    for method in ("Area", "Bicubic", "Bilinear", "NearestNeighbor"):
        yield Case(f"Resize{method}/photo", photo, (224, 224))
    for method in ("Bilinear", "NearestNeighbor"):
        yield Case(f"Resize{method}/features", size.features(64), doubled)
    yield Case("ResizeBilinearGrad", size.features(32, zoom=2), size.features(32))
    colors = size.picture(2, 3).within(0, 1)
    yield Case("RGBToHSV", tensor(*colors.shape[1:]).within(0, 1))
    yield from (Case(op, colors, 0.3) for op in ("AdjustHue", "AdjustSaturation"))
    scale = (224 / size.rows, 224 / size.columns)
    yield Case("ScaleAndTranslate", photo, (224, 224), scale, (0.0, 0.0))
    turn = ((0.9, -0.2, 40.0, 0.2, 0.9, -30.0, 0.0, 0.0),)
    operands = colors, turn, colors.shape[1:3], 0.0
    yield Case("ImageProjectiveTransformV3", *operands, interpolation="BILINEAR")

    draw, corners = random.Random(0).uniform, ((0, 0.5), (0, 0.5), (0.7, 1), (0.7, 1))
    boxes = tuple(tuple(draw(*span) for span in corners) for _ in range(5 * size.columns))
    yield Case("CropAndResize", size.features(128, batch=1), boxes[:100], (0,) * 100, (14, 14))
    yield Case("NonMaxSuppressionV3", boxes, tensor(len(boxes)).within(0, 1), 100, 0.5, 0.0)
    anchors, scores = tensor(1, 2 * size.rows, 1, 4), tensor(1, 2 * size.rows, 90).within(-9, 0.01)
    yield Case("CombinedNonMaxSuppression", anchors, scores, 100, 100, 0.5, -0.9, outputs=4)


def speech(size: Sizes) -> Iterator[Case]:
    yield Case("AudioSpectrogram", tensor(160 * size.rows, 1), window_size=480, stride=160)
    yield Case("Mfcc", tensor(1, size.rows, 257).within(0, 1), 16000)
    steps, batch, cells = size.side, 8, size.m // 2
    state, peephole = tensor(batch, cells), tensor(cells)
    weights, bias = tensor(2 * cells, 4 * cells).within(-0.05, 0.05), tensor(4 * cells)
    layer = state, state, weights, peephole, peephole, peephole, bias
    yield Case("LSTMBlockCell", state, *layer, outputs=7)
    length = tensor().to("i64").within(steps, steps)
    yield Case("BlockLSTM", length, tensor(steps, batch, cells), *layer, outputs=7)
    logits, lengths = tensor(steps, batch, 29).within(-8, 8), (steps,) * batch
    yield Case("CTCBeamSearchDecoder", logits, lengths, outputs=4, beam_width=100, top_paths=1)


def transforms_and_solvers(size: Sizes) -> Iterator[Case]:
    for variant, length in (("frames", 512), ("400", 400)):
        yield Case(f"RFFT/{variant}", tensor(size.rows, length), (length,))
    yield Case("FFT/long", tensor(2**18).to("c64"))
    yield Case("FFT2D", tensor(512, 512).to("c64"))

    shapes = (size.m, size.m), (10 * size.rows, 4, 4)
    large, many = (Uniform(shape, form="positive_definite") for shape in shapes)
    for variant, x in (("", large), ("/4x4", many)):
        yield from (Case(op + variant, x) for op in ("Cholesky", "MatrixInverse"))
    yield Case("MatrixSolve", large, tensor(size.m, 16))
    yield Case("MatrixTriangularSolve", large, tensor(*large.shape))
    square = Uniform((size.m // 2,) * 2, form="positive_definite")
    for variant, x in (("", square), ("/4x4", many)):
        yield Case(f"Svd{variant}", x, outputs=3)
        yield from (Case(op + variant, x, outputs=2) for op in ("Lu", "Qr", "SelfAdjointEigV2"))
    yield Case("MatrixSquareRoot", square)
    yield Case("TridiagonalSolve", tensor(size.rows, 3, 64).within(1, 2), tensor(size.rows, 64, 4))


def random_numbers(size: Sizes) -> Iterator[Case]:
    key = (1, 2)
    for distribution in ("RandomNormal", "RandomUniform", "TruncatedNormal"):
        yield Case(f"Stateless{distribution}", size.vector.shape, key)
    yield Case("StatelessMultinomial", tensor(1, 128 * size.columns), 1, key)
    shape = size.narrow(4).shape
    yield Case("StatelessRandomGammaV2", shape, key, (0.5, 1.0, 3.0, 20.0))
    yield Case("StatelessRandomPoisson", shape, key, (0.5, 4.0, 12.0, 200.0), dtype={"type": "f32"})


FAMILIES = (
    elementwise,
    reductions,
    searches,
    copies,
    gathers_and_scatters,
    matmuls,
    convolutions,
    pools_and_norms,
    images,
    speech,
    transforms_and_solvers,
    random_numbers,
)


def cases(seed: int) -> dict[str, Case]:
    """With a seed other than 0, each size is between 80% and 120% of its round value."""
    draw, spread = random.Random(seed).uniform, 0.2 if seed else 0
    size = Sizes(*(round(usual * draw(1 - spread, 1 + spread)) for usual in Sizes()))
    return {case.name: case for family in FAMILIES for case in family(size)}
