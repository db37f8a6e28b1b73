// Records verified primitives in any order of inputs and instructions, and turns them into an
// Expansion. Ops use it through the NumPy-like functions of the headers beside this one.
#ifndef KEEN_LIB_OPS_BUILDER_BUILDER_H_
#define KEEN_LIB_OPS_BUILDER_BUILDER_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "lib/ir/program.h"
#include "lib/ops/expansion.h"
#include "lib/support/host_tensor.h"

namespace keen::ops {

class Builder;

// A tensor of any dtype in a Builder, which must outlive it.
class Value {
 public:
  Builder& builder() const { return *builder_; }
  const TensorType& type() const;
  DType dtype() const { return type().dtype; }
  DimSpan shape() const { return type().shape; }
  int rank() const { return type().rank(); }
  // A negative axis counts from the end.
  int64_t size(int64_t axis) const;
  int64_t element_count() const { return type().element_count(); }
  bool is_empty() const { return element_count() == 0; }
  // Its position in the builder, which is after those of its operands.
  ValueId id() const { return id_; }

 private:
  friend Builder;
  Value(Builder* builder, ValueId id) : builder_(builder), id_(id) {}

  Builder* builder_;
  ValueId id_;
};

using Values = absl::Span<const Value>;

// Gives the gradient of each input of a formula, from that of its result. Both arguments are f32
// for f16 and bf16. A gradient may be that of the input's broadcast.
using Derivative = std::function<std::vector<Value>(Value gradient, Value result)>;

// What a real value is differentiated by. An input has neither a primitive nor a derivative.
struct Definition {
  bool Is(Opcode opcode) const { return primitive != nullptr && primitive->opcode == opcode; }

  const Primitive* primitive = nullptr;
  const Derivative* derivative = nullptr;
  absl::InlinedVector<Value, 3> operands;
};

class Builder {
 public:
  Builder() = default;
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Value Operand(int index, const TensorType& type);

  // Data that the program takes as an argument, so that other data needs no other program.
  Value Literal(HostTensor tensor);
  Value Literal(const TensorType& type, DimSpan integers);
  Value Literal(DType dtype, double number);

  // A number that is part of the program, in every element. Zero suits every movable dtype.
  Value Constant(const TensorType& type, double number);
  // Each element is its own index along `axis`.
  Value Iota(const TensorType& type, int64_t axis);

  // Complex primitives become real ones. No instruction makes or reads an empty tensor.
  Value Emit(const Primitive& primitive, Values operands);

  Expansion Finish(Values results) const;

  // For complex.cc: a complex value is a name for a real one with a last axis of 2. The parts that
  // it was made from, if any, are remembered, so that a formula never packs its intermediates.
  Value NameComplex(Value pairs, Values parts = {});
  Value PairsOf(Value complex);
  std::optional<Value> KnownPart(Value complex, int part);

  // For differentiation.
  int node_count() const { return static_cast<int>(nodes_.size()); }
  Value NodeAt(ValueId id) { return {this, id}; }
  Definition DefinitionOf(Value value);
  // Another name for a real `value`, with a derivative of its own.
  Value Annotate(Value value, Values inputs, Derivative derivative);
  // From now on, whatever needs `value` reads the equal `operand`, unless computing it is free.
  void ReadFrom(Value operand, Value value);

 private:
  friend Value;
  enum class Kind : uint8_t { kOperand, kLiteral, kEmpty, kInstruction, kComplex, kAnnotated };

  // Operands are positions in `nodes_`. Those of a kComplex are its pairs and its known parts, and
  // those of a kAnnotated its value and its inputs.
  struct Node : Instruction {
    bool Is(Opcode other) const { return kind == Kind::kInstruction && opcode == other; }

    Kind kind;
    int index;  // of an operand, a literal or a derivative
  };

  Value Add(Kind kind, const Primitive& primitive, Values operands, int index = 0);
  Value AddInput(Kind kind, const TensorType& type, int index);
  std::optional<Value> Fold(const Primitive& primitive, Values operands);
  // The node whose bytes `id` has.
  ValueId StorageOf(ValueId id) const;
  ValueId Unannotated(ValueId id) const;
  Source SourceOfInput(const Node& node, Expansion& expansion) const;
  // Fills in the program but for its results, and returns each node's number in it.
  std::vector<ValueId> Assemble(Values results, Expansion& expansion) const;

  std::deque<Node> nodes_;
  std::vector<HostTensor> literals_;
  std::deque<Derivative> derivatives_;
};

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_BUILDER_H_
