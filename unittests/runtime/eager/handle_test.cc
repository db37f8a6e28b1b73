// Packed handles, logical CPUs, and clones of ops.
#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

TEST(PackedHandle, ShowsEachOpTheComponentOnItsDevice) {
  const Context context(3);
  Handles variables;
  for (int cpu = 0; cpu < 2; ++cpu) {
    const Variable variable(context, Variable::kAnonymous, Cpu(cpu));
    variable.Assign(Scalar(cpu + 1.0F));
    variables.push_back(variable.handle());
  }
  const Handle packed = Pack(context, variables, ExpectOk());
  variables.clear();
  EXPECT_EQ(packed.device(), "/job:localhost/replica:0/task:0/device:COMPOSITE:0");
  EXPECT_EQ(packed.dtype(), TF_RESOURCE);
  EXPECT_THAT(packed.dims(), IsEmpty());
  EXPECT_THAT(TryResolve(packed), IsInvalid());

  const auto read = [&](int cpu) {
    return Op(context, "ReadVariableOp", {packed}).Type("dtype", TF_FLOAT).On(Cpu(cpu));
  };
  EXPECT_THAT(read(0).Run().values(), ElementsAre(1));
  EXPECT_THAT(read(2).Try(), IsInvalid());
  const ScopedExecutor executor(context);
  Gate gate(context);
  const Handle queued = read(1).Run();
  gate.Open();
  EXPECT_THAT(queued.values(), ElementsAre(2));
}

TEST(PackedHandle, NeedsComponentsOfOneType) {
  const Context context;
  const Handle one = Scalar(1.0F);
  for (const Handles& components : std::vector<Handles>{{},
                                                        {one, Scalar(1)},
                                                        {one, Vector({1})},
                                                        {one, Handle()},
                                                        {Pack(context, {one}, ExpectOk())}}) {
    const Status status;
    EXPECT_EQ(Pack(context, components, status), nullptr);
    EXPECT_THAT(status, IsInvalid());
  }
}

TEST(LogicalCpus, ReplaceTheContextsDevices) {
  const Context context;
  const Handle x = Scalar(1.0F);
  for (const int count : {0, -1, INT32_MAX}) {
    const Status status;
    TFE_SetLogicalCpuDevices(context, count, "", status);
    EXPECT_THAT(status, IsInvalid());
  }
  TFE_SetLogicalCpuDevices(context, 3, "/job:localhost/replica:0/task:0", ExpectOk());
  const Owned<TF_DeviceList, TF_DeleteDeviceList> list(TFE_ContextListDevices(context, ExpectOk()));
  EXPECT_EQ(TF_DeviceListCount(list), 3);
  EXPECT_EQ(Op(context, "Neg", {x}).On("/cpu:2").Run().device(), Cpu(2));
  EXPECT_THAT(Op(context, "Neg", {x}).On("/cpu:3").Try(), IsInvalid());

  TFE_SetLogicalCpuDevices(context, 1, "/job:worker/task:4", ExpectOk());
  EXPECT_EQ(context.Run("Neg", {x}).device(), "/job:worker/replica:0/task:4/device:CPU:0");
}

Op Clone(const Op& op, const std::function<void(Op&)>& prepare) {
  Op clone(TFE_OpGetContext(op, ExpectOk()), TFE_OpGetName(op, ExpectOk()));
  prepare(clone);
  TFE_OpAddAttrs(clone, TFE_OpGetAttrs(op));
  for (int i = 0; i < TFE_OpGetFlatInputCount(op, ExpectOk()); ++i)
    TFE_OpAddInput(clone, TFE_OpGetFlatInput(op, i, ExpectOk()), ExpectOk());
  return clone;
}

TEST(OpClone, HasTheListsAndTheAttributesThatItLacked) {
  const Context context;
  const Op op = Op(context, "Pack").InputList({Vector({1, 2}), Vector({3, 4})}).Int("axis", 1);
  EXPECT_THAT(Clone(op, [](Op&) {}).Run().values(), ElementsAre(1, 3, 2, 4));
  EXPECT_THAT(Clone(op, [](Op& clone) { clone.Int("axis", 0); }).Run().values(),
              ElementsAre(1, 2, 3, 4));
  for (const int index : {-1, 2}) {
    const Status status;
    EXPECT_EQ(TFE_OpGetFlatInput(op, index, status), nullptr);
    EXPECT_THAT(status, IsInvalid());
  }
}

}  // namespace
}  // namespace keen::test
