// Arguments on which libtensorflow aborts, crashes or stalls.
#include <sys/sysinfo.h>

#include "unittests/c_api/support/client.h"
#include "unittests/c_api/support/loan.h"

namespace keen::test {
namespace {

constexpr int64_t kHuge = int64_t{1} << 40;

class BadInput : public testing::Test {
 protected:
  void TearDown() override { EXPECT_THAT(context.Run("Neg", {one}).values(), ElementsAre(-1)); }

  const Context context;
  const Handle one = Array({1}, {1, 1});
  const Status status;
};

TEST_F(BadInput, ImpossibleShapeMakesNoTensor) {
  // The byte count of the fourth wraps, and the last is merely longer than the memory.
  for (const Dims& dims : {Dims{-1}, {kHuge, kHuge}, Dims(300, 1), {int64_t{1} << 62}, {17}}) {
    SCOPED_TRACE(testing::PrintToString(dims));
    EXPECT_EQ(TF_AllocateTensor(TF_FLOAT, dims.data(), dims.size(), 64), nullptr);
    Loan loan(16, 0);
    EXPECT_EQ(loan.AsTensor(dims), nullptr);
    EXPECT_EQ(loan.AsHandle(context, status, dims), nullptr);
    EXPECT_THAT(status, IsInvalid());
    EXPECT_EQ(loan.releases().size(), 2);
  }
  EXPECT_EQ(TF_AllocateTensor(TF_FLOAT, nullptr, -1, 4), nullptr);
}

TEST_F(BadInput, UnknownDTypeIsRefused) {
  for (int raw : {0, 31}) {
    const auto dtype = static_cast<TF_DataType>(raw);
    EXPECT_EQ(TF_DataTypeSize(dtype), 0);
    EXPECT_EQ(TF_AllocateTensor(dtype, nullptr, 0, 64), nullptr);
    EXPECT_THAT(Op(context, "Cast", {one}).Type("DstT", dtype).Try(), testing::Not(IsOk()));
  }
}

TEST_F(BadInput, MoreThanTheMachineHasIsRefusedAtOnce) {
  struct sysinfo machine{};
  ASSERT_EQ(sysinfo(&machine), 0);
  const int64_t memory = (machine.totalram + machine.totalswap) * machine.mem_unit;
  // The first two fit in the address space, so the kernel alone might grant them.
  for (const int64_t count : {2 * memory, std::max(kHuge, 4 * memory), kHuge << 8}) {
    EXPECT_EQ(TF_AllocateTensor(TF_UINT8, &count, 1, count), nullptr);
    EXPECT_EQ(TFE_AllocateHostTensor(context, TF_UINT8, &count, 1, status), nullptr);
    EXPECT_THAT(status, HasCode(TF_RESOURCE_EXHAUSTED));
    EXPECT_THAT(context.Try("Fill", {Vector<int64_t>({count}), Scalar(1)}),
                HasCode(TF_RESOURCE_EXHAUSTED));
  }
  EXPECT_EQ(TF_AllocateTensor(TF_UINT8, nullptr, 0, SIZE_MAX), nullptr);
}

TEST_F(BadInput, EmptyOperandsCannotMakeAnOverflowingResult) {
  EXPECT_THAT(context.Try("MatMul", {Array({}, {kHuge, 0}), Array({}, {0, kHuge})}), IsInvalid());
  const Handle empty = Array({}, {0, kHuge, kHuge});
  EXPECT_THAT(context.Run("Neg", {empty}).values(), IsEmpty());
  EXPECT_THAT(context.Try("Sum", {empty, Scalar(0)}), IsInvalid());
}

TEST_F(BadInput, IndexOutOfRangeIsInvalid) {
  for (int index : {-1, 2}) {
    EXPECT_EQ(TF_Dim(one.Resolve(), index), -1);
    EXPECT_EQ(TFE_TensorHandleDim(one, index, status), -1);
    EXPECT_THAT(status, IsInvalid());
    const Status input_status;
    EXPECT_EQ(TFE_OpGetFlatInput(Op(context, "AddV2", {one, one}), index, input_status), nullptr);
    EXPECT_THAT(input_status, IsInvalid());
  }
}

TEST_F(BadInput, WrongCountsAreInvalid) {
  EXPECT_THAT(Op(context, "AddN").InputList({}).Try(), IsInvalid());
  EXPECT_THAT(context.Try("MatMul", {one, one, one}), IsInvalid());
  for (int64_t count : {-1, 0, 2000000000})
    EXPECT_THAT(Op(context, "Split", {Scalar(0), one}).Int("num_split", count).Try(), IsInvalid());

  Op squeeze(context, "Squeeze", {one});
  TFE_OpSetAttrIntList(squeeze, "squeeze_dims", &kHuge, -1);
  EXPECT_THAT(squeeze.Try(), IsInvalid());

  TFE_TensorHandle* handle = one;
  TFE_OpAddInputList(Op(context, "AddN"), &handle, -1, status);
  EXPECT_THAT(status, IsInvalid());
  int capacity = -1;
  TFE_Execute(Op(context, "Neg", {one}), &handle, &capacity, status);
  EXPECT_THAT(status, IsInvalid());
}

TEST_F(BadInput, ResourceThatAClientMadeIsNoVariable) {
  const Handle fake(Tensor(TF_AllocateTensor(TF_RESOURCE, nullptr, 0, 64)));
  EXPECT_THAT(context.Try("AssignVariableOp", {fake, one}), IsInvalid());
}

}  // namespace
}  // namespace keen::test
