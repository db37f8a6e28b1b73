// Op signatures to and from their messages.
#ifndef KEEN_LIB_FORMATS_SERIALIZATION_OP_DEF_PROTO_H_
#define KEEN_LIB_FORMATS_SERIALIZATION_OP_DEF_PROTO_H_

#include "absl/status/statusor.h"
#include "lib/formats/protos/op_def.pb.h"
#include "lib/ops/op_def.h"

namespace keen {

// A signature that is safe to Bind, with no way to run. INVALID_ARGUMENT if names repeat, or an
// argument names an attribute that is absent or of the wrong kind.
absl::StatusOr<OpDef> FromProto(const proto::OpDef& message);

absl::StatusOr<proto::OpDef> ToProto(const OpDef& op);

}  // namespace keen

#endif  // KEEN_LIB_FORMATS_SERIALIZATION_OP_DEF_PROTO_H_
