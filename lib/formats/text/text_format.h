// Messages from protobuf's text format: models, graphs, ServerDefs and ApiDefs.
#ifndef KEEN_LIB_FORMATS_TEXT_TEXT_FORMAT_H_
#define KEEN_LIB_FORMATS_TEXT_TEXT_FORMAT_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/message_lite.h"

namespace keen {

// Replaces the contents of `message`. Fields that Keen does not declare are left out, except in the
// few messages of which it declares all, where they are mistakes. INVALID_ARGUMENT, with the line,
// for those, for bad syntax, for over 2 GB and for over 100 levels of nesting.
absl::Status ParseTextInto(absl::string_view text, google::protobuf::MessageLite& message);

template <typename Message>
absl::StatusOr<Message> ParseText(absl::string_view text) {
  Message message;
  if (absl::Status status = ParseTextInto(text, message); !status.ok()) return status;
  return message;
}

}  // namespace keen

#endif  // KEEN_LIB_FORMATS_TEXT_TEXT_FORMAT_H_
