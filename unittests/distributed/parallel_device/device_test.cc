// Registration, values, variables and nesting.
#include "keen/parallel.h"
#include "unittests/distributed/parallel_device/support.h"
#include "unittests/runtime/eager/spy.h"

namespace keen::test {
namespace {

using ParallelDevice = ParallelTest;
KEEN_TEST_WITH_BOTH_CALLERS(ParallelDevice);

Status Register(TFE_Context* context, const char* name, const std::vector<const char*>& devices) {
  Status status;
  KEEN_RegisterParallelDevice(context, name, devices.data(), static_cast<int>(devices.size()),
                              status);
  return status;
}

TEST_P(ParallelDevice, WorksFromPlainC) {
  const std::string name = Parallel::NameOf(1);
  ASSERT_THAT(Register(context, name.c_str(), {"CPU:3", Cpu(2).c_str()}), IsOk());
  const Handles inputs = {Scalar(1.0F), Scalar(2.0F)};
  std::array<TFE_TensorHandle*, 2> parts = {inputs[0], inputs[1]};
  const Handle packed(KEEN_ParallelPack(context, name.c_str(), parts.data(), 2, ExpectOk()));
  const Handle result = Op(context, "Neg", {packed}).On(name).Run();
  EXPECT_EQ(KEEN_ParallelNumComponents(result), 2);
  EXPECT_EQ(KEEN_ParallelNumComponents(inputs[0]), 0);
  context.reset();
  KEEN_ParallelUnpack(result, parts.data(), 2, ExpectOk());
  EXPECT_EQ(Handle(parts[0]).device(), Cpu(3));
  EXPECT_THAT(Handle(parts[1]).values(), ElementsAre(-2));
}

TEST_P(ParallelDevice, RefusesBadArguments) {
  const std::string name = Parallel::NameOf(1);
  EXPECT_THAT(Register(nullptr, name.c_str(), {"CPU:0"}), IsInvalid());
  EXPECT_THAT(Register(context, nullptr, {"CPU:0"}), IsInvalid());
  EXPECT_THAT(Register(context, "/device:CUSTOM:1", {"CPU:0"}), IsInvalid());
  EXPECT_THAT(Register(context, name.c_str(), {}), IsInvalid());
  EXPECT_THAT(Register(context, name.c_str(), {nullptr}), IsInvalid());
  EXPECT_THAT(Register(context, name.c_str(), {"CPU:9"}), AllOf(IsInvalid(), Says("CPU:9")));
  EXPECT_THAT(Register(context, parallel.name.c_str(), {"CPU:0"}), HasCode(TF_ALREADY_EXISTS));

  const Status status;
  for (const Names& devices : {Names{}, Names{"not a name"}, Names{name}}) {
    const Parallel refused(context, devices, 1, status);
    EXPECT_THAT(status, IsInvalid());
  }
  std::array<TFE_TensorHandle*, 3> parts{};
  EXPECT_EQ(KEEN_ParallelPack(context, parallel.name.c_str(), parts.data(), 2, status), nullptr);
  EXPECT_THAT(status, IsInvalid());
  KEEN_ParallelUnpack(x, parts.data(), 3, status);
  EXPECT_THAT(status, IsInvalid());
  EXPECT_THAT(parallel.Unpacking(x, 2).Try(1), IsInvalid());
  EXPECT_THAT(parallel.Packing({Scalar(1), Scalar(2)}).Try(0), IsInvalid());
  EXPECT_THAT(parallel.Placed("Neg", {x}).Try(0), IsInvalid());
}

TEST_P(ParallelDevice, FindsAMissingOrCircularDeviceAtTheFirstOp) {
  const Parallel lacking(context, {Cpu(0), Cpu(9)}, 1);
  EXPECT_THAT(lacking.Placed("_EagerConst", {Scalar(1)}).Try(), AllOf(IsInvalid(), Says(Cpu(9))));
  const Parallel first(context, {Parallel::NameOf(3)}, 2);
  const Parallel second(context, {first.name}, 3);
  EXPECT_THAT(first.Placed("_EagerConst", {Scalar(1)}).Try(), AllOf(IsInvalid(), Says("itself")));
}

TEST_P(ParallelDevice, ItsCallbacksCanBeWrapped) {
  Parallel wrapped = parallel;
  wrapped.name = Parallel::NameOf(1);
  const std::array devices = {"/device:CPU:0", "/device:CPU:1"};
  static TFE_CustomDevice original;
  static int calls = 0;
  void* info = nullptr;
  tensorflow::parallel_device::AllocateParallelDevice(wrapped.name.c_str(), devices.data(), 2,
                                                      &original, &info);
  TFE_CustomDevice callbacks = original;
  callbacks.execute = [](auto... arguments) {
    ++calls;
    original.execute(arguments...);
  };
  TFE_RegisterCustomDevice(context, callbacks, wrapped.name.c_str(), info, ExpectOk());
  calls = 0;
  const Handle value = wrapped.Run("Neg", {wrapped.Pack({Scalar(1.0F), Scalar(2.0F)})});
  EXPECT_THAT(wrapped.Values(value), ElementsAre(-1, -2));
  EXPECT_EQ(calls, 3);
  const Status status;
  CopyTo(context, Scalar(1), wrapped.name, status);
  EXPECT_THAT(status, HasCode(TF_UNIMPLEMENTED));
}

TEST_P(ParallelDevice, PackingMovesNothing) {
  EXPECT_EQ(parallel.Unpack(x)[1].device(), Cpu(0));
  EXPECT_EQ(parallel.Unpack(parallel.Repeat(Scalar(1)))[1].device(), Cpu(1));
}

TEST_P(ParallelDevice, SummarisesValuesInMessages) {
  EXPECT_THAT(TryResolve(x), Says(R"({"CPU:0": 2, "CPU:1": 3})"));
  const Parallel outer(context, {parallel.name, "/job:other/replica:0/task:1/device:CPU:0"}, 1);
  EXPECT_THAT(TryResolve(outer.Pack({x, Vector({4, 5})})),
              Says("{\"" + parallel.name + R"(": {"CPU:0": 2, "CPU:1": 3}, )" +
                   R"("/job:other/replica:0/task:1/device:CPU:0": [4 5]})"));
}

TEST_P(ParallelDevice, OpsMayHaveSeveralResults) {
  const Handle rows = parallel.Pack({Vector({1, 2}), Vector({3, 4})});
  const Handles columns = parallel.Placed("Unpack", {rows}).Int("num", 2).RunAll(2);
  EXPECT_THAT(parallel.Values(columns[1]), ElementsAre(2, 4));
}

TEST_P(ParallelDevice, HasAVariableOnEachDevice) {
  const Variable variable(context, "w", parallel.name);
  parallel.Placed("AssignVariableOp", {variable.handle(), x}).RunAll(0);
  Add(Def("Bump")
          .In("v", TF_RESOURCE)
          .In("x")
          .Node("add", "AssignAddVariableOp", {"v", "x"}, {{"dtype", TF_FLOAT}}));
  parallel.Placed("Bump", {variable.handle(), x}).RunAll(0);
  EXPECT_THAT(parallel.Values(variable.Reading().On(parallel.name).Run()), ElementsAre(4, 6));

  const Variable second(context, "w", Cpu(1));
  parallel.Placed("Bump", {variable.handle(), x}).RunAll(0);
  // An asynchronous caller queues this call.
  Op(context, "Bump", {second.handle(), Scalar(1.0F)}).RunAll(0);
  EXPECT_THAT(parallel.Values(variable.Reading().On(parallel.name).Run()), ElementsAre(6, 10));
}

TEST_P(ParallelDevice, UnderlyingDevicesMayRepeat) {
  const Parallel repeated(context, {Cpu(1), Cpu(0), Cpu(1)}, 1);
  const Handle value = repeated.Pack({Vector({1}), Vector({2}), Vector({3})});
  EXPECT_THAT(repeated.Values(repeated.Run("Neg", {value})), ElementsAre(-1, -2, -3));
  const Handle all =
      repeated
          .Placed("CollectiveGatherV2", {value, repeated.Repeat(Scalar(3)),
                                         repeated.Repeat(Scalar(1)), repeated.Repeat(Scalar(1))})
          .Run();
  EXPECT_THAT(repeated.Unpack(all)[2].values(), ElementsAre(2, 1, 3));
}

TEST_P(ParallelDevice, CollectivesSpanNestedDevices) {
  const Parallel other(context, {Cpu(2), Cpu(3)}, 1);
  const Parallel outer(context, {parallel.name, other.name}, 2);
  const Handle value = outer.Pack({x, other.Pack({Scalar(4.0F), Scalar(5.0F)})});
  const Handles sums = outer.Unpack(AllReduce(outer, outer.Run("Neg", {value}), 4).Run());
  EXPECT_THAT(parallel.Values(sums[0]), ElementsAre(-14, -14));
  EXPECT_THAT(other.Values(sums[1]), ElementsAre(-14, -14));
}

TEST_P(ParallelDevice, MayLieOverAClientsDevice) {
  Spy spy;
  const Context own(1, GetParam());
  ASSERT_THAT(spy.Register(own), IsOk());
  const Parallel outer(own, {Cpu(0), spy.name});
  EXPECT_THAT(outer.Values(outer.Run("Neg", {outer.Pack({Scalar(1.0F), Scalar(2.0F)})})),
              ElementsAre(-1, -2));
  EXPECT_THAT(spy.log, ElementsAre("Neg", "off"));
}

TEST_P(ParallelDevice, ServesSeveralThreads) {
  InThreads(3, [&](int thread) {
    for (int step = 0; step < 20; ++step) {
      const Handle sum = AllReduce(parallel, parallel.Run("Square", {x}), 2, thread).Run();
      EXPECT_THAT(parallel.Values(parallel.Run("Sub", {sum, x})), ElementsAre(11, 10));
    }
  });
}

}  // namespace
}  // namespace keen::test
