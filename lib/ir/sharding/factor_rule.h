// How a primitive may be split. Each axis of its operands and its result is named by a factor, as
// in (i,k),(k,j)->(i,j), and splitting a factor splits all the axes of that name. Propagation and
// partitioning know nothing else about primitives.
#ifndef KEEN_LIB_IR_SHARDING_FACTOR_RULE_H_
#define KEEN_LIB_IR_SHARDING_FACTOR_RULE_H_

#include <vector>

#include "lib/ir/mesh.h"
#include "lib/ir/program.h"

namespace keen::sharding {

// The name of an axis that the primitive needs whole.
inline constexpr int64_t kWhole = -1;

// For each axis of the mesh, the factor that it splits, or kUnsplit.
using Assignment = Dims;

struct FactorRule {
  struct Factor {
    // The result lacks it, so devices that split it have partial results.
    bool is_reduced = false;
    // If not 0, the number of blocks must divide this.
    int64_t even_size = 0;
  };

  static FactorRule Of(const Program& program, const Instruction& instruction);

  // What to split, given how the operands are split and how the result should be. A reduced factor
  // comes first if all the operands that have it agree; then the result; then the larger operand.
  Assignment Choose(const Mesh& mesh, const Program& program, const Instruction& instruction,
                    const std::vector<Sharding>& shardings, const Sharding& of_result) const;

  std::vector<Factor> factors;
  std::vector<Dims> operands;
  Dims result;
};

// The sharding of a tensor whose axes have these names.
Sharding ShardingOf(const Dims& names, const Assignment& assignment);

}  // namespace keen::sharding

#endif  // KEEN_LIB_IR_SHARDING_FACTOR_RULE_H_
