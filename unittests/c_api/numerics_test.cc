// Special values, the floating-point mode, and operations that C leaves undefined.
#include <xmmintrin.h>

#include <bit>
#include <cmath>
#include <limits>

#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

constexpr int kIntMin = std::numeric_limits<int>::min();
constexpr int kIntMax = std::numeric_limits<int>::max();
constexpr float kDenormal = 1e-40F;

class Numerics : public TierTest {
 protected:
  // The op's result on vectors filled with `operands`, all of whose elements must agree.
  template <typename Result = float, typename T = float>
  Result Apply(const char* name, const std::vector<T>& operands) const {
    Op op(context, name);
    for (T operand : operands) op.Input(Repeat(operand, size));
    const std::vector<Result> values =
        op.Type("DstT", kDType<Result>).Run().template values<Result>();
    const auto differ = [](Result a, Result b) {
      return a != b && !(std::isnan(a) && std::isnan(b));
    };
    EXPECT_EQ(std::ranges::adjacent_find(values, differ), values.end()) << name;
    return values.at(0);
  }

  const ScopedOption threads{"KEEN_NUM_THREADS", "4"};
};
// The larger size is enough for the pool to share the work.
KEEN_TEST_IN_BOTH_TIERS(Numerics, kSmall, 200003);

MATCHER_P(HasBitsOf, expected, "") {
  return std::bit_cast<uint32_t>(arg) == std::bit_cast<uint32_t>(expected);
}

TEST_P(Numerics, NanAndInfinitiesHold) {
  EXPECT_THAT(Apply("Mul", {INFINITY, 0}), testing::IsNan());
  EXPECT_THAT(Apply("Maximum", {NAN, 1}), testing::IsNan());
  EXPECT_THAT(Apply("Maximum", {1, NAN}), testing::IsNan());
  EXPECT_THAT(Apply("Exp", {NAN}), testing::IsNan());
  EXPECT_EQ(Apply("Exp", {INFINITY}), INFINITY);
  EXPECT_EQ(Apply("Exp", {-INFINITY}), 0);
  EXPECT_EQ(Apply("Log", {0}), -INFINITY);
}

TEST_P(Numerics, ZeroKeepsItsSign) {
  EXPECT_THAT(Apply("Neg", {0}), HasBitsOf(-0.0F));
  EXPECT_THAT(Apply("Mul", {-1, 0}), HasBitsOf(-0.0F));
  EXPECT_THAT(Apply("Tanh", {-0.0F}), HasBitsOf(-0.0F));
  EXPECT_EQ(Apply("RealDiv", {1, -0.0F}), -INFINITY);
}

TEST_P(Numerics, AlgebraThatFailsForSpecialValuesIsNotUsed) {
  const Handle infinity = Repeat(INFINITY, size);
  const Handle zeros = context.Run("ZerosLike", {infinity});
  const Handle difference = context.Run("Sub", {infinity, infinity});
  const Handle product = context.Run("Mul", {infinity, zeros});
  const Handle sum = context.Run("AddV2", {Repeat(-0.0F, size), zeros});
  const Handle equal = context.Run("Equal", {product, product});
  EXPECT_THAT(difference.values().back(), testing::IsNan());
  EXPECT_THAT(product.values().back(), testing::IsNan());
  EXPECT_THAT(sum.values().back(), HasBitsOf(0.0F));
  EXPECT_THAT(equal, IsFilled(uint8_t{0}, size));
}

TEST_P(Numerics, DenormalsAreFlushed) {
  EXPECT_EQ(Apply("Mul", {1e-20F, 1e-20F}), 0);
  EXPECT_EQ(Apply("Mul", {kDenormal, 1e30F}), 0);
}

TEST_P(Numerics, CallersModeNeitherMattersNorChanges) {
  const auto compute = [&](int64_t count) {
    const Handle x = Repeat(1.0F, count);
    Op(context, "CheckNumerics", {Repeat(NAN, count)}).String("message", "").Try();
    const Handle third = context.Run("RealDiv", {x, Scalar(3.0F)});
    const Handle infinite = context.Run("RealDiv", {x, Scalar(0.0F)});
    const Handle range = context.Run("Range", {Scalar(0.1F), Scalar(1.1F), Scalar(0.1F)});
    return std::vector{third.values().back(), infinite.values().back(), range.values().back()};
  };
  const unsigned saved = _mm_getcsr();
  // Rounds towards zero, and traps on every exception.
  constexpr unsigned kHostile = 0x6000;
  TFE_ContextClearCaches(context);
  _mm_setcsr(kHostile);
  const std::vector<float> values = compute(size + 1);
  const unsigned afterwards = _mm_getcsr();
  _mm_setcsr(saved);
  EXPECT_EQ(afterwards, kHostile);
  TFE_ContextClearCaches(context);
  EXPECT_EQ(values, compute(size + 1));
}

TEST_P(Numerics, ConversionsSaturate) {
  EXPECT_EQ(Apply<int>("Cast", {NAN}), 0);
  EXPECT_EQ(Apply<int>("Cast", {1e30F}), kIntMax);
  EXPECT_EQ(Apply<int>("Cast", {-INFINITY}), kIntMin);
}

TEST_P(Numerics, IntegersWrap) {
  const auto apply = [&](const char* op, const std::vector<int>& x) { return Apply<int>(op, x); };
  EXPECT_EQ(apply("Div", {kIntMin, -1}), kIntMin);
  EXPECT_EQ(apply("FloorDiv", {kIntMin, -1}), kIntMin);
  EXPECT_EQ(apply("FloorMod", {kIntMin, -1}), 0);
  EXPECT_EQ(apply("Abs", {kIntMin}), kIntMin);
  EXPECT_EQ(apply("AddV2", {kIntMax, 1}), kIntMin);
  EXPECT_EQ(apply("Pow", {2, kIntMax}), 0);
}

TEST_P(Numerics, AnyByteButZeroIsTrue) {
  EXPECT_EQ((Apply<uint8_t, uint8_t>("LogicalAnd", {2, 4})), 1);
  EXPECT_EQ((Apply<int, uint8_t>("Cast", {128})), 1);
}

TEST_P(Numerics, ProductOverNothingIsZero) {
  EXPECT_THAT(context.Run("MatMul", {Array({}, {size, 0}), Array({}, {0, 2})}),
              IsFilled(0.0F, 2 * size));
}

}  // namespace
}  // namespace keen::test
