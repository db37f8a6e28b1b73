// The values and the errors of functions that give a HostTensor.
#ifndef KEEN_UNITTESTS_COMMON_HOST_TENSORS_H_
#define KEEN_UNITTESTS_COMMON_HOST_TENSORS_H_

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "lib/support/host_tensor.h"

namespace keen {

using enum DType;
using testing::ElementsAre;
using testing::IsEmpty;

inline std::vector<double> NumbersOf(const absl::StatusOr<HostTensor>& tensor) {
  EXPECT_TRUE(tensor.ok()) << tensor.status();
  std::vector<double> numbers(tensor.ok() ? tensor->type.element_count() : 0);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = tensor->At<double>(i);
  return numbers;
}

template <typename T>
std::string ErrorOf(const absl::StatusOr<T>& result) {
  return std::string(result.status().message());
}

}  // namespace keen

#endif  // KEEN_UNITTESTS_COMMON_HOST_TENSORS_H_
