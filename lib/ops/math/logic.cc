// Ops that make, combine or choose by bools.
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

// Shapes that do not broadcast may give a scalar instead of an error.
void EqualityShape(ShapeContext& op) {
  const auto always_fits = [&](int argument) { return ElementCountOf(op.shape(argument)).Is(1); };
  if (op.attr<bool>("incompatible_shape_error") || always_fits(0) || always_fits(1))
    BroadcastInputs(op);
}

void DefineEquality(OpRegistry& registry, absl::string_view name, bool if_equal) {
  registry.Define(name)
      .Type("T")
      .Lacks("T", DTypeSet::All() - kMachineTypes - kComplexTypes - DType::kString)
      .Attr("incompatible_shape_error", true)
      .Input("x: T")
      .Input("y: T")
      .Output("z: bool")
      .Shapes(EqualityShape)
      .NoGradient()
      .Expand([if_equal](OpContext& op) {
        const Value x = op.input(0);
        const Value y = op.input(1);
        if (!op.attr<bool>("incompatible_shape_error") &&
            !TryBroadcastShapes(x.shape(), y.shape())) {
          return op.Return(op.builder().Literal(DType::kBool, if_equal ? 0 : 1));
        }
        op.Return(if_equal ? x == y : x != y);
      });
}

void ApproximateEqual(OpContext& op) {
  RequireSameShape(op, 0, 1);
  const Value distance = Abs(op.input(0) - op.input(1));
  op.Return(distance <= op.builder().Literal(distance.dtype(), op.attr<float>("tolerance")));
}

void DefineComparisons(OpRegistry& registry) {
  DefineEquality(registry, "Equal", true);
  DefineEquality(registry, "NotEqual", false);
  registry.Define("ApproximateEqual")
      .Type("T", kNumberTypes | kQuantizedTypes)
      .Lacks("T", DTypeSet::All() - DType::kF32 - DType::kF64)
      .Attr("tolerance", 1e-5F)
      .Input("x: T")
      .Input("y: T")
      .Output("z: bool")
      .Shapes(BroadcastInputs)
      .NoGradient()
      .Expand(ApproximateEqual);
  const auto order = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T", kRealTypes)
        .Input("x: T")
        .Input("y: T")
        .Output("z: bool")
        .Shapes(BroadcastInputs)
        .NoGradient();
  };
  order("Less").Expand(Binary(std::less()));
  order("LessEqual").Expand(Binary(std::less_equal()));
  order("Greater").Expand(Binary(std::greater()));
  order("GreaterEqual").Expand(Binary(std::greater_equal()));
  const auto test = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T", kFloatTypes)
        .Input("x: T")
        .Output("y: bool")
        .Shapes(LikeFirstInput)
        .NoGradient();
  };
  test("IsNan").Expand(Unary(IsNan));
  test("IsInf").Expand(Unary(IsInf));
  test("IsFinite").Expand(Unary(IsFinite));
}

// The condition is a scalar, has one element for each row, or has the shape of the choices.
void SelectV1(OpContext& op) {
  RequireSameShape(op, 1, 2);
  Value condition = op.input(0);
  const Value if_true = op.input(1);
  if (condition.rank() == 1 && if_true.rank() > 1) {
    RequireShape("condition", condition.shape(), {if_true.size(0)});
    condition = Reshape(condition, Join({condition.shape(), Dims(if_true.rank() - 1, 1)}));
  } else if (condition.rank() != 0) {
    RequireSameShape(op, 0, 1);
  }
  op.Return(Select(condition, if_true, op.input(2)));
}

void SelectV1Shape(ShapeContext& op) {
  const PartialShape choices = Unwrap(Merge(op.shape(1), op.shape(2)));
  PartialShape implied = op.rank(0).value_or(0) > 1 ? op.shape(0) : PartialShape{};
  if (op.rank(0).Is(1)) implied = WithSize(OfRank(RankOf(choices)), 0, op.size(0, 0));
  op.Return(Unwrap(Merge(choices, implied)));
}

}  // namespace

void DefineLogicOps(OpRegistry& registry) {
  DefineComparisons(registry);

  registry.Define("LogicalNot")
      .Input("x: bool")
      .Output("y: bool")
      .Shapes(LikeFirstInput)
      .NoGradient()
      .Expand(Unary(std::bit_not()));
  const auto connective = [&](absl::string_view name) {
    return registry.Define(name)
        .Input("x: bool")
        .Input("y: bool")
        .Output("z: bool")
        .Shapes(BroadcastInputs)
        .NoGradient();
  };
  connective("LogicalAnd").Expand(Binary(std::bit_and()));
  connective("LogicalOr").Expand(Binary(std::bit_or()));

  const auto selection = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T")
        .Lacks("T", kHandleTypes)
        .Input("condition: bool")
        .Input("t: T")
        .Input("e: T")
        .Output("output: T");
  };
  selection("Select").Shapes(SelectV1Shape).Expand(SelectV1);
  selection("SelectV2").Shapes(BroadcastInputs).Expand([](OpContext& op) {
    op.Return(Select(op.input(0), op.input(1), op.input(2)));
  });
}

}  // namespace keen::ops
