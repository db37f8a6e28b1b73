// Turns a dot's operands into the words that Kernel::MultipliesWords describes.
#ifndef KEEN_LIB_COMPILER_STAGES_QUANTIZE_H_
#define KEEN_LIB_COMPILER_STAGES_QUANTIZE_H_

#include <cstdint>

#include "lib/support/dtype.h"

namespace keen::compiler {

// What a number is, given its byte q: (q - zero) * scale. The scale is NaN if any of the numbers
// that share it is not finite.
struct RowFactors {
  float scale;
  int32_t zero;
};

// It includes 0, so zeros and pads stay exact.
struct ValueRange {
  static ValueRange Of(const float* values, int64_t count);
  void Add(const ValueRange& other);
  RowFactors Factors() const;

  // One of them is NaN if any number is.
  float least = 0;
  float greatest = 0;
};

void Quantize(const float* values, int64_t count, RowFactors factors, uint8_t* bytes);

// A right operand. Its columns are handled a strip at a time.
struct WeightMatrix {
  static constexpr int64_t kStrip = 64;

  // Writes the strip's part of [depth / 2][columns] words of bf16.
  void ToBf16Words(int64_t strip, const void* matrix, uint32_t* words) const;
  // The same for [depth / 4][columns] words of i8. Each column has its own scale, and i8 stays as
  // it is.
  void ToByteWords(int64_t strip, const void* matrix, uint32_t* words) const;
  // Writes the columns' scales as f32, and after them the sums of their bytes as i32.
  void ToColumnFactors(int64_t strip, const void* matrix, void* factors) const;

  DType dtype;
  int64_t depth, depth_stride;
  int64_t columns, column_stride;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_STAGES_QUANTIZE_H_
