// The programs of one form at all their sizes, fused by as few runs of the passes as will do.
#ifndef KEEN_LIB_COMPILER_SYMBOLIC_SYMBOLIC_PROGRAM_H_
#define KEEN_LIB_COMPILER_SYMBOLIC_SYMBOLIC_PROGRAM_H_

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/compiler/planned_program.h"
#include "lib/compiler/symbolic/program_sizes.h"
#include "lib/support/mutex.h"

namespace keen {

namespace compiler {
class Variant;
}

// Sizes get the first variant that admits them, and variants are only ever added. So the same sizes
// always get the same kernels, and with them the same bits. Any thread may use it.
class SymbolicProgram {
 public:
  explicit SymbolicProgram(PlanTarget target);
  ~SymbolicProgram();

  // Nothing if no variant admits the sizes. It runs no pass.
  std::optional<PlannedProgram> Find(const ProgramSizes& sizes) const;
  // The guard of the latest variant that they fail, or an empty string if there is no variant.
  std::string DescribeFailure(const ProgramSizes& sizes) const;

  // Runs the passes on `program`, whose sizes Find has no answer for. It may have dead
  // instructions. `dump_id` is as CompileOptions'. RESOURCE_EXHAUSTED if the process lacks the
  // memory for the compiler at this moment.
  absl::StatusOr<PlannedProgram> Add(const Program& program, const ProgramSizes& sizes,
                                     int dump_id = -1);

 private:
  // Past this, other sizes are fused each time that they come.
  static constexpr size_t kMaxVariants = 64;

  using Variants = absl::Span<const std::unique_ptr<const compiler::Variant>>;
  Variants variants() const { return {variants_.data(), count_.load(std::memory_order_acquire)}; }

  const PlanTarget target_;
  std::array<std::unique_ptr<const compiler::Variant>, kMaxVariants> variants_;
  std::atomic<size_t> count_ = 0;
  Mutex mutex_;  // for adding, but not held while the passes run
  // The value of each constant that has only ever had one.
  std::optional<std::vector<std::optional<uint64_t>>> constants_;
};

}  // namespace keen

#endif  // KEEN_LIB_COMPILER_SYMBOLIC_SYMBOLIC_PROGRAM_H_
