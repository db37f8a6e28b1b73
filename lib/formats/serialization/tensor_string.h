// A tensor as a string, with the bytes that TensorFlow's serialization ops give.
#ifndef KEEN_LIB_FORMATS_SERIALIZATION_TENSOR_STRING_H_
#define KEEN_LIB_FORMATS_SERIALIZATION_TENSOR_STRING_H_

#include <string>

#include "lib/formats/serialization/tensor_proto.h"
#include "lib/formats/serialization/varint.h"
#include "lib/formats/serialization/wire.h"

namespace keen {

// A TensorProto. Strings too are in its `tensor_content`, after all their lengths.
inline absl::StatusOr<std::string> SerializeTensor(const HostTensor& tensor) {
  KEEN_ASSIGN_OR_RETURN(proto::TensorProto message, ToProto(tensor));
  if (!message.string_val().empty()) {
    std::string& content = *message.mutable_tensor_content();
    for (const std::string& text : message.string_val()) AppendVarint(content, text.size());
    for (const std::string& text : message.string_val()) content += text;
    message.clear_string_val();
  }
  return Serialize(message);
}

}  // namespace keen

#endif  // KEEN_LIB_FORMATS_SERIALIZATION_TENSOR_STRING_H_
