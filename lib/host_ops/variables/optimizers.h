// The arithmetic of the optimizers, which their dense and their sparse ops share.
#ifndef KEEN_LIB_HOST_OPS_VARIABLES_OPTIMIZERS_H_
#define KEEN_LIB_HOST_OPS_VARIABLES_OPTIMIZERS_H_

#include <vector>

#include "lib/ops/families.h"

namespace keen::ops {

// What a formula sees: the op's inputs by name, with f16 and bf16 as f32.
class OptimizerStep {
 public:
  // `values` stands for the op's inputs: they themselves, or the rows that a sparse op updates.
  OptimizerStep(const OpContext& op, Values values) : op_(op), values_(values) {}

  // Scalars come broadcast, so that what is computed from them is in the same kernel as the rest.
  Value operator[](absl::string_view name) const;
  bool Has(absl::string_view name) const { return Find(name) < op_.argument_count(); }
  bool Is(absl::string_view attr) const { return op_.attr<bool>(attr); }

 private:
  int Find(absl::string_view name) const;

  const OpContext& op_;
  Values values_;
};

// Of the variable, and then of each slot.
using NewValues = std::vector<Value>;

struct Optimizer {
  const char* name;
  NewValues (*formula)(const OptimizerStep&);
  DTypeSet dtypes;
  std::vector<const char*> slots;
  std::vector<const char*> inputs;  // scalars, but for the gradient
  const char* flag = nullptr;
  bool flag_default = false;
};

std::vector<Optimizer> Optimizers();

}  // namespace keen::ops

#endif  // KEEN_LIB_HOST_OPS_VARIABLES_OPTIMIZERS_H_
