#include "lib/ir/interpreter/interpreter.h"

#include "gmock/gmock.h"
#include "lib/ir/verifier.h"

namespace keen {
namespace {

using enum DType;
using enum Opcode;
using testing::ElementsAre;
using testing::IsNan;

HostTensor Make(TensorType type, const std::vector<double>& values) {
  return *HostTensor::FromValues<double>(std::move(type), values);
}

HostTensor Matrix() { return Make({kF32, {2, 3}}, {1, 2, 3, 4, 5, 6}); }

std::vector<double> Apply(const Primitive& primitive, const std::vector<HostTensor>& operands) {
  std::vector<TensorType> types;
  std::vector<const HostTensor*> pointers;
  for (const HostTensor& operand : operands) {
    types.push_back(operand.type);
    pointers.push_back(&operand);
  }
  EXPECT_EQ(Verify(primitive, types), absl::OkStatus());
  const HostTensor result = *Evaluate(primitive, pointers);
  std::vector<double> values(result.type.element_count());
  for (size_t i = 0; i < values.size(); ++i) values[i] = result.At<double>(i);
  return values;
}

double Binary(Opcode opcode, DType dtype, double a, double b) {
  const TensorType type{dtype, {}};
  return Apply({opcode, type}, {Make(type, {a}), Make(type, {b})}).at(0);
}

TEST(Interpreter, IntegerArithmeticIsTotal) {
  for (DType dtype : {kI8, kI16, kI32, kI64}) {
    const double lowest = -std::ldexp(1, 8 * ByteWidth(dtype) - 1);
    EXPECT_EQ(Binary(kDiv, dtype, 7, 0), 0);
    EXPECT_EQ(Binary(kRem, dtype, 7, 0), 0);
    EXPECT_EQ(Binary(kDiv, dtype, lowest, -1), lowest);
    EXPECT_EQ(Binary(kRem, dtype, lowest, -1), 0);
    EXPECT_EQ(Binary(kAdd, dtype, lowest, lowest), 0);
    EXPECT_EQ(Binary(kPow, dtype, -1, -1), -1);
  }
  EXPECT_EQ(Binary(kMul, kU16, 65535, 65535), 1);
  EXPECT_EQ(Binary(kDiv, kU8, 254, 255), 0);
}

TEST(Interpreter, ShiftCountsAreClamped) {
  EXPECT_EQ(Binary(kShl, kI8, 3, 2), 12);
  EXPECT_EQ(Binary(kShl, kI8, 3, 100), -128);
  EXPECT_EQ(Binary(kShl, kI32, 3, -1), 3);
  EXPECT_EQ(Binary(kShr, kI16, -8, 2), -2);
  EXPECT_EQ(Binary(kShr, kI64, -8, 64), -1);
  EXPECT_EQ(Binary(kShr, kU8, 255, 200), 1);
}

TEST(Interpreter, XorTakesBitsAndBools) {
  EXPECT_EQ(Binary(kXor, kI32, 12, -2), -14);
  EXPECT_EQ(Binary(kXor, kBool, 1, 1), 0);
  EXPECT_EQ(Binary(kXor, kBool, 0, 1), 1);
}

TEST(Interpreter, ExtremaPropagateNan) {
  for (Opcode opcode : {kMax, kMin}) {
    EXPECT_THAT(Binary(opcode, kF32, NAN, 1), IsNan());
    EXPECT_THAT(Binary(opcode, kF16, 1, NAN), IsNan());
  }
  EXPECT_THAT(Apply({kReduceMax, {kF32, {}}, {0}}, {Make({kF32, {3}}, {1, NAN, 2})}),
              ElementsAre(IsNan()));
}

TEST(Interpreter, ViewsChooseElements) {
  EXPECT_THAT(Apply({kTranspose, {kF32, {3, 2}}, {1, 0}}, {Matrix()}),
              ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(Apply({kSlice, {kF32, {1, 2}}, {}, {1, 2}, {INT64_MAX, -2}}, {Matrix()}),
              ElementsAre(6, 4));
  EXPECT_THAT(Apply({kBroadcast, {kF32, {1, 2, 2}}}, {Make({kF32, {2, 1}}, {1, 2})}),
              ElementsAre(1, 1, 2, 2));
}

TEST(Interpreter, IndicesAreClamped) {
  const std::vector<double> wild = {INFINITY, -INFINITY};
  EXPECT_THAT(Apply({kDynamicSlice, {kF32, {1, 2}}}, {Matrix(), Make({kI64, {2}}, wild)}),
              ElementsAre(4, 5));
  EXPECT_THAT(Apply({kGather, {kF32, {2, 1}}, {1}}, {Matrix(), Make({kI32, {2, 1}}, wild)}),
              ElementsAre(3, 4));
}

TEST(Interpreter, PiecesLandAtTheirOffsets) {
  const HostTensor column = Make({kF32, {2, 1}}, {8, 9});
  EXPECT_THAT(Apply({kUpdateSlice, {kF32, {2, 3}}, {}, {0, 1}}, {Matrix(), column}),
              ElementsAre(1, 8, 3, 4, 9, 6));
  EXPECT_THAT(Apply({kPad, {kF32, {2, 2}}, {}, {0, 1}}, {column, Make({kF32, {}}, {7})}),
              ElementsAre(7, 8, 7, 9));
  EXPECT_THAT(
      Apply({kConcatenate, {kF32, {2, 4}}, {1}}, {column, Make({kF32, {2, 0}}, {}), Matrix()}),
      ElementsAre(8, 1, 2, 3, 9, 4, 5, 6));
}

TEST(Interpreter, ReductionsStartFromTheirIdentity) {
  EXPECT_THAT(Apply({kReduceSum, {kF32, {3}}, {0}}, {Matrix()}), ElementsAre(5, 7, 9));
  const HostTensor nothing = Make({kF32, {1, 0}}, {});
  EXPECT_THAT(Apply({kReduceProd, {kF32, {1}}, {1}}, {nothing}), ElementsAre(1));
  EXPECT_THAT(Apply({kReduceMin, {kF32, {1}}, {1}}, {nothing}), ElementsAre(INFINITY));
  EXPECT_THAT(Apply({kDot, {kF32, {1, 1}}}, {nothing, Make({kF32, {0, 1}}, {})}), ElementsAre(0));
}

TEST(Interpreter, EachResultHasItsOwnBuffer) {
  const HostTensor x = Matrix();
  const Program program{
      {x.type}, {{{kReshape, {kF32, {6}}}, {0}}, {{kNeg, x.type}, {0}}}, {0, 1, 2, 2}};
  const std::vector<HostTensor> results = *Interpret(program, {x.buffer.get()});
  ASSERT_EQ(results.size(), 4);
  for (const HostTensor& result : results) EXPECT_TRUE(result.buffer->HasOneReference());
  EXPECT_EQ(results[1].At<float>(5), 6);
  EXPECT_EQ(results[3].At<float>(5), -6);
}

TEST(Interpreter, ReportsALackOfMemory) {
  const Program program{{}, {{{kConstant, {kF32, {int64_t{1} << 50}}}}}, {0}};
  EXPECT_TRUE(absl::IsResourceExhausted(Interpret(program, {}).status()));
}

}  // namespace
}  // namespace keen
