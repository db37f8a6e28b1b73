#include "lib/compiler/interpreter/array_loops.h"

#include <immintrin.h>

#include <cstring>

#include "lib/compiler/interpreter/host_value.h"
#include "lib/compiler/kernel/formulas.h"

namespace keen::compiler {
namespace {

// A loop is a class whose Run is compiled twice: for any x86-64, and for one with AVX2 and FMA.
template <typename Loop, typename... Arguments>
void RunPlain(Arguments... arguments) {
  Loop::template Run<false>(arguments...);
}

template <typename Loop, typename... Arguments>
[[gnu::target("avx2,fma")]] void RunFused(Arguments... arguments) {
  Loop::template Run<true>(arguments...);
}

template <typename Loop, typename Pointer>
Pointer Version(bool has_fma) {
  return has_fma ? Pointer{RunFused<Loop>} : Pointer{RunPlain<Loop>};
}

// For arithmetic, which is never on halves or bools. Signed integers wrap as unsigned ones do.
template <typename Visitor>
auto VisitArithmeticType(DType dtype, Visitor visit) {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type.
  switch (ByteWidth(dtype)) {
    case 1:
      return visit(uint8_t{});
    case 2:
      return visit(uint16_t{});
    case 4:
      return IsFloat(dtype) ? visit(float{}) : visit(uint32_t{});
    default:
      return IsFloat(dtype) ? visit(double{}) : visit(uint64_t{});
  }
  // NOLINTEND(bugprone-branch-clone)
}

template <typename T, Opcode kOpcode>
struct Formula {
  template <bool kFma>
  [[gnu::always_inline]] static void Run(int64_t count, const void* a, const void* b,
                                         const void* /*c*/, void* result) {
    for (int64_t i = 0; i < count; ++i) {
      HostValue<T, kFma> x{static_cast<const T*>(a)[i]};
      if constexpr (kOpcode == Opcode::kExp) x = formulas::Exp(x);
      if constexpr (kOpcode == Opcode::kExpm1) x = formulas::Expm1(x);
      if constexpr (kOpcode == Opcode::kLog) x = formulas::LogOfNormal(x);
      if constexpr (kOpcode == Opcode::kLog1p) x = formulas::Log1p(x);
      if constexpr (kOpcode == Opcode::kTanh) x = formulas::Tanh(x);
      if constexpr (kOpcode == Opcode::kSin || kOpcode == Opcode::kCos)
        x = formulas::SineOrCosine(kOpcode, x);
      if constexpr (kOpcode == Opcode::kPow) x = formulas::Pow(x, {static_cast<const T*>(b)[i]});
      static_cast<T*>(result)[i] = x.value;
    }
  }
};

// Null unless `opcode` is among the others.
template <typename T, Opcode... kOpcodes>
ElementLoop FindFormula(Opcode opcode, bool has_fma) {
  ElementLoop loop = nullptr;
  ((loop = opcode == kOpcodes ? Version<Formula<T, kOpcodes>, ElementLoop>(has_fma) : loop), ...);
  return loop;
}

template <typename T, typename Combiner>
void Fold(int64_t rows, int64_t count, const void* a, const void* /*b*/, void* totals) {
  using A = Arithmetic<T>;
  const T* __restrict x = static_cast<const T*>(a);
  T* __restrict total = static_cast<T*>(totals);
  for (int64_t row = 0; row < rows; ++row, x += count) {
    for (int64_t i = 0; i < count; ++i) total[i] = T(Combiner()(A(x[i]), A(total[i])));
  }
}

template <typename T>
struct SumOfProducts {
  template <bool kFma>
  [[gnu::always_inline]] static void Run(int64_t rows, int64_t count, const void* a, const void* b,
                                         void* totals) {
    using V = HostValue<T, kFma>;
    const T* __restrict x = static_cast<const T*>(a);
    const T* __restrict y = static_cast<const T*>(b);
    T* __restrict total = static_cast<T*>(totals);
    for (int64_t row = 0; row < rows; ++row, x += count, y += count) {
      for (int64_t i = 0; i < count; ++i)
        total[i] = MultiplyAdd(V{x[i]}, V{y[i]}, V{total[i]}).value;
    }
  }
};

template <typename T, Opcode kScan>
struct Scan {
  template <bool kFma>
  [[gnu::always_inline]] static void Run(int64_t rows, int64_t count, const void* a, const void* b,
                                         void* totals, void* results, bool is_exclusive) {
    using V = HostValue<T, kFma>;
    T* const total = static_cast<T*>(totals);
    for (int64_t at = 0; at < rows * count;) {
      for (int64_t i = 0; i < count; ++i, ++at) {
        const V before{total[i]};
        const V x{static_cast<const T*>(a)[at]};
        if constexpr (kScan == Opcode::kScanLogSumExp) {
          total[i] = formulas::LogAddExp(before, x).value;
        } else {
          total[i] = formulas::ScanStep(kScan, before, x, V{static_cast<const T*>(b)[at]}).value;
        }
        static_cast<T*>(results)[at] = is_exclusive ? before.value : total[i];
      }
    }
  }
};

template <typename T>
struct Products {
  using Element = T;
  using Vector [[gnu::vector_size(kTileBytes)]] = T;

