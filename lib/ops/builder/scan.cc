#include "lib/ops/builder/scan.h"

#include <limits>

#include "lib/ops/builder/complex.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/shapes.h"

namespace keen::ops {
namespace {

Value Scan(Opcode opcode, Values operands, ScanOrder order) {
  const Value x = operands[0];
  return x.builder().Emit({.opcode = opcode,
                           .type = x.type(),
                           .axes = {NormalizeAxis(order.axis, x.rank())},
                           .reverse = order.is_reverse,
                           .exclusive = order.is_exclusive},
                          operands);
}

// No scan mixes parts, so this doubles the reach of each product until it spans the axis.
Value ComplexProducts(Value z, ScanOrder order) {
  const int64_t size = z.size(order.axis);
  if (z.is_empty()) return z;
  const auto part = [&](Value x, int64_t start, int64_t count) {
    return SliceAxis(x, order.axis, order.is_reverse ? size - start - count : start, count);
  };
  const auto join = [&](Value early, Value late) {
    return order.is_reverse ? Concatenate({late, early}, order.axis)
                            : Concatenate({early, late}, order.axis);
  };
  if (order.is_exclusive) z = join(FullLike(part(z, 0, 1), 1), part(z, 0, size - 1));
  for (int64_t reach = 1; reach < size; reach *= 2)
    z = join(part(z, 0, reach), part(z, 0, size - reach) * part(z, reach, size - reach));
  return z;
}

}  // namespace

Value CumulativeSum(Value x, ScanOrder order) {
  if (!IsComplex(x.dtype())) return Scan(Opcode::kScanSum, {x}, order);
  const Value real = CumulativeSum(Real(x), order);
  return Complex(real, CumulativeSum(Imag(x), order));
}

Value CumulativeProd(Value x, ScanOrder order) {
  return IsComplex(x.dtype()) ? ComplexProducts(x, order) : Scan(Opcode::kScanProd, {x}, order);
}

Value CumulativeLogSumExp(Value x, ScanOrder order) {
  return Scan(Opcode::kScanLogSumExp, {x}, order);
}

// The gradient of each total obeys a linear recurrence that runs the other way. Nothing is divided,
// so a product's is right at zeros too.
Value ScanGradient(const Primitive& scan, Values operands, Value result, Value gradient, int i) {
  const int64_t axis = scan.axes[0];
  const bool is_exclusive = scan.exclusive;
  const bool is_reverse = scan.reverse;
  const Value g = Widen(gradient);
  if (scan.opcode == Opcode::kScanSum) return CumulativeSum(g, {axis, is_exclusive, !is_reverse});

  std::vector<Value> wide;
  for (Value operand : operands) wide.push_back(Widen(operand));
  const auto totals = [&](bool exclusive) {
    const bool is_known = exclusive == is_exclusive && !IsHalf(result.dtype());
    return is_known ? result : Scan(scan.opcode, wide, {axis, exclusive, is_reverse});
  };
  // Of the total after each element, given its derivative by the total before.
  const auto gradient_of_totals = [&](Value slope) {
    const ScanOrder back{axis, /*is_exclusive=*/true, !is_reverse};
    return is_exclusive ? Scan(Opcode::kScanLinear, {slope, g}, back)
                        : g + Scan(Opcode::kScanLinear, {slope, slope * g}, back);
  };
  if (scan.opcode != Opcode::kScanLogSumExp) {
    const Value of_totals = gradient_of_totals(wide[0]);
    return i == 0 ? of_totals * totals(true) : of_totals;
  }
  // While the total is still the logarithm of zero, no element has a share of it.
  const Value after = totals(false);
  const Value whole = Select(after == -std::numeric_limits<double>::infinity(), 0, after);
  const Value of_totals = gradient_of_totals(Exp(totals(true) - whole));
  return of_totals * Exp(wide[0] - whole);
}

}  // namespace keen::ops
