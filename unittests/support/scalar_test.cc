#include "lib/support/scalar.h"

#include "gmock/gmock.h"
#include "lib/support/float_mode.h"

namespace keen {
namespace {

// Every finite value survives a round trip, and each midpoint goes to its even neighbour.
template <typename Half>
void ExpectNearestEven(uint16_t infinity) {
  const auto widen = [](int bits) {
    return static_cast<float>(std::bit_cast<Half>(static_cast<uint16_t>(bits)));
  };
  for (int bits = 0; bits + 1 < infinity; ++bits) {
    const float middle = widen(bits) + (widen(bits + 1) - widen(bits)) / 2;
    ASSERT_EQ(Half(widen(bits)).bits, bits);
    ASSERT_EQ(Half(-widen(bits)).bits, bits | 0x8000);
    ASSERT_EQ(Half(middle).bits, bits + bits % 2);
    ASSERT_EQ(Half(std::nextafter(middle, 0.0F)).bits, bits);
    ASSERT_EQ(Half(std::nextafter(middle, INFINITY)).bits, bits + 1);
  }
  EXPECT_EQ(Half(std::numeric_limits<float>::max()).bits, infinity);
  EXPECT_EQ(widen(infinity), INFINITY);
  EXPECT_THAT(static_cast<float>(Half(std::bit_cast<float>(0x7f800001))), testing::IsNan());
}

TEST(Scalar, Float16RoundsToNearestEven) { ExpectNearestEven<Float16>(0x7c00); }

TEST(Scalar, BFloat16RoundsToNearestEven) { ExpectNearestEven<BFloat16>(0x7f80); }

TEST(Scalar, Float16KeepsSubnormalsWhileTheCpuFlushes) {
  const ScopedFloatMode mode;
  EXPECT_EQ(Float16(0x1p-24F).bits, 1);
  EXPECT_EQ(static_cast<float>(Float16(0x1p-24F)), 0x1p-24F);
}

TEST(Scalar, FloatsSaturateAndIntegersWrap) {
  EXPECT_EQ(ConvertScalar<int64_t>(0x1p63), INT64_MAX);
  EXPECT_EQ(ConvertScalar<uint64_t>(0x1p64F), UINT64_MAX);
  EXPECT_EQ(ConvertScalar<uint8_t>(-1.0F), 0);
  EXPECT_EQ(ConvertScalar<int32_t>(-2.9), -2);
  EXPECT_EQ(ConvertScalar<int32_t>(NAN), 0);
  EXPECT_EQ(ConvertScalar<uint8_t>(-1), 255);
  EXPECT_EQ(ConvertScalar<Bool>(256).byte, 1);
  EXPECT_EQ(LowestBits(DType::kI8), 0x80);
  EXPECT_EQ(HighestBits(DType::kF16), 0x7c00);
}

}  // namespace
}  // namespace keen
