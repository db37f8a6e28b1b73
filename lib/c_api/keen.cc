// What Keen says about itself: its version, its counters and its options.
#include "keen/options.h"
#include "keen/statistics.h"
#include "lib/c_api/boundary.h"
#include "lib/support/options.h"
#include "lib/support/statistics.h"

// Clients parse this as the release of TensorFlow whose API they may use.
const char* TF_Version() { return "2.19.1-keen-" KEEN_VERSION; }

int64_t KEEN_GetCounter(KEEN_Counter counter) {
  const int raw = keen::c_api::RawValue(counter);
  return raw >= 0 && raw < keen::kCounterCount ? keen::ReadCounter(counter) : -1;
}

void KEEN_SetOption(const char* name, const char* value, TF_Status* status) {
  keen::c_api::Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(name);
    return keen::SetOption(name, value != nullptr ? value : "");
  });
}
