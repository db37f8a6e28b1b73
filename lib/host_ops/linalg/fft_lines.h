// Several sequences side by side in vectors, and how they get there from a tensor and back.
#ifndef KEEN_LIB_HOST_OPS_LINALG_FFT_LINES_H_
#define KEEN_LIB_HOST_OPS_LINALG_FFT_LINES_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "lib/support/widest_vectors.h"

namespace keen::host_ops {

// Each lane belongs to another sequence, so no transform needs a shuffle.
template <typename T>
using Lanes [[gnu::vector_size(32)]] = T;

// `V` is a float type, or Lanes of one.
template <typename V>
struct Phasor {
  Phasor operator+(const Phasor& other) const { return {re + other.re, im + other.im}; }
  Phasor operator-(const Phasor& other) const { return {re - other.re, im - other.im}; }
  template <typename T>
  Phasor operator*(const Phasor<T>& other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
  template <typename T>
  Phasor Scaled(T factor) const {
    return {re * factor, im * factor};
  }
  Phasor Conj() const { return {re, -im}; }
  Phasor TimesMinusI() const { return {im, -re}; }

  V re;
  V im;
};

// A tensor as [lines / inner, length, inner, parts]. A line runs along the second axis.
template <typename T>
struct LineLayout {
  T* data;
  int64_t lines;
  int64_t length;
  int64_t inner;
  int64_t parts;  // 2 if it is complex, else 1
};

// Neighbouring lines, one in each lane of `V`. In an array of Phasors, the numbers of a line are in
// their own order, so two real numbers share one Phasor.
template <typename T, typename V>
class Lines {
 public:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): `V` may be `T` itself.
  static constexpr int kCount = sizeof(V) / sizeof(T);

  Lines(const LineLayout<T>& layout, int64_t first)
      : numbers_(layout.length * layout.parts),
        parts_(layout.parts),
        stride_(layout.inner * layout.parts),
        used_lanes_(std::min<int64_t>(kCount, layout.lines - first)),
        are_complex_columns_(parts_ == 2 && first % layout.inner + kCount <= layout.inner) {
    for (int lane = 0; lane < kCount; ++lane) {
      const int64_t line = std::min(first + lane, layout.lines - 1);
      starts_[lane] = layout.data + line / layout.inner * layout.length * stride_ +
                      line % layout.inner * parts_;
    }
  }

  // Lanes past the last line repeat it.
  void Load(Phasor<V>* to) const { Move</*kLoads=*/true>(reinterpret_cast<T*>(to)); }
  void Store(Phasor<V>* from) const { Move</*kLoads=*/false>(reinterpret_cast<T*>(from)); }

 private:
  using Pair = std::array<V, 2>;
  using Square = std::array<V, kCount>;
  static constexpr auto kLanes = std::make_index_sequence<kCount>();

  template <size_t... kLane>
  [[gnu::always_inline]] static Pair Zip(const V& a, const V& b, std::index_sequence<kLane...>) {
    return {__builtin_shufflevector(a, b, (kLane / 2 + kLane % 2 * kCount)...),
            __builtin_shufflevector(a, b, (kCount / 2 + kLane / 2 + kLane % 2 * kCount)...)};
  }
  template <size_t... kLane>
  [[gnu::always_inline]] static Pair Unzip(const V& a, const V& b, std::index_sequence<kLane...>) {
    return {__builtin_shufflevector(a, b, (2 * kLane)...),
            __builtin_shufflevector(a, b, (2 * kLane + 1)...)};
  }
  [[gnu::always_inline]] static void Transpose(Square& square) {
#pragma unroll
    for (int done = 1; done < kCount; done *= 2) {
      const Square before = square;
#pragma unroll
      for (int i = 0; i < kCount / 2; ++i) {
        const Pair pair = Zip(before[i], before[i + kCount / 2], kLanes);
        square[2 * i] = pair[0];
        square[2 * i + 1] = pair[1];
      }
    }
  }

  template <bool kLoads>
  void Move(T* vectors) const {
    int64_t done = 0;
    if constexpr (kCount > 1) {
      if (are_complex_columns_) return MoveColumns<kLoads>(vectors);
      if (stride_ == parts_) done = MoveSquares<kLoads>(vectors);
    } else if (stride_ == parts_) {
      std::copy_n(kLoads ? starts_[0] : vectors, numbers_, kLoads ? vectors : starts_[0]);
      return;
    }
    for (int64_t i = done; i < numbers_; ++i) {
      const int64_t place = parts_ == 2 ? (i >> 1) * stride_ + (i & 1) : i * stride_;
      if constexpr (kLoads) {
        for (int lane = 0; lane < kCount; ++lane) vectors[i * kCount + lane] = starts_[lane][place];
      } else {
        for (int lane = 0; lane < used_lanes_; ++lane)
          starts_[lane][place] = vectors[i * kCount + lane];
      }
    }
  }

  template <bool kLoads>
  void MoveColumns(T* vectors) const {
    WithWidestVectors([vectors, start = starts_[0], stride = stride_, length = numbers_ / 2] {
      for (int64_t i = 0; i < length; ++i) {
        T* const in_vectors = vectors + i * 2 * kCount;
        T* const in_tensor = start + i * stride;
        Pair pair;
        std::memcpy(&pair, kLoads ? in_tensor : in_vectors, sizeof pair);
        pair = kLoads ? Unzip(pair[0], pair[1], kLanes) : Zip(pair[0], pair[1], kLanes);
        std::memcpy(kLoads ? in_vectors : in_tensor, &pair, sizeof pair);
      }
    });
  }

  // For contiguous lines. Returns how many of the numbers of each it has moved.
  template <bool kLoads>
  int64_t MoveSquares(T* vectors) const {
    const int64_t count = numbers_ / kCount * kCount;
    WithWidestVectors([vectors, count, starts = starts_, used_lanes = used_lanes_] {
      for (int64_t first = 0; first < count; first += kCount) {
        Square square;
#pragma unroll
        for (int i = 0; i < kCount; ++i)
          std::memcpy(&square[i], kLoads ? starts[i] + first : vectors + (first + i) * kCount,
                      sizeof(V));
        Transpose(square);
#pragma unroll
        for (int i = 0; i < kCount; ++i) {
          if (kLoads || i < used_lanes)
            std::memcpy(kLoads ? vectors + (first + i) * kCount : starts[i] + first, &square[i],
                        sizeof(V));
        }
      }
    });
    return count;
  }

  std::array<T*, kCount> starts_;
  int64_t numbers_;  // of one line
  int64_t parts_;
  int64_t stride_;
  int64_t used_lanes_;
  bool are_complex_columns_;  // each next to the one before
};

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_FFT_LINES_H_
