// The rules that no op reaches in full.
#include "gtest/gtest.h"
#include "lib/ops/builder/complex_math.h"
#include "lib/ops/families.h"
#include "unittests/ops/gradients/finite_differences.h"

namespace keen::ops {
namespace {

// An op of two inputs, which lives as long as its gradient op does.
OpDefBuilder Define(const OpDef*& op, DTypeSet dtypes = kInexactTypes) {
  static auto* registry = new OpRegistry;
  OpDefBuilder definition = registry->Define(absl::StrCat("Test", registry->ops().size()));
  op = &registry->ops().back();
  return definition.Type("T", dtypes).Input("x: T").Input("y: T").Output("z: T");
}

void Check(const HostTensor& x, const HostTensor& y, BinaryFormula formula) {
  const OpDef* op = nullptr;
  Define(op).Expand(Binary(std::move(formula)));
  ExpectDerivativesHold(*op, {.inputs = {x, y}});
}

TEST(DerivativeRuleTest, Elementwise) {
  Check(Floats({4}), Floats({4}), [](Value x, Value y) { return Expm1(x) * y; });
  Check(Exactly({2}, {-3.25, 4.5}), Exactly({2}, {1.75, -2}), Rem);
  Check(Floats({4}), Floats({4}), [](Value x, Value y) { return Sigmoid(x * y) * y; });
  Check(Floats({4}), Positive({4}), [](Value x, Value y) { return Abs(x * y); });
}

TEST(DerivativeRuleTest, PolarCoordinatesOnTheAxes) {
  const HostTensor x = Exactly({3}, {0, 1.5, -1});
  const HostTensor y = Exactly({3}, {2, 0, 1});
  Check(x, y, [](Value a, Value b) { return Hypot(Real(Widen(a)), Real(Widen(b))); });
  Check(x, y, [](Value a, Value b) { return Atan2(Real(Widen(b)), Real(Widen(a))); });
}

TEST(DerivativeRuleTest, Placement) {
  Check(Floats({2, 2}), Floats({}),
        [](Value x, Value fill) { return Pad(x, fill, {1, 0}, {0, 2}); });
  Check(Floats({3, 3}), Floats({1, 2}), [](Value x, Value y) {
    return x.builder().Emit({Opcode::kUpdateSlice, x.type(), {}, {1, 1}}, {x, y});
  });
}

TEST(DerivativeRuleTest, SlicesThatOverlap) {
  Check(Floats({4, 4}), Floats({}), [](Value x, Value y) {
    return SliceAxis(x, 0, 0, 2) * SliceAxis(x, 0, 1, 2) * SliceAxis(x, 0, 2, 2) +
           TransposeMatrices(SliceAxis(x, 1, 1, 2)) * y;
  });
}

TEST(DerivativeRuleTest, IndicesThatAreClamped) {
  Check(Floats({3}), Floats({}), [](Value x, Value y) {
    return TakeAlongAxis(x, x.builder().Literal({kI32, {3}}, {-2, 1, 9}), 0) *
           DynamicSlice(x, {7}, {1}) * y;
  });
}

TEST(DerivativeRuleTest, Scatters) {
  using enum Combiner;
  for (Combiner combiner : {kReplace, kAdd, kMul, kMax, kMin}) {
    SCOPED_TRACE(static_cast<int>(combiner));
    Check(Floats({3, 2}), Floats({5, 2}), [combiner](Value x, Value y) {
      return ScatterAlongAxis(x, x.builder().Literal({kI32, {5, 1}}, {2, -1, 2, 3, 0}), y, 0,
                              combiner);
    });
    Check(Floats({2, 3}), Floats({2, 2}), [combiner](Value x, Value y) {
      return ScatterAlongAxis(x, x.builder().Literal({kI64, {2, 2}}, {1, 1, 0, 5}), y, -1,
                              combiner);
    });
  }
}

TEST(DerivativeRuleTest, ScatterOfDivisors) {
  Check(Floats({3, 2}), Floats({5, 2}, 0.5, 2), [](Value x, Value y) {
    return ScatterAlongAxis(x, x.builder().Literal({kI32, {5, 1}}, {2, -1, 2, 3, 0}), y, 0,
                            Combiner::kDiv);
  });
}

TEST(DerivativeRuleTest, ScatterOfZeroFactors) {
  const OpDef* op = nullptr;
  Define(op, kFloatTypes).Expand(Binary([](Value x, Value y) {
    return ScatterAlongAxis(x, x.builder().Literal({kI32, {6}}, {0, 0, 1, 1, 1, 2}), y, 0,
                            Combiner::kMul);
  }));
  ExpectDerivativesHold(*op,
                        {.inputs = {Exactly({3}, {2, 3, 0}), Exactly({6}, {0, 2, 0, 0, 3, 2})}});
}

}  // namespace
}  // namespace keen::ops
