// Links a kernel's object file into the process with LLVM's ORC.
#ifndef KEEN_LIB_COMPILER_JIT_LOADER_H_
#define KEEN_LIB_COMPILER_JIT_LOADER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "lib/exec/kernel_abi.h"

namespace keen::compiler {

// The code is unmapped with the last reference.
struct LoadedKernel {
  KEEN_CpuKernel function;
};

absl::StatusOr<std::shared_ptr<const LoadedKernel>> LoadKernel(absl::string_view object);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_JIT_LOADER_H_
