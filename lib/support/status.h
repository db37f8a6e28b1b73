// Shorthands for making and propagating absl::Status.
#ifndef KEEN_LIB_SUPPORT_STATUS_H_
#define KEEN_LIB_SUPPORT_STATUS_H_

#include <exception>
#include <new>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace keen {

template <typename... Parts>
absl::Status Error(absl::StatusCode code, const Parts&... parts) {
  return absl::Status(code, absl::StrCat(parts...));
}

template <typename... Parts>
absl::Status InvalidArgument(const Parts&... parts) {
  return Error(absl::StatusCode::kInvalidArgument, parts...);
}

// The same status with "<context>: " before its message.
inline absl::Status WithContext(absl::string_view context, const absl::Status& status) {
  return status.ok() ? status : Error(status.code(), context, ": ", status.message());
}

// Runs `body`, which returns a status, and turns an exception into one too.
template <typename Body>
absl::Status CatchExceptions(Body body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    // Without a message, which would need memory.
    return absl::ResourceExhaustedError("");
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace keen

#define KEEN_RETURN_IF_ERROR(...)                                                 \
  do {                                                                            \
    if (absl::Status keen_status = (__VA_ARGS__); !keen_status.ok()) [[unlikely]] \
      return keen_status;                                                         \
  } while (false)

#define KEEN_CONCAT_INNER(a, b) a##b
#define KEEN_CONCAT(a, b) KEEN_CONCAT_INNER(a, b)
// `target` may be a declaration, so it cannot be put in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define KEEN_ASSIGN_OR_RETURN(target, ...)                    \
  auto KEEN_CONCAT(keen_result_, __LINE__) = (__VA_ARGS__);   \
  if (!KEEN_CONCAT(keen_result_, __LINE__).ok()) [[unlikely]] \
    return KEEN_CONCAT(keen_result_, __LINE__).status();      \
  target = *std::move(KEEN_CONCAT(keen_result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif  // KEEN_LIB_SUPPORT_STATUS_H_
