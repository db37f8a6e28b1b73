// How the builder and the ops reject a call. Expand turns the exception into a status, so none
// leaves lib/ops.
#ifndef KEEN_LIB_OPS_BUILDER_REQUIRE_H_
#define KEEN_LIB_OPS_BUILDER_REQUIRE_H_

#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "lib/support/status.h"
#include "lib/support/tensor_type.h"

namespace keen::ops {

struct Failure {
  absl::Status status;
};

// Parts of a message may be dtypes, shapes and tensor types, besides what absl::StrCat takes.
template <typename... Parts>
[[noreturn, gnu::cold]] void Fail(absl::StatusCode code, const Parts&... parts) {
  const auto printable = []<typename Part>(const Part& part) -> decltype(auto) {
    if constexpr (std::is_same_v<Part, DType>) {
      return Name(part);
    } else if constexpr (requires { keen::ToString(part); }) {
      return keen::ToString(part);
    } else {
      return part;
    }
  };
  throw Failure{Error(code, printable(parts)...)};
}

// INVALID_ARGUMENT unless `condition` holds.
template <typename... Parts>
void Require(bool condition, const Parts&... parts) {
  if (!condition) Fail(absl::StatusCode::kInvalidArgument, parts...);
}

inline void RequireOk(const absl::Status& status) {
  if (!status.ok()) throw Failure{status};
}

template <typename T>
T Unwrap(absl::StatusOr<T> result) {
  RequireOk(result.status());
  return *std::move(result);
}

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_REQUIRE_H_
