#include <algorithm>
#include <array>
#include <cmath>

#include "lib/ir/interpreter/arithmetic.h"
#include "lib/ir/interpreter/families.h"

namespace keen::interpreter {
namespace {

constexpr int64_t kColumnsAtOnce = 256;

// Equal infinities have no difference, but are their own result.
template <typename T>
T LogAddExp(T a, T b) {
  return std::max(a, b) + std::log1p(std::exp(a == b ? 0 : -std::abs(a - b)));
}

// `step` gives the next total, from the last one and the position of the operands' elements.
template <typename T, typename Step>
void Scan(const Primitive& scan, T* result, Step step) {
  const int64_t size = scan.type.shape[scan.axes[0]];
  const int64_t columns = RowMajorStrides(scan.type.shape)[scan.axes[0]];
  const uint64_t bits = IdentityBits(scan.opcode, scan.type.dtype);
  const auto identity = LoadScalar<Arithmetic<T>>(scan.type.dtype, &bits);
  std::array<Arithmetic<T>, kColumnsAtOnce> totals;
  for (int64_t block = 0, end = scan.type.element_count(); block < end; block += size * columns) {
    for (int64_t left = 0; left < columns; left += kColumnsAtOnce) {
      const int64_t width = std::min(kColumnsAtOnce, columns - left);
      std::fill_n(totals.begin(), width, identity);
      for (int64_t i = 0; i < size; ++i) {
        const int64_t start = block + (scan.reverse ? size - 1 - i : i) * columns + left;
        for (int64_t j = 0; j < width; ++j) {
          const Arithmetic<T> before = totals[j];
          totals[j] = static_cast<Arithmetic<T>>(step(before, start + j));
          result[start + j] = T(scan.exclusive ? before : totals[j]);
        }
      }
    }
  }
}

}  // namespace

void EvaluateScan(const Primitive& primitive, Operands operands, const HostTensor& result) {
  VisitMachineType(result.type.dtype, [&]<typename T>(T) {
    using A = Arithmetic<T>;
    using W = Wrapping<A>;
    const T* x = operands[0]->data<T>();
    const T* addends = operands.back()->data<T>();
    const auto with = [&](auto step) { Scan(primitive, result.data<T>(), step); };
    if constexpr (std::is_floating_point_v<A>) {
      if (primitive.opcode == Opcode::kScanLinear)
        return with([&](A total, int64_t i) { return total * A(x[i]) + A(addends[i]); });
      if (primitive.opcode == Opcode::kScanLogSumExp)
        return with([&](A total, int64_t i) { return LogAddExp(total, A(x[i])); });
    }
    if (primitive.opcode == Opcode::kScanSum)
      return with([&](W total, int64_t i) { return total + W(A(x[i])); });
    return with([&](W total, int64_t i) { return total * W(A(x[i])); });
  });
}

}  // namespace keen::interpreter
