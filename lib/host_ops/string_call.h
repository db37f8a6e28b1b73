// The inputs and results of host functions that are strings.
#ifndef KEEN_LIB_HOST_OPS_STRING_CALL_H_
#define KEEN_LIB_HOST_OPS_STRING_CALL_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "lib/host_ops/checked_call.h"
#include "lib/support/string_elements.h"

namespace keen::host_ops {

// The value of an input that must be a scalar.
inline std::string StringInput(const HostCall& call, int position) {
  return std::string(StringAt(Input(call, position, 0, 0), 0));
}

// `element` gives each string from its row-major index.
inline void ReturnStrings(HostCall& call, DimSpan shape,
                          absl::FunctionRef<std::string(int64_t)> element) {
  const HostTensor result = Allocate(DType::kString, shape);
  for (int64_t i = 0, count = ElementCount(shape); i < count; ++i) SetString(result, i, element(i));
  call.Return(result);
}

inline void ReturnString(HostCall& call, std::string text) {
  ReturnStrings(call, {}, [&](int64_t) { return std::move(text); });
}

// Returns `function` of each string of input 0.
inline void MapStrings(HostCall& call, absl::FunctionRef<std::string(absl::string_view)> function) {
  const HostTensor input = Input(call, 0);
  ReturnStrings(call, input.type.shape, [&](int64_t i) { return function(StringAt(input, i)); });
}

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_STRING_CALL_H_
