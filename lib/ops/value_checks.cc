#include "lib/ops/value_checks.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lib/support/widest_vectors.h"

namespace keen::ops {
namespace {

// The position of the first element that `is_valid` rejects, or `count`.
template <typename T, typename Predicate>
int64_t FindInvalid(const T* elements, int64_t count, Predicate is_valid) {
  const auto accepts = [=](T element) { return is_valid(static_cast<Arithmetic<T>>(element)); };
  // The usual pass has no early exit, so that it vectorises.
  const unsigned faults = WithWidestVectors([=] {
    unsigned found = 0;
    for (int64_t i = 0; i < count; ++i) found |= accepts(elements[i]) ? 0 : 1;
    return found;
  });
  return faults == 0 ? count : std::find_if_not(elements, elements + count, accepts) - elements;
}

// The position of the first coordinate that is not in [0, its limit), or `count`.
template <typename T>
int64_t FindStray(const T* coordinates, int64_t count, DimSpan limits) {
  if constexpr (std::is_integral_v<T>) {
    for (int64_t i = 0; i < count;) {
      for (const int64_t limit : limits) {
        if (static_cast<uint64_t>(coordinates[i]) >= static_cast<uint64_t>(limit)) return i;
        ++i;
      }
    }
  }
  return count;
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

void CheckCoordinates(OpContext& op, int argument, DimSpan limits) {
  if (limits.size() == 1) return CheckIndices(op, argument, limits[0]);
  if (op.input(argument).is_empty()) return;
  const std::string& name = op.input_name(argument);
  op.Check(argument, [name, limits = Join({limits})](const HostTensor& tensor) {
    const int64_t index = VisitMachineType(tensor.type.dtype, [&]<typename T>(T) {
      return FindStray(tensor.data<T>(), tensor.type.element_count(), limits);
    });
    if (index == tensor.type.element_count()) return absl::OkStatus();
    return InvalidArgument("an index is not within ", ToString(limits), ": ",
                           DescribeElement(name, tensor, index));
  });
}

void CheckPermutation(OpContext& op, int argument) {
  CheckIndices(op, argument, op.input(argument).element_count());
  op.Check(argument, [name = op.input_name(argument)](const HostTensor& tensor) {
    std::vector<bool> is_seen(tensor.type.element_count());
    for (int64_t i = 0; i < std::ssize(is_seen); ++i) {
      const auto index = tensor.At<int64_t>(i);
      if (is_seen[index])
        return InvalidArgument("an index is repeated: ", DescribeElement(name, tensor, i));
      is_seen[index] = true;
    }
    return absl::OkStatus();
  });
}

void CheckNonZero(OpContext& op, int argument, const std::string& problem, absl::StatusCode code) {
  CheckEach(op, argument, problem, [](auto x) { return x != 0; }, code);
}

void CheckNonNegative(OpContext& op, int argument, const std::string& problem) {
  CheckEach(op, argument, problem, []<typename T>(T x) { return x >= T{}; });
}

void CheckWithin(OpContext& op, int argument, const std::string& problem, double lowest,
                 double highest) {
  CheckEach(op, argument, problem, [=](auto x) {
    return static_cast<double>(x) >= lowest && static_cast<double>(x) <= highest;
  });
}

void CheckFinite(OpContext& op, int argument, const std::string& problem) {
  CheckEach(op, argument, problem, [](auto x) { return std::isfinite(x); });
}

}  // namespace keen::ops
