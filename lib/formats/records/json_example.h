// A tf.train.Example from the JSON form that protobuf defines.
#ifndef KEEN_LIB_FORMATS_RECORDS_JSON_EXAMPLE_H_
#define KEEN_LIB_FORMATS_RECORDS_JSON_EXAMPLE_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keen::records {

// The serialized message, with its features in the order of their keys. INVALID_ARGUMENT for an
// unknown field, a value that does not fit, or JSON that is deeper than an example's.
absl::StatusOr<std::string> ExampleFromJson(absl::string_view json);

}  // namespace keen::records

#endif  // KEEN_LIB_FORMATS_RECORDS_JSON_EXAMPLE_H_
