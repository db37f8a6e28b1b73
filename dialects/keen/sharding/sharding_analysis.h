// What the sharding passes know of a function: each value's whole type and sharding, and each op's
// factor rule.
#ifndef KEEN_DIALECTS_KEEN_SHARDING_SHARDING_ANALYSIS_H_
#define KEEN_DIALECTS_KEEN_SHARDING_SHARDING_ANALYSIS_H_

#include <optional>
#include <vector>

#include "dialects/keen/ir/sharding.h"

namespace keen::ir {

enum class Form : uint8_t { kWholeTensors, kBlocks };

// Calls `rewrite` if the function has a mesh and is of this form. Fails instead, with a diagnostic,
// if such a function holds something that the passes cannot handle.
mlir::LogicalResult RewriteOnMesh(mlir::func::FuncOp function, Form form,
                                  llvm::function_ref<void()> rewrite);

// For each axis of the mesh, the factor that it splits, or kUnsplit.
using Assignment = Dims;

// The sharding of a tensor whose axes have these names.
Sharding ShardingOf(const Dims& names, const Assignment& assignment);

// For a function on whole tensors inside RewriteOnMesh. Propagation keeps it up to date.
class ShardingAnalysis {
 public:
  // An argument, or an op and its result. They refer to each other by position.
  struct Node {
    mlir::Operation* op = nullptr;
    TensorType type;
    Sharding sharding;
    bool is_fixed = false;  // It is an argument, or the IR says how it is split.
    absl::InlinedVector<int, 3> operands;
    absl::InlinedVector<int, 3> largest_first;  // positions among those
    FactorRule rule;
  };
  struct Result {
    int node;
    std::optional<Sharding> sharding;  // that the signature asks for
  };

  explicit ShardingAnalysis(mlir::func::FuncOp function);

  // What to split, given how the op's operands are split and how its result should be. A reduced
  // factor comes first if all the operands that have it agree; then the result; then the larger
  // operand.
  Assignment Choose(const Node& node, const Sharding& of_result) const;

  const Mesh mesh;
  std::vector<Node> nodes;  // the arguments, and then the ops in order
  std::vector<Result> results;
};

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_SHARDING_SHARDING_ANALYSIS_H_
