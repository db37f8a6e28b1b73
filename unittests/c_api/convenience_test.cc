#include "tensorflow/c/c_api_experimental.h"
#include "unittests/c_api/support/client.h"

namespace keen::test {
namespace {

TEST(Conveniences, AScalarIsCopied) {
  float value = 3;
  const Handle handle(TFE_NewTensorHandleFromScalar(TF_FLOAT, &value, sizeof value, ExpectOk()));
  value = 4;
  EXPECT_THAT(handle.dims(), IsEmpty());
  EXPECT_THAT(handle.values(), ElementsAre(3));
  for (const TF_DataType dtype : {TF_DOUBLE, TF_RESOURCE}) {
    const Status status;
    EXPECT_EQ(TFE_NewTensorHandleFromScalar(dtype, &value, sizeof value, status), nullptr);
    EXPECT_THAT(status, IsInvalid());
  }
}

TEST(Conveniences, MessagesHaveTensorFlowsFields) {
  EXPECT_EQ(Buffer(TF_CreateConfig(1, 1, 3)).bytes(), ConfigWithCpus(3));
  EXPECT_EQ(Buffer(TF_CreateRunOptions(1)).bytes(), "\x08\x03");
}

TEST(Conveniences, PortsAndStatuses) {
  EXPECT_GT(TF_PickUnusedPortOrDie(), 1023);
  const Status status;
  TF_MakeInternalErrorStatus(status, "why");
  EXPECT_THAT(status, AllOf(HasCode(TF_INTERNAL), Says("why")));
}

TEST(Unsupported, EntryPointsSayWhatToUse) {
  const Status status;
  EXPECT_EQ(TF_NewDeprecatedSession(nullptr, status), nullptr);
  EXPECT_THAT(status, AllOf(HasCode(TF_UNIMPLEMENTED), Says("TF_NewDeprecatedSession"),
                            Says("TF_NewSession")));
  EXPECT_EQ(TF_LoadLibrary("ops.so", nullptr), nullptr);
}

}  // namespace
}  // namespace keen::test
