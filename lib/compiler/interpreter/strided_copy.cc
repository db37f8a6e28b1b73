#include "lib/compiler/interpreter/strided_copy.h"

#include <algorithm>
#include <cstring>

#include "lib/support/transpose.h"

namespace keen::compiler {
namespace {

// The rows of a box under N sets of strides, after merging axes that none of them tells apart.
template <size_t N>
struct Rows {
  using Places = std::array<int64_t, N>;

  Rows(const BoxDims& box, const std::array<const BoxDims*, N>& strides) {
    int to = kBoxRank;
    for (int axis = kBoxRank - 1; axis >= 0; --axis) {
      if (box[axis] == 1) continue;
      bool continues = to < kBoxRank;
      for (size_t n = 0; continues && n < N; ++n)
        continues = (*strides[n])[axis] == steps[to][n] * size[to];
      if (!continues) {
        --to;
        for (size_t n = 0; n < N; ++n) steps[to][n] = (*strides[n])[axis];
      }
      size[to] *= box[axis];
    }
  }

  int64_t length() const { return size.back(); }
  const Places& step() const { return steps.back(); }

  // Calls `visit` with where each row starts.
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    for (int64_t i = 0; i < size[0]; ++i) {
      for (int64_t j = 0; j < size[1]; ++j) {
        for (int64_t k = 0; k < size[2]; ++k) {
          Places at;
          for (size_t n = 0; n < N; ++n)
            at[n] = i * steps[0][n] + j * steps[1][n] + k * steps[2][n];
          visit(at);
        }
      }
    }
  }

  BoxDims size{1, 1, 1, 1};
  std::array<Places, kBoxRank> steps{};
};

// Most rows are so short that calling memmove would take longer than they do. The two are the same
// memory, or do not overlap.
[[gnu::always_inline]] inline void CopyRow(const char* from, size_t bytes, char* to) {
  constexpr size_t kPiece = 32;
  constexpr size_t kMaxBytes = 256;
  if (bytes % kPiece != 0 || bytes > kMaxBytes) return void(std::memmove(to, from, bytes));
#pragma clang loop unroll(full)
  for (size_t done = 0; done < kMaxBytes; done += kPiece) {
    if (done < bytes) std::memmove(to + done, from + done, kPiece);
  }
}

template <typename Word>
void CopyWords(const BoxDims& size, const Strided<const char>& from, const Strided<char>& to) {
  const bool scatters = to.offsets.data != nullptr;
  const Offsets& offsets = scatters ? to.offsets : from.offsets;
  const Rows<3> rows(size, {&from.strides, &to.strides, &offsets.strides});
  const int64_t length = rows.length();
  const auto [from_step, to_step, offset_step] = rows.step();
  if (offsets.data == nullptr && rows.size[0] * rows.size[1] == 1 && to_step == 1 &&
      from_step > 1 && rows.steps[2][0] == 1) {
    return TransposeMatrix(length, rows.size[2], reinterpret_cast<const Word*>(from.data),
                           from_step, reinterpret_cast<Word*>(to.data), rows.steps[2][1]);
  }
  rows.ForEach([&](const std::array<int64_t, 3>& at) {
    const Word* source = reinterpret_cast<const Word*>(from.data);
    Word* target = reinterpret_cast<Word*>(to.data);
    if (offset_step != 0) {
      for (int64_t i = 0; i < length; ++i) {
        const int64_t offset = offsets.data[at[2] + i * offset_step];
        target[at[1] + i * to_step + (scatters ? offset : 0)] =
            source[at[0] + i * from_step + (scatters ? 0 : offset)];
      }
      return;
    }
    const int64_t offset = offsets.data != nullptr ? offsets.data[at[2]] : 0;
    source += at[0] + (scatters ? 0 : offset);
    target += at[1] + (scatters ? offset : 0);
    if (to_step == 1 && from_step == 1) {
      CopyRow(reinterpret_cast<const char*>(source), length * sizeof(Word),
              reinterpret_cast<char*>(target));
    } else if (to_step == 1 && from_step == 0) {
      std::fill_n(target, length, Word{*source});
    } else {
      for (int64_t i = 0; i < length; ++i) target[i * to_step] = source[i * from_step];
    }
  });
}

}  // namespace

void CopyBox(const BoxDims& size, size_t width, const Strided<const char>& from,
             const Strided<char>& to) {
  const auto copy = width == 4   ? CopyWords<uint32_t>
                    : width == 8 ? CopyWords<uint64_t>
                    : width == 1 ? CopyWords<uint8_t>
                                 : CopyWords<uint16_t>;
  copy(size, from, to);
}

void NumberBox(const BoxDims& size, int64_t first, const BoxDims& strides, int64_t* to) {
  const Rows<1> rows(size, {&strides});
  const int64_t length = rows.length();
  const int64_t step = rows.step()[0];
  rows.ForEach([&](const std::array<int64_t, 1>& at) {
    for (int64_t i = 0; i < length; ++i) *to++ = first + at[0] + i * step;
  });
}

void AddToBox(const BoxDims& size, const Offsets& term, int64_t scale, int64_t* to) {
  const Rows<1> rows(size, {&term.strides});
  const int64_t length = rows.length();
  const int64_t step = rows.step()[0];
  rows.ForEach([&](const std::array<int64_t, 1>& at) {
    for (int64_t i = 0; i < length; ++i) *to++ += scale * term.data[at[0] + i * step];
  });
}

BoxDims DenseStrides(const BoxDims& size) {
  BoxDims strides{};
  int64_t stride = 1;
  for (int axis = kBoxRank - 1; axis >= 0; stride *= size[axis--])
    strides[axis] = size[axis] > 1 ? stride : 0;
  return strides;
}

}  // namespace keen::compiler
