#include <algorithm>

#include "lib/ir/interpreter/arithmetic.h"
#include "lib/ir/interpreter/families.h"

namespace keen::interpreter {

namespace {

absl::StatusOr<HostTensor> Widened(const HostTensor& operand, DType dtype) {
  if (operand.type.dtype == dtype) return operand;
  KEEN_ASSIGN_OR_RETURN(HostTensor wide, HostTensor::Allocate({dtype, operand.type.shape}));
  EvaluateElementwise(Opcode::kConvert, {&operand}, wide);
  return wide;
}

}  // namespace

absl::Status EvaluateDot(const HostTensor& left, const HostTensor& right,
                         const HostTensor& result) {
  KEEN_ASSIGN_OR_RETURN(const HostTensor lhs, Widened(left, result.type.dtype));
  KEEN_ASSIGN_OR_RETURN(const HostTensor rhs, Widened(right, result.type.dtype));
  const int64_t rows = result.type.shape[result.type.rank() - 2];
  const int64_t columns = result.type.shape.back();
  const int64_t depth = lhs.type.shape.back();
  const int64_t all_rows = result.type.element_count() / columns;
  return VisitMachineType(lhs.type.dtype, [&]<typename T>(T) -> absl::Status {
    using Total = Accumulator<T>;
    KEEN_ASSIGN_OR_RETURN(const Ref<Buffer> storage, Buffer::Allocate(columns * sizeof(Total)));
    auto* totals = static_cast<Total*>(storage->data());
    for (int64_t row = 0; row < all_rows; ++row) {
      std::fill_n(totals, columns, 0);
      for (int64_t k = 0; k < depth; ++k) {
        const auto a = ConvertScalar<Total>(lhs.data<T>()[row * depth + k]);
        const T* b = rhs.data<T>() + (row / rows * depth + k) * columns;
        for (int64_t column = 0; column < columns; ++column)
          totals[column] += a * ConvertScalar<Total>(b[column]);
      }
      std::transform(totals, totals + columns, result.data<T>() + row * columns,
                     ConvertScalar<T, Total>);
    }
    return absl::OkStatus();
  });
}

}  // namespace keen::interpreter
