// Ops that make a tensor from a shape and a few numbers.
#include <cmath>

#include "lib/ops/families.h"

namespace keen::ops {
namespace {

constexpr double kSizeLimit = 0x1p63;

void Fill(OpContext& op) {
  const Value value = op.input(1);
  Require(value.rank() <= 1 && value.element_count() == 1, "value has shape ", value.shape(),
          "; expected a scalar");
  op.Return(Broadcast(Reshape(value, {}), op.constant(0).OfRank(0, 1).Ints()));
}

void OneHot(OpContext& op) {
  Value indices = op.input(0);
  const int64_t depth = op.constant(1).OfRank(0).Int();
  const int64_t axis = op.attr<int64_t>("axis");
  Require(axis >= -1 && axis <= indices.rank(), "axis is ", axis, "; expected -1 to ",
          indices.rank());
  Require(depth >= 0, "depth is ", depth, "; expected at least 0");
  for (int argument : {2, 3})
    RequireRank(op.input_name(argument), op.input(argument).shape(), 0, 0);

  if (indices.dtype() != DType::kI64) indices = Convert(indices, DType::kI32);
  indices = ExpandDims(indices, axis);
  TensorType type = indices.type();
  type.shape[NormalizeAxis(axis, type.rank())] = depth;
  op.Return(Select(op.builder().Iota(type, axis) == indices, op.input(2), op.input(3)));
}

template <typename Number>
void RequireProgress(Number start, Number limit, Number delta) {
  Require(delta != 0, "delta is 0");
  Require(delta > 0 ? start <= limit : start >= limit, "steps of ", delta, " do not lead from ",
          start, " to ", limit);
}

int64_t IntegerRangeSize(int64_t start, int64_t limit, int64_t delta) {
  RequireProgress(start, limit, delta);
  const __int128 size = (__int128{limit} - start + delta - (delta > 0 ? 1 : -1)) / delta;
  Require(size <= INT64_MAX, "the range has more than 2^63 - 1 elements");
  return static_cast<int64_t>(size);
}

// Rounds to `dtype` after each step, as TensorFlow does: that decides whether the last one fits.
int64_t FloatRangeSize(DType dtype, double start, double limit, double delta) {
  RequireProgress(start, limit, delta);
  const auto rounded = [dtype](double number) {
    const uint64_t bits = BitsOf(dtype, number);
    return LoadScalar<double>(dtype, &bits);
  };
  const double size = std::ceil(std::fabs(rounded(rounded(limit - start) / delta)));
  Require(size < kSizeLimit, "the range has ", size, " elements; expected at most 2^63 - 1");
  return static_cast<int64_t>(size);
}

Value Progression(Value start, Value delta, int64_t size) {
  return start +
         Convert(start.builder().Iota({IndexTypeFor(size), {size}}, 0), start.dtype()) * delta;
}

void Range(OpContext& op) {
  const ConstantInput start = op.constant(0).OfRank(0, 1);
  const ConstantInput limit = op.constant(1).OfRank(0, 1);
  const ConstantInput delta = op.constant(2).OfRank(0, 1);
  const DType dtype = op.output_dtype();
  const bool is_float = IsFloat(dtype);
  const auto argument = [&](const ConstantInput& input) {
    return is_float ? op.builder().Literal(dtype, input.Number())
                    : op.builder().Literal({dtype, {}}, {input.Int()});
  };
  const int64_t size = is_float
                           ? FloatRangeSize(dtype, start.Number(), limit.Number(), delta.Number())
                           : IntegerRangeSize(start.Int(), limit.Int(), delta.Int());
  op.Return(Progression(argument(start), argument(delta), size));
}

// The ends are exact, even if the step is not finite.
void LinSpace(OpContext& op) {
  for (int end : {0, 1}) RequireRank(op.input_name(end), op.input(end).shape(), 0, 0);
  const int64_t count = op.constant(2).OfRank(0).Int();
  Require(count > 0, "num is ", count, "; expected 1 or more");
  const Value start = op.input(0);
  const Value stop = op.input(1);
  const Value last = op.builder().Literal({IndexTypeFor(count), {}}, {count - 1});
  const Value index = op.builder().Iota({last.dtype(), {count}}, 0);
  const Value step = (stop - start) / Convert(last, start.dtype());
  const Value between = start + step * Convert(index, start.dtype());
  op.Return(Select(index == 0, start, Select(index == last, stop, between)));
}

}  // namespace

void DefineFillOps(OpRegistry& registry) {
  const auto like = [&](absl::string_view name, DTypeSet dtypes) {
    return registry.Define(name)
        .Type("T", dtypes)
        .Input("x: T [...s]")
        .Output("y: T [...s]")
        .NoGradient();
  };
  like("ZerosLike", DTypeSet::All()).Lacks("T", kHandleTypes).Expand(Unary([](Value x) {
    return FullLike(x, 0);
  }));
  like("OnesLike", kNumberTypes | DType::kBool).Expand(Unary([](Value x) {
    return FullLike(x, 1);
  }));
  registry.Define("Fill")
      .Type("T")
      .Lacks("T", kHandleTypes)
      .Type("index_type", kIndexTypes, DType::kI32)
      .ConstantInput("dims: index_type")
      .Input("value: T")
      .Output("output: T [...dims]")
      .Expand(Fill);
  registry.Define("Empty")
      .Type("dtype")
      .Lacks("dtype", kHandleTypes)
      .Attr("init", false)
      .ConstantInput("shape: i32 [?]")
      .Output("output: dtype [...shape]")
      .Stateful()
      .WithoutEffects()
      .NoGradient()
      .Expand([](OpContext& op) {
        op.Return(op.builder().Constant({op.output_dtype(), op.constant(0).OfRank(1).Ints()}, 0));
      });
  registry.Define("OneHot")
      .Attr("axis", int64_t{-1})
      .Type("T")
      .Lacks("T", kHandleTypes)
      .Type("TI", kIndexTypes | DType::kU8 | DType::kI8, DType::kI64)
      .Input("indices: TI")
      .ConstantInput("depth: i32")
      .Input("on_value: T")
      .Input("off_value: T")
      .Output("output: T")
      .NoGradient()
      .Shapes([](ShapeContext& op) {
        op.Return(WithNewAxis(op.shape(0), op.attr<int64_t>("axis"), op.Int(1)));
      })
      .Expand(OneHot);
  registry.Define("LinSpace")
      .Type("T", kFloatTypes)
      .Lacks("T", kHalfTypes)
      .Type("Tidx", kIndexTypes, DType::kI32)
      .Input("start: T")
      .Input("stop: T")
      .ConstantInput("num: Tidx")
      .Output("output: T [num]")
      .NoGradient()
      .Expand(LinSpace);
  constexpr DTypeSet kRareRangeTypes = {DType::kI8, DType::kI16, DType::kU16, DType::kU32};
  registry.Define("Range")
      .Type("Tidx", kFloatTypes | kIndexTypes | kRareRangeTypes, DType::kI32)
      .Lacks("Tidx", kRareRangeTypes)
      .ConstantInput("start: Tidx")
      .ConstantInput("limit: Tidx")
      .ConstantInput("delta: Tidx")
      .Output("output: Tidx [?]")
      .NoGradient()
      .Expand(Range);
}

}  // namespace keen::ops
