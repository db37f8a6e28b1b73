// ServerDefs in protobuf's text format, which its lite runtime cannot read.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_SERVER_DEF_TEXT_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_SERVER_DEF_TEXT_H_

#include "absl/status/statusor.h"
#include "lib/formats/protos/config.pb.h"

namespace keen::cluster {

// Fields that Keen does not read are left out, inside the config. Others are INVALID_ARGUMENT.
absl::StatusOr<proto::ServerDef> ParseServerDefText(absl::string_view text);

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_SERVER_DEF_TEXT_H_