  template <bool kFma>
  [[gnu::always_inline]] static void Add(const char* element, const Vector& right, Vector& sums) {
    // Subtracting zero repeats the number in every lane, and keeps the sign of a zero.
    const Vector left = *reinterpret_cast<const T*>(element) - Vector{};
    if constexpr (kFma && std::is_floating_point_v<T>) {
      sums = __builtin_elementwise_fma(left, right, sums);
    } else {
      sums = left * right + sums;
    }
  }
};

struct ProductsOfBytes : Products<int32_t> {
  template <bool kFma>
  [[gnu::always_inline]] static void Add(const char* word, const Vector& right, Vector& sums) {
    for (int byte = 0; byte < 4; ++byte)
      sums +=
          static_cast<int32_t>(static_cast<uint8_t>(word[byte])) * (right << (24 - 8 * byte) >> 24);
  }
};

// Only the instruction itself is sure to round as the instruction does.
struct ProductsOfBf16 : Products<float> {
  template <bool kFma>
  [[gnu::target("avx512bf16")]] static void Add(const char* word, const Vector& right,
                                                Vector& sums) {
    int32_t pair = 0;
    std::memcpy(&pair, word, sizeof pair);
    sums = _mm512_dpbf16_ps(sums, reinterpret_cast<__m512bh>(_mm512_set1_epi32(pair)),
                            reinterpret_cast<__m512bh>(right));
  }
};

template <typename Terms>
struct MultiplyTile {
  using T = Terms::Element;
  using Vector = Terms::Vector;

  template <bool kFma>
  [[gnu::always_inline]] static void Run(const Tile& tile) {
    std::array<Vector, kTileRows> sums{};
    const char* rhs = tile.rhs;
    for (const int64_t run : tile.lhs_runs) {
      for (int64_t step = 0; step < tile.steps; ++step, rhs += tile.rhs_step * int64_t{sizeof(T)}) {
        Vector right;
        std::memcpy(&right, rhs, kTileBytes);
#pragma unroll
        for (int row = 0; row < kTileRows; ++row)
          Terms::template Add<kFma>(
              tile.lhs_rows[row] + (run + step * tile.lhs_step) * int64_t{sizeof(T)}, right,
              sums[row]);
      }
    }
    std::array<T, sizeof sums / sizeof(T)> stored;
    std::memcpy(stored.data(), sums.data(), sizeof sums);
    for (int64_t row = 0; row < tile.rows; ++row) {
      T* const to = reinterpret_cast<T*>(tile.sums) + row * tile.row_stride;
      const T* const from = stored.data() + row * kTileBytes / sizeof(T);
      for (int64_t i = 0; i < tile.columns; ++i)
        to[i] = tile.adds_to_sums ? static_cast<T>(to[i] + from[i]) : from[i];
    }
  }
};

[[gnu::target("avx512bf16"), gnu::flatten]] void MultiplyTileOfBf16(const Tile& tile) {
  MultiplyTile<ProductsOfBf16>::Run<true>(tile);
}

}  // namespace

ElementLoop FindMapLoop(Opcode opcode, DType operand, DType result, bool has_fma) {
  using enum Opcode;
  ElementLoop loop = nullptr;
  if (operand == DType::kF32)
    loop = FindFormula<float, kExp, kExpm1, kLog, kLog1p, kTanh, kSin, kCos, kPow>(opcode, has_fma);
  if (operand == DType::kF64)
    loop = FindFormula<double, kExp, kExpm1, kLog, kLog1p, kTanh, kSin, kCos>(opcode, has_fma);
  return loop != nullptr ? loop : interpreter::FindElementLoop(opcode, operand, result);
}

FoldLoop FindFoldLoop(Opcode reduction, DType dtype) {
  return VisitMachineType(dtype, [&]<typename T>(T) -> FoldLoop {
    using A = Arithmetic<T>;
    using W = interpreter::Wrapping<A>;
    switch (reduction) {
      case Opcode::kReduceSum:
        return Fold<T, std::plus<W>>;
      case Opcode::kReduceProd:
        return Fold<T, std::multiplies<W>>;
      case Opcode::kReduceMax:
        return Fold<T, decltype([](A a, A b) { return interpreter::Maximum(a, b); })>;
      default:
        return Fold<T, decltype([](A a, A b) { return interpreter::Minimum(a, b); })>;
    }
  });
}

FoldLoop FindSumOfProductsLoop(DType dtype, bool has_fma) {
  return VisitArithmeticType(
      dtype, [&]<typename T>(T) { return Version<SumOfProducts<T>, FoldLoop>(has_fma); });
}

ScanLoop FindScanLoop(Opcode scan, DType dtype, bool has_fma) {
  return VisitArithmeticType(dtype, [&]<typename T>(T) {
    using enum Opcode;
    if constexpr (std::is_floating_point_v<T>) {
      if (scan == kScanLogSumExp) return Version<Scan<T, kScanLogSumExp>, ScanLoop>(has_fma);
    }
    if (scan == kScanSum) return Version<Scan<T, kScanSum>, ScanLoop>(has_fma);
    if (scan == kScanProd) return Version<Scan<T, kScanProd>, ScanLoop>(has_fma);
    return Version<Scan<T, kScanLinear>, ScanLoop>(has_fma);
  });
}

TileLoop FindTileLoop(DType dtype, bool has_fma) {
  return VisitArithmeticType(
      dtype, [&]<typename T>(T) { return Version<MultiplyTile<Products<T>>, TileLoop>(has_fma); });
}

TileLoop FindWordTileLoop(DType result) {
  return IsFloat(result) ? MultiplyTileOfBf16 : TileLoop{RunFused<MultiplyTile<ProductsOfBytes>>};
}

}  // namespace keen::compiler
