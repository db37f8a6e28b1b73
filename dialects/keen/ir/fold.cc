#include "dialects/keen/ir/fold.h"

#include <cstring>
#include <vector>

#include "dialects/keen/ir/primitive.h"
#include "lib/ir/interpreter/interpreter.h"

namespace keen::ir {
namespace {

// The most elements in an operand or the result of an op that is folded to a dense constant.
constexpr int64_t kMaxFoldedElements = 4096;

bool IsDense(mlir::Attribute constant) {
  return constant && !mlir::isa<mlir::SplatElementsAttr>(constant);
}

mlir::Attribute EvaluateDense(PrimitiveOp op, llvm::ArrayRef<mlir::Attribute> constants) {
  const Primitive primitive = Describe(op);
  if (keen::FamilyOf(primitive.opcode) == Family::kCollective ||
      primitive.type.element_count() > kMaxFoldedElements)
    return nullptr;
  std::vector<HostTensor> tensors;
  std::vector<const HostTensor*> operands;
  tensors.reserve(constants.size());
  for (const mlir::Attribute constant : constants) {
    const auto elements = mlir::dyn_cast_if_present<mlir::DenseElementsAttr>(constant);
    if (!elements || elements.empty() || elements.size() > kMaxFoldedElements) return nullptr;
    absl::StatusOr<HostTensor> tensor = ToHostTensor(elements);
    if (!tensor.ok()) return nullptr;
    operands.push_back(&tensors.emplace_back(*std::move(tensor)));
  }
  const absl::StatusOr<HostTensor> value = Evaluate(primitive, operands);
  return value.ok() ? ToAttr(*value, op.getContext()) : nullptr;
}

// The interpreter need compute only one element.
mlir::Attribute EvaluateSplats(PrimitiveOp op, llvm::ArrayRef<mlir::Attribute> constants) {
  std::vector<HostTensor> scalars;
  std::vector<const HostTensor*> operands;
  scalars.reserve(constants.size());
  for (const auto [constant, operand] : llvm::zip(constants, op->getOperands())) {
    if (!constant || IsDense(constant)) return nullptr;
    const uint64_t bits = BitsOfSplat(mlir::cast<mlir::DenseElementsAttr>(constant));
    absl::StatusOr<HostTensor> scalar = Evaluate(
        {.opcode = Opcode::kConstant, .type = {TypeOf(operand).dtype, {}}, .bits = bits}, {});
    if (!scalar.ok()) return nullptr;
    operands.push_back(&scalars.emplace_back(*std::move(scalar)));
  }
  const mlir::Value result = op->getResult(0);
  const absl::StatusOr<HostTensor> value =
      Evaluate({op.getOpcode(), {TypeOf(result).dtype, {}}}, operands);
  if (!value.ok()) return nullptr;
  uint64_t bits = 0;
  std::memcpy(&bits, value->data(), value->type.byte_size());
  return SplatOf(mlir::cast<mlir::RankedTensorType>(result.getType()), bits);
}

// Whether the op gives back its first operand, given that the two have the same type.
bool IsIdentity(const Primitive& primitive) {
  switch (primitive.opcode) {
    case Opcode::kTranspose:
      return primitive.axes == Sequence(primitive.type.rank());
    case Opcode::kSlice:
      return llvm::all_of(primitive.offsets, [](int64_t offset) { return offset == 0; });
    case Opcode::kConvert:
    case Opcode::kBitcast:
    case Opcode::kBroadcast:
    case Opcode::kReshape:
    case Opcode::kDynamicSlice:
    case Opcode::kPad:
    case Opcode::kConcatenate:
      return true;
    default:
      return keen::FamilyOf(primitive.opcode) == Family::kReduction;
  }
}

}  // namespace

mlir::OpFoldResult FoldPrimitive(PrimitiveOp op, llvm::ArrayRef<mlir::Attribute> constants) {
  const Opcode opcode = op.getOpcode();
  if (opcode == Opcode::kConstant) return op->getAttr("value");
  if (op->getNumOperands() == 0) return nullptr;
  const mlir::Value first = op->getOperand(0);
  const auto type = mlir::cast<mlir::RankedTensorType>(op->getResult(0).getType());
  if (first.getType() == type && IsIdentity(Describe(op))) return first;
  if (TypeOf(op->getResult(0)).element_count() == 0) return nullptr;

  if (llvm::any_of(constants, IsDense)) {
    if (const mlir::Attribute value = EvaluateDense(op, constants)) return value;
  }
  const auto splat = mlir::dyn_cast_if_present<mlir::SplatElementsAttr>(constants[0]);
  if (splat && opcode == Opcode::kSelect) return op->getOperand(BitsOfSplat(splat) != 0 ? 1 : 2);
  if (splat && keen::FamilyOf(opcode) == Family::kElementwise) return EvaluateSplats(op, constants);
  if (splat && (keen::FamilyOf(opcode) == Family::kView || opcode == Opcode::kGather))
    return SplatOf(type, BitsOfSplat(splat));

  if (OpcodeOf(first) != opcode) return nullptr;
  const mlir::Value inner = first.getDefiningOp()->getOperand(0);
  if (opcode == Opcode::kNeg || opcode == Opcode::kNot) return inner;
  if (opcode != Opcode::kReshape && opcode != Opcode::kBroadcast) return nullptr;
  op->setOperand(0, inner);
  return op->getResult(0);
}

}  // namespace keen::ir
