#include "lib/compiler/stages/winograd_transforms.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "lib/support/widest_vectors.h"

namespace keen::compiler {
namespace {

constexpr int64_t kLanes = Winograd::kLanes;
using Floats [[gnu::vector_size(kLanes * sizeof(float))]] = float;
using Integers [[gnu::vector_size(kLanes * sizeof(float))]] = int32_t;

// A pixel is computed directly if all of it is smaller than this part of its tile's largest number.
constexpr float kLeastShare = 1.0F / 1024;

// Each has the three transforms in one dimension.
template <int kSide>
struct Transforms;

// At the points 0, 1, -1 and infinity.
template <>
struct Transforms<2> {
  [[gnu::always_inline]] static void Filter(const std::array<Floats, 3>& g,
                                            std::array<Floats, 4>& u) {
    u = {g[0], (g[0] + g[2] + g[1]) * 0.5F, (g[0] + g[2] - g[1]) * 0.5F, g[2]};
  }
  [[gnu::always_inline]] static void Input(const std::array<Floats, 4>& d,
                                           std::array<Floats, 4>& v) {
    v = {d[0] - d[2], d[2] + d[1], d[2] - d[1], d[3] - d[1]};
  }
  [[gnu::always_inline]] static void Output(const std::array<Floats, 4>& m,
                                            std::array<Floats, 2>& y) {
    y = {m[0] + m[1] + m[2], m[1] - m[2] + m[3]};
  }
};

// At 0, a, -a, b, -b and infinity. These points round less than the usual 1 and 2.
template <>
struct Transforms<4> {
  static constexpr float kA = 0.625F, kB = 1.5F;
  static constexpr float kAa = kA * kA, kBb = kB * kB;

  [[gnu::always_inline]] static void Filter(const std::array<Floats, 3>& g,
                                            std::array<Floats, 6>& u) {
    constexpr float kAtA = 1 / (2 * kAa * (kAa - kBb));
    constexpr float kAtB = 1 / (2 * kBb * (kBb - kAa));
    const Floats even_a = g[0] + kAa * g[2];
    const Floats even_b = g[0] + kBb * g[2];
    u = {g[0] * (1 / (kAa * kBb)),    (even_a + kA * g[1]) * kAtA, (even_a - kA * g[1]) * kAtA,
         (even_b + kB * g[1]) * kAtB, (even_b - kB * g[1]) * kAtB, g[2]};
  }
  [[gnu::always_inline]] static void Input(const std::array<Floats, 6>& d,
                                           std::array<Floats, 6>& v) {
    const Floats even_a = d[4] - kBb * d[2];
    const Floats odd_a = kA * (d[3] - kBb * d[1]);
    const Floats even_b = d[4] - kAa * d[2];
    const Floats odd_b = kB * (d[3] - kAa * d[1]);
    v = {kAa * kBb * d[0] - (kAa + kBb) * d[2] + d[4],
         even_a + odd_a,
         even_a - odd_a,
         even_b + odd_b,
         even_b - odd_b,
         kAa * kBb * d[1] - (kAa + kBb) * d[3] + d[5]};
  }
  [[gnu::always_inline]] static void Output(const std::array<Floats, 6>& m,
                                            std::array<Floats, 4>& y) {
    const Floats even_a = m[1] + m[2];
    const Floats odd_a = m[1] - m[2];
    const Floats even_b = m[3] + m[4];
    const Floats odd_b = m[3] - m[4];
    y = {m[0] + even_a + even_b, kA * odd_a + kB * odd_b, kAa * even_a + kBb * even_b,
         kAa * kA * odd_a + kBb * kB * odd_b + m[5]};
  }
};

// Applies a transform to the columns of a square, and then to the rows. `from(i, j)` gives the
// address of an element, and `to(i, j, value)` takes one of the result.
template <size_t kFrom, size_t kTo, typename From, typename To>
[[gnu::always_inline]] inline void TransformSquare(
    void (*transform)(const std::array<Floats, kFrom>&, std::array<Floats, kTo>&), From from,
    To to) {
  std::array<std::array<Floats, kFrom>, kTo> half;
  std::array<Floats, kFrom> in;
  std::array<Floats, kTo> out;
#pragma unroll
  for (int64_t j = 0; j < kFrom; ++j) {
#pragma unroll
    for (int64_t i = 0; i < kFrom; ++i) std::memcpy(&in[i], from(i, j), sizeof(Floats));
    transform(in, out);
#pragma unroll
    for (int64_t i = 0; i < kTo; ++i) half[i][j] = out[i];
  }
#pragma unroll
  for (int64_t i = 0; i < kTo; ++i) {
    transform(half[i], out);
#pragma unroll
    for (int64_t j = 0; j < kTo; ++j) to(i, j, out[j]);
  }
}

// Where a tile is.
struct Place {
  Place(const Winograd& w, int64_t tile)
      : line(tile / w.tiles_per_line()),
        image(line / CeilDiv(w.rows, w.side)),
        row(line % CeilDiv(w.rows, w.side) * w.side),
        column(tile % w.tiles_per_line() * w.side),
        block(line / w.block_lines),
        in_block(tile - block * w.block_tiles()) {}

