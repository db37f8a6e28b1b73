#include "lib/ops/value_checks.h"

#include <algorithm>
#include <cmath>

namespace keen::ops {
namespace {

// The position of the first element that `is_valid` rejects, or `count`.
template <typename T, typename Predicate>
int64_t FindInvalid(const T* elements, int64_t count, Predicate is_valid) {
  const auto accepts = [&](T element) { return is_valid(static_cast<Arithmetic<T>>(element)); };
  // The usual pass has no early exit, so that it vectorises.
  unsigned faults = 0;
  for (int64_t i = 0; i < count; ++i) faults |= accepts(elements[i]) ? 0 : 1;
  return faults == 0 ? count : std::find_if_not(elements, elements + count, accepts) - elements;
}

// "indices[1,0] is 7"
std::string DescribeElement(const std::string& name, const HostTensor& tensor, int64_t index) {
  Dims position = RowMajorStrides(tensor.type.shape);
  for (size_t axis = 0; axis < position.size(); ++axis) {
    position[axis] = index / position[axis] % tensor.type.shape[axis];
  }
  return absl::StrCat(name, position.empty() ? "" : ToString(position), " is ",
                      IsFloat(tensor.type.dtype) ? absl::StrCat(tensor.At<double>(index))
                                                 : absl::StrCat(tensor.At<int64_t>(index)));
}

template <typename Predicate>
void CheckEach(OpContext& op, int argument, const std::string& problem, Predicate is_valid,
               absl::StatusCode code = absl::StatusCode::kInvalidArgument) {
  if (op.input(argument).is_empty()) return;
  op.Check(argument,
           [name = op.input_name(argument), problem, is_valid, code](const HostTensor& tensor) {
             const int64_t count = tensor.type.element_count();
             const int64_t index = VisitMachineType(tensor.type.dtype, [&]<typename T>(T) {
               return FindInvalid(tensor.data<T>(), count, is_valid);
             });
             if (index == count) return absl::OkStatus();
             return Error(code, problem, ": ", DescribeElement(name, tensor, index));
           });
}

}  // namespace

void CheckIndices(OpContext& op, int argument, int64_t limit) {
  CheckEach(op, argument, absl::StrCat("an index is not in [0, ", limit, ")"), [limit](auto index) {
    return static_cast<uint64_t>(index) < static_cast<uint64_t>(limit);
  });
}

void CheckNonZero(OpContext& op, int argument, const std::string& problem, absl::StatusCode code) {
  CheckEach(op, argument, problem, [](auto x) { return x != 0; }, code);
}

void CheckNonNegative(OpContext& op, int argument, const std::string& problem) {
  CheckEach(op, argument, problem, []<typename T>(T x) { return x >= T{}; });
}

void CheckFinite(OpContext& op, int argument, const std::string& problem) {
  CheckEach(op, argument, problem, [](auto x) { return std::isfinite(x); });
}

}  // namespace keen::ops
