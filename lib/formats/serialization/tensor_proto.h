// Tensors and shapes to and from their messages.
#ifndef KEEN_LIB_FORMATS_SERIALIZATION_TENSOR_PROTO_H_
#define KEEN_LIB_FORMATS_SERIALIZATION_TENSOR_PROTO_H_

#include "absl/status/statusor.h"
#include "lib/formats/protos/tensor.pb.h"
#include "lib/ops/attr_value.h"

namespace keen {

// A few bytes of message can stand for any number of equal elements, so there is a limit.
inline constexpr size_t kMaxDecodedBytes = size_t{1} << 31;

absl::StatusOr<PartialShape> FromProto(const proto::TensorShapeProto& message);
proto::TensorShapeProto ToProto(const PartialShape& shape);

// The checked type, without reading the elements.
absl::StatusOr<TensorType> DeclaredType(const proto::TensorProto& message);

// The memory that FromProto would need. RESOURCE_EXHAUSTED past kMaxDecodedBytes.
absl::StatusOr<size_t> DecodedSize(const proto::TensorProto& message);

// Resources and variants are UNIMPLEMENTED, both ways.
absl::StatusOr<HostTensor> FromProto(const proto::TensorProto& message);
absl::StatusOr<proto::TensorProto> ToProto(const HostTensor& tensor);

}  // namespace keen

#endif  // KEEN_LIB_FORMATS_SERIALIZATION_TENSOR_PROTO_H_
