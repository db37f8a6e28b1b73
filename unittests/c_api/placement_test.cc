#include "unittests/c_api/support/client.h"

namespace keen::test {
namespace {

class Placement : public testing::Test {
 protected:
  Op NegOn(const std::string& device, const Handle& x = Scalar(1.0F)) const {
    return Op(context, "Neg", {x}).On(device);
  }
  Handle Copy(const Handle& x, const std::string& device, TF_Status* status) const {
    return Handle(TFE_TensorHandleCopyToDevice(x, context, device.c_str(), status));
  }

  const Context context{2};
};

TEST_F(Placement, CompletesPartialNames) {
  for (const char* name : {"/CPU:1", "/cpu:1", "/device:CPU:1", "/job:localhost/device:CPU:1",
                           "/task:0/device:CPU:1", "/device:*:1"})
    EXPECT_EQ(NegOn(name).Run().device(), Cpu(1)) << name;
  for (const char* name : {"", "/device:CPU:*", "/device:CPU", "/job:localhost"})
    EXPECT_EQ(NegOn(name).Run().device(), Cpu(0)) << name;
}

TEST_F(Placement, LatestRequestCounts) {
  for (const char* name : {"/cpu:1", "/device:*:1"})
    EXPECT_EQ(NegOn(name).On("").Run().device(), Cpu(0)) << name;
}

TEST_F(Placement, MalformedNameFailsAtOnceAndChangesNothing) {
  const Op op = NegOn("/cpu:1");
  for (const char* name : {"the fast one", "CPU:0", "/device:CPU:x", "/job:/task:0", "//",
                           "/cpu:", "/task:-1", "/task:99999999999"}) {
    const Status status;
    TFE_OpSetDevice(op, name, status);
    EXPECT_THAT(status, IsInvalid()) << name;
    EXPECT_THAT(status.message(), HasSubstr(name));
  }
  EXPECT_STREQ(TFE_OpGetDevice(op, ExpectOk()), "/device:CPU:1");
}

TEST_F(Placement, MissingDeviceFailsUnlessPlacementIsSoft) {
  EXPECT_THAT(NegOn("/CPU:7").Try(), IsInvalid());
  TFE_ContextSetSoftDevicePlacement(context, 1, ExpectOk());
  EXPECT_EQ(NegOn("/CPU:7").Run().device(), Cpu(0));
  EXPECT_EQ(NegOn("/GPU:7").Run().device(), Cpu(0));
}

TEST_F(Placement, CopiesBetweenCpus) {
  const Handle there = Copy(context.Run("Neg", {Vector({1, 2})}), "CPU:1", ExpectOk());
  const Handle back = Copy(there, Cpu(0), ExpectOk());
  EXPECT_EQ(there.device(), Cpu(1));
  EXPECT_EQ(back.device(), Cpu(0));
  EXPECT_THAT(back.values(), ElementsAre(-1, -2));
  for (const char* name : {"CPU:2", "/cpu:1", ""}) {
    const Status status;
    EXPECT_EQ(Copy(there, name, status), nullptr);
    EXPECT_THAT(status, IsInvalid());
  }
}

TEST_F(Placement, PolicyDecidesImplicitCopies) {
  EXPECT_THAT(NegOn(Cpu(1)).Run().values(), ElementsAre(-1));
  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_EXPLICIT);
  EXPECT_THAT(NegOn(Cpu(1), Scalar(1)).Try(), IsInvalid());
  EXPECT_THAT(NegOn(Cpu(1), Copy(Scalar(1), Cpu(1), ExpectOk())).Try(), IsOk());
  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_SILENT_FOR_INT32);
  EXPECT_THAT(NegOn(Cpu(1), Scalar(1)).Try(), IsOk());
  EXPECT_THAT(NegOn(Cpu(1)).Try(), IsInvalid());
}

TEST_F(Placement, OnlyAResourceDrawsAnOpToItsDevice) {
  const Variable variable(context, "v", Cpu(1));
  variable.Assign(Scalar(1.0F));
  EXPECT_EQ(variable.Reading().On(Cpu(0)).Run().device(), Cpu(1));
  variable.Add(Scalar(1.0F));
  EXPECT_EQ(variable.Read().device(), Cpu(1));
  EXPECT_EQ(context.Run("Neg", {variable.Read()}).device(), Cpu(0));
}

}  // namespace
}  // namespace keen::test
