// Where ops run.
#include "keen/sharding.h"
#include "keen/tape.h"
#include "tools/emulated-gpu/testing.h"
#include "unittests/c_api/graph/support.h"
#include "unittests/runtime/eager/parallel.h"
#include "unittests/runtime/gpu_api/support.h"

namespace keen::test {
namespace {

using namespace std::string_literals;

Names DevicesOf(TFE_Context* context) {
  const Owned<TF_DeviceList, TF_DeleteDeviceList> list(TFE_ContextListDevices(context, ExpectOk()));
  Names names(TF_DeviceListCount(list));
  for (int i = 0; i < names.size(); ++i) names[i] = TF_DeviceListName(list, i, ExpectOk());
  return names;
}

std::string ConfigWithGpus(char count) { return "\x0a\x07\x0a\x03GPU\x10"s + count; }

std::string ConfigShowing(const std::string& list) {
  const auto length = static_cast<char>(list.size());
  return std::string{0x32, static_cast<char>(length + 2), 0x2a, length} + list;
}

TEST(Devices, GpusFollowTheCpus) {
  const Context context(2);
  EXPECT_THAT(DevicesOf(context), ElementsAre(Cpu(0), Cpu(1), Gpu(0), Gpu(1)));
  TFE_SetLogicalCpuDevices(context, 1, "", ExpectOk());
  EXPECT_THAT(DevicesOf(context), ElementsAre(Cpu(0), Gpu(0), Gpu(1)));
  const Owned<TF_DeviceList, TF_DeleteDeviceList> list(TFE_ContextListDevices(context, ExpectOk()));
  EXPECT_STREQ(TF_DeviceListType(list, 1, ExpectOk()), "GPU");
  const ScopedOption limit("KEEN_GPU_MEMORY_MB", "48");
  EXPECT_EQ(TF_DeviceListMemoryBytes(list, 1, ExpectOk()), 48 << 20);
}

TEST(Devices, TheConfigChoosesThem) {
  EXPECT_THAT(DevicesOf(Context(ConfigWithGpus(1), ExpectOk())), ElementsAre(Cpu(0), Gpu(0)));
  EXPECT_EQ(Context(ConfigWithGpus(0), ExpectOk()).Run("Neg", {Scalar(1.0F)}).device(), Cpu(0));

  const Context second(ConfigShowing("1"), ExpectOk());
  EXPECT_THAT(DevicesOf(second), ElementsAre(Cpu(0), Gpu(0)));
  const int64_t before = KeenEmuKernelCount(1);
  EXPECT_THAT(second.Run("Neg", {Scalar(1.0F)}).values(), ElementsAre(-1));
  EXPECT_EQ(KeenEmuKernelCount(1), before + 1);

  const Status status;
  for (const char* list : {"2", "0,0", "-1", "0,", "one"}) {
    EXPECT_FALSE(Context(ConfigShowing(list), status));
    EXPECT_THAT(status, Fails(TF_INVALID_ARGUMENT, "visible_device_list")) << list;
  }
  EXPECT_FALSE(Context("\x32\x04\x4a\x02\x0a\x00"s, status));
  EXPECT_THAT(status, Fails(TF_UNIMPLEMENTED, "virtual_devices"));
}

TEST(Placement, RequestsAndPolicies) {
  const Context context;
  const Handle x = Scalar(1.0F);
  EXPECT_EQ(Op(context, "Neg", {x}).On("/GPU:1").Run().device(), Gpu(1));
  EXPECT_THAT(Op(context, "Neg", {x}).On("/GPU:2").Try(), IsInvalid());
  TFE_ContextSetSoftDevicePlacement(context, 1, ExpectOk());
  EXPECT_EQ(Op(context, "Neg", {x}).On("/GPU:2").Run().device(), Gpu(0));

  const Handle resident = CopyTo(context, Vector({1, 2}), "GPU:0");
  EXPECT_THAT(context.Try("Neg", {x}), IsOk());
  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_EXPLICIT);
  EXPECT_THAT(context.Try("Neg", {x}), Fails(TF_INVALID_ARGUMENT, "policy"));
  EXPECT_THAT(context.Try("Sum", {resident, Scalar(0)}), IsOk());
}

TEST(Placement, StringsAndHostCallsGoToTheCpu) {
  const Context context;
  const Handle x = context.Run("Neg", {Vector({1, 1, 2})});
  const Handle unique = Op(context, "Unique", {x}).RunAll(2)[0];
  EXPECT_EQ(unique.device(), Cpu(0));
  EXPECT_THAT(unique.values(), ElementsAre(-1, -2));
  const Handle text = context.Run("AsString", {x});
  EXPECT_EQ(context.Run("Identity", {text}).device(), Cpu(0));

  const Handle asked = Op(context, "Equal", {text, text}).On("/GPU:1").Run();
  EXPECT_EQ(asked.device(), Gpu(1));
  EXPECT_THAT(asked.values<uint8_t>(), ElementsAre(1, 1, 1));
  EXPECT_EQ(Backing(CopyTo(context, text, "GPU:0")), Cpu(0));
}

TEST(Placement, ShapesNeverWaitForTheGpu) {
  const Context context;
  const GpuCounters counters;
  const Handle x = context.Run("Neg", {Array({1, 2, 3, 4, 5, 6}, {2, 3})});
  const Handle shape = context.Run("Sub", {Scalar(5), context.Run("Shape", {x})});
  EXPECT_EQ(shape.device(), Gpu(0));
  EXPECT_EQ(Backing(shape), Cpu(0));
  EXPECT_THAT(context.Run("Reshape", {x, shape}).dims(), ElementsAre(3, 2));
  EXPECT_EQ(counters.launches() + counters.copied_bytes(), 0);

  const Handle computed = Op(context, "Cast", {Vector({1, 2})}).Type("DstT", TF_INT32).Run();
  const Handle sum = context.Run("AddV2", {computed, shape});
  EXPECT_EQ(Backing(sum), Gpu(0));
  EXPECT_THAT(sum.values<int>(), ElementsAre(4, 4));
}

TEST(Placement, NeverCompilingInterpretsOnTheHost) {
  const ScopedOption tier("KEEN_JIT", "never");
  const Context context;
  const GpuCounters counters;
  const Handle y = context.Run("Neg", {CopyTo(context, Vector({1, 2}), "GPU:0")});
  EXPECT_THAT(y.values(), ElementsAre(-1, -2));
  EXPECT_EQ(counters.launches(), 0);
  EXPECT_GT(counters.gpu_bytes(), 0);
}

// The parameters are those of FunctionTest.
class OnGpus : public FunctionTest {};
INSTANTIATE_TEST_SUITE_P(, OnGpus, testing::Combine(testing::Values("auto"), testing::Bool()));

TEST_P(OnGpus, OpsFuseOnTheFirstGpuByDefault) {
  const GpuCounters counters;
  const Handle y = context.Run("Square", {context.Run("Neg", {Vector({1, 2, 3})})});
  EXPECT_EQ(y.device(), Gpu(0));
  EXPECT_EQ(Backing(y), Gpu(0));
  TFE_ExecutorWaitForAllPendingNodes(executor, ExpectOk());
  EXPECT_EQ(KeenEmuLiveCount("queued"), 0);
  EXPECT_EQ(counters.launches(), 1);
  EXPECT_EQ(counters.host_work(), 0);
  EXPECT_THAT(y.values(), ElementsAre(1, 4, 9));
}

TEST_P(OnGpus, OneFlushGoesBackAndForth) {
  const auto add_on = [&](const char* device, const Handle& a, const Handle& b) {
    return Op(context, "AddV2", {a, b}).On(device).Run();
  };
  const int64_t second_before = KeenEmuKernelCount(1);
  const GpuCounters counters;
  Handle y;
  {
    // The first stage must not overwrite x, which the last reads.
    const Handle x = CopyTo(context, Vector({1, 2}), "GPU:0");
    y = add_on("/GPU:0", add_on("/GPU:1", add_on("/CPU:0", add_on("/GPU:0", x, x), x), x), x);
  }
  EXPECT_THAT(y.values(), ElementsAre(5, 10));
  EXPECT_EQ(counters.flushes(), 1);
  EXPECT_EQ(counters.launches(), 3);
  EXPECT_EQ(counters.host_work(), 1);
  EXPECT_EQ(KeenEmuKernelCount(1), second_before + 1);
}

TEST_P(OnGpus, AVariableTiesItsOpsAndStaysResident) {
  const Variable weights(context, Variable::kAnonymous, "/GPU:1");
  weights.Assign(Repeat(1.0F, kLarge));
  const Handle gradient = CopyTo(context, Repeat(2.0F, kLarge), "GPU:1");
  const GpuCounters counters;
  for (int step = 0; step < 3; ++step) {
    Op(context, "ResourceApplyGradientDescent", {weights.handle(), Scalar(0.5F), gradient})
        .RunAll(0);
    TFE_ContextAsyncWait(context, ExpectOk());
  }
  EXPECT_EQ(counters.launches(), 3);
  EXPECT_LT(counters.copied_bytes(), 100);
  EXPECT_EQ(counters.gpu_bytes(), 0);
  EXPECT_EQ(weights.Read().device(), Gpu(1));
  EXPECT_THAT(weights.Read(), IsFilled(-2.0F, kLarge));
}

TEST_P(OnGpus, ALoopCountsOnTheHost) {
  Add(CountingLoop());
  const GpuCounters counters;
  const Handles state = While("Below", "Step", {Scalar(0), Scalar(4), Scalar(0.5F)}).RunAll(3);
  EXPECT_THAT(state[2].values(), ElementsAre(4.5));
  EXPECT_EQ(state[2].device(), Gpu(0));
  // One for each turn, and none for the counter or the condition.
  EXPECT_EQ(counters.launches(), 4);
}

TEST_P(OnGpus, AFunctionsResultComesToItsDevice) {
  Add(Def("Far").In("x").Node("y", "Neg", {"x"}).On("/device:GPU:1").Out("y:y:0"));
  const Handle y = Op(context, "Far", {Vector({1, 2})}).On("/CPU:0").Run();
  EXPECT_EQ(Backing(y), Cpu(0));
  EXPECT_EQ(static_cast<float*>(TFE_TensorHandleDevicePointer(y, ExpectOk()))[1], -2);
}

TEST_P(OnGpus, GradientsAreComputedBesideTheirOps) {
  const Owned<KEEN_Tape, KEEN_DeleteTape> tape(KEEN_NewTape(context, false, ExpectOk()));
  const Handle x = Vector({1, 2});
  KEEN_TapeWatch(tape, x, ExpectOk());
  const Handle y = context.Run("Neg", {Op(context, "Square", {x}).On("/CPU:0").Run()});
  TFE_TensorHandle* target = y;
  TFE_TensorHandle* source = x;
  TFE_TensorHandle* result = nullptr;
  KEEN_TapeGradient(tape, &target, 1, nullptr, &source, 1, &result, ExpectOk());
  const Handle gradient(result);
  EXPECT_EQ(gradient.device(), Cpu(0));
  EXPECT_THAT(gradient.values(), ElementsAre(-2, -4));
}

TEST(Clients, RandomNumbersAreThoseOfTheCpu) {
  const Context context;
  const auto draw = [&](const char* device) {
    return Op(context, "RandomUniform", {Vector<int>({5})})
        .Type("dtype", TF_FLOAT)
        .Int("seed", 7)
        .On(device)
        .Run()
        .values();
  };
  const GpuCounters counters;
  const std::vector<float> drawn = draw("/GPU:0");
  EXPECT_GT(counters.launches(), 0);
  EXPECT_EQ(drawn, draw("/CPU:0"));
}

TEST(Clients, ASessionRunsOnTheGpu) {
  const Graph graph;
  const TF_Output x = graph.Placeholder("x");
  const TF_Output y = graph.Add("Neg", "y", {x});
  const Owned<TF_SessionOptions, TF_DeleteSessionOptions> options(TF_NewSessionOptions());
  TF_Session* session = TF_NewSession(graph, options, ExpectOk());
  const Tensor fed = Tensor::Of<float>({1, 2}, {2});
  TF_Tensor* input = fed;
  TF_Tensor* output = nullptr;
  const GpuCounters counters;
  TF_SessionRun(session, nullptr, &x, &input, 1, &y, &output, 1, nullptr, 0, nullptr, ExpectOk());
  EXPECT_THAT(Tensor(output).values(), ElementsAre(-1, -2));
  EXPECT_EQ(counters.launches(), 1);
  TF_DeleteSession(session, ExpectOk());
}

TEST(Clients, AParallelDeviceReducesOverGpus) {
  const Context context;
  const Parallel parallel(context, {Gpu(0), Gpu(1)});
  const int64_t second_before = KeenEmuKernelCount(1);
  const Handle x = parallel.Run("Neg", {parallel.Pack({Vector({1, 2}), Vector({3, 4})})});
  const Handle one = parallel.Repeat(Scalar(1));
  const Handle sum =
      parallel.Placed("CollectiveReduceV2", {x, parallel.Repeat(Scalar(2)), one, one})
          .String("merge_op", "Add")
          .String("final_op", "Id")
          .Run();
  TFE_ContextAsyncWait(context, ExpectOk());
  EXPECT_GT(KeenEmuKernelCount(1), second_before);
  const GpuCounters counters;
  const Handle doubled = parallel.Run("AddV2", {sum, sum});
  TFE_ContextAsyncWait(context, ExpectOk());
  EXPECT_EQ(counters.copied_bytes(), 0);
  EXPECT_EQ(parallel.Unpack(doubled)[1].device(), Gpu(1));
  EXPECT_THAT(parallel.Values(doubled), ElementsAre(-8, -12, -8, -12));
}

TEST(Clients, ShardsAreResidentOnTheGpusOfAMesh) {
  const Context context;
  const char* axis = "x";
  const int64_t size = 2;
  const KEEN_Mesh* mesh = KEEN_GetMesh(context, 1, &axis, &size, nullptr, ExpectOk());
  const Handle x(KEEN_Shard(context, Repeat(1.0F, 1001), mesh, &axis, 1, ExpectOk()));
  TFE_ContextAsyncWait(context, ExpectOk());
  const GpuCounters counters;
  const Handle y = context.Run("Neg", {x});
  EXPECT_THAT(context.Run("Sum", {y, Scalar(0)}).values(), ElementsAre(-1001));
  EXPECT_LT(counters.copied_bytes(), 200);
  EXPECT_EQ(counters.host_work(), 0);
  EXPECT_THAT(y, IsFilled(-1.0F, 1001));
  const Owned<KEEN_Shards, KEEN_DeleteShards> shards(KEEN_GetShards(y, ExpectOk()));
  const Handle part(KEEN_ShardsGet(shards, 1, ExpectOk()));
  EXPECT_EQ(Backing(part), Gpu(1));
  EXPECT_THAT(part, IsFilled(-1.0F, 500));
}

}  // namespace
}  // namespace keen::test
