#include "test/api_checks/support.h"

namespace keen::test {
namespace {

TEST(Context, ListsCpuZero) {
  Context context;
  Status status;
  TF_DeviceList* list = TFE_ContextListDevices(context, status);
  EXPECT_EQ(TF_DeviceListName(list, 0, status), Cpu(0));
  EXPECT_EQ(TF_DeviceListType(list, 0, status), std::string("CPU"));
  EXPECT_FALSE(TF_DeviceListName(list, TF_DeviceListCount(list), status));
  EXPECT_THAT(status, IsInvalid());
  TF_DeleteDeviceList(list);
  Buffer b;
  TFE_HostAddressSpace(context, b);
  EXPECT_EQ(b.bytes(), "/job:localhost/replica:0/task:0");
}

TEST(Context, DeviceCountMakesMoreCpus) {
  Context one, three(3);
  EXPECT_FALSE(HasDevice(one, Cpu(1)));
  EXPECT_TRUE(HasDevice(three, Cpu(2)));
  EXPECT_FALSE(HasDevice(three, Cpu(3)));
}

TEST(Context, BadConfigIsRefused) {
  TFE_ContextOptions* o = TFE_NewContextOptions();
  Status status;
  TFE_ContextOptionsSetConfig(o, "\x0a\x7f", 2, status);
  EXPECT_THAT(status, IsInvalid());
  TFE_DeleteContextOptions(o);
}

TEST(Context, PlacementPolicyIsPerThread) {
  Context context;
  EXPECT_EQ(TFE_ContextGetDevicePlacementPolicy(context), TFE_DEVICE_PLACEMENT_SILENT);
  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_WARN);
  EXPECT_EQ(TFE_ContextGetDevicePlacementPolicy(context), TFE_DEVICE_PLACEMENT_WARN);
  InThreads(1, [&](int) {
    EXPECT_EQ(TFE_ContextGetDevicePlacementPolicy(context), TFE_DEVICE_PLACEMENT_SILENT);
  });
}

}  // namespace
}  // namespace keen::test
