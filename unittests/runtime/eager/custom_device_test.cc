#include "unittests/runtime/eager/spy.h"
#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

class CustomDevice : public testing::Test {
 protected:
  ~CustomDevice() override { EXPECT_EQ(spy.live_values + other.live_values, 0); }

  // Registers the device, and gives [1, 2] on it.
  Handle ValueOn(Spy& device) const {
    EXPECT_THAT(device.Register(context), IsOk());
    return Handle(device.Wrap(context, plain));
  }

  Spy spy;
  Spy other{.name = Spy::NameOf(1)};
  Context context{2};
  const Handle plain = Vector({1, 2});
};

TEST_F(CustomDevice, IsKnownOnlyByItsFullName) {
  ASSERT_THAT(spy.Register(context), IsOk());
  EXPECT_TRUE(TFE_IsCustomDevice(context, spy.name.c_str()));
  EXPECT_FALSE(TFE_IsCustomDevice(context, Cpu(0).c_str()));
  const Owned<TF_DeviceList, TF_DeleteDeviceList> list(TFE_ContextListDevices(context, ExpectOk()));
  EXPECT_EQ(TF_DeviceListCount(list), 2);
  EXPECT_THAT(Op(context, "Neg", {plain}).On("/device:SPY:0").Try(), IsInvalid());
  EXPECT_EQ(spy.deletions, 0);
  context.reset();
  EXPECT_EQ(spy.deletions, 1);
}

TEST_F(CustomDevice, IsDeletedAtOnceIfRefused) {
  ASSERT_THAT(other.Register(context), IsOk());
  const auto expect_refusal = [&](TF_Code code, const std::function<void(Spy&)>& spoil) {
    Spy refused;
    spoil(refused);
    EXPECT_THAT(refused.Register(context), HasCode(code));
    EXPECT_EQ(refused.deletions, 1);
  };
  expect_refusal(TF_INVALID_ARGUMENT, [](Spy& bad) { bad.name = "/device:SPY:0"; });
  expect_refusal(TF_ALREADY_EXISTS, [](Spy& bad) { bad.name = Cpu(1); });
  expect_refusal(TF_ALREADY_EXISTS, [&](Spy& bad) { bad.name = other.name; });
  expect_refusal(TF_INVALID_ARGUMENT, [](Spy& bad) { bad.callbacks.execute = nullptr; });
  for (const int version : {0, 3, 99})
    expect_refusal(TF_INVALID_ARGUMENT, [&](Spy& bad) { bad.callbacks.version = version; });
  EXPECT_FALSE(TFE_IsCustomDevice(context, spy.name.c_str()));
}

TEST_F(CustomDevice, CopiesOnAndOff) {
  ASSERT_THAT(spy.Register(context), IsOk());
  const Handle x = CopyTo(context, plain, spy.name);
  EXPECT_EQ(x.device(), spy.name);
  EXPECT_THAT(x.dims(), ElementsAre(2));
  EXPECT_EQ(TFE_TensorHandleNumElements(x, ExpectOk()), 2);
  EXPECT_THAT(spy.log, ElementsAre("on"));
  EXPECT_EQ(CopyTo(context, x, Cpu(1)).device(), Cpu(1));
  EXPECT_THAT(x.values(), ElementsAre(1, 2));
  EXPECT_THAT(Op(context, "Neg", {x}).On(Cpu(1)).Run().values(), ElementsAre(-1, -2));
  EXPECT_THAT(spy.log, ElementsAre("on", "off", "off", "off"));
}

TEST_F(CustomDevice, GetsOpsThatNameItOrHaveAnInputOnIt) {
  const Handle x = ValueOn(spy);
  EXPECT_EQ(Op(context, "Neg", {plain}).On(spy.name).Run().device(), spy.name);
  EXPECT_EQ(spy.requested, spy.name);
  const Handle sum = Op(context, "AddN").InputList({plain, x, x}).Run();
  EXPECT_EQ(spy.requested, "");
  context.Run("Square", {plain});
  EXPECT_THAT(spy.log, ElementsAre("Neg", "AddN"));
  EXPECT_THAT(sum.values(), ElementsAre(3, 6));
}

TEST_F(CustomDevice, HoldsVariables) {
  ASSERT_THAT(spy.Register(context), IsOk());
  const Variable variable(context, Variable::kAnonymous, spy.name);
  variable.Assign(plain);
  variable.Add(plain);
  EXPECT_THAT(variable.Read().values(), ElementsAre(2, 4));
  EXPECT_THAT(spy.log, ElementsAre("VarHandleOp", "AssignVariableOp", "AssignAddVariableOp",
                                   "ReadVariableOp", "off"));
}

