// Messages in TF_Buffers.
#ifndef KEEN_LIB_C_API_MESSAGES_H_
#define KEEN_LIB_C_API_MESSAGES_H_

#include <memory>

#include "lib/c_api/boundary.h"
#include "lib/formats/serialization/wire.h"

namespace keen::c_api {

template <typename Message>
absl::StatusOr<Message> ReadMessage(const TF_Buffer* buffer) {
  KEEN_REQUIRE_NON_NULL(buffer);
  return Parse<Message>(buffer->data, buffer->length);
}

// The buffer must be empty.
inline absl::Status WriteMessage(const google::protobuf::MessageLite& message, TF_Buffer* buffer) {
  KEEN_REQUIRE_NON_NULL(buffer);
  if (buffer->data != nullptr) return InvalidArgument("the buffer for the result is not empty");
  KEEN_ASSIGN_OR_RETURN(const std::string bytes, Serialize(message));
  FillBuffer(*buffer, bytes);
  return absl::OkStatus();
}

inline absl::StatusOr<TF_Buffer*> NewBuffer(const google::protobuf::MessageLite& message) {
  auto buffer = std::make_unique<TF_Buffer>();
  KEEN_RETURN_IF_ERROR(WriteMessage(message, buffer.get()));
  return buffer.release();
}

}  // namespace keen::c_api

#endif  // KEEN_LIB_C_API_MESSAGES_H_
