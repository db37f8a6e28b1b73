#include "unittests/c_api/support/client.h"

namespace keen::test {
namespace {

class OpTest : public testing::Test {
 protected:
  const Context context{2};
  const Handle matrix = Array({1, 2, 3, 4}, {2, 2});
};

TEST_F(OpTest, UnknownNameIsNotFound) {
  const Status status;
  EXPECT_EQ(TFE_NewOp(context, "Frobnicate", status), nullptr);
  EXPECT_THAT(status, HasCode(TF_NOT_FOUND));
  EXPECT_THAT(status.message(), HasSubstr("Frobnicate"));
}

TEST_F(OpTest, InfersTypesAndFillsDefaults) {
  EXPECT_THAT(context.Run("MatMul", {matrix, matrix}).values(), ElementsAre(7, 10, 15, 22));
  EXPECT_THAT(Op(context, "MatMul", {matrix, matrix}).Bool("transpose_a", true).Run().values(),
              ElementsAre(10, 14, 14, 20));
  EXPECT_EQ(context.Run("Shape", {matrix}).dtype(), TF_INT32);
  EXPECT_EQ(Op(context, "Shape", {matrix}).Type("out_type", TF_INT64).Run().dtype(), TF_INT64);
}

TEST_F(OpTest, InputListsGiveTheirLengthAndTypes) {
  Op concat = Op(context, "ConcatV2").InputList({Vector({1}), Vector({2, 3})}).Input(Scalar(0));
  EXPECT_THAT(concat.Run().values(), ElementsAre(1, 2, 3));
  Op mixed = Op(context, "IdentityN").InputList({matrix, Scalar(2), Scalar<uint8_t>(1)});
  EXPECT_EQ(TFE_OpGetInputLength(mixed, "input", ExpectOk()), 3);
  EXPECT_EQ(TFE_OpGetOutputLength(mixed, "output", ExpectOk()), 3);
  const Status status;
  EXPECT_EQ(TFE_OpGetInputLength(mixed, "nothing", status), -1);
  EXPECT_THAT(status, IsInvalid());
  const Handles outputs = mixed.RunAll(3);
  EXPECT_THAT(outputs.at(1).values<int>(), ElementsAre(2));
  EXPECT_EQ(outputs.at(2).dtype(), TF_BOOL);
}

TEST_F(OpTest, ListIsRefusedForASingleArgument) {
  TFE_TensorHandle* input = matrix;
  const Status status;
  TFE_OpAddInputList(Op(context, "Neg"), &input, 1, status);
  EXPECT_THAT(status, IsInvalid());
}

TEST_F(OpTest, ListGivenOneByOneNeedsItsAttributes) {
  EXPECT_THAT(context.Try("AddN", {matrix, matrix}), testing::Not(IsOk()));
  EXPECT_THAT(Op(context, "AddN", {matrix, matrix}).Int("N", 2).Type("T", TF_FLOAT).Run().values(),
              ElementsAre(2, 4, 6, 8));
}

TEST_F(OpTest, MalformedOpsFailAtExecute) {
  EXPECT_THAT(context.Try("Cast", {matrix}), HasCode(TF_NOT_FOUND));
  EXPECT_THAT(context.Try("AddV2", {matrix, Scalar(1)}), IsInvalid());
  EXPECT_THAT(context.Try("AddV2", {matrix}), IsInvalid());
  EXPECT_THAT(context.Try("Sqrt", {Scalar<uint8_t>(1)}), IsInvalid());
  EXPECT_THAT(Op(context, "MatMul", {matrix, matrix}).String("transpose_a", "yes").Try(),
              IsInvalid());
}

TEST_F(OpTest, ShapeErrorsComeFromExecuteAndNullTheOutputs) {
  EXPECT_THAT(context.Try("MatMul", {matrix, Array({1, 2, 3}, {3, 1})}), IsInvalid());
  EXPECT_THAT(context.Try("Reshape", {matrix, Vector<int>({3})}), IsInvalid());
  Op add(context, "AddV2", {matrix, Vector({1, 2, 3})});
  TFE_TensorHandle* output = matrix;
  int capacity = 1;
  const Status status;
  TFE_Execute(add, &output, &capacity, status);
  EXPECT_THAT(status, IsInvalid());
  EXPECT_EQ(output, nullptr);
  EXPECT_THAT(add.Input(matrix).Input(matrix).Run().values(), ElementsAre(2, 4, 6, 8));
}

TEST_F(OpTest, NumRetvalsIsTheCapacityAndThenTheCount) {
  Op split = Op(context, "Split", {Scalar(0), matrix}).Int("num_split", 2);
  EXPECT_THAT(split.Try(1), IsInvalid());
  const Handles halves = split.Input(Scalar(0)).Input(matrix).RunAll(1000);
  ASSERT_EQ(halves.size(), 2);
  EXPECT_THAT(halves[1].values(), ElementsAre(3, 4));
}

TEST_F(OpTest, ExecuteDropsInputsAndTheFirstAttributeValueStays) {
  Op cast(context, "Cast", {Scalar(2.5F)});
  cast.Type("DstT", TF_INT32).Type("DstT", TF_INT64).Type("SrcT", TF_BOOL).Int("unknown", 1);
  EXPECT_EQ(TFE_OpGetFlatInputCount(cast, ExpectOk()), 1);
  EXPECT_THAT(cast.Run().values<int>(), ElementsAre(2));
  EXPECT_EQ(TFE_OpGetFlatInputCount(cast, ExpectOk()), 0);
  EXPECT_THAT(cast.Input(Scalar(7.0F)).Run().values<int>(), ElementsAre(7));
}

TEST_F(OpTest, ResetStartsAfresh) {
  Op op = Op(context, "MatMul", {matrix}).Bool("transpose_a", true).On(Cpu(1));
  TFE_OpReset(op, TFE_OpGetName(op, ExpectOk()), TFE_OpGetDevice(op, ExpectOk()), ExpectOk());
  EXPECT_EQ(TFE_OpGetDevice(op, ExpectOk()), Cpu(1));
  EXPECT_EQ(TFE_OpGetContext(op, ExpectOk()), context);
  EXPECT_THAT(op.Input(matrix).Input(matrix).Run().values(), ElementsAre(7, 10, 15, 22));
  TFE_OpReset(op, "Neg", nullptr, ExpectOk());
  EXPECT_STREQ(TFE_OpGetDevice(op, ExpectOk()), "");
  EXPECT_THAT(op.Input(Scalar(4)).Run().values<int>(), ElementsAre(-4));
  const Status status;
  TFE_OpReset(op, "Frobnicate", nullptr, status);
  EXPECT_THAT(status, HasCode(TF_NOT_FOUND));
}

TEST_F(OpTest, ReportsAttributeTypes) {
  unsigned char is_list = 9;
  EXPECT_EQ(TFE_OpNameGetAttrType(context, "MatMul", "transpose_a", &is_list, ExpectOk()),
            TF_ATTR_BOOL);
  EXPECT_EQ(is_list, 0);
  EXPECT_EQ(TFE_OpGetAttrType(Op(context, "Squeeze"), "squeeze_dims", &is_list, ExpectOk()),
            TF_ATTR_INT);
  EXPECT_EQ(is_list, 1);
  const Status status;
  TFE_OpNameGetAttrType(context, "MatMul", "colour", &is_list, status);
  EXPECT_THAT(status, IsInvalid());
}

TEST_F(OpTest, FunctionValuesDoNotNestWithoutEnd) {
  Op inner(context, "Neg");
  for (int depth = 0; depth <= 32; ++depth) {
    const Op outer(context, "PartitionedCall");
    TFE_OpSetAttrFunction(outer, "f", inner);
    inner = outer;
  }
  EXPECT_THAT(inner.InputList({matrix}).Types("Tout", {TF_FLOAT}).Try(),
              AllOf(IsInvalid(), Says("over 32 deep")));
}

TEST_F(OpTest, FunctionValuesDoNotDoubleWithoutEnd) {
  Op inner(context, "Neg");
  for (int depth = 0; depth <= 10; ++depth) {
    const Op outer(context, "If");
    TFE_OpSetAttrFunction(outer, "then_branch", inner);
    TFE_OpSetAttrFunction(outer, "else_branch", inner);
    inner = outer;
  }
  EXPECT_THAT(inner.Input(matrix).InputList({matrix}).Types("Tout", {TF_FLOAT}).Try(),
              AllOf(IsInvalid(), Says("over 1024 functions")));
}

TEST_F(OpTest, ComputedTensorServesAsAShape) {
  const Handle shape = context.Run("AddV2", {Vector<int>({1, 2}), Scalar(1)});
  EXPECT_THAT(context.Run("Fill", {shape, Scalar(1)}).dims(), ElementsAre(2, 3));
}

}  // namespace
}  // namespace keen::test
