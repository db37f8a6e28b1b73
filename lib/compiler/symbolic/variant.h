// One way of fusing the programs of a form, with symbols for sizes, and the guards under which it
// holds.
//
// The passes run on real sizes. When they give the same fusions for two sets of sizes, the numbers
// that differ become symbols. That is sound because a pass only copies sizes and relies on equal
// ones being equal, apart from the rules in size_rules.h. So the guards are that numbers which have
// been equal stay equal, that those which have not changed do not, and that no symbol is 0 or 1.
#ifndef KEEN_LIB_COMPILER_SYMBOLIC_VARIANT_H_
#define KEEN_LIB_COMPILER_SYMBOLIC_VARIANT_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/compiler/kernel/symbols.h"
#include "lib/compiler/symbolic/fused_program.h"
#include "lib/compiler/symbolic/program_sizes.h"

namespace keen::compiler {

class SymbolicFusion;

// A constant of the program: either part of the fusions, or one more input.
struct Constant {
  friend bool operator==(const Constant&, const Constant&) = default;

  DType dtype;
  std::optional<uint64_t> bits;  // nothing for an input
};

// Never changes, so any number of threads may use it.
class Variant {
 public:
  // `fused` was made from a program with `given` and `constants`. The variant also holds for the
  // sizes of the last of `earlier` that has the same fusions, and for others that differ as the
  // two do.
  Variant(const FusedProgram& fused, const ProgramSizes& given, std::vector<Constant> constants,
          absl::Span<const std::unique_ptr<const Variant>> earlier);

  bool Admits(const ProgramSizes& given) const { return !FindFailure(given); }
  // Says which guard fails, for profiles.
  std::string DescribeFailure(const ProgramSizes& given) const;
  // For sizes that it admits. Even so, it fails if a fusion is not valid for them.
  absl::StatusOr<PlannedProgram> At(const ProgramSizes& given) const;

 private:
  struct Failure {
    enum Kind : uint8_t { kConstant, kFixed, kEqual, kSmall };

    Kind kind;
    size_t position;
  };

  // Positions are those of `symbols_`.
  struct Fusion {
    std::shared_ptr<SymbolicFusion> symbolic;
    std::vector<size_t> positions;  // for each of its symbols
    absl::InlinedVector<int, 4> inputs;
    absl::InlinedVector<int, 2> results;
  };

  struct Memory {
    size_t element_bytes;
    size_t first_position;  // of its shape
    int rank;
    int first_fusion = -1;
    int last_fusion = -1;
  };

  bool Generalize(const Variant& other);
  void AddFusions(const FusedProgram& fused, size_t position);
  std::optional<Failure> FindFailure(const ProgramSizes& given) const;

  const int input_count_;
  const size_t given_count_;
  const std::vector<Constant> constants_;
  const std::vector<int64_t> form_;  // all of the fused program but its sizes
  // For the given sizes, and then those of the fused program.
  Symbols symbols_;
  std::vector<Executable::Result> results_;
  std::vector<Memory> buffers_;  // of the results, and then the temporaries
  std::vector<int> arena_order_;
  std::vector<Fusion> fusions_;
  std::vector<PlannedProgram::Composite> composites_;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_SYMBOLIC_VARIANT_H_
