#include "lib/support/crc32c.h"

#include <nmmintrin.h>

#include <cstring>

namespace keen {
namespace {

// Leaves fewer than eight bytes.
[[gnu::target("sse4.2")]] uint32_t TakeWords(absl::string_view& bytes, uint32_t crc) {
  for (uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    crc = static_cast<uint32_t>(_mm_crc32_u64(crc, word));
  }
  return crc;
}

}  // namespace

uint32_t Crc32c(absl::string_view bytes, uint32_t crc) {
  constexpr uint32_t kPolynomial = 0x82f63b78;
  crc = ~crc;
  if (__builtin_cpu_supports("sse4.2")) crc = TakeWords(bytes, crc);
  for (const uint8_t byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (crc & 1) * kPolynomial;
  }
  return ~crc;
}

}  // namespace keen
