// Moving and numbering the elements of a small box of up to four axes.
#ifndef KEEN_LIB_COMPILER_INTERPRETER_STRIDED_COPY_H_
#define KEEN_LIB_COMPILER_INTERPRETER_STRIDED_COPY_H_

#include <array>
#include <cstddef>
#include <cstdint>

namespace keen::compiler {

inline constexpr int kBoxRank = 4;
// For each axis of a box, outermost first.
using BoxDims = std::array<int64_t, kBoxRank>;

// Numbers at each point of a box. Strides are in elements.
struct Offsets {
  const int64_t* data = nullptr;  // null for zeros
  BoxDims strides{};
};

// Elements at each point of a box: at their strides, and further by `offsets`.
template <typename Memory>
struct Strided {
  Memory* data;
  BoxDims strides;
  Offsets offsets;
};

// At most one of the two has offsets. `width` is 1, 2, 4 or 8 bytes.
void CopyBox(const BoxDims& size, size_t width, const Strided<const char>& from,
             const Strided<char>& to);

// Sets each element of the dense `to` to `first` plus its strides.
void NumberBox(const BoxDims& size, int64_t first, const BoxDims& strides, int64_t* to);
// Adds `scale` times `term` to each.
void AddToBox(const BoxDims& size, const Offsets& term, int64_t scale, int64_t* to);

// The strides of a dense array, with 0 along an axis of size 1.
BoxDims DenseStrides(const BoxDims& size);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_INTERPRETER_STRIDED_COPY_H_
