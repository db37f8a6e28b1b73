#include "lib/compiler/stages/quantize.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "lib/compiler/interpreter/strided_copy.h"
#include "lib/ir/interpreter/elementwise.h"
#include "lib/support/widest_vectors.h"

namespace keen::compiler {
namespace {

constexpr int64_t kStrip = WeightMatrix::kStrip;
constexpr int32_t kMagnitude = std::numeric_limits<int32_t>::max();
using Row = std::array<float, kStrip>;

// Adding 1.5 * 2^23 leaves the nearest integer in the low bits, whatever the number is.
[[gnu::always_inline]] inline int32_t Nearest(float value) {
  constexpr float kShift = 12582912;
  return static_cast<int32_t>(std::bit_cast<uint32_t>(value + kShift) -
                              std::bit_cast<uint32_t>(kShift));
}

// The reciprocal of a scale that is this small would overflow, or be flushed.
float ScaleFor(float span, float steps) {
  constexpr float kLeast = 1e-36F;
  return std::isfinite(span) ? std::max(span / steps, kLeast)
                             : std::numeric_limits<float>::quiet_NaN();
}

class StripReader {
 public:
  StripReader(const WeightMatrix& weights, int64_t strip, const void* matrix)
      : first(strip * kStrip),
        count(std::min(kStrip, weights.columns - first)),
        weights_(weights),
        matrix_(static_cast<const char*>(matrix)) {}

  // Elements past `count` are zero.
  template <typename T>
  std::array<T, kStrip> Read(int64_t step, DType dtype) const {
    const auto width = static_cast<int64_t>(ByteWidth(weights_.dtype));
    Row gathered{};
    CopyBox({1, 1, 1, count}, width,
            {matrix_ + (step * weights_.depth_stride + first * weights_.column_stride) * width,
             {0, 0, 0, weights_.column_stride}},
            {reinterpret_cast<char*>(gathered.data()), {0, 0, 0, 1}});
    std::array<T, kStrip> row;
    if (dtype == weights_.dtype) {
      std::memcpy(row.data(), gathered.data(), sizeof row);
    } else {
      interpreter::FindElementLoop(Opcode::kConvert, weights_.dtype, dtype)(
          kStrip, gathered.data(), nullptr, nullptr, row.data());
    }
    return row;
  }

  Row Scales() const {
    Row scales;
    scales.fill(1);
    if (weights_.dtype == DType::kI8) return scales;
    std::array<int32_t, kStrip> largest{};
    for (int64_t step = 0; step < weights_.depth; ++step) {
      const Row row = Read<float>(step, DType::kF32);
      for (int64_t i = 0; i < kStrip; ++i)
        largest[i] = std::max(largest[i], std::bit_cast<int32_t>(row[i]) & kMagnitude);
    }
    for (int64_t i = 0; i < kStrip; ++i)
      scales[i] = ScaleFor(std::bit_cast<float>(largest[i]), 127);
    return scales;
  }

  std::array<int8_t, kStrip> Bytes(int64_t step, const Row& scales) const {
    const Row row = Read<float>(step, DType::kF32);
    std::array<int8_t, kStrip> bytes;
    for (int64_t i = 0; i < kStrip; ++i)
      bytes[i] = static_cast<int8_t>(Nearest(row[i] / scales[i]));
    return bytes;
  }

  // `read(step)` gives the parts of the words, lowest first.
  template <typename Part, typename Read>
  void Interleave(uint32_t* words, Read read) const {
    constexpr int64_t kParts = sizeof(uint32_t) / sizeof(Part);
    for (int64_t word = 0; word < weights_.depth / kParts; ++word) {
      std::array<uint32_t, kStrip> row{};
      for (int64_t part = 0; part < kParts; ++part) {
        const auto parts = read(word * kParts + part);
        for (int64_t i = 0; i < kStrip; ++i)
          row[i] |= uint32_t{static_cast<Part>(parts[i])} << (8 * sizeof(Part) * part);
      }
      std::copy_n(row.begin(), count, words + word * weights_.columns + first);
    }
  }

  const int64_t first;
  const int64_t count;

 private:
  const WeightMatrix& weights_;
  const char* const matrix_;
};

}  // namespace

// As integers, the bits of positive floats are in order, and as unsigned ones those of negative
// floats are. A NaN comes after an infinity.
ValueRange ValueRange::Of(const float* values, int64_t count) {
  return WithWidestVectors([=] {
    int32_t positive = 0;
    uint32_t negative = 0;
    for (int64_t i = 0; i < count; ++i) {
      positive = std::max(positive, std::bit_cast<int32_t>(values[i]));
      negative = std::max(negative, std::bit_cast<uint32_t>(values[i]));
    }
    return ValueRange{negative > kMagnitude ? std::bit_cast<float>(negative) : 0,
                      std::bit_cast<float>(positive)};
  });
}

void ValueRange::Add(const ValueRange& other) {
  if (std::isnan(other.least) || other.least < least) least = other.least;
  if (std::isnan(other.greatest) || other.greatest > greatest) greatest = other.greatest;
}

RowFactors ValueRange::Factors() const {
  const float scale = ScaleFor(greatest / 2 - least / 2, 127.5F);
  return {scale, std::clamp(Nearest(-least / scale), 0, 255)};
}

void Quantize(const float* values, int64_t count, RowFactors factors, uint8_t* bytes) {
  WithWidestVectors([=] {
    const float* __restrict from = values;
    uint8_t* __restrict to = bytes;
    const float inverse = 1 / factors.scale;
    const int32_t zero = factors.zero;
    for (int64_t i = 0, end = count; i < end; ++i)
      to[i] =
          static_cast<uint8_t>(std::clamp(Nearest(from[i] * inverse), -zero, 255 - zero) + zero);
  });
}

void WeightMatrix::ToBf16Words(int64_t strip, const void* matrix, uint32_t* words) const {
  const StripReader reader(*this, strip, matrix);
  reader.Interleave<uint16_t>(
      words, [&](int64_t step) { return reader.Read<uint16_t>(step, DType::kBF16); });
}

void WeightMatrix::ToByteWords(int64_t strip, const void* matrix, uint32_t* words) const {
  const StripReader reader(*this, strip, matrix);
  const Row scales = reader.Scales();
  reader.Interleave<uint8_t>(words, [&](int64_t step) { return reader.Bytes(step, scales); });
}

void WeightMatrix::ToColumnFactors(int64_t strip, const void* matrix, void* factors) const {
  const StripReader reader(*this, strip, matrix);
  const Row scales = reader.Scales();
  std::array<int32_t, kStrip> sums{};
  for (int64_t step = 0; step < depth; ++step) {
    const auto bytes = reader.Bytes(step, scales);
    for (int64_t i = 0; i < kStrip; ++i) sums[i] += bytes[i];
  }
  std::copy_n(scales.begin(), reader.count, static_cast<float*>(factors) + reader.first);
  std::copy_n(sums.begin(), reader.count, static_cast<int32_t*>(factors) + columns + reader.first);
}

}  // namespace keen::compiler
