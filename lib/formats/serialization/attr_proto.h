// Attribute values to and from their messages.
#ifndef KEEN_LIB_FORMATS_SERIALIZATION_ATTR_PROTO_H_
#define KEEN_LIB_FORMATS_SERIALIZATION_ATTR_PROTO_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "lib/formats/protos/attr_value.pb.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/ops/op_def.h"

namespace keen {

using AttrMap = google::protobuf::Map<std::string, proto::AttrValue>;

// A message with no value is an empty list. A placeholder, at any depth, is FAILED_PRECONDITION:
// substitute it first. No other fault has that code.
absl::StatusOr<AttrValue> FromProto(const proto::AttrValue& message);
// The attributes come sorted by name.
absl::StatusOr<NamedAttrs> FromProto(const proto::NameAttrList& message);

// INVALID_ARGUMENT for a value that is unset or malformed.
absl::StatusOr<proto::AttrValue> ToProto(const AttrValue& value);
absl::StatusOr<proto::NameAttrList> ToProto(const NamedAttrs& function);

// The attributes that `op` has, in its order; unset where `attrs` lacks one.
absl::StatusOr<AttrValues> FromProto(const OpDef& op, const AttrMap& attrs);
// Those of `values` that are set.
absl::StatusOr<AttrMap> ToProto(const OpDef& op, const AttrValues& values);

// Nothing for an empty list, which has no kind.
std::optional<AttrType> TypeOf(const proto::AttrValue& message);

}  // namespace keen

#endif  // KEEN_LIB_FORMATS_SERIALIZATION_ATTR_PROTO_H_
