#include "lib/ir/verifier.h"

#include "gmock/gmock.h"

namespace keen {
namespace {

using enum DType;
using enum Opcode;

bool Accepts(const Primitive& primitive, const std::vector<TensorType>& operands) {
  return Verify(primitive, operands).ok();
}

TensorType Floats(Dims shape) { return {kF32, std::move(shape)}; }

TEST(Verifier, ElementwiseOperandsAgree) {
  const TensorType x = Floats({2});
  const TensorType flags{kBool, {2}};
  EXPECT_TRUE(Accepts({kLt, flags}, {x, x}));
  EXPECT_FALSE(Accepts({kLt, x}, {x, x}));
  EXPECT_FALSE(Accepts({kAdd, x}, {x}));
  EXPECT_FALSE(Accepts({kAdd, x}, {Floats({1}), x}));
  EXPECT_FALSE(Accepts({kAnd, x}, {x, x}));
  EXPECT_TRUE(Accepts({kSelect, x}, {flags, x, x}));
  EXPECT_FALSE(Accepts({kSelect, x}, {x, x, x}));
  EXPECT_TRUE(Accepts({kBitcast, {kI32, {2}}}, {x}));
  EXPECT_FALSE(Accepts({kBitcast, {kI64, {2}}}, {x}));
}

TEST(Verifier, WindowsStayInside) {
  const auto slices = [](int64_t size, int64_t offset, int64_t stride) {
    return Accepts({kSlice, Floats({size}), {}, {offset}, {stride}}, {Floats({5})});
  };
  EXPECT_TRUE(slices(3, 0, 2));
  EXPECT_TRUE(slices(5, 4, -1));
  EXPECT_TRUE(slices(0, 5, 1));
  EXPECT_FALSE(slices(3, 1, 2));
  EXPECT_FALSE(slices(2, 0, -1));
  EXPECT_FALSE(slices(2, 0, 0));
  EXPECT_FALSE(slices(3, 0, INT64_MIN));
  EXPECT_TRUE(Accepts({kPad, Floats({3}), {}, {1}}, {Floats({2}), Floats({})}));
  EXPECT_FALSE(Accepts({kPad, Floats({3}), {}, {2}}, {Floats({2}), Floats({})}));
  EXPECT_FALSE(Accepts({kUpdateSlice, Floats({3}), {}, {-1}}, {Floats({3}), Floats({1})}));
  EXPECT_FALSE(Accepts({kDynamicSlice, Floats({4})}, {Floats({3}), {kI64, {1}}}));
}

TEST(Verifier, AxesExistAndAreDistinct) {
  const TensorType square = Floats({2, 2});
  EXPECT_TRUE(Accepts({kTranspose, square, {1, 0}}, {square}));
  EXPECT_FALSE(Accepts({kTranspose, square, {1, 1}}, {square}));
  EXPECT_TRUE(Accepts({kReduceSum, Floats({}), {0, 1}}, {square}));
  EXPECT_FALSE(Accepts({kReduceSum, Floats({}), {1, 0}}, {square}));
  EXPECT_FALSE(Accepts({kReduceSum, square, {2}}, {square}));
  EXPECT_FALSE(Accepts({kIota, {kI32, {}}, {0}}, {}));
}

TEST(Verifier, SizesAddUp) {
  EXPECT_TRUE(Accepts({kConcatenate, Floats({3}), {0}}, {Floats({1}), Floats({2})}));
  EXPECT_FALSE(Accepts({kConcatenate, Floats({4}), {0}}, {Floats({1}), Floats({2})}));
  EXPECT_FALSE(Accepts({kConcatenate, Floats({0}), {0}}, {}));
  EXPECT_TRUE(Accepts({kDot, Floats({2, 4})}, {Floats({2, 3}), Floats({3, 4})}));
  EXPECT_FALSE(Accepts({kDot, Floats({2, 4})}, {Floats({2, 3}), Floats({4, 4})}));
  EXPECT_FALSE(Accepts({kBroadcast, Floats({4})}, {Floats({2})}));
  EXPECT_FALSE(Accepts({kReshape, Floats({4})}, {Floats({2})}));
  EXPECT_TRUE(Accepts({kGather, Floats({2}), {0}}, {Floats({1}), {kI32, {2}}}));
  EXPECT_FALSE(Accepts({kGather, Floats({2}), {0}}, {Floats({0}), {kI32, {2}}}));
}

}  // namespace
}  // namespace keen
