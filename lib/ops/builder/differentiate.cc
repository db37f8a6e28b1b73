#include "lib/ops/builder/differentiate.h"

#include <algorithm>
#include <utility>

#include "lib/ops/builder/derivative.h"
#include "lib/ops/builder/derivative_rules.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/require.h"

namespace keen::ops {
namespace {

// Each order of derivative multiplies the size of a program.
constexpr int kMaxNodeCount = 1 << 20;

Value Stored(Value x) { return IsComplex(x.dtype()) ? x.builder().PairsOf(x) : x; }

bool IsZero(Value x) {
  const Definition definition = x.builder().DefinitionOf(x);
  return definition.Is(Opcode::kConstant) && definition.primitive->bits == 0;
}

// The gradient of a range of positions along one axis.
struct Band {
  int64_t axis;
  int64_t start;
  Value gradient;
};

// The band that `slice` takes from `whole`, if it takes one.
std::optional<Band> AsBand(const Primitive& slice, Value whole, Value gradient) {
  std::optional<Band> band;
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (slice.strides[axis] != 1) return std::nullopt;
    if (gradient.size(axis) == whole.size(axis)) continue;
    if (band) return std::nullopt;
    band = Band{axis, slice.offsets[axis], gradient};
  }
  return band;
}

// The terms of one node's gradient. Bands that do not overlap are joined and not added, so that a
// tensor that was split into many pieces costs no more than one that was not.
class GradientSum {
 public:
  void Add(Value term) {
    if (total_ && IsZero(term)) return;
    total_ = total_ && !IsZero(*total_) ? Widen(*total_) + Widen(term) : term;
  }
  void Add(const Band& band) { bands_.push_back(band); }

  std::optional<Value> Total(DimSpan shape) {
    std::ranges::sort(bands_, {},
                      [](const Band& band) { return std::pair(band.axis, band.start); });
    while (!bands_.empty()) Add(JoinSomeBands(shape));
    return total_;
  }

 private:
  Value JoinSomeBands(DimSpan shape) {
    const Band first = bands_.front();
    std::vector<Value> pieces;
    int64_t end = 0;
    const auto fill_to = [&](int64_t position) {
      TensorType gap{first.gradient.dtype(), {shape.begin(), shape.end()}};
      gap.shape[first.axis] = position - end;
      if (position > end) pieces.push_back(first.gradient.builder().Constant(gap, 0));
    };
    for (const Band& band : std::exchange(bands_, {})) {
      if (band.axis != first.axis || band.start < end ||
          band.gradient.dtype() != first.gradient.dtype()) {
        bands_.push_back(band);
        continue;
      }
      fill_to(band.start);
      pieces.push_back(band.gradient);
      end = band.start + band.gradient.size(band.axis);
    }
    fill_to(shape[first.axis]);
    return Concatenate(pieces, first.axis);
  }

  std::optional<Value> total_;
  std::vector<Band> bands_;
};

class Sweep {
 public:
  explicit Sweep(Values sources)
      : builder_(sources.front().builder()), varies_(builder_.node_count()), sums_(varies_.size()) {
    for (Value source : sources) {
      const Value stored = Stored(source);
      varies_[stored.id()] = IsFloat(stored.dtype()) || stored.dtype() == DType::kVariant;
    }
    for (ValueId id = 0; id < varies_.size(); ++id) {
      const Value node = builder_.NodeAt(id);
      if (varies_[id] || !IsFloat(node.dtype())) continue;
      varies_[id] = std::ranges::any_of(builder_.DefinitionOf(node).operands,
                                        [&](Value operand) { return Varies(operand); });
    }
  }

  // The gradient of an f16 or bf16 value stays f32 once it has been computed in that.
  void Add(Value x, Value gradient) {
    if (!Varies(x)) return;
    const bool stays_wide = IsHalf(x.dtype()) && gradient.dtype() == DType::kF32;
    gradient = stays_wide ? Unbroadcast(gradient, x.shape()) : FitGradient(gradient, x);
    sums_[Stored(x).id()].Add(Stored(gradient));
  }

  void Run() {
    for (auto id = static_cast<ValueId>(sums_.size()); id-- > 0;) {
      const Value node = builder_.NodeAt(id);
      if (const std::optional<Value> gradient = sums_[id].Total(node.shape()))
        Propagate(node, *gradient);
      if (builder_.node_count() > kMaxNodeCount) {
        Fail(absl::StatusCode::kResourceExhausted, "the derivative takes more than ", kMaxNodeCount,
             " primitives");
      }
    }
  }

  std::optional<Value> GradientOf(Value x) {
    const std::optional<Value> total = sums_[Stored(x).id()].Total(Stored(x).shape());
    if (!total) return std::nullopt;
    return IsComplex(x.dtype()) ? builder_.NameComplex(*total) : FitGradient(*total, x);
  }

 private:
  bool Varies(Value x) const { return varies_[Stored(x).id()]; }

  void Propagate(Value node, Value gradient) {
    const Definition definition = builder_.DefinitionOf(node);
    const Values operands = definition.operands;
    if (definition.derivative != nullptr) {
      const std::vector<Value> gradients = (*definition.derivative)(Widen(gradient), Widen(node));
      for (size_t i = 0; i < operands.size(); ++i) Add(operands[i], gradients.at(i));
    } else if (definition.primitive != nullptr) {
      Propagate(*definition.primitive, operands, node, gradient);
    }
  }

  void Propagate(const Primitive& primitive, Values operands, Value node, Value gradient) {
    if (primitive.opcode == Opcode::kConcatenate)
      return Split(gradient, primitive.axes[0], operands);
    if (primitive.opcode == Opcode::kSlice) {
      const std::optional<Band> band = AsBand(primitive, operands[0], gradient);
      if (band) return sums_[operands[0].id()].Add(*band);
    }
    if (primitive.opcode == Opcode::kMul && operands[0].id() == operands[1].id()) {
      return Add(operands[0], Widen(gradient) * (2 * Widen(operands[0])));
    }
    for (int i = 0; i < operands.size(); ++i) {
      if (!Varies(operands[i])) continue;
      const std::optional<Value> term = OperandGradient(primitive, operands, node, gradient, i);
      if (term) Add(operands[i], *term);
    }
  }

  void Split(Value gradient, int64_t axis, Values pieces) {
    int64_t start = 0;
    for (Value piece : pieces) {
      Add(piece, SliceAxis(gradient, axis, start, piece.size(axis)));
      start += piece.size(axis);
    }
  }

  Builder& builder_;
  std::vector<bool> varies_;  // whether a node depends on a source
  std::vector<GradientSum> sums_;
};

}  // namespace

std::vector<std::optional<Value>> Differentiate(absl::Span<const Seed> seeds, Values sources) {
  if (sources.empty()) return {};
  Sweep sweep(sources);
  for (const Seed& seed : seeds) sweep.Add(seed.result, seed.gradient);
  sweep.Run();
  std::vector<std::optional<Value>> gradients;
  for (Value source : sources) gradients.push_back(sweep.GradientOf(source));
  return gradients;
}

Value FitGradient(Value gradient, Value x) {
  gradient = Unbroadcast(gradient, x.shape());
  const Definition definition = x.builder().DefinitionOf(gradient);
  const bool was_widened = IsHalf(x.dtype()) && gradient.dtype() == DType::kF32 &&
                           definition.Is(Opcode::kConvert) &&
                           definition.operands[0].dtype() == x.dtype();
  return was_widened ? definition.operands[0] : Convert(gradient, x.dtype());
}

}  // namespace keen::ops
