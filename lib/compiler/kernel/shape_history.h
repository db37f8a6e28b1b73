// Finds which sizes of a kernel keep changing, so that one code can take them as arguments.
#ifndef KEEN_LIB_COMPILER_KERNEL_SHAPE_HISTORY_H_
#define KEEN_LIB_COMPILER_KERNEL_SHAPE_HISTORY_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/compiler/kernel/kernel.h"
#include "lib/compiler/kernel/symbols.h"
#include "lib/support/mutex.h"

namespace keen::compiler {

// A kernel that serves many shapes, and the values of its parameters for one of them.
struct GenericKernel {
  struct Form {
    Kernel kernel;
    std::string text = kernel.ToString();
  };

  // One without parameters.
  static GenericKernel Exact(Kernel kernel) {
    return {std::make_shared<const Form>(Form{std::move(kernel)})};
  }

  // One that serves every kernel of its form, whichever fusion that is of.
  static GenericKernel Universal(const Kernel& kernel);

  const Kernel& kernel() const { return form->kernel; }
  // The parameter that stands for `value` from now on.
  int64_t AddParameter(int64_t value) {
    parameters.push_back(value);
    return kFirstParameter + std::ssize(parameters) - 1;
  }

  std::shared_ptr<const Form> form;
  std::vector<int64_t> parameters;
};

// Of the kernels of one fusion at many sizes. Any thread may use it.
class ShapeHistory {
 public:
  // Takes note of the kernel. Returns it with a parameter for each extent, stride and constant that
  // has ever been different.
  GenericKernel Generalize(const Kernel& kernel);

 private:
  struct Entry {
    Symbols sizes;
    std::shared_ptr<const GenericKernel::Form> form;
  };

  Mutex mutex_;
  absl::flat_hash_map<std::vector<int64_t>, Entry> entries_;  // by all but the kernel's sizes
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_SHAPE_HISTORY_H_
