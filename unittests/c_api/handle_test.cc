#include "unittests/c_api/support/client.h"
#include "unittests/c_api/support/loan.h"

namespace keen::test {
namespace {

TEST(Handle, DescribesItself) {
  const Context context(2);
  const Handle handle = Op(context, "Neg", {Array({1, 2, 3, 4, 5, 6}, {3, 2})}).On(Cpu(1)).Run();
  EXPECT_EQ(handle.dtype(), TF_FLOAT);
  EXPECT_THAT(handle.dims(), ElementsAre(3, 2));
  EXPECT_EQ(TFE_TensorHandleNumElements(handle, ExpectOk()), 6);
  EXPECT_EQ(TFE_TensorHandleDeviceMemorySize(handle, ExpectOk()), 24);
  EXPECT_EQ(handle.device(), Cpu(1));
  EXPECT_EQ(TFE_TensorHandleBackingDeviceName(handle, ExpectOk()), Cpu(1));
  EXPECT_STREQ(TFE_TensorHandleDeviceType(handle, ExpectOk()), "CPU");
  EXPECT_EQ(TFE_TensorHandleDeviceID(handle, ExpectOk()), 1);
  const Owned<TFE_TensorDebugInfo, TFE_DeleteTensorDebugInfo> info(
      TFE_TensorHandleTensorDebugInfo(handle, ExpectOk()));
  EXPECT_EQ(TFE_TensorDebugInfoOnDeviceNumDims(info), 2);
  EXPECT_EQ(TFE_TensorDebugInfoOnDeviceDim(info, 0), 3);
  EXPECT_EQ(TFE_TensorDebugInfoOnDeviceDim(info, 2), -1);
}

TEST(Handle, SharedCopyAndResolvedTensorOutliveIt) {
  Context context;
  Handle first = context.Run("Neg", {Vector({1, 2})});
  Handle second(TFE_TensorHandleCopySharingTensor(first, ExpectOk()));
  first.reset();
  const Tensor tensor = second.Resolve();
  second.reset();
  context.reset();
  EXPECT_THAT(tensor.values(), ElementsAre(-1, -2));
}

TEST(Handle, WrapsMemoryWithoutACopy) {
  const Context context;
  Loan loan(3, 1);
  const Handle handle = loan.AsHandle(context, ExpectOk());
  EXPECT_EQ(TFE_TensorHandleDevicePointer(handle, ExpectOk()), loan.data());
}

TEST(Handle, ServesOneContextAfterAnother) {
  const Handle x = Vector({1, 2});
  for (int round = 0; round < 2; ++round)
    EXPECT_THAT(Context().Run("Neg", {x}).values(), ElementsAre(-1, -2));
  EXPECT_THAT(x.values(), ElementsAre(1, 2));
}

}  // namespace
}  // namespace keen::test
