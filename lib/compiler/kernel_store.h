// Where a kernel's code comes from: memory, the disk cache or LLVM.
#ifndef KEEN_LIB_COMPILER_KERNEL_STORE_H_
#define KEEN_LIB_COMPILER_KERNEL_STORE_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace keen::compiler {

struct KernelRequest {
  std::string key;   // equal for two only if their code and its kind are
  std::string name;  // for profiles
  bool is_generic = false;
  std::function<absl::StatusOr<std::string>()> compile;
};

// Of the type that the back end's KernelLoader makes from compiled bytes.
using KernelRef = std::shared_ptr<const void>;
using KernelLoader =
    absl::FunctionRef<absl::StatusOr<KernelRef>(const KernelRequest&, absl::string_view bytes)>;

// The code for each request. Up to `threads` threads load and compile what is not in memory.
absl::StatusOr<std::vector<KernelRef>> FindKernels(absl::Span<const KernelRequest> requests,
                                                   KernelLoader load, int threads);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_STORE_H_
