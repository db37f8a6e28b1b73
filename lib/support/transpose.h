// Transposing a matrix of plain words, a square of vectors at a time.
#ifndef KEEN_LIB_SUPPORT_TRANSPOSE_H_
#define KEEN_LIB_SUPPORT_TRANSPOSE_H_

#include <cstdint>
#include <cstring>
#include <utility>

namespace keen {
namespace internal {

// Each round interleaves the first half of the vectors with the second.
template <typename Word, size_t... kLanes>
void TransposeSquare(const Word* from, int64_t from_stride, Word* to, int64_t to_stride,
                     std::index_sequence<kLanes...> /*lanes*/) {
  constexpr size_t kSide = sizeof...(kLanes);
  using Vector [[gnu::vector_size(kSide * sizeof(Word))]] = Word;
  Vector square[kSide];
  for (size_t i = 0; i < kSide; ++i)
    std::memcpy(&square[i], from + i * from_stride, sizeof(Vector));
  for (size_t done = 1; done < kSide; done *= 2) {
    Vector next[kSide];
    for (size_t i = 0; i < kSide / 2; ++i) {
      const Vector a = square[i];
      const Vector b = square[i + kSide / 2];
      next[2 * i] = __builtin_shufflevector(a, b, (kLanes / 2 + kLanes % 2 * kSide)...);
      next[2 * i + 1] =
          __builtin_shufflevector(a, b, (kSide / 2 + kLanes / 2 + kLanes % 2 * kSide)...);
    }
    std::memcpy(square, next, sizeof square);
  }
  for (size_t i = 0; i < kSide; ++i) std::memcpy(to + i * to_stride, &square[i], sizeof(Vector));
}

}  // namespace internal

// `from` has `rows` rows of `columns` adjacent words, and `to` gets `columns` rows. The strides are
// those of the rows, in words. The two do not overlap.
template <typename Word>
void TransposeMatrix(int64_t rows, int64_t columns, const Word* from, int64_t from_stride, Word* to,
                     int64_t to_stride) {
  constexpr int64_t kSide = 16 / sizeof(Word);
  const int64_t square_rows = rows / kSide * kSide;
  const int64_t square_columns = columns / kSide * kSide;
  for (int64_t column = 0; column < square_columns; column += kSide) {
    for (int64_t row = 0; row < square_rows; row += kSide) {
      internal::TransposeSquare(from + row * from_stride + column, from_stride,
                                to + column * to_stride + row, to_stride,
                                std::make_index_sequence<kSide>());
    }
  }
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = row < square_rows ? square_columns : 0; column < columns; ++column)
      to[column * to_stride + row] = from[row * from_stride + column];
  }
}

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_TRANSPOSE_H_
