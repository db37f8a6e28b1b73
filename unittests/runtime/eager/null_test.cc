// Null for the pointer arguments of the calls that this suite covers.
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/eager/dlpack.h"
#include "unittests/c_api/support/null_arguments.h"
#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

TEST(Null, IsRefusedWhereThereIsAStatus) {
  const Context context;
  const Handle x = Scalar(1.0F);
  TFE_TensorHandle* list = x;
  int count = 1;
  EXPECT_NULL_REFUSED(TFE_ExecutorWaitForAllPendingNodes, Executor());
  EXPECT_NULL_REFUSED(TFE_OpSetCancellationManager, Op(context, "Neg"), nullptr);
  EXPECT_NULL_REFUSED(TFE_CreatePackedTensorHandle, context, &list, &count);
  EXPECT_NULL_REFUSED(TFE_SetLogicalCpuDevices, context, 1, nullptr);
  EXPECT_NULL_REFUSED(TFE_TensorHandleGetStatus, x);
  EXPECT_NULL_REFUSED(TFE_RegisterCustomDevice, context, TFE_CustomDevice{}, "name", nullptr);
  EXPECT_NULL_REFUSED(TFE_NewCustomDeviceTensorHandle, context, "name", TF_FLOAT, nullptr,
                      TFE_CustomDeviceTensorHandle{});
  EXPECT_NULL_REFUSED(tensorflow::TFE_HandleToDLPack, x);
}

TEST(Null, IsHarmlessElsewhere) {
  const Context context;
  TFE_DeleteExecutor(nullptr);
  TFE_ExecutorClearError(nullptr);
  EXPECT_FALSE(TFE_ExecutorIsAsync(nullptr));
  EXPECT_EQ(TFE_ContextGetExecutorForThread(nullptr), nullptr);
  TFE_ContextSetExecutorForThread(nullptr, Executor());
  TFE_ContextSetExecutorForThread(context, nullptr);
  TFE_ContextStartStep(nullptr);
  TFE_ContextEndStep(nullptr);
  TFE_AbortCollectiveOps(nullptr, Status());
  TFE_AbortCollectiveOps(context, nullptr);
  EXPECT_FALSE(TFE_IsCustomDevice(nullptr, "name"));
  EXPECT_FALSE(TFE_IsCustomDevice(context, nullptr));
  tensorflow::TFE_CallDLManagedTensorDeleter(nullptr);
  EXPECT_THAT(Collective{1}.On(context, 0, Scalar(1.0F)).Try(), IsOk());

  TFE_DeleteCancellationManager(nullptr);
  TFE_CancellationManagerStartCancel(nullptr);
  EXPECT_EQ(TFE_CancellationManagerGetToken(nullptr), -1);
  EXPECT_FALSE(TFE_CancellationManagerIsCancelled(nullptr));
  EXPECT_FALSE(TFE_CancellationManagerIsCancelling(nullptr));
  EXPECT_FALSE(TFE_CancellationManagerDeregisterCallback(nullptr, 0));
  EXPECT_FALSE(TFE_CancellationManagerTryDeregisterCallback(nullptr, 0));
  const TFE_CancelCallback empty{};
  EXPECT_FALSE(TFE_CancellationManagerRegisterCallback(nullptr, 0, &empty, nullptr));
  EXPECT_FALSE(TFE_CancellationManagerRegisterCallback(Canceller(), 0, &empty, nullptr));
  EXPECT_FALSE(TFE_CancellationManagerRegisterCallback(Canceller(), 0, nullptr, nullptr));
}

}  // namespace
}  // namespace keen::test
