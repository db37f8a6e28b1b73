#include "test/api_checks/support.h"

namespace keen::test {
namespace {

TEST(Status, HoldsCodeAndMessage) {
  Status status;
  EXPECT_THAT(status, IsOk());
  EXPECT_TRUE(status.message().empty());
  for (int code = 1; code <= 16; ++code) {
    std::string why = "reason " + std::to_string(code);
    TF_SetStatus(status, static_cast<TF_Code>(code), why.c_str());
    EXPECT_EQ(status.code(), code);
    EXPECT_EQ(status.message(), why);
  }
  TF_SetStatus(status, TF_OK, "dropped");
  EXPECT_THAT(status, IsOk());
  EXPECT_TRUE(status.message().empty());
}

TEST(Status, DeletingNullDoesNothing) {
  TF_DeleteStatus(nullptr);
  TF_DeleteTensor(nullptr);
  TF_DeleteBuffer(nullptr);
  TF_DeleteGraph(nullptr);
  TF_DeleteFunction(nullptr);
  TF_DeleteDeviceList(nullptr);
  TFE_DeleteContextOptions(nullptr);
  TFE_DeleteContext(nullptr);
  TFE_DeleteTensorHandle(nullptr);
  TFE_DeleteOp(nullptr);
  TFE_DeleteExecutor(nullptr);
  TFE_DeleteCancellationManager(nullptr);
  TFE_DeleteTensorDebugInfo(nullptr);
}

}  // namespace
}  // namespace keen::test
