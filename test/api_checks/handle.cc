#include "test/api_checks/support.h"

namespace keen::test {
namespace {

TEST(Handle, DescribesItself) {
  Context context;
  Handle h = Op(context, "Neg", {Array({1, 2, 3, 4, 5, 6}, {3, 2})}).Run();
  Status status;
  EXPECT_EQ(h.dtype(), TF_FLOAT);
  EXPECT_THAT(h.dims(), ElementsAre(3, 2));
  EXPECT_EQ(h.device(), Cpu(0));
  EXPECT_EQ(TFE_TensorHandleNumElements(h, status), 6);
  EXPECT_EQ(TFE_TensorHandleDeviceMemorySize(h, status), 24);
  EXPECT_EQ(TFE_TensorHandleBackingDeviceName(h, status), Cpu(0));
  EXPECT_EQ(TFE_TensorHandleDeviceType(h, status), std::string("CPU"));
  EXPECT_EQ(TFE_TensorHandleDeviceID(h, status), 0);
  EXPECT_THAT(status, IsOk());
}

TEST(Handle, NullIsAnInvalidArgument) {
  auto refused = [](auto call) {
    Status status;
    EXPECT_TRUE(call(status));
    EXPECT_THAT(status, IsInvalid());
  };
  refused([](TF_Status* status) { return !TFE_TensorHandleResolve(nullptr, status); });
  refused([](TF_Status* status) { return !TFE_TensorHandleDeviceName(nullptr, status); });
  refused([](TF_Status* status) { return !TFE_TensorHandleBackingDeviceName(nullptr, status); });
  refused([](TF_Status* status) { return !TFE_TensorHandleCopySharingTensor(nullptr, status); });
  refused([](TF_Status* status) { return TFE_TensorHandleNumDims(nullptr, status) == -1; });
  refused([](TF_Status* status) { return TFE_TensorHandleDim(nullptr, 0, status) == -1; });
  refused([](TF_Status* status) { return TFE_TensorHandleNumElements(nullptr, status) == -1; });
}

TEST(Handle, SharedCopyAndResolvedTensorOutliveIt) {
  Context context;
  Handle first = Op(context, "Neg", {Vector({1, 2})}).Run();
  Handle second(TFE_TensorHandleCopySharingTensor(first, Status()));
  first.reset();
  TF_Tensor* t = TFE_TensorHandleResolve(second, Status());
  second.reset();
  context.reset();
  EXPECT_EQ(static_cast<float*>(TF_TensorData(t))[1], -2);
  TF_DeleteTensor(t);
}

TEST(Handle, WrapsCallerMemoryWithoutACopy) {
  Context context;
  alignas(64) static float data[3] = {1, 2, 3};
  static std::atomic<int> freed;
  int64_t three = 3;
  Status status;
  Handle h(TFE_NewTensorHandleFromDeviceMemory(
      context, Cpu(0).c_str(), TF_FLOAT, &three, 1, data, sizeof data,
      [](void*, size_t, void*) { ++freed; }, nullptr, status));
  ASSERT_THAT(status, IsOk());
  EXPECT_EQ(TFE_TensorHandleDevicePointer(h, status), data);
  Handle y = Op(context, "Neg", {h}).Run();
  // The op has run as far as the caller can tell, so the memory is the caller's to reuse.
  data[0] = 100;
  EXPECT_THAT(y.values(), ElementsAre(-1, -2, -3));
  EXPECT_EQ(freed, 0);
  h.reset();
  EXPECT_TRUE(Eventually([] { return freed == 1; }));
}

TEST(Handle, OpsNeverOverwriteALiveInput) {
  for (Mode mode : {kSync, kAsync}) {
    Context context(1, mode);
    Handle x = Op(context, "Neg", {Vector({1, 2})}).Run();
    Handle y = Op(context, "Square", {x}).Run();
    EXPECT_THAT(Op(context, "Neg", {y}).Run().values(), ElementsAre(-1, -4));
    EXPECT_THAT(x.values(), ElementsAre(-1, -2));
    EXPECT_THAT(y.values(), ElementsAre(1, 4));
  }
}

TEST(Handle, MadeWithoutAContextItServesAny) {
  Handle x = Vector({1, 2});
  for (int round = 0; round < 2; ++round) {
    Context context;
    EXPECT_THAT(Op(context, "Neg", {x}).Run().values(), ElementsAre(-1, -2));
  }
  EXPECT_THAT(x.values(), ElementsAre(1, 2));
}

}  // namespace
}  // namespace keen::test
