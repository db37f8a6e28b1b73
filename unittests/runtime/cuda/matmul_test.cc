// Matmuls that go to cuBLAS.
#include "lib/ir/interpreter/interpreter.h"
#include "lib/runtime/cuda/loaded_executable.h"
#include "unittests/runtime/cuda/support.h"

namespace keen::cuda {
namespace {

class MatmulTest : public GpuTest {
 protected:
  static constexpr const char* kGemm = "cublasGemmStridedBatchedEx";

  // Bit i of `transposed` is for operand i.
  static Program Matmul(DType dtype, int64_t rows, int64_t depth, int64_t columns, int transposed) {
    Program program{.inputs = {{dtype, {2, rows, depth}}, {dtype, {2, depth, columns}}}};
    Instruction dot{{Opcode::kDot, {dtype, {2, rows, columns}}}, {0, 1}};
    for (ValueId& operand : dot.operands) {
      if ((transposed >> operand & 1) == 0) continue;
      TensorType& stored = program.inputs[operand];
      const Instruction transpose{{Opcode::kTranspose, stored, {0, 2, 1}}, {operand}};
      std::swap(stored.shape[1], stored.shape[2]);
      operand = program.Append(transpose);
    }
    program.results = {program.Append(dot)};
    return program;
  }

  // Runs a matmul that is too small for the compiler to offer to cuBLAS, as if it had.
  static void Check(Gpu& gpu, DType dtype, int transposed) {
    const Program program = Matmul(dtype, 5, 7, 3, transposed);
    GpuExecutable executable = CompileForGpu(Planned(program), kComputeCapability).value();
    ASSERT_EQ(executable.launches.size(), 1);
    GpuLaunch& launch = executable.launches[0];
    const auto matrix = [&](int buffer) -> PlainMatmul::Matrix {
      const Dims& shape = program.TypeOf(buffer < 2 ? buffer : program.results[0]).shape;
      const auto* argument = std::ranges::find(launch.arguments, buffer, &Launch::Argument::buffer);
      return {static_cast<int>(argument - launch.arguments.begin()),
              (transposed >> buffer & 1) != 0, shape[2], shape[1] * shape[2]};
    };
    launch.matmul = {dtype, 2, 5, 3, 7, matrix(0), matrix(1), matrix(2)};

    Buffers inputs;
    for (const TensorType& type : program.inputs) {
      std::vector<int> values(type.element_count());
      for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int>(i * i % 11) - 5;
      inputs.push_back(HostTensor::FromValues<int>(type, values).value().buffer);
    }
    const HostTensor want = Interpret(program, {inputs[0].get(), inputs[1].get()}).value()[0];
    const auto loaded = Load(gpu, std::move(executable)).value();
    const Ref<Buffer> got = Download(*Execute(*loaded, inputs).value()[0]).value();
    EXPECT_EQ(std::memcmp(got->data(), want.data(), got->size()), 0)
        << Name(dtype) << ", transposed " << transposed;
  }
};

TEST_F(MatmulTest, GoesToCublasInEveryLayoutAndType) {
  const Calls matmuls(kGemm);
  const Calls launches("cuLaunchKernel");
  for (int transposed = 0; transposed < 4; ++transposed) Check(gpu, DType::kF32, transposed);
  for (const DType dtype : {DType::kF64, DType::kF16, DType::kBF16}) Check(other, dtype, 1);
  EXPECT_EQ(matmuls.count(), 7);
  EXPECT_EQ(launches.count(), 0);
}

TEST_F(MatmulTest, ALargeOneRunsBetweenGraphsOnNewAddresses) {
  constexpr int64_t kCount = int64_t{2} * 256 * 256;
  GpuExecutable executable = RepeatedSum(6, 8);
  GpuExecutable large =
      CompileForGpu(Planned(Matmul(DType::kF32, 256, 256, 256, 0), PlanTarget::kGpuWithBlas),
                    kComputeCapability)
          .value();
  // It multiplies the inputs into the result, of which the last sum overwrites the start.
  executable.results = {{large.results.at(0).bytes}};
  executable.launches.insert(executable.launches.begin() + 3, std::move(large.launches.at(0)));
  const auto loaded = Load(gpu, std::move(executable)).value();
  const Calls matmuls(kGemm);
  const Calls graphs("cuGraphLaunch");
  for (int i = 0; i < kHotRuns; ++i) {
    Floats want(kCount, 256 * 2 * i);
    std::fill_n(want.begin(), 8, i + 6 * 2);
    const Buffers inputs = {On(gpu, Floats(kCount, i)), On(gpu, Floats(kCount, 2))};
    EXPECT_TRUE(Read(Execute(*loaded, inputs).value()[0]) == want);
  }
  EXPECT_EQ(matmuls.count(), kHotRuns);
  EXPECT_EQ(graphs.count(), 4);

  KeenEmuFailCall(kGemm, 1, 13 /* EXECUTION_FAILED */);
  const Ref<Buffer> input = On(gpu, Floats(kCount));
  EXPECT_EQ(Execute(*loaded, {input, input}).status(),
            absl::InternalError("cublasGemmStridedBatchedEx failed on GPU:0 with "
                                "CUBLAS_STATUS_EXECUTION_FAILED"));
}

TEST_F(MatmulTest, RunsKeensKernelWithoutCublas) {
  Gpu& fresh = FreshGpu();
  const Calls handles("cublasCreate");
  EXPECT_EQ(fresh.Compile(Planned(Sum(8)), {}).status(), absl::OkStatus());
  EXPECT_EQ(handles.count(), 0);
  for (const int nth : {1, 2}) KeenEmuFailCall("cublasCreate", nth, 1 /* NOT_INITIALIZED */);
  const Calls matmuls(kGemm);
  Check(fresh, DType::kF32, 2);
  EXPECT_EQ(matmuls.count(), 0);
  EXPECT_FALSE(fresh.blas.may_be_there());
}

TEST_F(MatmulTest, RunsKeensKernelIfCublasDeclines) {
  KeenEmuFailCall(kGemm, 1, 15 /* NOT_SUPPORTED */);
  const Calls launches("cuLaunchKernel");
  Check(gpu, DType::kF32, 0);
  EXPECT_EQ(launches.count(), 1);
}

}  // namespace
}  // namespace keen::cuda
