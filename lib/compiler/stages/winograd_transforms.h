// The transforms of Winograd's F(2x2, 3x3) and F(4x4, 3x3), on channels-last f32 images.
#ifndef KEEN_LIB_COMPILER_STAGES_WINOGRAD_TRANSFORMS_H_
#define KEEN_LIB_COMPILER_STAGES_WINOGRAD_TRANSFORMS_H_

#include <cstdint>

#include "lib/support/tensor_type.h"

namespace keen::compiler {

// Counts are in elements. A line is a row of tiles, and lines are numbered through all images.
//
//   inputs     [block][position][tile of the block][channel]
//   filter     [position][panel][channel][column of the panel]
//   products   [block][position][tile of the block][output]
struct Winograd {
  // Transforms take this many channels at a time, so there must be at least as many.
  static constexpr int64_t kLanes = 16;

  int64_t positions() const { return (side + 2) * (side + 2); }
  int64_t tiles_per_line() const { return CeilDiv(columns, side); }
  int64_t lines() const { return images * CeilDiv(rows, side); }
  int64_t tiles() const { return lines() * tiles_per_line(); }
  int64_t blocks() const { return CeilDiv(lines(), block_lines); }
  int64_t block_tiles() const { return block_lines * tiles_per_line(); }
  int64_t padded_outputs() const { return RoundUp(outputs, panel_width); }
  // The extra cache line keeps the positions of a tile out of each other's sets.
  int64_t Plane(int64_t row_length) const {
    return RoundUp(block_tiles() * row_length, 2 * kLanes) + kLanes;
  }
  // The first pixel of the result that a line covers.
  int64_t FirstPixel(int64_t line) const {
    const int64_t per_image = CeilDiv(rows, side);
    return (line / per_image * rows + line % per_image * side) * columns;
  }

  // `filter` is [3][3][channels][outputs].
  void TransformFilter(int64_t channel, const float* filter, float* transformed) const;
  void TransformInput(int64_t tile, const float* image, float* inputs) const;
  // A transform mixes all pixels of a tile. Where that would let an infinity or a far larger
  // neighbour spoil a pixel, the pixel is computed directly from `image` and `filter`.
  void TransformOutput(int64_t tile, const float* products, const float* image, const float* filter,
                       float* result) const;

  int64_t side = 0;                        // of a tile of the result
  int64_t images, rows, columns, outputs;  // of the result
  int64_t height, width, channels;         // of an image, which has zeros all around it
  int64_t image_stride, row_stride;
  int64_t top = 0, left = 0;  // how far out the first window starts
  int64_t block_lines = 1;
  int64_t panel_width = kLanes;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_STAGES_WINOGRAD_TRANSFORMS_H_
