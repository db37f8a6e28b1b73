// The options of the contexts that a server makes for its clients.
#ifndef KEEN_LIB_C_API_CONTEXT_OPTIONS_H_
#define KEEN_LIB_C_API_CONTEXT_OPTIONS_H_

#include "lib/protos/config.pb.h"
#include "lib/runtime/context.h"

namespace keen::c_api {

// Looks for GPUs.
absl::StatusOr<ContextOptions> OptionsFromConfig(const proto::ConfigProto& config);

}  // namespace keen::c_api

#endif  // KEEN_LIB_C_API_CONTEXT_OPTIONS_H_
