#include "unittests/compiler/both_tiers.h"

namespace keen {
namespace {

class DotTest : public EveryBackEndTest {
 protected:
  // lhs x rhs + a row + a matrix, in all four ways of storing the operands.
  static void Check(int64_t rows, int64_t depth, int64_t columns, DType dtype = DType::kF32) {
    for (int layout = 0; layout < 4; ++layout) {
      SCOPED_TRACE(testing::Message()
                   << rows << "x" << depth << "x" << columns << ", layout " << layout);
      const TensorType result{dtype, {rows, columns}};
      Program program{
          .inputs = {
              {dtype, {rows, depth}}, {dtype, {depth, columns}}, {dtype, {columns}}, result}};
      std::vector<ValueId> operands = {0, 1};
      for (ValueId& operand : operands) {
        if ((layout >> operand & 1) == 0) continue;
        const TensorType type = program.inputs[operand];
        std::ranges::reverse(program.inputs[operand].shape);
        operand = Append(program, {Opcode::kTranspose, type, {1, 0}}, {operand});
      }
      const ValueId product = Append(program, {Opcode::kDot, result}, operands);
      const ValueId biased = Append(program, {Opcode::kAdd, result},
                                    {product, Append(program, {Opcode::kBroadcast, result}, {2})});
      program.results = {Append(program, {Opcode::kAdd, result}, {biased, 3})};
      std::mt19937 random(rows + layout);
      ExpectTiersAgree(program, SmallIntegerInputs(program, random));
    }
  }
};
KEEN_INSTANTIATE_FOR_EVERY_BACK_END(DotTest);

TEST_P(DotTest, SmallerThanATile) { Check(2, 1, 3); }
TEST_P(DotTest, RaggedTilesAndPanels) { Check(47, 35, 149); }
TEST_P(DotTest, SeveralDepthBlocks) { Check(29, 2111, 71); }
TEST_P(DotTest, SeveralRowBlocks) { Check(2203, 19, 37); }
TEST_P(DotTest, RowAndDepthBlocksTogether) { Check(1031, 1030, 17); }
TEST_P(DotTest, FewRowsReadThePanelInPlace) { Check(5, 130, 203); }

TEST_P(DotTest, DeepWithASmallResult) {
  Check(9, 3072, 7);
  Check(3, 700, 4);
}

TEST_P(DotTest, MatrixAndVector) {
  Check(1, 301, 277);
  Check(277, 301, 1);
}

TEST_P(DotTest, OtherDTypes) {
  for (DType dtype : {DType::kF64, DType::kBF16, DType::kI8, DType::kI64}) Check(21, 19, 35, dtype);
  Check(70, 45, 67, DType::kF16);
}

}  // namespace
}  // namespace keen