TEST_F(CustomDevice, RunsInsideExecuteWhileTheExecutorIsBlocked) {
  other.callbacks.execute = [](const TFE_Op*, int*, TFE_TensorHandle**, TF_Status* status, void*) {
    TF_SetStatus(status, TF_PERMISSION_DENIED, "not today");
  };
  const Handle x = ValueOn(spy);
  const Handle refusing = ValueOn(other);
  const ScopedExecutor executor(context);
  Gate gate(context);
  const Handle product = context.Run("Mul", {x, gate.value()});
  EXPECT_THAT(spy.log, ElementsAre("Mul"));
  EXPECT_THAT(context.Try("Neg", {refusing}),
              AllOf(HasCode(TF_PERMISSION_DENIED), Says("not today")));
  gate.Open();
  EXPECT_THAT(product.values(), ElementsAre(3, 6));
  EXPECT_THAT(executor.Wait(), IsOk());
}

TEST_F(CustomDevice, MayDeclineAnOp) {
  spy.callbacks.shall_pin_to_this_device = [](const TFE_Op* op, TF_Status* status) {
    return std::string(TFE_OpGetName(op, status)) == "Square";
  };
  const Handle x = ValueOn(spy);
  EXPECT_EQ(context.Run("Neg", {x}).device(), Cpu(0));
  EXPECT_EQ(context.Run("Square", {x}).device(), spy.name);
  EXPECT_THAT(spy.log, ElementsAre("off", "Square"));
}

TEST_F(CustomDevice, InputsOnTwoAreRefused) {
  EXPECT_THAT(context.Try("AddV2", {ValueOn(spy), ValueOn(other)}),
              AllOf(IsInvalid(), Says(spy.name), Says(other.name), Says("<boxed>")));
}

TEST_F(CustomDevice, PacksIfItCan) {
  spy.callbacks.pack = [](TFE_Context* owner, TFE_TensorHandle**, int count, TF_Status*,
                          void* info) { return Spy::Of(info).Wrap(owner, Scalar(count)); };
  EXPECT_THAT(Pack(context, {plain, ValueOn(spy)}, ExpectOk()).values<int>(), ElementsAre(2));
  const Status status;
  Pack(context, {plain, ValueOn(other)}, status);
  EXPECT_THAT(status, HasCode(TF_UNIMPLEMENTED));
}

TEST_F(CustomDevice, ThatGivesNoResultIsAnError) {
  spy.callbacks.execute = [](const TFE_Op*, int*, TFE_TensorHandle**, TF_Status*, void*) {};
  spy.callbacks.copy_tensor_from_device = [](TFE_Context*, TFE_TensorHandle*, const char*,
                                             TF_Status*,
                                             void*) -> TFE_TensorHandle* { return nullptr; };
  const Handle x = ValueOn(spy);
  EXPECT_THAT(context.Try("Neg", {x}), HasCode(TF_INTERNAL));
  EXPECT_THAT(TryResolve(x), HasCode(TF_INTERNAL));
}

TEST_F(CustomDevice, DataIsReleasedWithTheLastReferenceOrOnRefusal) {
  Handle x = ValueOn(spy);
  Handle copy(TFE_TensorHandleCopySharingTensor(x, ExpectOk()));
  x.reset();
  EXPECT_EQ(spy.live_values, 1);
  copy.reset();
  TFE_CustomDeviceTensorHandle old = Spy::Methods();
  old.version = 3;
  for (const auto& [name, methods] : {std::pair{spy.name, old}, {Cpu(0), Spy::Methods()}}) {
    const Status status;
    TFE_NewCustomDeviceTensorHandle(context, name.c_str(), TF_FLOAT, spy.NewBox(plain), methods,
                                    status);
    EXPECT_THAT(status, IsInvalid());
  }
  EXPECT_EQ(spy.live_values, 0);
}

TEST_F(CustomDevice, IsNotCalledAfterItsContextIsDeleted) {
  const Handle x = ValueOn(spy);
  Op op(context, "Neg", {x});
  context.reset();
  EXPECT_EQ(x.device(), spy.name);
  EXPECT_THAT(TryResolve(x), HasCode(TF_FAILED_PRECONDITION));
  EXPECT_THAT(op.Try(), HasCode(TF_FAILED_PRECONDITION));
  EXPECT_THAT(spy.log, IsEmpty());
}

}  // namespace
}  // namespace keen::test
