// Flags as the bits of a word, so that a loop can visit those that are set without testing each.
#ifndef KEEN_LIB_HOST_OPS_DATA_FLAG_BITS_H_
#define KEEN_LIB_HOST_OPS_DATA_FLAG_BITS_H_

#include <emmintrin.h>

#include <cstdint>

namespace keen::host_ops {

inline constexpr int64_t kFlagsPerWord = 64;

// Bit i says whether flag i is not zero. Reads no more than `count` flags, nor than fill a word.
inline uint64_t FlagBits(const uint8_t* flags, int64_t count) {
  uint64_t bits = 0;
  if (count < kFlagsPerWord) {
    for (int i = 0; i < count; ++i) bits |= uint64_t{flags[i] != 0} << i;
    return bits;
  }
  for (int i = 0; i < kFlagsPerWord; i += sizeof(__m128i)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(flags + i));
    bits |= static_cast<uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, __m128i{}))) << i;
  }
  return ~bits;
}

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_DATA_FLAG_BITS_H_
