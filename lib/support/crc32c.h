// CRC-32C, as TensorFlow's files have it.
#ifndef KEEN_LIB_SUPPORT_CRC32C_H_
#define KEEN_LIB_SUPPORT_CRC32C_H_

#include <bit>
#include <cstdint>

#include "absl/strings/string_view.h"

namespace keen {

// Goes on from `crc`, the result for the bytes before these.
uint32_t Crc32c(absl::string_view bytes, uint32_t crc = 0);

// What is stored, so that the checksum of data which holds checksums is still a good one.
inline uint32_t Masked(uint32_t crc) { return std::rotr(crc, 15) + 0xa282ead8; }

template <typename T>
absl::string_view BytesOf(const T& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_CRC32C_H_
