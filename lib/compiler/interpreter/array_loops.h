// The arithmetic of the kernel interpreter: loops over arrays that round as generated code does.
// `has_fma` says whether that code has fused multiply-adds.
#ifndef KEEN_LIB_COMPILER_INTERPRETER_ARRAY_LOOPS_H_
#define KEEN_LIB_COMPILER_INTERPRETER_ARRAY_LOOPS_H_

#include <array>
#include <cstdint>

#include "absl/types/span.h"
#include "lib/ir/interpreter/elementwise.h"

namespace keen::compiler {

using interpreter::ElementLoop;
// As FindElementLoop.
ElementLoop FindMapLoop(Opcode opcode, DType operand, DType result, bool has_fma);

// Takes `rows` rows of `count` elements into as many totals, one row after the other.
using FoldLoop = void (*)(int64_t rows, int64_t count, const void* a, const void* b, void* totals);
// This one reads only `a`.
FoldLoop FindFoldLoop(Opcode reduction, DType dtype);
// This one adds the products of `a` and `b`.
FoldLoop FindSumOfProductsLoop(DType dtype, bool has_fma);

// The same, and writes the totals before or after each row to `results`.
using ScanLoop = void (*)(int64_t rows, int64_t count, const void* a, const void* b, void* totals,
                          void* results, bool is_exclusive);
ScanLoop FindScanLoop(Opcode scan, DType dtype, bool has_fma);

inline constexpr int kTileRows = 6;
inline constexpr int kTileBytes = 64;  // of each row

// A few rows of a matmul's result, over part of its depth. Counts are in elements.
struct Tile {
  std::array<const char*, kTileRows> lhs_rows;
  absl::Span<const int64_t> lhs_runs;  // where each run starts in a row
  int64_t steps;                       // of each run
  int64_t lhs_step;
  const char* rhs;  // has kTileBytes for each step
  int64_t rhs_step;

  char* sums;
  int64_t rows;  // that are stored
  int64_t columns;
  int64_t row_stride;
  bool adds_to_sums;
};
using TileLoop = void (*)(const Tile& tile);
TileLoop FindTileLoop(DType dtype, bool has_fma);
// For words, as Kernel::MultipliesWords describes. For f32 the CPU must have AVX-512 BF16.
TileLoop FindWordTileLoop(DType result);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_INTERPRETER_ARRAY_LOOPS_H_
