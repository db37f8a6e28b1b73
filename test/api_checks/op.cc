#include "test/api_checks/support.h"
#include "unittests/c_api/graph/support.h"

namespace keen::test {
namespace {

TEST(Op, UnknownNameIsNotFound) {
  Context context;
  Status status;
  EXPECT_FALSE(TFE_NewOp(context, "Frobnicate", status));
  EXPECT_THAT(status, HasCode(TF_NOT_FOUND));
}

TEST(Op, InfersTypeAndFillsDefaults) {
  Context context;
  EXPECT_EQ(Op(context, "MatMul", {Matrix(), Matrix()}).Run().values(), MatrixSquared());
  EXPECT_THAT(Op(context, "MatMul", {Matrix(), Matrix()}).Bool("transpose_a", true).Run().values(),
              ElementsAre(5, 3, 3, 9));
  EXPECT_THAT(Op(context, "AddV2", {Scalar(2), Scalar(3)}).Run().values<int>(), ElementsAre(5));
  EXPECT_EQ(Op(context, "Shape", {Matrix()}).Run().dtype(), TF_INT32);
  EXPECT_EQ(Op(context, "Shape", {Matrix()}).Type("out_type", TF_INT64).Run().dtype(), TF_INT64);
}

TEST(Op, InputListsInferLengthAndTypes) {
  Context context;
  EXPECT_THAT(Op(context, "ConcatV2")
                  .InputList({Vector({1}), Vector({2, 3})})
                  .Input(Scalar(0))
                  .Run()
                  .values(),
              ElementsAre(1, 2, 3));
  Op mixed = Op(context, "IdentityN").InputList({Scalar(1.0F), Scalar(2), Scalar<uint8_t>(true)});
  Status status;
  EXPECT_EQ(TFE_OpGetInputLength(mixed, "input", status), 3);
  EXPECT_EQ(TFE_OpGetOutputLength(mixed, "output", status), 3);
  EXPECT_EQ(TFE_OpGetInputLength(mixed, "nothing", status), -1);
  EXPECT_THAT(status, IsInvalid());
  Handles out = mixed.RunAll(3);
  EXPECT_EQ(out.size(), 3);
  EXPECT_THAT(out[1].values<int>(), ElementsAre(2));
  EXPECT_EQ(out[2].dtype(), TF_BOOL);
}

TEST(Op, ListGivenOneByOneNeedsItsAttrs) {
  Context context;
  EXPECT_THAT(Op(context, "AddN", {Scalar(1.0F), Scalar(2.0F)}).Try(), testing::Not(IsOk()));
  EXPECT_THAT(Op(context, "AddN", {Scalar(1.0F), Scalar(2.0F)})
                  .Int("N", 2)
                  .Type("T", TF_FLOAT)
                  .Run()
                  .values(),
              ElementsAre(3));
}

TEST(Op, MalformedOpsFailAtExecute) {
  Context context;
  EXPECT_THAT(Op(context, "Cast", {Scalar(1.0F)}).Try(), HasCode(TF_NOT_FOUND));  // no DstT
  EXPECT_THAT(Op(context, "AddV2", {Scalar(1.0F), Scalar(1)}).Try(), IsInvalid());
  EXPECT_THAT(Op(context, "AddV2", {Scalar(1.0F)}).Try(), IsInvalid());
  EXPECT_THAT(Op(context, "MatMul", {Matrix(), Matrix()}).String("transpose_a", "yes").Try(),
              IsInvalid());
  EXPECT_THAT(Op(context, "Sqrt", {Scalar<uint8_t>(true)}).Try(), IsInvalid());
}

TEST(Op, ShapeErrorsComeFromExecute) {
  Context context;
  EXPECT_THAT(Op(context, "MatMul", {Matrix(), Array({1, 2, 3}, {3, 1})}).Try(), IsInvalid());
  EXPECT_THAT(Op(context, "AddV2", {Vector({1, 2}), Vector({1, 2, 3})}).Try(), IsInvalid());
  EXPECT_THAT(Op(context, "Reshape", {Matrix(), Vector<int>({3})}).Try(), IsInvalid());
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.0F)}).Run().values(), ElementsAre(-1));
}

TEST(Op, ValueErrorsComeFromExecute) {
  Context context;
  EXPECT_THAT(DivideByZero(context).Try(), IsInvalid());
  Handle far = Op(context, "AddV2", {Vector<int>({1}), Vector<int>({1})}).Run();
  EXPECT_THAT(Op(context, "GatherV2", {Vector({1, 2}), far, Scalar(0)}).Try(), IsInvalid());
  Handle nan = Op(context, "Sqrt", {Scalar(-1.0F)}).Run();
  Status status = Op(context, "CheckNumerics", {nan}).String("message", "after the root").Try();
  EXPECT_THAT(status, IsInvalid());
  EXPECT_THAT(status, Says("after the root"));
}

TEST(Op, NumRetvalsIsCapacityInAndCountOut) {
  Context context;
  auto split = [&] {
    return Op(context, "Split", {Scalar(0), Vector({1, 2, 3, 4})}).Int("num_split", 2);
  };
  EXPECT_THAT(split().Try(1), IsInvalid());
  Handles out = split().RunAll(5);
  EXPECT_EQ(out.size(), 2);
  EXPECT_THAT(out[1].values(), ElementsAre(3, 4));
  EXPECT_TRUE(Op(context, "NoOp").RunAll(3).empty());
}

