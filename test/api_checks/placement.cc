#include "test/api_checks/support.h"

namespace keen::test {
namespace {

TEST(Placement, PartialNamesAreCompleted) {
  Context context(2);
  for (const char* name :
       {"/CPU:1", "/cpu:1", "/device:CPU:1", "/job:localhost/device:CPU:1", "/task:0/device:CPU:1"})
    EXPECT_EQ(Op(context, "Neg", {Scalar(1.0F)}).On(name).Run().device(), Cpu(1));
  for (const char* name : {"", "/device:CPU:*", "/job:localhost"})
    EXPECT_EQ(Op(context, "Neg", {Scalar(1.0F)}).On(name).Run().device(), Cpu(0));
}

TEST(Placement, MalformedNameFailsAtSetDevice) {
  Context context;
  for (const char* name : {"the fast one", "CPU:0", "/device:CPU:x", "/job:/task:0"}) {
    Status status;
    TFE_OpSetDevice(Op(context, "Neg"), name, status);
    EXPECT_THAT(status, IsInvalid());
  }
}

TEST(Placement, MissingDeviceFailsUnlessPlacementIsSoft) {
  Context context;
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.0F)}).On("/CPU:7").Try(), IsInvalid());
  TFE_ContextSetSoftDevicePlacement(context, 1, Status());
  EXPECT_EQ(Op(context, "Neg", {Scalar(1.0F)}).On("/CPU:7").Run().device(), Cpu(0));
  EXPECT_EQ(Op(context, "Neg", {Scalar(1.0F)}).On("/GPU:7").Run().device(), Cpu(0));
}

TEST(Placement, CopiesBetweenCpus) {
  for (Mode mode : {kSync, kAsync}) {
    Context context(2, mode);
    Handle there = CopyTo(context, Vector({1, 2}), "CPU:1"), back = CopyTo(context, there, Cpu(0));
    EXPECT_EQ(there.device(), Cpu(1));
    EXPECT_EQ(back.device(), Cpu(0));
    EXPECT_THAT(there.values(), ElementsAre(1, 2));
    EXPECT_THAT(back.values(), ElementsAre(1, 2));
    EXPECT_THAT(TryCopy(context, there, "CPU:2"), IsInvalid());
  }
}

TEST(Placement, PolicyDecidesImplicitCopies) {
  Context context(2);
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.0F)}).On(Cpu(1)).Run().values(), ElementsAre(-1));
  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_EXPLICIT);
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.0F)}).On(Cpu(1)).Try(), IsInvalid());
  EXPECT_THAT(Op(context, "Neg", {CopyTo(context, Scalar(1.0F), Cpu(1))}).On(Cpu(1)).Try(), IsOk());
  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_SILENT_FOR_INT32);
  EXPECT_THAT(Op(context, "Neg", {Scalar(1)}).On(Cpu(1)).Try(), IsOk());
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.0F)}).On(Cpu(1)).Try(), IsInvalid());
}

}  // namespace
}  // namespace keen::test
