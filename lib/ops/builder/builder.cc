#include "lib/ops/builder/builder.h"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <utility>

#include "lib/ir/verifier.h"
#include "lib/ops/builder/complex.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/require.h"
#include "lib/ops/builder/shapes.h"

namespace keen::ops {
namespace {

constexpr ValueId kUnused = -1;

Source AddLiteral(HostTensor tensor, Expansion& expansion) {
  expansion.literals.push_back(std::move(tensor));
  return {Source::kLiteral, static_cast<int>(expansion.literals.size()) - 1};
}

void RequireValid(const Primitive& primitive, Values operands) {
  absl::InlinedVector<TensorType, 3> types;
  for (Value operand : operands) types.push_back(operand.type());
  RequireOk(WithContext(InfoOf(primitive.opcode).mnemonic, Verify(primitive, types)));
}

}  // namespace

const TensorType& Value::type() const { return builder_->nodes_[id_].type; }

int64_t Value::size(int64_t axis) const { return shape()[NormalizeAxis(axis, rank())]; }

Value Builder::Add(Kind kind, const Primitive& primitive, Values operands, int index) {
  Node& node = nodes_.emplace_back(Node{{primitive}, kind, index});
  for (Value operand : operands) node.operands.push_back(operand.id_);
  return {this, static_cast<ValueId>(nodes_.size()) - 1};
}

Value Builder::AddInput(Kind kind, const TensorType& type, int index) {
  if (type.element_count() == 0) kind = Kind::kEmpty;
  if (!IsComplex(type.dtype)) return Add(kind, {.type = type}, {}, index);
  return NameComplex(Add(kind, {.type = PairsType(type)}, {}, index));
}

Value Builder::Operand(int index, const TensorType& type) {
  return AddInput(Kind::kOperand, type, index);
}

Value Builder::Literal(HostTensor tensor) {
  literals_.push_back(std::move(tensor));
  return AddInput(Kind::kLiteral, literals_.back().type, static_cast<int>(literals_.size()) - 1);
}

Value Builder::Literal(const TensorType& type, DimSpan integers) {
  assert(integers.size() == type.element_count());
  return Literal(Unwrap(HostTensor::FromValues(type, integers)));
}

Value Builder::Literal(DType dtype, double number) {
  return Literal(Unwrap(HostTensor::FromValues<double>({dtype, {}}, {number})));
}

Value Builder::Constant(const TensorType& type, double number) {
  if (IsComplex(type.dtype)) {
    const TensorType part{PartType(type.dtype), type.shape};
    const Value real = Constant(part, number);
    return Complex(real, Constant(part, 0));
  }
  if (kMachineTypes.Contains(type.dtype)) {
    return Emit({.opcode = Opcode::kConstant, .type = type, .bits = BitsOf(type.dtype, number)},
                {});
  }
  assert(number == 0);
  HostTensor zero = Unwrap(HostTensor::Allocate({type.dtype, {}}));
  std::memset(zero.data(), 0, zero.type.byte_size());
  return Broadcast(Literal(std::move(zero)), type.shape);
}

Value Builder::Iota(const TensorType& type, int64_t axis) {
  return Emit({Opcode::kIota, type, {NormalizeAxis(axis, type.rank())}}, {});
}

Value Builder::Emit(const Primitive& primitive, Values operands) {
  RequireOk(CheckType(primitive.type));
  const bool is_complex =
      IsComplex(primitive.type.dtype) || (!operands.empty() && IsComplex(operands.back().dtype()));
  if (!is_complex) RequireValid(primitive, operands);
  if (primitive.type.element_count() == 0) return AddInput(Kind::kEmpty, primitive.type, 0);
  if (is_complex) return LowerComplex(primitive, operands);
  if (const std::optional<Value> folded = Fold(primitive, operands)) return *folded;
  return Add(Kind::kInstruction, primitive, operands);
}

std::optional<Value> Builder::Fold(const Primitive& primitive, Values operands) {
  if (operands.empty()) return std::nullopt;
  const Opcode opcode = primitive.opcode;
  const Node& first = nodes_[operands[0].id_];
  const auto constant = [&](uint64_t bits) {
    return Emit({.opcode = Opcode::kConstant, .type = primitive.type, .bits = bits}, {});
  };
  if (FamilyOf(opcode) == Family::kView && first.Is(Opcode::kConstant)) return constant(first.bits);
  if (opcode == Opcode::kReshape && first.Is(Opcode::kReshape)) {
    return Reshape(Value(this, first.operands[0]), primitive.type.shape);
  }

  if (std::ranges::none_of(operands, &Value::is_empty)) return std::nullopt;
  if (IsUpdate(opcode)) return operands[0];
  switch (opcode) {
    case Opcode::kConcatenate: {
      std::vector<Value> pieces(operands.begin(), operands.end());
      std::erase_if(pieces, [](Value piece) { return piece.is_empty(); });
      return Concatenate(pieces, primitive.axes[0]);
    }
    case Opcode::kPad:
      return Broadcast(operands[1], primitive.type.shape);
    case Opcode::kDot:
      return constant(0);
    case Opcode::kDynamicSlice:
      return operands[0];
    default:
      return constant(IdentityBits(opcode, primitive.type.dtype));
  }
}

Value Builder::NameComplex(Value pairs, Values parts) {
  TensorType type{pairs.dtype() == DType::kF32 ? DType::kC64 : DType::kC128, pairs.type().shape};
  type.shape.pop_back();
  const Value complex = Add(Kind::kComplex, {.type = type}, {pairs});
  for (Value part : parts) nodes_.back().operands.push_back(part.id_);
  return complex;
}

Value Builder::PairsOf(Value complex) { return {this, nodes_[complex.id_].operands[0]}; }

std::optional<Value> Builder::KnownPart(Value complex, int part) {
  const auto& operands = nodes_[complex.id_].operands;
  if (operands.size() == 1) return std::nullopt;
  return Value(this, operands[1 + part]);
}

Definition Builder::DefinitionOf(Value value) {
  const Node& node = nodes_[value.id_];
  Definition definition;
  if (node.kind == Kind::kComplex) return definition;
  if (node.kind == Kind::kInstruction) definition.primitive = &node;
  for (ValueId operand : node.operands) definition.operands.push_back({this, operand});
  if (node.kind == Kind::kAnnotated) {
    definition.derivative = &derivatives_[node.index];
    definition.operands.erase(definition.operands.begin());
  }
  return definition;
}

Value Builder::Annotate(Value value, Values inputs, Derivative derivative) {
  derivatives_.push_back(std::move(derivative));
  const Value annotated = Add(Kind::kAnnotated, {.type = value.type()}, {value},
                              static_cast<int>(derivatives_.size()) - 1);
  for (Value input : inputs) nodes_.back().operands.push_back(input.id_);
  return annotated;
}

void Builder::ReadFrom(Value operand, Value value) {
  Node* node = &nodes_[value.id_];
  while (node->kind == Kind::kComplex || node->Is(Opcode::kReshape))
    node = &nodes_[node->operands[0]];
  const Family family = FamilyOf(node->opcode);
  const bool is_work =
      node->kind == Kind::kInstruction && family != Family::kSource && family != Family::kView;
  if (!is_work && node->kind != Kind::kAnnotated) return;
  *node = {{{Opcode::kReshape, node->type}, {StorageOf(operand.id_)}}, Kind::kInstruction, 0};
}

ValueId Builder::StorageOf(ValueId id) const {
  while (nodes_[id].kind == Kind::kComplex || nodes_[id].kind == Kind::kAnnotated ||
         nodes_[id].Is(Opcode::kReshape)) {
    id = nodes_[id].operands[0];
  }
  return id;
}

ValueId Builder::Unannotated(ValueId id) const {
  while (nodes_[id].kind == Kind::kAnnotated) id = nodes_[id].operands[0];
  return id;
}

Source Builder::SourceOfInput(const Node& node, Expansion& expansion) const {
  if (node.kind == Kind::kOperand) return {Source::kOperand, node.index};
  return AddLiteral(literals_[node.index], expansion);
}

std::vector<ValueId> Builder::Assemble(Values results, Expansion& expansion) const {
  std::vector<bool> needed(nodes_.size());
  for (Value result : results) {
    const ValueId id = StorageOf(result.id_);
    needed[id] = nodes_[id].kind == Kind::kInstruction;
  }
  for (size_t id = nodes_.size(); id-- > 0;) {
    if (!needed[id]) continue;
    for (ValueId operand : nodes_[id].operands) needed[Unannotated(operand)] = true;
  }

  Program& program = expansion.program;
  std::vector<ValueId> numbers(nodes_.size(), kUnused);
  for (size_t id = 0; id < nodes_.size(); ++id) {
    if (!needed[id] || nodes_[id].kind == Kind::kInstruction) continue;
    numbers[id] = program.value_count();
    program.inputs.push_back(nodes_[id].type);
    expansion.inputs.push_back(SourceOfInput(nodes_[id], expansion));
  }
  for (size_t id = 0; id < nodes_.size(); ++id) {
    if (!needed[id] || nodes_[id].kind != Kind::kInstruction) continue;
    Instruction instruction = static_cast<const Instruction&>(nodes_[id]);
    for (ValueId& operand : instruction.operands) operand = numbers[Unannotated(operand)];
    numbers[id] = program.Append(std::move(instruction));
  }
  return numbers;
}

Expansion Builder::Finish(Values results) const {
  Expansion expansion;
  const std::vector<ValueId> numbers = Assemble(results, expansion);
  std::vector<ValueId>& computed = expansion.program.results;
  std::vector<int> result_index(nodes_.size(), kUnused);
  const auto source_of = [&](Value result) -> Source {
    const ValueId id = StorageOf(result.id_);
    if (result.is_empty())
      return AddLiteral(Unwrap(HostTensor::Allocate(result.type())), expansion);
    if (nodes_[id].kind != Kind::kInstruction) return SourceOfInput(nodes_[id], expansion);
    if (result_index[id] == kUnused) {
      result_index[id] = static_cast<int>(computed.size());
      computed.push_back(numbers[id]);
    }
    return {Source::kComputed, result_index[id]};
  };
  for (Value result : results) expansion.results.push_back({result.type(), source_of(result)});
  return expansion;
}

}  // namespace keen::ops
