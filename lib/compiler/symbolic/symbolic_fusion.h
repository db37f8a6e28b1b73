// A fusion some of whose sizes are symbols, and its kernels.
#ifndef KEEN_LIB_COMPILER_SYMBOLIC_SYMBOLIC_FUSION_H_
#define KEEN_LIB_COMPILER_SYMBOLIC_SYMBOLIC_FUSION_H_

#include <memory>
#include <mutex>

#include "lib/compiler/kernel/lower_fusion.h"
#include "lib/compiler/kernel/shape_history.h"
#include "lib/exec/executable.h"
#include "lib/ir/program.h"

namespace keen::compiler {

struct Expansion;

// A fusion's kernel at one set of sizes.
struct PlannedKernel {
  std::shared_ptr<const Kernel> kernel;
  GenericKernel generic;  // the same, with a parameter for whatever has varied
  std::shared_ptr<const LaunchProfile> profile;

  std::optional<ir::StridedView> lhs;  // of its dot
  std::optional<ZeroPadding> padding;  // if that is all it does

  // Made when the CPU first needs them.
  std::once_flag once;
  std::shared_ptr<CpuKernel> for_cpu;
  std::once_flag once_narrow;
  std::shared_ptr<const Expansion> narrow;  // null if its dot does not have narrow arithmetic
};

// Any thread may use it.
class SymbolicFusion {
 public:
  // `symbols` has, for each of ForEachSize's numbers, a symbol from 0 up or Symbols::kFixed. Equal
  // fusions are one object, in one plan and in all, so they share their kernels.
  static std::shared_ptr<SymbolicFusion> For(const Program& body, std::vector<int> symbols);

  SymbolicFusion(Program body, std::vector<int> symbols);

  // `values` has one for each symbol. Fails if the fusion is not valid at those sizes.
  absl::StatusOr<std::shared_ptr<PlannedKernel>> KernelAt(DimSpan values);

 private:
  absl::StatusOr<std::shared_ptr<PlannedKernel>> Lower(const Program& body);

  const Program body_;
  const std::vector<int> symbols_;
  const int64_t id_;
  ShapeHistory history_;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_SYMBOLIC_SYMBOLIC_FUSION_H_
