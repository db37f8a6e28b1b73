#include "dialects/keen/ir/primitive.h"

#include <array>

#include "lib/ir/verifier.h"

namespace keen::ir {
namespace {

constexpr std::array<std::pair<llvm::StringLiteral, Dims Primitive::*>, 3> kListAttributes = {
    {{"axes", &Primitive::axes},
     {"offsets", &Primitive::offsets},
     {"strides", &Primitive::strides}}};

DType ToDType(mlir::Type type) {
  if (type.isF32()) return DType::kF32;
  if (type.isF64()) return DType::kF64;
  if (type.isF16()) return DType::kF16;
  if (type.isBF16()) return DType::kBF16;
  if (type.isSignlessInteger(1)) return DType::kBool;
  for (DType dtype : {DType::kI32, DType::kI64, DType::kI8, DType::kI16, DType::kU8, DType::kU16,
                      DType::kU32, DType::kU64}) {
    const unsigned width = 8 * ByteWidth(dtype);
    if (IsSigned(dtype) ? type.isSignlessInteger(width) : type.isUnsignedInteger(width))
      return dtype;
  }
  return DType::kInvalid;
}

}  // namespace

mlir::Type ToMlirType(DType dtype, mlir::MLIRContext* context) {
  mlir::Builder builder(context);
  switch (dtype) {
    case DType::kF16:
      return builder.getF16Type();
    case DType::kBF16:
      return builder.getBF16Type();
    case DType::kF32:
      return builder.getF32Type();
    case DType::kF64:
      return builder.getF64Type();
    case DType::kBool:
      return builder.getI1Type();
    default:
      return mlir::IntegerType::get(
          context, 8 * ByteWidth(dtype),
          IsSigned(dtype) ? mlir::IntegerType::Signless : mlir::IntegerType::Unsigned);
  }
}

mlir::RankedTensorType ToMlirType(const TensorType& type, mlir::MLIRContext* context) {
  return mlir::RankedTensorType::get({type.shape.data(), type.shape.size()},
                                     ToMlirType(type.dtype, context));
}

std::optional<TensorType> ToTensorType(mlir::Type type) {
  const auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(type);
  if (!tensor || tensor.getEncoding()) return std::nullopt;
  TensorType converted{ToDType(tensor.getElementType()),
                       Dims(tensor.getShape().begin(), tensor.getShape().end())};
  return CheckType(converted).ok() ? std::optional(converted) : std::nullopt;
}

TensorType TypeOf(mlir::Value value) {
  const auto tensor = mlir::cast<mlir::RankedTensorType>(value.getType());
  return {ToDType(tensor.getElementType()),
          Dims(tensor.getShape().begin(), tensor.getShape().end())};
}

mlir::DenseElementsAttr SplatOf(mlir::RankedTensorType type, uint64_t bits) {
  const llvm::APInt word(type.getElementTypeBitWidth(), bits);
  auto float_type = mlir::dyn_cast<mlir::FloatType>(type.getElementType());
  return float_type ? mlir::DenseElementsAttr::get(
                          type, llvm::APFloat(float_type.getFloatSemantics(), word))
                    : mlir::DenseElementsAttr::get(type, word);
}

uint64_t BitsOfSplat(mlir::DenseElementsAttr splat) {
  const bool is_float = mlir::isa<mlir::FloatType>(splat.getElementType());
  return (is_float ? splat.getSplatValue<llvm::APFloat>().bitcastToAPInt()
                   : splat.getSplatValue<llvm::APInt>())
      .getZExtValue();
}

Primitive Describe(PrimitiveOp op) {
  Primitive primitive{op.getOpcode(), TypeOf(op->getResult(0))};
  if (op->getPropertiesStorageSize() == 0) return primitive;
  for (const auto& [name, member] : kListAttributes) {
    if (const auto list = mlir::dyn_cast_if_present<mlir::DenseI64ArrayAttr>(
            op->getInherentAttr(name).value_or(nullptr))) {
      (primitive.*member).assign(list.asArrayRef().begin(), list.asArrayRef().end());
    }
  }
  if (primitive.opcode == Opcode::kConstant)
    primitive.bits = BitsOfSplat(op->getAttrOfType<mlir::DenseElementsAttr>("value"));
  return primitive;
}

absl::Status Verify(PrimitiveOp op) {
  std::vector<TensorType> operands;
  for (mlir::Value operand : op->getOperands()) {
    operands.push_back(TypeOf(operand));
    if (absl::Status status = CheckType(operands.back()); !status.ok()) return status;
  }
  return keen::Verify(Describe(op), operands);
}

std::optional<Opcode> OpcodeOf(mlir::Value value) {
  auto op = value.getDefiningOp<PrimitiveOp>();
  return op ? std::optional(op.getOpcode()) : std::nullopt;
}

std::optional<Family> FamilyOf(mlir::Value value) {
  const std::optional<Opcode> opcode = OpcodeOf(value);
  return opcode ? std::optional(keen::FamilyOf(*opcode)) : std::nullopt;
}

mlir::Value Create(mlir::OpBuilder& builder, mlir::Location location, const Primitive& primitive,
                   mlir::ValueRange operands) {
  const mlir::RankedTensorType type = ToMlirType(primitive.type, builder.getContext());
  // An attribute without elements could not hold the constant's value.
  const bool is_void = primitive.opcode == Opcode::kConstant && primitive.type.element_count() == 0;
  const Opcode opcode = is_void ? Opcode::kEmpty : primitive.opcode;
  mlir::OperationState state(location, std::string("keen.") + InfoOf(opcode).mnemonic, operands,
                             {type});
  for (const mlir::StringAttr name : state.name.getAttributeNames()) {
    if (name == "value") state.addAttribute(name, SplatOf(type, primitive.bits));
    for (const auto& [list_name, member] : kListAttributes) {
      const Dims& list = primitive.*member;
      if (name == list_name)
        state.addAttribute(name, builder.getDenseI64ArrayAttr({list.data(), list.size()}));
    }
  }
  return builder.create(state)->getResult(0);
}

}  // namespace keen::ir
