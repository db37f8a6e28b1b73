// The attributes keen.mesh, on a function, and keen.sharding, on its arguments, ops and results.
#ifndef KEEN_DIALECTS_KEEN_IR_SHARDING_H_
#define KEEN_DIALECTS_KEEN_IR_SHARDING_H_

#include <optional>
#include <vector>

#include "dialects/keen/ir/dialect.h"
#include "lib/ir/partitioned_program.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#define GET_ATTRDEF_CLASSES
#include "dialects/keen/ir/attributes.h.inc"

namespace keen::ir {

inline constexpr llvm::StringLiteral kMeshAttr = "keen.mesh";
inline constexpr llvm::StringLiteral kShardingAttr = "keen.sharding";
// On a function whose types are those of one device's blocks.
inline constexpr llvm::StringLiteral kPartitionedAttr = "keen.partitioned";
// On an argument or a result of such a function, if its last blocks are padded.
inline constexpr llvm::StringLiteral kWholeShapeAttr = "keen.whole_shape";

std::optional<Mesh> MeshOf(mlir::func::FuncOp function);
MeshAttr ToAttr(const Mesh& mesh, mlir::MLIRContext* context);

// From the verified attributes of an op, an argument or a result, which may be null.
std::optional<Sharding> ShardingIn(const Mesh& mesh, mlir::DictionaryAttr attributes);
// The same for an argument or a result of a partitioned function. It is replicated by default.
absl::StatusOr<ShardedType> ShardedTypeOf(const Mesh& mesh, const TensorType& block,
                                          mlir::DictionaryAttr attributes);

// Adds keen.sharding to attributes. A function has few distinct ones, so this remembers them.
class ShardingWriter {
 public:
  ShardingWriter(const Mesh& mesh, mlir::MLIRContext* context) : mesh_(mesh), context_(context) {}

  // `attributes` may be null.
  mlir::DictionaryAttr With(mlir::DictionaryAttr attributes, const Sharding& sharding, int rank);
  void Set(mlir::Operation* op, const Sharding& sharding, int rank) {
    op->setDiscardableAttrs(With(op->getRawDictionaryAttrs(), sharding, rank));
  }

 private:
  struct Entry {
    Sharding sharding;
    int rank;
    mlir::DictionaryAttr alone;
  };

  const Mesh& mesh_;
  mlir::MLIRContext* context_;
  std::vector<Entry> entries_;
};

// A keen.shard of `value` if `attributes` give it a sharding, and else `value` itself.
mlir::Value ShardAs(mlir::OpBuilder& builder, mlir::Location location, mlir::Value value,
                    const Mesh& mesh, mlir::DictionaryAttr attributes);

// A collective against the mesh of its function.
absl::Status VerifyOnMesh(PrimitiveOp op);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_IR_SHARDING_H_
