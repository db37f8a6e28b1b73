#include "lib/formats/serialization/wire.h"

#include <limits>

#include "absl/strings/strip.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "lib/support/status.h"

namespace keen {
namespace {

constexpr size_t kMaxMessageBytes = std::numeric_limits<int>::max();

std::string KindOf(const google::protobuf::MessageLite& message) {
  return std::string(absl::StripPrefix(message.GetTypeName(), "keen.proto."));
}

}  // namespace

absl::Status ParseInto(const void* data, size_t length, google::protobuf::MessageLite& message) {
  if (data == nullptr && length != 0) return InvalidArgument("the ", KindOf(message), " is null");
  if (length <= kMaxMessageBytes && message.ParseFromArray(data, static_cast<int>(length))) {
    return absl::OkStatus();
  }
  return InvalidArgument("the ", length, " bytes are not a valid ", KindOf(message));
}

absl::StatusOr<std::string> Serialize(const google::protobuf::MessageLite& message) {
  const size_t size = message.ByteSizeLong();
  if (size > kMaxMessageBytes) {
    return InvalidArgument("the ", KindOf(message), " takes ", size, " bytes; the limit is 2 GB");
  }
  std::string bytes(size, '\0');
  {
    google::protobuf::io::ArrayOutputStream array(bytes.data(), static_cast<int>(size));
    google::protobuf::io::CodedOutputStream stream(&array);
    stream.SetSerializationDeterministic(true);
    message.SerializeWithCachedSizes(&stream);
  }
  return bytes;
}

}  // namespace keen
