// The attributes keen.mesh, on a function, and keen.sharding, on its arguments, ops and results.
#ifndef KEEN_DIALECTS_KEEN_IR_SHARDING_H_
#define KEEN_DIALECTS_KEEN_IR_SHARDING_H_

#include <optional>
#include <vector>

#include "dialects/keen/ir/dialect.h"
#include "lib/ir/mesh.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#define GET_ATTRDEF_CLASSES
#include "dialects/keen/ir/attributes.h.inc"

namespace keen::ir {

inline constexpr llvm::StringLiteral kMeshAttr = "keen.mesh";
inline constexpr llvm::StringLiteral kShardingAttr = "keen.sharding";
// On a function whose types are those of one device's blocks.
inline constexpr llvm::StringLiteral kPartitionedAttr = "keen.partitioned";

std::optional<Mesh> MeshOf(mlir::func::FuncOp function);

// These take a verified function of primitives alone, and have an entry for each value, in the
// order of its Program.
std::vector<std::optional<Sharding>> ReadShardings(mlir::func::FuncOp function, const Mesh& mesh);
void WriteShardings(mlir::func::FuncOp function, const Mesh& mesh,
                    const std::vector<Sharding>& shardings);

ShardingAttr ToAttr(const Mesh& mesh, const Sharding& sharding, int rank,
                    mlir::MLIRContext* context);

// A collective against the mesh of its function.
absl::Status VerifyOnMesh(PrimitiveOp op);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_IR_SHARDING_H_
