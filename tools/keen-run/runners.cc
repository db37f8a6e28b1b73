#include "tools/keen-run/runners.h"

#include "lib/compiler/compiler.h"
#include "lib/ir/interpreter/interpreter.h"
#include "lib/runtime/context/placement.h"
#include "lib/runtime/device/residence.h"
#include "lib/runtime/mesh/sharded_plan.h"
#include "lib/support/thread_pool.h"
#include "llvm/ADT/STLExtras.h"

namespace keen::tools {
namespace {

using Buffers = std::vector<Ref<Buffer>>;

std::vector<Buffer*> BuffersOf(const HostTensors& tensors) {
  std::vector<Buffer*> buffers;
  buffers.reserve(tensors.size());
  for (const HostTensor& tensor : tensors) buffers.push_back(tensor.buffer.get());
  return buffers;
}

bool NeverOverwrite(int /*input*/) { return false; }

class CompiledProgram {
 public:
  CompiledProgram(const Program& program, Accelerator* gpu) : program_(program), gpu_(gpu) {}

  absl::StatusOr<HostTensors> Run(absl::Span<Buffer* const> inputs) {
    Buffers outputs(program_.results.size());
    KEEN_RETURN_IF_ERROR(gpu_ == nullptr ? RunOnCpu(inputs, outputs) : RunOnGpu(inputs, outputs));
    HostTensors results;
    for (const auto [result, output] : llvm::zip(program_.results, outputs))
      results.push_back({program_.TypeOf(result), std::move(output)});
    return results;
  }

 private:
  absl::Status RunOnCpu(absl::Span<Buffer* const> inputs, Buffers& outputs) {
    if (!for_cpu_) {
      KEEN_ASSIGN_OR_RETURN(for_cpu_, Compile(program_, {.dump_id = DumpProgram(program_)}));
    }
    return for_cpu_->Run(inputs, NeverOverwrite, ThreadLimit(), absl::MakeSpan(outputs));
  }

  absl::Status RunOnGpu(absl::Span<Buffer* const> inputs, Buffers& outputs) {
    if (!for_gpu_) {
      const int dump_id = DumpProgram(program_);
      KEEN_ASSIGN_OR_RETURN(const PlannedProgram plan,
                            PlanProgram(program_, gpu_->plan_target(), dump_id));
      KEEN_ASSIGN_OR_RETURN(for_gpu_, gpu_->Compile(plan, {.dump_id = dump_id}));
    }
    KEEN_RETURN_IF_ERROR(for_gpu_->Run(inputs, NeverOverwrite, absl::MakeSpan(outputs)));
    for (Ref<Buffer>& output : outputs) {
      KEEN_ASSIGN_OR_RETURN(output, CopyTo(nullptr, *output));
    }
    return absl::OkStatus();
  }

  const Program& program_;
  Accelerator* const gpu_;
  std::optional<Executable> for_cpu_;
  std::shared_ptr<DeviceExecutable> for_gpu_;
};

absl::StatusOr<const DeviceMesh*> MeshOfCpus(const Mesh& mesh) {
  if (mesh.device_count() > Placement::kMaxCpuDevices) {
    return InvalidArgument("the mesh has ", mesh.device_count(), " devices; expected at most ",
                           Placement::kMaxCpuDevices);
  }
  std::vector<const Device*> devices;
  DeviceSpec spec = Device::Host().spec;
  for (spec.index = 0; *spec.index < mesh.device_count(); ++*spec.index)
    devices.push_back(&Device::Named(spec));
  return DeviceMesh::Of(mesh, std::move(devices));
}

}  // namespace

Runner Interpreted(const Program& program, const HostTensors& inputs) {
  DumpProgram(program);
  return [&program, buffers = BuffersOf(inputs)] { return Interpret(program, buffers); };
}

Runner Compiled(const Program& program, const HostTensors& inputs, Accelerator* gpu) {
  return [compiled = std::make_shared<CompiledProgram>(program, gpu), buffers = BuffersOf(inputs)] {
    return compiled->Run(buffers);
  };
}

absl::StatusOr<Runner> OnCpuDevices(const PartitionedProgram& program, const HostTensors& inputs) {
  KEEN_ASSIGN_OR_RETURN(const DeviceMesh* mesh, MeshOfCpus(program.mesh));
  HostTensors sharded;
  for (const auto [input, type] : llvm::zip(inputs, program.inputs)) {
    KEEN_ASSIGN_OR_RETURN(sharding::Blocks blocks, sharding::Split(*mesh, input, type.sharding));
    auto shards =
        std::make_shared<Shards>(Layout{mesh, type.sharding}, input.type, std::move(blocks));
    sharded.push_back({input.type, Buffer::Hold(std::move(shards))});
  }
  const auto plan = std::make_shared<ShardedPlan>(*mesh, program);
  return [&program, plan, sharded = std::move(sharded)]() -> absl::StatusOr<HostTensors> {
    Buffers outputs(program.results.size());
    KEEN_RETURN_IF_ERROR(plan->Run(BuffersOf(sharded), ThreadLimit(), absl::MakeSpan(outputs)));
    HostTensors results;
    for (const auto [output, type] : llvm::zip(outputs, program.results)) {
      KEEN_ASSIGN_OR_RETURN(Ref<Buffer> whole, ShardsOf(*output)->Assemble());
      results.push_back({type.whole, std::move(whole)});
    }
    return results;
  };
}

}  // namespace keen::tools
