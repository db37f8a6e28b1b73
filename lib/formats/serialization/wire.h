// Messages to and from bytes.
#ifndef KEEN_LIB_FORMATS_SERIALIZATION_WIRE_H_
#define KEEN_LIB_FORMATS_SERIALIZATION_WIRE_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/message_lite.h"

namespace keen {

// Replaces the contents of `message`. INVALID_ARGUMENT for null data with a length, damaged bytes,
// over 2 GB or over 100 levels of nesting.
absl::Status ParseInto(const void* data, size_t length, google::protobuf::MessageLite& message);

template <typename Message>
absl::StatusOr<Message> Parse(const void* data, size_t length) {
  Message message;
  if (absl::Status status = ParseInto(data, length, message); !status.ok()) return status;
  return message;
}

template <typename Message>
absl::StatusOr<Message> Parse(absl::string_view bytes) {
  return Parse<Message>(bytes.data(), bytes.size());
}

// Equal messages give equal bytes. INVALID_ARGUMENT for over 2 GB.
absl::StatusOr<std::string> Serialize(const google::protobuf::MessageLite& message);

}  // namespace keen

#endif  // KEEN_LIB_FORMATS_SERIALIZATION_WIRE_H_
