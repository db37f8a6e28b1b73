// Finds which sizes of a kernel keep changing, so that one code can take them as arguments.
#ifndef KEEN_LIB_COMPILER_KERNEL_SHAPE_HISTORY_H_
#define KEEN_LIB_COMPILER_KERNEL_SHAPE_HISTORY_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/compiler/kernel/kernel.h"
#include "lib/support/mutex.h"

namespace keen::compiler {

// A kernel that serves many shapes, and the values of its parameters for one of them.
struct GenericKernel {
  // The parameter that stands for `value` from now on.
  int64_t AddParameter(int64_t value) {
    parameters.push_back(value);
    return kFirstParameter + std::ssize(parameters) - 1;
  }

  Kernel kernel;
  std::vector<int64_t> parameters;
};

// Of the kernels of programs that differ only in their shapes. Any thread may use it.
class ShapeHistory {
 public:
  // Takes note of one program's kernels. Returns them with a parameter for each extent, stride and
  // constant that has ever been different.
  std::vector<GenericKernel> Generalize(const std::vector<Kernel>& kernels);

 private:
  struct Sizes {
    std::vector<int64_t> first;
    std::vector<bool> has_changed;
  };

  Mutex mutex_;
  // By a kernel's text without its sizes, and then in the order of such kernels in the program.
  absl::flat_hash_map<std::string, std::vector<Sizes>> sizes_;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_SHAPE_HISTORY_H_
