// Float arithmetic, conversions and comparisons. The common forms on f32 and f64 have handlers of
// their own. All others compute in f64 and round once. Approximations are correctly rounded.
#include <cfenv>

#include "tools/emulated-gpu/ptx/statement.h"
#include "tools/emulated-gpu/ptx/warp.h"

namespace keen::emu {
namespace {

using Handler = Instruction::Handler;
using I = const Instruction&;
using U = uint64_t;
using D = double;

class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding) : is_directed_(rounding != Rounding::kNearest) {
    constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    if (is_directed_) std::fesetround(kModes[static_cast<int>(rounding)]);
  }
  ~RoundingScope() {
    if (is_directed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool is_directed_;
};

U Flush(U bits, Type type) {
  return (bits & (type.sign_bit() - 1)) >> type.fraction_bits() ? bits : bits & type.sign_bit();
}

// As Flush, but for f32 alone, and without branches.
uint32_t FlushF32(I i, uint32_t bits) {
  const uint32_t kept_if_tiny = i.flushes ? 0x8000'0000 : 0xFFFF'FFFF;
  return bits & 0x7F80'0000 ? bits : bits & kept_if_tiny;
}

float InputF32(I i, U bits) { return AsFloat(FlushF32(i, bits)); }

D Input(U bits, Type type, bool flushes) {
  return DecodeFloat(flushes ? Flush(bits, type) : bits, type);
}

enum Variant : uint8_t { kRelu = 1, kUpperWordOnly = 2, kToIntegral = 4 };

U Output(I i, D value, bool flushes) {
  if (i.saturates) value = value > 0 ? std::min(value, 1.0) : 0;
  if (i.variant & kRelu && value <= 0) value = 0;
  const U bits = EncodeFloat(value, i.type, i.rounding);
  return flushes ? Flush(bits, i.type) : bits;
}

void Compute(Warp& warp, I i) {
  const RoundingScope scope(i.rounding);
  const U kept = i.variant & kUpperWordOnly ? ~U{0} << 32 : ~U{0};
  ForEachLane(warp.active, [&](int lane) {
    U result = 0;
    for (int shift = 0; shift < i.type.bits * i.type.count; shift += i.type.bits) {
      const auto input = [&](int n) {
        return Input((warp.Read(i.operands[n])[lane] & kept) >> shift, i.type, i.flushes);
      };
      result |= Output(i, i.function(input(1), input(2), input(3)), i.flushes) << shift;
    }
    warp.Register(i.operands[0])[lane] = result & kept;
  });
}

// For types below f64, whose products are exact. An inexact sum is made odd, so that rounding it
// again is as good as rounding once.
D NarrowFma(D a, D b, D c) {
  const D product = a * b, sum = product + c, part = sum - product;
  const D error = (product - (sum - part)) + (c - part);
  if (!std::isfinite(sum) || error == 0 || BitsOf(sum) & 1) return sum;
  return AsDouble(BitsOf(sum) + ((error > 0) == (sum > 0) ? 1 : -1));
}

// These ignore a NaN, and put -0 below +0.
template <typename T>
T Min(T a, T b) {
  return a < b || std::isnan(b) || (a == b && std::signbit(a)) ? a : b;
}
template <typename T>
T Max(T a, T b) {
  return a > b || std::isnan(b) || (a == b && std::signbit(b)) ? a : b;
}

struct Row {
  std::string_view opcode, modifier;
  int operands;
  D (*function)(D, D, D);
  Handler on_f32 = nullptr, on_f64 = nullptr;
};

template <typename Function>
constexpr Row Fast(std::string_view opcode, std::string_view modifier, int operands, Function) {
  return {opcode,
          modifier,
          operands,
          [](D a, D b, D c) { return Function()(a, b, c); },
          Lanewise([](I i, U a, U b, U c) {
            return FlushF32(i, BitsOf(Function()(InputF32(i, a), InputF32(i, b), InputF32(i, c))));
          }),
          Lanewise([](I, U a, U b, U c) {
            return BitsOf(Function()(AsDouble(a), AsDouble(b), AsDouble(c)));
          })};
}

constexpr Row kRows[] = {
    Fast("add", "", 3, [](auto a, auto b, auto) { return a + b; }),
    Fast("sub", "", 3, [](auto a, auto b, auto) { return a - b; }),
    Fast("mul", "", 3, [](auto a, auto b, auto) { return a * b; }),
    Fast("fma", "", 4, [](auto a, auto b, auto c) { return std::fma(a, b, c); }),
    {"div", "approx", 3, [](D a, D b, D) { return std::abs(b) > 0x1p126 ? a * (0 / b) : a / b; }},
    {"div", "full", 3, [](D a, D b, D) { return a / b; }},
    Fast("div", "", 3, [](auto a, auto b, auto) { return a / b; }),
    Fast("min", "NaN", 3,
         [](auto a, auto b, auto) { return std::isunordered(a, b) ? a + b : Min(a, b); }),
    Fast("max", "NaN", 3,
         [](auto a, auto b, auto) { return std::isunordered(a, b) ? a + b : Max(a, b); }),
    Fast("min", "", 3, [](auto a, auto b, auto) { return Min(a, b); }),
    Fast("max", "", 3, [](auto a, auto b, auto) { return Max(a, b); }),
    {"rcp", "approx", 2, [](D a, D, D) { return 1 / a; }},
    {"rcp", "", 2, [](D a, D, D) { return 1 / a; }},
    {"sqrt", "approx", 2, [](D a, D, D) { return std::sqrt(a); }},
    {"sqrt", "", 2, [](D a, D, D) { return std::sqrt(a); }},
    {"rsqrt", "approx", 2, [](D a, D, D) { return 1 / std::sqrt(a); }},
    {"ex2", "approx", 2, [](D a, D, D) { return std::exp2(a); }},
    {"lg2", "approx", 2, [](D a, D, D) { return std::log2(a); }},
    {"sin", "approx", 2, [](D a, D, D) { return std::sin(a); }},
    {"cos", "approx", 2, [](D a, D, D) { return std::cos(a); }},
    {"tanh", "approx", 2, [](D a, D, D) { return std::tanh(a); }},
};

U SignBits(Type type) { return type.count == 2 ? 0x8000'8000 : type.sign_bit(); }

Handler DecodeSignChange(Statement& s, Instruction& i) {
  if (s.opcode == "copysign") {
    if (!s.HasScalars(3)) return nullptr;
    return Lanewise(
        [](I i, U a, U b) { return (a & i.type.sign_bit()) | (b & ~i.type.sign_bit()); });
  }
  if (!s.HasScalars(2)) return nullptr;
  if (s.opcode == "neg") {
    i.function = [](D a, D, D) { return -a; };
    return i.flushes ? Compute : Lanewise([](I i, U a) { return a ^ SignBits(i.type); });
  }
  i.function = [](D a, D, D) { return std::abs(a); };
  return i.flushes ? Compute : Lanewise([](I i, U a) { return a & ~SignBits(i.type); });
}

bool TakeRounding(Statement& s, Instruction& i, std::initializer_list<std::string_view> names) {
  const int rounding = s.TakeOneOf(names);
  if (rounding >= 0) i.rounding = static_cast<Rounding>(rounding);
  return rounding >= 0;
}

D RoundToIntegral(D value, Rounding rounding) {
  if (rounding == Rounding::kNearest) return std::nearbyint(value);
  if (rounding == Rounding::kZero) return std::trunc(value);
  return rounding == Rounding::kDown ? std::floor(value) : std::ceil(value);
}

U Greatest(Type type) { return type.mask() >> type.is_signed(); }
U Least(Type type) { return type.is_signed() ? ~Greatest(type) : 0; }
D SourceOf(I i, U bits) { return Input(bits, i.source_type, i.flushes && i.source_type == kF32); }

U FloatToFloat(I i, U a) {
  const D value = SourceOf(i, a);
  return Output(i, i.variant & kToIntegral ? RoundToIntegral(value, i.rounding) : value,
                i.flushes && i.type == kF32);
}

U FloatToInteger(I i, U a) {
  const D value = RoundToIntegral(SourceOf(i, a), i.rounding);
  if (std::isnan(value))
    return i.source_type.bits == 64 || i.type.bits == 64 ? i.type.Extend(i.type.sign_bit()) : 0;
  if (value >= static_cast<D>(Greatest(i.type))) return Greatest(i.type);
  if (value <= static_cast<D>(static_cast<int64_t>(Least(i.type)))) return Least(i.type);
  return value < 0 ? static_cast<U>(static_cast<int64_t>(value)) : static_cast<U>(value);
}

U IntegerToFloat(I i, U a) {
  a = i.source_type.Extend(a);
  const bool is_negative = i.source_type.is_signed() && a >> 63;
  U magnitude = is_negative ? -a : a;
  // Bits that f64 would lose still count in rounding to a narrower type.
  if (i.type.bits < 64 && magnitude >> 53 && magnitude & 0x7FF)
    magnitude = (magnitude & ~U{0x7FF}) | 0x800;
  D value = static_cast<D>(magnitude);
  if (i.rounding != Rounding::kNearest && magnitude >> 53) {
    const auto rounded = static_cast<__uint128_t>(value);
    const bool is_outward = i.rounding == (is_negative ? Rounding::kDown : Rounding::kUp);
    if (is_outward ? rounded < magnitude : rounded > magnitude)
      value = AsDouble(BitsOf(value) + (is_outward ? 1 : -1));
  }
  return Output(i, is_negative ? -value : value, false);
}

U SaturateInteger(I i, U a) {
  a = i.source_type.Extend(a);
  if (!i.source_type.is_signed() || !(a >> 63)) return std::min(a, Greatest(i.type));
  return i.type.is_signed() ? std::max(a, Least(i.type)) : 0;
}

template <U (*kConvert)(I, U)>
void Convert(Warp& warp, I i) {
  const Lanes& source = warp.Read(i.operands[1]);
  Lanes& result = warp.Register(i.operands[0]);
  ForEachLane(warp.active, [&](int lane) { result[lane] = kConvert(i, source[lane]); });
}

// A comparison is the set of outcomes for which it holds.
enum Outcome : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

template <typename T>
U Holds(U outcomes, T a, T b) {
  return (outcomes & (a < b ? kLess : a == b ? kEqual : a > b ? kGreater : kUnordered)) != 0;
}

U CompareIntegers(I i, U a, U b) {
  const Type type = i.source_type;
  const U flip = type.is_signed() ? 0 : U{1} << 63;
  return Holds<int64_t>(i.variant, type.Extend(a) ^ flip, type.Extend(b) ^ flip);
}

U Compare(I i, U a, U b) {
  if (!i.source_type.is_float()) return CompareIntegers(i, a, b);
  return Holds(i.variant, Input(a, i.source_type, i.flushes), Input(b, i.source_type, i.flushes));
}

// Any form of set and setp. `count` says how the result is joined with operand 3: not at all (0),
// or by and, or, xor.
void CompareAndJoin(Warp& warp, I i) {
  const LaneMask others = warp.Test(i.operands[3]);
  ForEachLane(warp.active, [&](int lane) {
    const U a = warp.Read(i.operands[1])[lane], b = warp.Read(i.operands[2])[lane],
            c = others >> lane & 1;
    const auto join = [&](U holds) {
      return std::array{holds, holds & c, holds | c, holds ^ c}[i.count];
    };
    const bool is_packed = i.source_type.count == 2;
    const U holds = Compare(i, a, b);
    const U first = join(holds), second = join(is_packed ? Compare(i, a >> 16, b >> 16) : !holds);
    U result = first;
    if (i.type.kind != Kind::kPredicate) {
      const U truth = i.type.is_float() ? EncodeFloat(1, i.type)
                      : is_packed       ? 0xFFFF
                                        : i.type.mask();
      result = first * truth | (is_packed ? second * truth << 16 : 0);
    }
    warp.Register(i.operands[0])[lane] = result;
    warp.Register(i.second_result)[lane] = second;
  });
}

// In the order of the variants, and as on the GPU zero counts as normal.
U IsOfClass(I i, U a) {
  const D value = DecodeFloat(a, i.type);
  const bool is_subnormal = value != 0 && DecodeFloat(Flush(a, i.type), i.type) == 0;
  return std::array{std::isfinite(value),
                    std::isinf(value),
                    !std::isnan(value),
                    std::isnan(value),
                    std::isfinite(value) && !is_subnormal,
                    is_subnormal}[i.variant];
}

}  // namespace

Handler DecodeFloatArithmetic(Statement& s, Instruction& i) {
  i.flushes = s.Take("ftz");
  if (s.opcode == "neg" || s.opcode == "abs" || s.opcode == "copysign")
    return DecodeSignChange(s, i);
  const std::string_view opcode = s.opcode == "mad" ? "fma" : s.opcode;
  TakeRounding(s, i, {"rn", "rz", "rm", "rp"});
  i.saturates = s.Take("sat");
  i.variant = s.Take("relu") ? kRelu : 0;
  for (const Row& row : kRows) {
    if (row.opcode != opcode || !s.HasScalars(row.operands) ||
        (!row.modifier.empty() && !s.Take(row.modifier)))
      continue;
    const bool is_nearest = i.rounding == Rounding::kNearest;
    if (row.on_f32 && is_nearest && !i.saturates && i.type.bits >= 32)
      return i.type == kF32 ? row.on_f32 : row.on_f64;
    i.function = opcode == "fma" && is_nearest && i.type != kF64 ? NarrowFma : row.function;
    if (i.type == kF64 && i.flushes) i.variant |= kUpperWordOnly;
    return Compute;
  }
  return nullptr;
}

Handler DecodeConversion(Statement& s, Instruction& i) {
  if (s.types.size() != 2 || !s.HasScalars(1 + i.type.count)) return nullptr;
  i.saturates = s.Take("sat");
  if (!i.type.is_float() && !i.source_type.is_float()) {
    return i.saturates ? Convert<SaturateInteger>
                       : Lanewise([](I i, U a) { return i.type.Extend(i.source_type.Extend(a)); });
  }
  i.flushes = s.Take("ftz");
  const bool is_to_integral = TakeRounding(s, i, {"rni", "rzi", "rmi", "rpi"});
  if (!i.type.is_float()) return is_to_integral ? Convert<FloatToInteger> : nullptr;
  const bool is_rounded = !is_to_integral && TakeRounding(s, i, {"rn", "rz", "rm", "rp"});
  if (!i.source_type.is_float()) return is_rounded ? Convert<IntegerToFloat> : nullptr;
  if (i.type.bits < i.source_type.bits && !is_rounded) return nullptr;
  i.variant = (is_to_integral ? kToIntegral : 0) | (s.Take("relu") ? kRelu : 0);
  if (i.type.count == 1) return Convert<FloatToFloat>;
  return Lanewise([](I i, U a, U b) { return FloatToFloat(i, a) << 16 | FloatToFloat(i, b); });
}

Handler DecodeComparison(Statement& s, Instruction& i) {
  if (s.opcode == "testp") {
    const int test =
        s.TakeOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    i.variant = test;
    return test >= 0 && s.HasScalars(2) ? Convert<IsOfClass> : nullptr;
  }
  if (s.opcode != "setp" && s.opcode != "set") return nullptr;
  // Each name's position is its set of outcomes.
  int outcomes = s.TakeOneOf({"-", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ",
                              "leu", "gtu", "neu", "geu"});
  if (outcomes < 0) outcomes = s.TakeOneOf({"-", "lo", "-", "ls", "hi", "-", "hs"});
  i.variant = outcomes;
  i.count = s.TakeOneOf({"and", "or", "xor"}) + 1;
  i.flushes = s.Take("ftz");
  if (outcomes < 0 || !s.HasScalars(i.count ? 4 : 3)) return nullptr;
  if (s.opcode == "set") return CompareAndJoin;
  i.type = {Kind::kPredicate, 1};
  if (i.count || i.second_result.index != kSink) return CompareAndJoin;
  if (i.source_type == kF32)
    return Lanewise([](I i, U a, U b) { return Holds(i.variant, InputF32(i, a), InputF32(i, b)); });
  return i.source_type.is_float()
             ? CompareAndJoin
             : Lanewise([](I i, U a, U b) { return CompareIntegers(i, a, b); });
}

}  // namespace keen::emu
