// Moves between an op and its description as plain data.
#ifndef KEEN_DIALECTS_KEEN_IR_PRIMITIVE_H_
#define KEEN_DIALECTS_KEEN_IR_PRIMITIVE_H_

#include <optional>

#include "absl/status/status.h"
#include "dialects/keen/ir/dialect.h"
#include "lib/ir/program.h"
#include "lib/support/host_tensor.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace keen::ir {

// `dtype` is one of kMachineTypes.
mlir::Type ToMlirType(DType dtype, mlir::MLIRContext* context);
mlir::RankedTensorType ToMlirType(const TensorType& type, mlir::MLIRContext* context);

// Empty unless the dialect has such a type.
std::optional<TensorType> ToTensorType(mlir::Type type);
inline bool IsTensor(mlir::Type type) { return ToTensorType(type).has_value(); }
// For a value whose type the dialect has.
TensorType TypeOf(mlir::Value value);

mlir::DenseElementsAttr SplatOf(mlir::RankedTensorType type, uint64_t bits);
uint64_t BitsOfSplat(mlir::DenseElementsAttr splat);

// `elements` has a type that the dialect has.
absl::StatusOr<HostTensor> ToHostTensor(mlir::DenseElementsAttr elements);
mlir::DenseElementsAttr ToAttr(const HostTensor& tensor, mlir::MLIRContext* context);

// `op` may be null. Such a constant is no PrimitiveOp.
bool IsDenseConstant(mlir::Operation* op);
// Whether the value is in memory from the start, and is never written.
inline bool IsArgumentOrDenseConstant(mlir::Value value) {
  return mlir::isa<mlir::BlockArgument>(value) || IsDenseConstant(value.getDefiningOp());
}

Primitive Describe(PrimitiveOp op);
absl::Status Verify(PrimitiveOp op);

// Empty for a block argument or the result of another kind of op.
std::optional<Opcode> OpcodeOf(mlir::Value value);
std::optional<Family> FamilyOf(mlir::Value value);

mlir::Value Create(mlir::OpBuilder& builder, mlir::Location location, const Primitive& primitive,
                   mlir::ValueRange operands = {});

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_IR_PRIMITIVE_H_
