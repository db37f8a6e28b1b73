// Numbers from their decimal text.
#ifndef KEEN_LIB_HOST_OPS_STRINGS_NUMBERS_H_
#define KEEN_LIB_HOST_OPS_STRINGS_NUMBERS_H_

#include "absl/strings/numbers.h"
#include "lib/support/host_tensor.h"

namespace keen::host_ops {

// Sets an element of a tensor whose floats or integers have 32 or 64 bits, if `text` spells one.
inline bool ParseNumber(absl::string_view text, const HostTensor& numbers, int64_t index) {
  const DType dtype = numbers.type.dtype;
  return dtype == DType::kF32   ? absl::SimpleAtof(text, numbers.data<float>() + index)
         : dtype == DType::kF64 ? absl::SimpleAtod(text, numbers.data<double>() + index)
         : dtype == DType::kI32 ? absl::SimpleAtoi(text, numbers.data<int32_t>() + index)
         : dtype == DType::kI64 ? absl::SimpleAtoi(text, numbers.data<int64_t>() + index)
         : dtype == DType::kU32 ? absl::SimpleAtoi(text, numbers.data<uint32_t>() + index)
                                : absl::SimpleAtoi(text, numbers.data<uint64_t>() + index);
}

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_STRINGS_NUMBERS_H_
