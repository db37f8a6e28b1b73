#include "dialects/keen/ir/primitive.h"

#include <cstring>

#include "dialects/keen/ir/ops.h"
#include "lib/ir/verifier.h"
#include "lib/support/status.h"

namespace keen::ir {
namespace {

// Calls `visitor` with a null op of the opcode's class.
template <typename Visitor>
auto VisitOpClass(Opcode opcode, Visitor visitor) {
  switch (opcode) {
#define KEEN_PRIMITIVE(name, ...) \
  case Opcode::k##name:           \
    return visitor(name##Op());
#include "lib/ir/opcodes.def"
  }
  llvm_unreachable("not an opcode");
}

// Calls `visitor` with each attribute of the op, and the member of `primitive` that stands for it.
template <typename Description, typename Visitor>
void VisitAttributes(mlir::Operation* op, Description& primitive, Visitor visitor) {
  VisitOpClass(primitive.opcode, [&]<typename Op>(Op) {
    auto& own = Op(op).getProperties();
    if constexpr (requires { own.axis; }) visitor(own.axis, primitive.axes);
    if constexpr (requires { own.axes; }) visitor(own.axes, primitive.axes);
    if constexpr (requires { own.permutation; }) visitor(own.permutation, primitive.axes);
    if constexpr (requires { own.split_axes; }) visitor(own.split_axes, primitive.axes);
    if constexpr (requires { own.mesh_axes; }) visitor(own.mesh_axes, primitive.axes);
    if constexpr (requires { own.offsets; }) visitor(own.offsets, primitive.offsets);
    if constexpr (requires { own.strides; }) visitor(own.strides, primitive.strides);
    if constexpr (requires { own.reverse; }) visitor(own.reverse, primitive.reverse);
    if constexpr (requires { own.exclusive; }) visitor(own.exclusive, primitive.exclusive);
    if constexpr (requires { own.value; }) visitor(own.value, primitive.bits);
  });
}

struct AttributeReader {
  void operator()(mlir::IntegerAttr axis, Dims& axes) const { axes = {axis.getInt()}; }
  void operator()(mlir::DenseI64ArrayAttr list, Dims& dims) const {
    dims.assign(list.asArrayRef().begin(), list.asArrayRef().end());
  }
  void operator()(mlir::UnitAttr unit, bool& flag) const { flag = unit != nullptr; }
  void operator()(mlir::ElementsAttr splat, uint64_t& bits) const {
    bits = BitsOfSplat(mlir::cast<mlir::DenseElementsAttr>(splat));
  }
};

struct AttributeWriter {
  void operator()(mlir::IntegerAttr& axis, const Dims& axes) const {
    axis = builder.getI64IntegerAttr(axes[0]);
  }
  void operator()(mlir::DenseI64ArrayAttr& list, const Dims& dims) const {
    list = builder.getDenseI64ArrayAttr({dims.data(), dims.size()});
  }
  void operator()(mlir::UnitAttr& unit, bool flag) const {
    if (flag) unit = builder.getUnitAttr();
  }
  void operator()(mlir::ElementsAttr& splat, uint64_t bits) const { splat = SplatOf(type, bits); }

  mlir::Builder& builder;
  mlir::RankedTensorType type;
};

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

TensorType Unchecked(mlir::RankedTensorType tensor) {
  return {ToDType(tensor.getElementType()),
          Dims(tensor.getShape().begin(), tensor.getShape().end())};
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
  TensorType converted = Unchecked(tensor);
  return CheckType(converted).ok() ? std::optional(converted) : std::nullopt;
}

TensorType TypeOf(mlir::Value value) {
  return Unchecked(mlir::cast<mlir::RankedTensorType>(value.getType()));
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

absl::StatusOr<HostTensor> ToHostTensor(mlir::DenseElementsAttr elements) {
  KEEN_ASSIGN_OR_RETURN(
      HostTensor tensor,
      HostTensor::Allocate(Unchecked(mlir::cast<mlir::RankedTensorType>(elements.getType()))));
  const size_t width = ByteWidth(tensor.type.dtype);
  const mlir::Type word =
      mlir::IntegerType::get(elements.getContext(), elements.getType().getElementTypeBitWidth());
  char* next = tensor.data();
  for (const llvm::APInt& element : elements.bitcast(word).getValues<llvm::APInt>()) {
    std::memcpy(next, element.getRawData(), width);
    next += width;
  }
  return tensor;
}

mlir::DenseElementsAttr ToAttr(const HostTensor& tensor, mlir::MLIRContext* context) {
  const mlir::RankedTensorType type = ToMlirType(tensor.type, context);
  const llvm::ArrayRef<char> bytes(tensor.data(), tensor.type.byte_size());
  if (tensor.type.dtype != DType::kBool)
    return mlir::DenseElementsAttr::getFromRawBuffer(type, bytes);
  return mlir::DenseElementsAttr::get(type, llvm::SmallVector<bool>(bytes.begin(), bytes.end()));
}

bool IsDenseConstant(mlir::Operation* op) {
  auto constant = mlir::dyn_cast_if_present<ConstantOp>(op);
  return constant && constant.isDense();
}

Primitive Describe(PrimitiveOp op) {
  Primitive primitive{op.getOpcode(), TypeOf(op->getResult(0))};
  VisitAttributes(op, primitive, AttributeReader());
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
  if (primitive.opcode == Opcode::kConstant && primitive.type.element_count() == 0)
    return EmptyOp::create(builder, location, type);
  const mlir::TypeID id =
      VisitOpClass(primitive.opcode, []<typename Op>(Op) { return mlir::TypeID::get<Op>(); });
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the dialect is loaded.
  const auto name = *mlir::RegisteredOperationName::lookup(id, builder.getContext());
  mlir::Operation* op = mlir::Operation::create(location, name, type, operands,
                                                mlir::DictionaryAttr::get(builder.getContext()),
                                                /*properties=*/nullptr, /*successors=*/{},
                                                /*numRegions=*/0);
  VisitAttributes(op, primitive, AttributeWriter{builder, type});
  return builder.insert(op)->getResult(0);
}

}  // namespace keen::ir