TEST(Op, ExecuteDropsInputsAndTheFirstAttrValueStays) {
  Context context;
  Op op = Op(context, "Cast", {Scalar(2.5F)}).Type("DstT", TF_INT32).Type("DstT", TF_INT64);
  EXPECT_EQ(TFE_OpGetFlatInputCount(op, Status()), 1);
  EXPECT_THAT(op.Run().values<int>(), ElementsAre(2));
  EXPECT_EQ(TFE_OpGetFlatInputCount(op, Status()), 0);
  EXPECT_THAT(op.Input(Scalar(7.0F)).Run().values<int>(), ElementsAre(7));
}

TEST(Op, ResetStartsAfresh) {
  Context context(2);
  Op op = Op(context, "MatMul", {Matrix(), Matrix()}).Bool("transpose_a", true);
  op.Run();
  Status status;
  TFE_OpReset(op, "MatMul", Cpu(1).c_str(), status);
  EXPECT_EQ(TFE_OpGetDevice(op, status), Cpu(1));
  EXPECT_EQ(TFE_OpGetContext(op, status), context);
  EXPECT_EQ(op.Input(Matrix()).Input(Matrix()).Run().values(), MatrixSquared());
  TFE_OpReset(op, "Neg", nullptr, status);
  EXPECT_EQ(TFE_OpGetName(op, status), std::string("Neg"));
  EXPECT_EQ(TFE_OpGetDevice(op, status), std::string(""));
  EXPECT_THAT(op.Input(Scalar(4)).Run().values<int>(), ElementsAre(-4));
  TFE_OpReset(op, "Frobnicate", nullptr, status);
  EXPECT_THAT(status, HasCode(TF_NOT_FOUND));
}

TEST(Op, CanBeClonedFromAttrsAndFlatInputs) {
  Context context;
  Op source = Op(context, "IdentityN").InputList({Scalar(1.0F), Scalar(2)});
  Status status;
  Op clone(context, TFE_OpGetName(source, status));
  TFE_OpAddAttrs(clone, TFE_OpGetAttrs(source));
  for (int i = 0; i < TFE_OpGetFlatInputCount(source, status); ++i)
    TFE_OpAddInput(clone, TFE_OpGetFlatInput(source, i, status), status);
  source.reset();
  Handles out = clone.RunAll(2);
  EXPECT_THAT(out.at(0).values(), ElementsAre(1));
  EXPECT_THAT(out.at(1).values<int>(), ElementsAre(2));
}

TEST(Op, AttrsGoInAndOutAsProtos) {
  Context context;
  Op cast(context, "Cast", {Scalar(2.5F)});
  std::string int32_type = Field(6, TF_INT32);  // AttrValue.type
  Status status;
  TFE_OpSetAttrValueProto(cast, "DstT", int32_type.data(), int32_type.size(), status);
  EXPECT_THAT(status, IsOk());
  Buffer b;
  TFE_OpAttrsSerialize(TFE_OpGetAttrs(cast), b, status);
  std::string list = b.bytes();  // NameAttrList
  EXPECT_THAT(list, HasSubstr(Field(1, "Cast")));
  EXPECT_THAT(list, HasSubstr(Field(1, "DstT") + Field(2, int32_type)));
  EXPECT_THAT(list, HasSubstr(Field(1, "SrcT") + Field(2, Field(6, TF_FLOAT))));
  EXPECT_THAT(cast.Run().values<int>(), ElementsAre(2));
  TFE_OpSetAttrValueProto(cast, "DstT", "\x12\x7f", 2, status);
  EXPECT_THAT(status, IsInvalid());
}

TEST(Op, ReportsAttrTypes) {
  Context context;
  Status status;
  unsigned char is_list = 9;
  EXPECT_EQ(TFE_OpNameGetAttrType(context, "MatMul", "transpose_a", &is_list, status),
            TF_ATTR_BOOL);
  EXPECT_EQ(is_list, 0);
  EXPECT_EQ(TFE_OpGetAttrType(Op(context, "Squeeze"), "squeeze_dims", &is_list, status),
            TF_ATTR_INT);
  EXPECT_EQ(is_list, 1);
  TFE_OpNameGetAttrType(context, "MatMul", "colour", &is_list, status);
  EXPECT_THAT(status, IsInvalid());
}

TEST(Op, RandomStreamAdvancesUntilCachesAreCleared) {
  Context context;
  auto draw = [&] {
    return Op(context, "RandomUniform", {Vector<int>({4})})
        .Type("dtype", TF_FLOAT)
        .Int("seed", 7)
        .Int("seed2", 9)
        .Run();
  };
  Handle first = draw(), second = draw();
  EXPECT_NE(second.values(), first.values());
  TFE_ContextClearCaches(context);
  draw();  // dropped unread, yet it uses up its numbers
  EXPECT_EQ(draw().values(), second.values());
}

}  // namespace
}  // namespace keen::test
