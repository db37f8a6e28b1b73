// The Philox-4x32-10 generator (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3").
//
// `U64` is uint64_t, to compute numbers, or a builder Value of u64, to build a program that does.
#ifndef KEEN_LIB_HOST_OPS_RANDOM_PHILOX_H_
#define KEEN_LIB_HOST_OPS_RANDOM_PHILOX_H_

#include <array>
#include <cstdint>

namespace keen::random {

// The value of the input `alg` that asks for it, and the one that leaves the choice to the device.
inline constexpr int kPhiloxAlgorithm = 1;
inline constexpr int kAnyAlgorithm = 3;

// Four words of 32 bits, each in the low half of a U64.
template <typename U64>
using Block = std::array<U64, 4>;

template <typename U64>
U64 LowWord(U64 bits) {
  return bits & 0xffffffffU;
}

template <typename U64>
U64 JoinWords(U64 low, U64 high) {
  return low | (high << 32);
}

// A key and a counter of 128 bits. Any block can be computed without those before it.
template <typename U64>
struct Stream {
  // `blocks` is below 2^63.
  Stream Skip(U64 blocks) const {
    const U64 sum = low + blocks;
    return {key, sum, high + ((low & ~sum) >> 63)};
  }

  Block<U64> FirstBlock() const {
    Block<U64> words = {LowWord(low), low >> 32, LowWord(high), high >> 32};
    for (uint32_t round = 0; round < 10; ++round) {
      const U64 a = words[0] * 0xd2511f53U;
      const U64 b = words[2] * 0xcd9e8d57U;
      words = {(b >> 32) ^ words[1] ^ LowWord<U64>(key + uint32_t{round * 0x9e3779b9U}), LowWord(b),
               (a >> 32) ^ words[3] ^ LowWord<U64>((key >> 32) + uint32_t{round * 0xbb67ae85U}),
               LowWord(a)};
    }
    return words;
  }

  U64 key;
  U64 low;
  U64 high;
};

// The stream of a stateless op's two seeds, which are scrambled so that near ones do not overlap.
template <typename U64>
Stream<U64> StreamOfSeeds(U64 first, U64 second) {
  const U64 zero = first & 0U;
  const U64 fixed_key = JoinWords<U64>(zero + 0x3ec8f720U, zero + 0x02461e29U);
  const Block<U64> words = Stream<U64>{fixed_key, first, second}.FirstBlock();
  return {JoinWords(words[0], words[1]), zero, JoinWords(words[2], words[3])};
}

// Box and Muller's transform takes the logarithm of no less.
inline constexpr double kLeastUniform = 1e-7;

}  // namespace keen::random

#endif  // KEEN_LIB_HOST_OPS_RANDOM_PHILOX_H_