  int64_t line, image, row, column, block, in_block;
};

// Null outside the image. `row` and `column` count from the first window's corner.
const float* PixelOf(const Winograd& w, const float* images, int64_t image, int64_t row,
                     int64_t column) {
  row -= w.top;
  column -= w.left;
  if (row < 0 || row >= w.height || column < 0 || column >= w.width) return nullptr;
  return images + image * w.image_stride + row * w.row_stride + column * w.channels;
}

// The last vector moves back to fit.
template <typename Body>
[[gnu::always_inline]] inline void ForEachVector(int64_t count, Body body) {
  for (int64_t first = 0; first < count; first += kLanes) body(std::min(first, count - kLanes));
}

template <int kSide>
[[gnu::always_inline]] inline void TransformFilter(const Winograd& w, int64_t channel,
                                                   const float* filter, float* transformed) {
  const int64_t plane = w.channels * w.padded_outputs();
  for (int64_t output = 0; output < w.padded_outputs(); output += kLanes) {
    std::array<Floats, 9> taps{};
    for (int64_t tap = 0; tap < 9 && output < w.outputs; ++tap)
      std::memcpy(&taps[tap], filter + (tap * w.channels + channel) * w.outputs + output,
                  std::min(kLanes, w.outputs - output) * sizeof(float));
    float* const first = transformed +
                         (output / w.panel_width * w.channels + channel) * w.panel_width +
                         output % w.panel_width;
    TransformSquare(
        Transforms<kSide>::Filter, [&](int64_t i, int64_t j) { return &taps[3 * i + j]; },
        [&](int64_t i, int64_t j, const Floats& value) {
          std::memcpy(first + (i * (kSide + 2) + j) * plane, &value, sizeof value);
        });
  }
}

template <int kSide>
[[gnu::always_inline]] inline void TransformInput(const Winograd& w, const Place& at,
                                                  const float* images, float* inputs) {
  static constexpr std::array<float, kLanes> kZeros{};
  const int64_t plane = w.Plane(w.channels);
  float* const first = inputs + at.block * w.positions() * plane + at.in_block * w.channels;
  const auto transform = [&](auto address) __attribute__((always_inline)) {
    ForEachVector(w.channels, [&](int64_t channel) __attribute__((always_inline)) {
      TransformSquare(
          Transforms<kSide>::Input, [&](int64_t i, int64_t j) { return address(i, j, channel); },
          [&](int64_t i, int64_t j, const Floats& value) {
            std::memcpy(first + (i * (kSide + 2) + j) * plane + channel, &value, sizeof value);
          });
    });
  };
  const float* const corner = PixelOf(w, images, at.image, at.row, at.column);
  if (corner != nullptr &&
      PixelOf(w, images, at.image, at.row + kSide + 1, at.column + kSide + 1) != nullptr) {
    return transform(
        [corner, down = w.row_stride, across = w.channels](int64_t i, int64_t j, int64_t channel) {
          return corner + i * down + j * across + channel;
        });
  }
  std::array<std::array<const float*, kSide + 2>, kSide + 2> pixels;
  for (int64_t i = 0; i < kSide + 2; ++i) {
    for (int64_t j = 0; j < kSide + 2; ++j)
      pixels[i][j] = PixelOf(w, images, at.image, at.row + i, at.column + j);
  }
  transform([&](int64_t i, int64_t j, int64_t channel) {
    return pixels[i][j] != nullptr ? pixels[i][j] + channel : kZeros.data();
  });
}

void ConvolvePixel(const Winograd& w, const float* images, int64_t image, int64_t row,
                   int64_t column, const float* filter, float* __restrict result) {
  std::fill_n(result, w.outputs, 0.0F);
  WithWidestVectors([&] {
    for (int64_t tap = 0; tap < 9; ++tap) {
      const float* const pixel = PixelOf(w, images, image, row + tap / 3, column + tap % 3);
      for (int64_t channel = 0; channel < w.channels; ++channel, filter += w.outputs) {
        const float x = pixel != nullptr ? pixel[channel] : 0;
        for (int64_t output = 0; output < w.outputs; ++output) result[output] += x * filter[output];
      }
    }
  });
}

// Returns a bit for each pixel of the tile that is not to be trusted.
template <int kSide>
[[gnu::always_inline]] inline uint32_t TransformOutput(const Winograd& w, const Place& at,
                                                       const float* products, float* result) {
  const int64_t plane = w.Plane(w.padded_outputs());
  const float* const first =
      products + at.block * w.positions() * plane + at.in_block * w.padded_outputs();
  float* const corner = result + (w.FirstPixel(at.line) + at.column) * w.outputs;
  const int64_t rows = w.rows - at.row;
  const int64_t columns = w.columns - at.column;
  // As integers, magnitudes keep their order and a NaN is the largest.
  std::array<Integers, size_t{kSide} * kSide> largest{};
  ForEachVector(w.outputs, [&, down = w.columns * w.outputs,
                            across = w.outputs](int64_t output) __attribute__((always_inline)) {
    TransformSquare(
        Transforms<kSide>::Output,
        [&](int64_t i, int64_t j) { return first + (i * (kSide + 2) + j) * plane + output; },
        [&](int64_t i, int64_t j, const Floats& value) {
          Integers& so_far = largest[i * kSide + j];
          so_far = __builtin_elementwise_max(
              so_far, reinterpret_cast<Integers>(value) & std::numeric_limits<int32_t>::max());
          if (i < rows && j < columns)
            std::memcpy(corner + i * down + j * across + output, &value, sizeof value);
        });
  });
  Integers of_tile{};
  for (const Integers& of_pixel : largest) of_tile = __builtin_elementwise_max(of_tile, of_pixel);
  const auto peak = std::bit_cast<float>(__builtin_reduce_max(of_tile));
  if (!(peak <= std::numeric_limits<float>::max())) return ~uint32_t{0};
  const auto least = std::bit_cast<int32_t>(peak * kLeastShare);
  Integers trusted{};
#pragma unroll
  for (int pixel = 0; pixel < kSide * kSide; ++pixel)
    trusted |= (largest[pixel] >= least) & (1 << pixel);
  return ~__builtin_reduce_or(trusted) & ((1U << kSide * kSide) - 1);
}

// Calls `body.operator()<side>()`, which is compiled for each level of CPU.
template <typename Body>
auto WithSide(int64_t side, Body body) {
  if (side == 2)
    return WithWidestVectors(
        [&]() __attribute__((always_inline)) { return body.template operator()<2>(); });
  return WithWidestVectors(
      [&]() __attribute__((always_inline)) { return body.template operator()<4>(); });
}

}  // namespace

void Winograd::TransformFilter(int64_t channel, const float* filter, float* transformed) const {
  WithSide(side, [&]<int kSide>() __attribute__((always_inline)) {
    compiler::TransformFilter<kSide>(*this, channel, filter, transformed);
  });
}

void Winograd::TransformInput(int64_t tile, const float* image, float* inputs) const {
  const Place at(*this, tile);
  WithSide(side, [&]<int kSide>() __attribute__((always_inline)) {
    compiler::TransformInput<kSide>(*this, at, image, inputs);
  });
}

void Winograd::TransformOutput(int64_t tile, const float* products, const float* image,
                               const float* filter, float* result) const {
  const Place at(*this, tile);
  const uint32_t spoilt = WithSide(side, [&]<int kSide>() __attribute__((always_inline)) {
    return compiler::TransformOutput<kSide>(*this, at, products, result);
  });
  for (int64_t pixel = 0; spoilt != 0 && pixel < side * side; ++pixel) {
    const int64_t row = at.row + pixel / side;
    const int64_t column = at.column + pixel % side;
    if ((spoilt >> pixel & 1) != 0 && row < rows && column < columns)
      ConvolvePixel(*this, image, at.image, row, column, filter,
                    result + ((at.image * rows + row) * columns + column) * outputs);
  }
}

}  // namespace keen::compiler
