// Builds the primitives that replace an op, just before it.
#ifndef KEEN_DIALECTS_KEEN_TRANSFORMS_EMITTER_H_
#define KEEN_DIALECTS_KEEN_TRANSFORMS_EMITTER_H_

#include "dialects/keen/ir/primitive.h"
#include "lib/ir/verifier.h"

namespace keen::ir {

class Emitter {
 public:
  Emitter(mlir::OpBuilder& builder, mlir::Operation* replaced)
      : builder_(builder), location_(replaced->getLoc()) {
    builder.setInsertionPoint(replaced);
  }

  mlir::Value Emit(const Primitive& primitive, mlir::ValueRange operands = {}) const {
    return Create(builder_, location_, primitive, operands);
  }

  // These give `value` itself if it needs no change.
  mlir::Value Reshape(mlir::Value value, Dims shape) const {
    return Retype(Opcode::kReshape, value, {TypeOf(value).dtype, std::move(shape)});
  }
  mlir::Value Broadcast(mlir::Value value, Dims shape) const {
    return Retype(Opcode::kBroadcast, value, {TypeOf(value).dtype, std::move(shape)});
  }
  mlir::Value Convert(mlir::Value value, DType dtype) const {
    return Retype(Opcode::kConvert, value, {dtype, TypeOf(value).shape});
  }

  mlir::Value Reduce(Opcode reduction, mlir::Value value, Dims axes) const {
    const TensorType type = TypeOf(value);
    return Emit({reduction, {type.dtype, ReducedShape(type.shape, axes)}, std::move(axes)}, value);
  }

 private:
  mlir::Value Retype(Opcode opcode, mlir::Value value, TensorType type) const {
    return TypeOf(value) == type ? value : Emit({opcode, std::move(type)}, value);
  }

  mlir::OpBuilder& builder_;
  mlir::Location location_;
};

// Whether the op's operands have the dtype of its result.
inline bool HasOneDType(PrimitiveOp op) {
  return llvm::all_of(op->getOperands(), [&](mlir::Value operand) {
    return TypeOf(operand).dtype == TypeOf(op->getResult(0)).dtype;
  });
}

// Replaces each primitive under `root` for which `rewrite(op, emitter)` gives a value. What a
// rewrite emits is not visited.
template <typename Rewrite>
void RewritePrimitives(mlir::Operation* root, Rewrite rewrite) {
  mlir::OpBuilder builder(root->getContext());
  root->walk([&](PrimitiveOp op) {
    if (const mlir::Value replacement = rewrite(op, Emitter(builder, op))) {
      op->getResult(0).replaceAllUsesWith(replacement);
      op->erase();
    }
  });
}

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_TRANSFORMS_EMITTER_H_
