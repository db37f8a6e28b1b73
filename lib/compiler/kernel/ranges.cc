#include "lib/compiler/kernel/ranges.h"

#include <utility>

namespace keen::compiler {
namespace {

constexpr Interval kUnknown = Ranges::kUnknown;

Interval Plus(Interval sum, Interval term, int64_t scale) {
  if (scale < 0) std::swap(term.least, term.greatest);
  const __int128 least = sum.least + __int128{term.least} * scale;
  const __int128 greatest = sum.greatest + __int128{term.greatest} * scale;
  if (least <= kUnknown.least || greatest >= kUnknown.greatest) return kUnknown;
  return {static_cast<int64_t>(least), static_cast<int64_t>(greatest)};
}

// Unknown unless the dtype holds all of it.
Interval Within(Interval value, DType dtype) {
  const int64_t limit =
      ByteWidth(dtype) == 8 ? kUnknown.greatest : int64_t{1} << (8 * ByteWidth(dtype) - 1);
  return Interval{IsSigned(dtype) ? 1 - limit : 0, limit - 1}.Contains(value) ? value : kUnknown;
}

bool IsKnown(Interval value) { return !value.Contains(kUnknown); }

Interval Divided(Opcode opcode, Interval value, Interval divisor) {
  if (!IsKnown(value) || value.least < 0 || divisor.least <= 0 || divisor.least != divisor.greatest)
    return kUnknown;
  const Interval quotient{value.least / divisor.least, value.greatest / divisor.least};
  if (opcode == Opcode::kDiv) return quotient;
  if (quotient.least != quotient.greatest) return {0, divisor.least - 1};
  return {value.least % divisor.least, value.greatest % divisor.least};
}

}  // namespace

std::vector<Interval> Ranges::WholeBox(const Kernel& kernel) {
  std::vector<Interval> box;
  box.reserve(kernel.loops.size());
  for (const Loop& loop : kernel.loops) box.push_back({0, loop.extent - 1});
  return box;
}

Ranges::Ranges(const Kernel& kernel, std::vector<Interval> box) : box_(std::move(box)) {
  nodes_.reserve(kernel.nodes.size());
  for (const Node& node : kernel.nodes) nodes_.push_back(Evaluate(node));
}

Interval Ranges::Of(const Index& index) const {
  Interval sum{index.offset, index.offset};
  for (size_t loop = 0; loop < index.strides.size(); ++loop)
    sum = Plus(sum, box_[loop], index.strides[loop]);
  for (const Index::Term& term : index.terms) sum = Plus(sum, nodes_[term.node], term.scale);
  return sum;
}

Interval Ranges::Evaluate(const Node& node) const {
  if (node.kind == Node::kIndex) return Of(node.index);
  if (node.kind != Node::kPrimitive || IsFloat(node.dtype)) return kUnknown;
  if (node.Is(Opcode::kConstant))
    return Within({static_cast<int64_t>(node.bits), static_cast<int64_t>(node.bits)}, node.dtype);
  const Interval a = nodes_[node.operands.front()];
  const Interval b = nodes_[node.operands.back()];
  if (!IsKnown(a) || !IsKnown(b)) return kUnknown;
  switch (node.opcode) {
    case Opcode::kConvert:
      return node.dtype == DType::kBool ? kUnknown : Within(a, node.dtype);
    case Opcode::kMin:
      return {std::min(a.least, b.least), std::min(a.greatest, b.greatest)};
    case Opcode::kMax:
      return {std::max(a.least, b.least), std::max(a.greatest, b.greatest)};
    case Opcode::kLt:
      return {a.greatest < b.least ? 1 : 0, a.least < b.greatest ? 1 : 0};
    case Opcode::kDiv:
    case Opcode::kRem:
      return Divided(node.opcode, a, b);
    default:
      return kUnknown;
  }
}

}  // namespace keen::compiler
