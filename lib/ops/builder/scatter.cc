#include "lib/ops/builder/scatter.h"

#include <array>

#include "lib/ops/builder/complex.h"
#include "lib/ops/builder/complex_math.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/require.h"
#include "lib/ops/builder/shapes.h"

namespace keen::ops {
namespace {

// Where a gather reads or a scatter writes. The indices are kept as they were before their
// broadcast, so that what is computed from them is computed once for each row.
class Places {
 public:
  Places(Value indices, int64_t axis, int64_t size)
      : indices_(indices), shape_(indices.type().shape), axis_(axis), size_(size) {
    const Definition definition = indices.builder().DefinitionOf(indices);
    if (definition.Is(Opcode::kBroadcast)) {
      const Value rows = definition.operands[0];
      Dims shape = Join({Dims(shape_.size() - rows.rank(), 1), rows.shape()});
      shape[axis] = shape_[axis];
      indices_ = Broadcast(rows, shape);
    }
    if (IndexTypeFor(size) == DType::kI64) indices_ = Convert(indices_, DType::kI64);
  }

  void Clamp() { indices_ = Minimum(Maximum(indices_, 0), size_ - 1); }
  Value InRange() const { return (indices_ >= 0) & (indices_ < size_); }
  Value Take(Value x) const { return TakeAlongAxis(x, Broadcast(indices_, shape_), axis_); }
  Value Put(Value base, Value updates, Combiner combiner) const {
    return ScatterAlongAxis(base, indices_, updates, axis_, combiner);
  }
  // The sum of the updates of each element of a tensor like `like`.
  Value Total(Value like, Value updates) const {
    return Put(FullLike(like, 0), updates, Combiner::kAdd);
  }

  // Whether no later update has the same index.
  Value IsLast() const {
    TensorType type{IndexTypeFor(shape_[axis_]), indices_.type().shape};
    const Value order = indices_.builder().Iota(type, axis_);
    type.shape[axis_] = size_;
    const Value last = Put(indices_.builder().Constant(type, -1), order, Combiner::kMax);
    return TakeAlongAxis(last, indices_, axis_) == order;
  }

 private:
  Value indices_;
  Dims shape_;
  int64_t axis_;
  int64_t size_;
};

// For each update, the product of the base and the other updates of its element.
Value OtherFactors(const Places& places, Value base, Value updates) {
  const Value is_zero = updates == 0;
  const Value nonzero = Select(is_zero, 1, updates);
  const auto of_others = [&](Value terms) {
    return places.Take(places.Total(base, terms)) - terms;
  };
  const Value zeros = of_others(Convert(is_zero, base.dtype()));
  // A lone zero stays a factor, for the sake of the second derivative.
  const Value zero = Select(zeros == 1, of_others(Select(is_zero, updates, 0)), 0);
  return places.Take(places.Put(base, nonzero, Combiner::kMul)) / nonzero *
         Select(zeros == 0, 1, zero);
}

// The values that tie for an extreme share its gradient.
Value ExtremeGradient(const Places& places, Value base, Value updates, Value result, Value g,
                      bool is_of_base) {
  const Value base_wins = Convert(base == result, g.dtype());
  const Value update_wins = Convert(updates == places.Take(result), g.dtype());
  const Value share = g / places.Put(base_wins, update_wins, Combiner::kAdd);
  return is_of_base ? base_wins * share : update_wins * places.Take(share);
}

// No primitive mixes parts, so lengths are multiplied and angles added.
Value MultiplyComplex(const Places& places, Value base, Value updates) {
  const Value real = Real(base);
  const Value length = places.Put(FullLike(real, 1), Abs(updates), Combiner::kMul);
  const Value angle = places.Total(real, Atan2(Imag(updates), Real(updates)));
  const Value count = places.Total(real, FullLike(Real(updates), 1));
  return Select(count == 0, base, base * Complex(length * Cos(angle), length * Sin(angle)));
}

}  // namespace

Value ScatterAlongAxis(Value base, Value indices, Value updates, int64_t axis, Combiner combiner) {
  axis = NormalizeAxis(axis, base.rank());
  Dims across = base.type().shape;
  across[axis] = 1;
  const Dims shape = BroadcastShapes(across, BroadcastShapes(indices.shape(), updates.shape()));
  Require(updates.dtype() == base.dtype(), "updates are ", updates.dtype(), "; expected ",
          base.dtype());
  updates = Broadcast(updates, shape);

  Builder& builder = base.builder();
  if (IsComplex(base.dtype()) && combiner == Combiner::kMul) {
    return MultiplyComplex({Broadcast(indices, shape), axis, base.size(axis)}, base, updates);
  }
  if (IsComplex(base.dtype())) {
    Require(combiner == Combiner::kReplace || combiner == Combiner::kAdd,
            "complex numbers can only be replaced, added and multiplied");
    return builder.NameComplex(ScatterAlongAxis(builder.PairsOf(base), ExpandDims(indices, -1),
                                                builder.PairsOf(updates), axis, combiner));
  }
  constexpr std::array kOpcodes = {Opcode::kScatter,    Opcode::kScatterAdd, Opcode::kScatterMul,
                                   Opcode::kScatterDiv, Opcode::kScatterMax, Opcode::kScatterMin};
  return builder.Emit({kOpcodes[static_cast<int>(combiner)], base.type(), {axis}},
                      {base, Broadcast(indices, shape), updates});
}

Value GatherGradient(int64_t axis, Values operands, Value gradient) {
  Places places(operands[1], axis, operands[0].size(axis));
  places.Clamp();
  return places.Total(Widen(operands[0]), Widen(gradient));
}

Value ScatterGradient(const Primitive& scatter, Values operands, Value result, Value gradient,
                      int i) {
  const Places places(operands[1], scatter.axes[0], result.size(scatter.axes[0]));
  const bool is_of_base = i == 0;
  const Value base = Widen(operands[0]);
  const Value updates = Widen(operands[2]);
  const auto unless_dropped = [&](Value of_updates) {
    return Select(places.InRange(), of_updates, 0);
  };
  switch (scatter.opcode) {
    case Opcode::kScatter:
      if (is_of_base) {
        const Value zeros = result.builder().Constant({gradient.dtype(), updates.type().shape}, 0);
        return places.Put(gradient, zeros, Combiner::kReplace);
      }
      return Select(places.IsLast(), places.Take(gradient), 0);
    case Opcode::kScatterAdd:
      return is_of_base ? gradient : unless_dropped(places.Take(gradient));
    case Opcode::kScatterMul:
      if (is_of_base) return places.Put(Widen(gradient), updates, Combiner::kMul);
      return unless_dropped(places.Take(Widen(gradient)) * OtherFactors(places, base, updates));
    case Opcode::kScatterDiv:
      if (is_of_base) return places.Put(Widen(gradient), updates, Combiner::kDiv);
      return unless_dropped(-places.Take(Widen(gradient) * Widen(result)) / updates);
    default: {
      const Value share =
          ExtremeGradient(places, base, updates, Widen(result), Widen(gradient), is_of_base);
      return is_of_base ? share : unless_dropped(share);
    }
  }
}

}  // namespace keen::ops
