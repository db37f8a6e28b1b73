#include "lib/c_api/boundary.h"
#include "lib/distributed/collectives/collective_ops.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace keen;
using namespace keen::c_api;

void TFE_AbortCollectiveOps(TFE_Context* context, TF_Status* status) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(status);
    AbortCollectives(*Unwrap(context),
                     WithContext("collectives were aborted",
                                 status->code == TF_OK ? absl::AbortedError("no reason given")
                                                       : ToStatus(*status)));
    return absl::OkStatus();
  });
}
