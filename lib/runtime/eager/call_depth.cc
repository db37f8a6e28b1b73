#include "lib/runtime/eager/call_depth.h"

#include "lib/runtime/eager/call.h"
#include "lib/support/system_limits.h"

namespace keen {
namespace {

// A flush at the innermost call may run the compiler. Shallow calls are not held to it, so that a
// small stack serves as well as it does for plain ops.
constexpr size_t kStackReserveBytes = size_t{512} << 10;
constexpr int kShallowDepth = 16;

}  // namespace

absl::Status CheckCallDepth(int depth) {
  if (depth >= kMaxCallDepth) {
    return Error(absl::StatusCode::kResourceExhausted, "calls are nested ", depth,
                 " deep, which is the limit");
  }
  if (depth <= kShallowDepth || FreeStackBytes() >= kStackReserveBytes) return absl::OkStatus();
  return Error(absl::StatusCode::kResourceExhausted, "calls are nested ", depth,
               " deep, which is all that the thread's stack holds");
}

}  // namespace keen
