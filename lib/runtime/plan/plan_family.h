// What the plans have in common whose programs differ only in their shapes.
#ifndef KEEN_LIB_RUNTIME_PLAN_PLAN_FAMILY_H_
#define KEEN_LIB_RUNTIME_PLAN_PLAN_FAMILY_H_

#include <atomic>
#include <memory>

#include "lib/compiler/kernel/shape_history.h"
#include "lib/ir/program.h"

namespace keen {

// Any thread may use it.
struct PlanFamily {
  // From the process's cache, which keeps the most recently used. Counts one more member.
  static std::shared_ptr<PlanFamily> Join(const Program& program);

  // A few shapes, such as those of a full, a last and a test batch, each get code of their own.
  bool has_changing_shapes() const { return members > 3; }

  std::atomic<int64_t> members = 0;
  std::atomic<double> interpreted_nanoseconds = 0;  // as InterpretationCost counts them
  std::atomic<bool> has_generic_code = false;
  compiler::ShapeHistory shapes;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_PLAN_PLAN_FAMILY_H_
