// Numbers in seven-bit groups, lowest first, as protobuf and checkpoints have them.
#ifndef KEEN_LIB_FORMATS_SERIALIZATION_VARINT_H_
#define KEEN_LIB_FORMATS_SERIALIZATION_VARINT_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace keen {

inline void AppendVarint(std::string& bytes, uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value);
}

inline bool TakeVarint(absl::string_view& bytes, uint64_t& value) {
  value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

}  // namespace keen

#endif  // KEEN_LIB_FORMATS_SERIALIZATION_VARINT_H_
