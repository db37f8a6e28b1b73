// Records verified primitives in any order of inputs and instructions, and turns them into an
// Expansion. Ops use it through the NumPy-like functions of the headers beside this one.
#ifndef KEEN_LIB_OPS_BUILDER_BUILDER_H_
#define KEEN_LIB_OPS_BUILDER_BUILDER_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "lib/base/host_tensor.h"
#include "lib/ops/expansion.h"
#include "lib/primitives/program.h"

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

 private:
  friend Builder;
  Value(Builder* builder, ValueId id) : builder_(builder), id_(id) {}

  Builder* builder_;
  ValueId id_;
};

using Values = absl::Span<const Value>;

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

 private:
  friend Value;
  enum class Kind : uint8_t { kOperand, kLiteral, kEmpty, kInstruction, kComplex };

  // Operands are positions in `nodes_`. Those of a kComplex are its pairs and its known parts.
  struct Node : Instruction {
    bool Is(Opcode other) const { return kind == Kind::kInstruction && opcode == other; }

    Kind kind;
    int index;  // of an operand or a literal
  };

  Value Add(Kind kind, const Primitive& primitive, Values operands, int index = 0);
  Value AddInput(Kind kind, const TensorType& type, int index);
  std::optional<Value> Fold(const Primitive& primitive, Values operands);
  // The node whose bytes `id` has.
  ValueId StorageOf(ValueId id) const;
  Source SourceOfInput(const Node& node, Expansion& expansion) const;
  // Fills in the program but for its results, and returns each node's number in it.
  std::vector<ValueId> Assemble(Values results, Expansion& expansion) const;

  std::deque<Node> nodes_;
  std::vector<HostTensor> literals_;
};

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_BUILDER_H_
