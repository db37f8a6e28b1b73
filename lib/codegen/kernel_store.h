// Where a kernel's code comes from: memory, the disk cache or LLVM.
#ifndef KEEN_LIB_CODEGEN_KERNEL_STORE_H_
#define KEEN_LIB_CODEGEN_KERNEL_STORE_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "lib/codegen/cpu/schedule.h"
#include "lib/codegen/jit/loader.h"

namespace keen::codegen {

using KernelRef = std::shared_ptr<const LoadedKernel>;

struct KernelRequest {
  GenericKernel generic;
  Schedule schedule;
  std::string name;  // for profiles
};

// The code for each request. Up to `threads` threads load and compile what is not in memory.
absl::StatusOr<std::vector<KernelRef>> FindKernels(absl::Span<const KernelRequest> requests,
                                                   const CpuTarget& target, int threads);

void ForgetKernels();

}  // namespace keen::codegen

#endif  // KEEN_LIB_CODEGEN_KERNEL_STORE_H_
