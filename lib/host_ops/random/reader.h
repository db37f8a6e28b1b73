// Numbers from a stream, one after another, for host functions.
#ifndef KEEN_LIB_HOST_OPS_RANDOM_READER_H_
#define KEEN_LIB_HOST_OPS_RANDOM_READER_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <type_traits>

#include "lib/host_ops/random/philox.h"

namespace keen::random {

using HostStream = Stream<uint64_t>;

// In [0, 1). `next_word` is called once for a float, and twice for a double.
template <typename Float, typename NextWord>
Float UniformOfWords(NextWord next_word) {
  constexpr uint64_t kSteps = uint64_t{1} << (std::numeric_limits<Float>::digits - 1);
  uint64_t bits = next_word();
  if constexpr (std::is_same_v<Float, double>) bits = JoinWords<uint64_t>(next_word(), bits);
  return static_cast<Float>(bits % kSteps) / kSteps;
}

// Writes the sine, and after it the cosine.
inline void SinCos(float angle, float* sides) { sincosf(angle, sides, sides + 1); }
inline void SinCos(double angle, double* sides) { sincos(angle, sides, sides + 1); }

class Reader {
 public:
  explicit Reader(const HostStream& stream) : stream_(stream) {}

  uint64_t Word() {
    if (position_ % block_.size() == 0) DrawBlock();
    return block_[position_++ % block_.size()];
  }

  // In [0, limit), without bias. `Unsigned` has the width of one word or of two.
  template <typename Unsigned>
  Unsigned Below(Unsigned limit) {
    const Unsigned surplus = -limit % limit;
    while (true) {
      uint64_t bits = Word();
      if constexpr (sizeof(Unsigned) == 8) bits = JoinWords(bits, Word());
      if (bits >= surplus) return bits % limit;
    }
  }

  template <typename Float>
  Float Uniform() {
    return UniformOfWords<Float>([&] { return Word(); });
  }

  // Two independent values of mean 0 and variance 1, by Box and Muller's transform.
  template <typename Float>
  std::array<Float, 2> Normals() {
    const Float radius = std::sqrt(-2 * std::log(std::max<Float>(Uniform<Float>(), kLeastUniform)));
    const Float angle = 2 * std::numbers::pi * Uniform<Float>();
    std::array<Float, 2> sides;
    SinCos(angle, sides.data());
    return {sides[0] * radius, sides[1] * radius};
  }

 private:
  // Out of line, so that the rest is small enough to be inlined.
  [[gnu::noinline]] void DrawBlock() {
    [[clang::always_inline]] block_ = stream_.Skip(position_ / block_.size()).FirstBlock();
  }

  const HostStream stream_;
  Block<uint64_t> block_{};
  uint64_t position_ = 0;
};

}  // namespace keen::random

#endif  // KEEN_LIB_HOST_OPS_RANDOM_READER_H_
