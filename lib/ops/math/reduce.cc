// Reductions along axes.
#include <cmath>

#include "lib/ops/families.h"

namespace keen::ops {
namespace {

using Reduction = Value (*)(Value, const Axes&, ReducedDims);

// A reduction of bools alone has no type attribute.
void DefineReduction(OpRegistry& registry, absl::string_view name, DTypeSet dtypes,
                     Reduction reduction) {
  const bool is_logical = dtypes == DType::kBool;
  OpDefBuilder definition = registry.Define(name).Attr("keep_dims", false);
  if (is_logical) definition.NoGradient();
  if (!is_logical) definition.Type("T", dtypes | kQuantizedTypes).Lacks("T", kQuantizedTypes);
  definition.Type("Tidx", kIndexTypes, DType::kI32)
      .Input(is_logical ? "input: bool" : "input: T")
      .ConstantInput("reduction_indices: Tidx")
      .Output(is_logical ? "output: bool" : "output: T")
      .Shapes(ReduceFirstInput)
      .Expand([reduction](OpContext& op) {
        const ReducedDims dims = op.attr<bool>("keep_dims") ? kKeepDims : kDropDims;
        op.Return(reduction(op.input(0), op.constant(1).Ints(), dims));
      });
}

// Integers are squared and summed in their own type, and their root is truncated.
Value EuclideanNorm(Value x, const Axes& axes, ReducedDims dims) {
  const Value square = IsComplex(x.dtype()) ? Square(Real(x)) + Square(Imag(x)) : Square(Widen(x));
  const Value sum = Sum(square, axes, dims);
  return Sqrt(IsInteger(x.dtype()) ? Convert(sum, DType::kF64) : sum);
}

Value L2Loss(Value x) { return 0.5 * Sum(Square(x), Sequence(x.rank())); }

// The first position of the extreme that `reduction` finds. NaN counts as `worst`.
Value ArgExtreme(Value x, int64_t axis, Reduction reduction, double worst) {
  const int64_t size = x.size(axis);
  Require(size > 0, "axis ", axis, " of ", x.shape(), " is empty");
  const Value positions = x.builder().Iota({IndexTypeFor(size), x.type().shape}, axis);
  // Both reductions read `x` itself, since a computed value that they shared would be stored.
  const bool is_float = IsFloat(x.dtype());
  const Value extreme = reduction(is_float ? Select(IsNan(x), worst, x) : x, axis, kKeepDims);
  const Value is_extreme = is_float ? (x == extreme) | (extreme == worst) : x == extreme;
  return Min(Select(is_extreme, positions, INFINITY), axis);
}

void ArgReductionShape(ShapeContext& op) {
  ReduceFirstInput(op);
  if (!op.outputs()[0].shape.has_rank) op.outputs()[0].shape = OfRank(op.rank(0) - 1);
}

void DefineArgReduction(OpRegistry& registry, absl::string_view name, DTypeSet axis_dtypes,
                        DTypeSet output_dtypes, Reduction reduction, double worst) {
  registry.Define(name)
      .Type("T", kMachineTypes | kQuantizedTypes)
      .Lacks("T", kQuantizedTypes)
      .Type("Tidx", axis_dtypes, DType::kI32)
      .Type("output_type", output_dtypes, DType::kI64)
      .Input("input: T")
      .ConstantInput("dimension: Tidx []")
      .Output("output: output_type")
      .Shapes(ArgReductionShape)
      .NoGradient()
      .Expand([reduction, worst](OpContext& op) {
        op.Return(ArgExtreme(op.input(0), op.constant(1).OfRank(0).Int(), reduction, worst));
      });
}

}  // namespace

void DefineReduceOps(OpRegistry& registry) {
  DefineReduction(registry, "Sum", kNumberTypes, Sum);
  DefineReduction(registry, "Prod", kNumberTypes, Prod);
  DefineReduction(registry, "Mean", kNumberTypes, Mean);
  DefineReduction(registry, "EuclideanNorm", kNumberTypes, EuclideanNorm);
  DefineReduction(registry, "Max", kRealTypes, Max);
  DefineReduction(registry, "Min", kRealTypes, Min);
  DefineReduction(registry, "Any", DType::kBool, Max);
  DefineReduction(registry, "All", DType::kBool, Min);
  DefineArgReduction(registry, "ArgMax", kIndexTypes | DType::kI16,
                     kIndexTypes | DType::kI16 | DType::kU16, Max, -INFINITY);
  DefineArgReduction(registry, "ArgMin", kIndexTypes, kIndexTypes, Min, INFINITY);
  registry.Define("L2Loss")
      .Type("T", kFloatTypes)
      .Input("t: T")
      .Output("output: T []")
      .Gradient(FromInput(std::multiplies()))
      .Expand(WideUnary(L2Loss));
}

}  // namespace keen::ops
