// The ways in which a function of the dialect is run.
#ifndef KEEN_TOOLS_KEEN_RUN_RUNNERS_H_
#define KEEN_TOOLS_KEEN_RUN_RUNNERS_H_

#include <functional>
#include <vector>

#include "lib/ir/partitioned_program.h"
#include "lib/runtime/device/accelerator.h"
#include "lib/support/host_tensor.h"

namespace keen::tools {

using HostTensors = std::vector<HostTensor>;

// Runs a program on the inputs that it was made with, which it leaves as they are. Its first call
// compiles. The program and the inputs must outlive it.
using Runner = std::function<absl::StatusOr<HostTensors>()>;

Runner Interpreted(const Program& program, const HostTensors& inputs);
// `gpu` is null for the CPU.
Runner Compiled(const Program& program, const HostTensors& inputs, Accelerator* gpu);
// On a CPU device for each device of the mesh, in the tier that KEEN_JIT says. The inputs and the
// results are whole tensors.
absl::StatusOr<Runner> OnCpuDevices(const PartitionedProgram& program, const HostTensors& inputs);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_KEEN_RUN_RUNNERS_H_
