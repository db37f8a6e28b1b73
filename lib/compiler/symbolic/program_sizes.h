// A program taken apart into its form, and the numbers that differ between programs of one form.
#ifndef KEEN_LIB_COMPILER_SYMBOLIC_PROGRAM_SIZES_H_
#define KEEN_LIB_COMPILER_SYMBOLIC_PROGRAM_SIZES_H_

#include <array>
#include <cstdint>
#include <vector>

#include "lib/ir/program.h"

namespace keen {

struct ProgramSizes {
  struct Op {
    const char* name;  // as Origin::op
    size_t sizes_end;
    size_t constants_end;
  };

  // Those of one more op of a trace.
  void Append(const ProgramSizes& other, const char* op_name);

  // Every size, stride and offset that the compiler's passes may write for the program. Programs of
  // one form have equally many.
  std::vector<int64_t> sizes;
  std::vector<uint64_t> constants;  // the bits of each constant instruction
  std::vector<Op> ops;              // only for profiles
};

ProgramSizes SizesOf(const Program& program);

// Hashes, which stand for the programs: no two are ever likely to collide.
struct Fingerprints {
  static Fingerprints Of(const Program& program, const ProgramSizes& sizes);

  std::array<uint64_t, 2> form;
  std::array<uint64_t, 2> whole;
};

// Sizes of 0 and 1 decide what the passes do, so they never become symbols. Offsets do not, and are
// moved out of the way of sizes by this much.
inline constexpr int64_t kOffsetBias = int64_t{1} << 62;

// Calls `visit(number, bias)` for each size, stride and offset of a primitive, or of a program.
template <typename AnyPrimitive, typename Visitor>
void ForEachSizeOf(AnyPrimitive& primitive, Visitor&& visit) {
  for (auto& size : primitive.type.shape) visit(size, 0);
  for (auto& stride : primitive.strides) visit(stride, 0);
  for (auto& offset : primitive.offsets) visit(offset, kOffsetBias);
}

template <typename AnyProgram, typename Visitor>
void ForEachSize(AnyProgram& program, Visitor visit) {
  for (auto& input : program.inputs) {
    for (auto& size : input.shape) visit(size, 0);
  }
  for (auto& instruction : program.instructions) ForEachSizeOf(instruction, visit);
}

// With its bias. Sums wrap, since an offset along an axis of one element may be any number.
constexpr int64_t Biased(int64_t number, int64_t bias) {
  return static_cast<int64_t>(static_cast<uint64_t>(number) + static_cast<uint64_t>(bias));
}

}  // namespace keen

#endif  // KEEN_LIB_COMPILER_SYMBOLIC_PROGRAM_SIZES_H_
