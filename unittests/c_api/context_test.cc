#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

using DeviceList = Owned<TF_DeviceList, TF_DeleteDeviceList>;

TEST(Context, ListsItsCpus) {
  EXPECT_EQ(
      TF_DeviceListCount(DeviceList(TFE_ContextListDevices(Context("", ExpectOk()), ExpectOk()))),
      1);
  const DeviceList list(TFE_ContextListDevices(Context(3), ExpectOk()));
  ASSERT_EQ(TF_DeviceListCount(list), 3);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(TF_DeviceListName(list, i, ExpectOk()), Cpu(i));
    EXPECT_STREQ(TF_DeviceListType(list, i, ExpectOk()), "CPU");
    EXPECT_GT(TF_DeviceListMemoryBytes(list, i, ExpectOk()), 0);
    EXPECT_NE(TF_DeviceListIncarnation(list, i, ExpectOk()), 0);
  }
  for (int index : {-1, 3}) {
    const Status status;
    EXPECT_EQ(TF_DeviceListName(list, index, status), nullptr);
    EXPECT_THAT(status, IsInvalid());
  }
}

TEST(Context, NamesItsAddressSpace) {
  const Buffer buffer;
  TFE_HostAddressSpace(Context(), buffer);
  EXPECT_EQ(buffer.bytes(), "/job:localhost/replica:0/task:0");
}

TEST(Context, RefusesABadConfig) {
  for (const auto& [config, code] : {std::pair{std::string("\x0a\x7f"), TF_INVALID_ARGUMENT},
                                     {ConfigWithCpus(0), TF_NOT_FOUND},
                                     {ConfigWithCpus(2000000000), TF_INVALID_ARGUMENT}}) {
    const Status status;
    EXPECT_EQ(Context(config, status), nullptr);
    EXPECT_THAT(status, HasCode(code));
  }
}

TEST(Context, ReadsSoftPlacementFromItsConfig) {
  const Context context("\x38\x01", ExpectOk());
  EXPECT_EQ(Op(context, "Neg", {Scalar(1)}).On("/GPU:0").Run().device(), Cpu(0));
}

TEST(Context, KeepsAPlacementPolicyToItsThread) {
  const Context context;
  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_WARN);
  // The second thread must not inherit from the first, which has ended.
  for (int round = 0; round < 2; ++round) {
    InThreads(1, [&](int) {
      EXPECT_EQ(TFE_ContextGetDevicePlacementPolicy(context), TFE_DEVICE_PLACEMENT_SILENT);
      TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_EXPLICIT);
    });
  }
  EXPECT_EQ(TFE_ContextGetDevicePlacementPolicy(context), TFE_DEVICE_PLACEMENT_WARN);
}

TEST(Context, OpsAndPendingHandlesOutliveIt) {
  Context context(2);
  const Handle pending = Op(context, "Neg", {Scalar(2)}).On(Cpu(1)).Run();
  Op op(context, "Neg", {pending});
  context.reset();
  EXPECT_EQ(pending.device(), Cpu(1));
  EXPECT_THAT(op.Run().values<int>(), ElementsAre(2));
  EXPECT_THAT(pending.values<int>(), ElementsAre(-2));
}

TEST(Context, ClearingCachesKeepsPendingValues) {
  const Context context;
  const Handle pending =
      context.Run("Slice", {Vector({1, 2, 3}), Vector<int>({1}), Vector<int>({2})});
  TFE_ContextClearCaches(context);
  EXPECT_EQ(pending.dims(), Dims{2});
  EXPECT_THAT(pending.values(), ElementsAre(2, 3));
}

}  // namespace
}  // namespace keen::test
