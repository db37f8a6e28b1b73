#include "test/api_checks/support.h"
#include "unittests/runtime/eager/spy.h"

namespace keen::test {
namespace {

TEST(CustomDevice, IsOwnedByTheContext) {
  Spy d;
  Context context;
  EXPECT_THAT(d.Register(context), IsOk());
  EXPECT_TRUE(TFE_IsCustomDevice(context, d.name.c_str()));
  EXPECT_FALSE(TFE_IsCustomDevice(context, Cpu(0).c_str()));
  EXPECT_FALSE(HasDevice(context, d.name));
  EXPECT_EQ(d.deletions, 0);
  context.reset();
  EXPECT_EQ(d.deletions, 1);
}

TEST(CustomDevice, BadNamesAreRefusedAndTheDeviceDeleted) {
  Spy first, again, partial, physical;
  Context context;
  partial.name = "/device:CUSTOM:1";
  physical.name = Cpu(0);
  EXPECT_THAT(first.Register(context), IsOk());
  EXPECT_THAT(again.Register(context), HasCode(TF_ALREADY_EXISTS));
  EXPECT_THAT(partial.Register(context), IsInvalid());
  EXPECT_THAT(physical.Register(context), HasCode(TF_ALREADY_EXISTS));
  EXPECT_EQ(again.deletions, 1);
  EXPECT_EQ(partial.deletions, 1);
  EXPECT_EQ(physical.deletions, 1);
  EXPECT_EQ(first.deletions, 0);
}

TEST(CustomDevice, CopiesGoThroughCallbacks) {
  Spy d;
  Context context;
  d.Register(context);
  Handle there = CopyTo(context, Matrix(), d.name);
  EXPECT_EQ(there.device(), d.name);
  EXPECT_THAT(there.dims(), ElementsAre(2, 2));
  EXPECT_EQ(there.dtype(), TF_FLOAT);
  EXPECT_EQ(CopyTo(context, there, Cpu(0)).values(), Matrix().values());
  EXPECT_EQ(there.values(), Matrix().values());
  EXPECT_THAT(d.log, ElementsAre("on", "off", "off"));
  there.reset();
  EXPECT_EQ(d.live_values, 0);
}

TEST(CustomDevice, SeesEachOpDuringExecute) {
  for (Mode mode : {kSync, kAsync}) {
    Spy d;
    Context context(1, mode);
    d.Register(context);
    Handle y =
        Op(context, "MatMul", {Matrix(), Matrix()}).Bool("transpose_a", true).On(d.name).Run();
    EXPECT_THAT(d.log, ElementsAre("MatMul"));
    EXPECT_EQ(d.requested, d.name);
    EXPECT_EQ(y.device(), d.name);
    Handle z = Op(context, "Neg", {y}).Run();  // drawn by its input
    EXPECT_THAT(d.log, ElementsAre("MatMul", "Neg"));
    EXPECT_TRUE(d.requested.empty());
    EXPECT_EQ(z.device(), d.name);
    EXPECT_THAT(z.values(), ElementsAre(-5, -3, -3, -9));
  }
}

TEST(CustomDevice, SeesAFunctionCallAsOneOp) {
  Spy d;
  Context context;
  d.Register(context);
  AddFunctions(context, {"four_times", "twice"});
  Handle y = Op(context, "FourTimes", {Scalar(2.0F)}).On(d.name).Run();
  EXPECT_THAT(d.log, ElementsAre("FourTimes"));
  EXPECT_THAT(y.values(), ElementsAre(8));
}

TEST(CustomDevice, ItsErrorsReachTheCaller) {
  Spy d;
  Context context;
  d.callbacks.execute = [](const TFE_Op*, int*, TFE_TensorHandle**, TF_Status* status, void*) {
    TF_SetStatus(status, TF_PERMISSION_DENIED, "closed for repairs");
  };
  d.Register(context);
  Status status = Op(context, "Neg", {Scalar(1.0F)}).On(d.name).Try();
  EXPECT_THAT(status, HasCode(TF_PERMISSION_DENIED));
  EXPECT_THAT(status, Says("closed for repairs"));
}

TEST(CustomDevice, InputsOnTwoDevicesAreRefused) {
  Spy a, b{.name = Spy::NameOf(1)};
  Context context;
  a.Register(context);
  b.Register(context);
  Status status = Op(context, "AddV2",
                     {CopyTo(context, Scalar(1.0F), a.name), CopyTo(context, Scalar(1.0F), b.name)})
                      .Try();
  EXPECT_THAT(status, IsInvalid());
  EXPECT_THAT(status, Says(a.name));
  EXPECT_THAT(status, Says(b.name));
}

TEST(CustomDevice, PackingUsesTheOptionalCallback) {
  Spy plain, packer{.name = Spy::NameOf(1)};
  Context context;
  plain.Register(context);
  packer.callbacks.pack = [](TFE_Context*, TFE_TensorHandle** parts, int n, TF_Status* status,
                             void*) {
    return TFE_TensorHandleCopySharingTensor(parts[n - 1], status);
  };
  packer.Register(context);
  Status status;
  Pack(context, {CopyTo(context, Scalar(1.0F), plain.name), Scalar(2.0F)}, status);
  EXPECT_THAT(status, HasCode(TF_UNIMPLEMENTED));
  Status fresh;
  Handle h = Pack(context, {Scalar(1.0F), CopyTo(context, Scalar(2.0F), packer.name)}, fresh);
  ASSERT_THAT(fresh, IsOk());
  EXPECT_THAT(h.values(), ElementsAre(2));
}

}  // namespace
}  // namespace keen::test
