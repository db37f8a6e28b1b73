// Integer, bit and predicate instructions. One handler serves all widths.
#include "tools/emulated-gpu/ptx/statement.h"
#include "tools/emulated-gpu/ptx/warp.h"

namespace keen::emu {
namespace {

using Handler = Instruction::Handler;
using I = const Instruction&;
using U = uint64_t;

enum Half : uint8_t { kLow, kHigh, kWide };

bool IsLess(Type type, U a, U b) {
  const U flip = type.is_signed() ? type.sign_bit() : 0;
  return ((a ^ flip) & type.mask()) < ((b ^ flip) & type.mask());
}

U Min(Type type, U a, U b) { return IsLess(type, a, b) ? a : b; }
U Max(Type type, U a, U b) { return IsLess(type, a, b) ? b : a; }
U LowBits(U count) { return count >= 64 ? ~U{0} : (U{1} << count) - 1; }

U MultiplyHigh(Type type, U a, U b) {
  if (type.bits < 64) return type.Extend(a) * type.Extend(b) >> type.bits;
  const U high = static_cast<__uint128_t>(a) * b >> 64;
  return type.is_signed() ? high - (a >> 63 ? b : 0) - (b >> 63 ? a : 0) : high;
}

// PTX leaves division by zero unspecified, and it does not trap.
template <bool kIsRemainder>
void Divide(Warp& warp, I i) {
  ForEachLane(warp.active, [&](int lane) {
    const U a = i.type.Extend(warp.Read(i.operands[1])[lane]);
    const U b = i.type.Extend(warp.Read(i.operands[2])[lane]);
    U quotient = -a;
    if (!i.type.is_signed() && b != 0) {
      quotient = a / b;
    } else if (b != 0 && b != ~U{0}) {
      quotient = static_cast<int64_t>(a) / static_cast<int64_t>(b);
    }
    const U result = kIsRemainder ? a - quotient * b : quotient;
    warp.Register(i.operands[0])[lane] = b == 0 ? kGarbage : result;
  });
}

U ShiftRight(I i, U a, U b) {
  const U value = i.type.Extend(a), count = static_cast<uint32_t>(b);
  const U fill = i.type.is_signed() ? -(value >> 63) : 0;
  return (count < 64 ? (value ^ fill) >> count : 0) ^ fill;
}

U ExtractField(I i, U a, U b, U c) {
  const U position = b & 0xFF, length = c & 0xFF, width = i.type.bits;
  if (length == 0) return 0;
  const U kept = LowBits(position < width ? std::min(length, width - position) : 0);
  const bool is_negative =
      i.type.is_signed() && (a >> std::min(position + length - 1, width - 1) & 1);
  return (a >> position % 64 & kept) | (is_negative ? ~kept : 0);
}

void InsertField(Warp& warp, I i) {
  ForEachLane(warp.active, [&](int lane) {
    const auto operand = [&](int n) { return warp.Read(i.operands[n])[lane]; };
    const U position = operand(3) & 0xFF;
    const U field = position < 64 ? LowBits(operand(4) & 0xFF) << position : 0;
    warp.Register(i.operands[0])[lane] =
        (operand(1) << position % 64 & field) | (operand(2) & ~field);
  });
}

void LookUpLogic(Warp& warp, I i) {
  const U table = warp.Read(i.operands[4])[0];
  Map(warp, i, [table](U a, U b, U c) {
    U result = 0;
    for (int row = 0; row < 8; ++row) {
      if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    }
    return result;
  });
}

U Join(U low, U high) { return high << 32 | static_cast<uint32_t>(low); }

U Permute(U a, U b, U selectors) {
  U result = 0;
  for (int n = 0; n < 4; ++n, selectors >>= 4) {
    const U byte = Join(a, b) >> (selectors & 7) * 8 & 0xFF;
    result |= (selectors & 8 ? (byte >> 7) * 0xFF : byte) << n * 8;
  }
  return result;
}

U Reverse(I i, U a) {
  U result = 0;
  for (int bit = 0; bit < i.type.bits; ++bit) result = result << 1 | (a >> bit & 1);
  return result;
}

U FindLeadingBit(I i, U a) {
  a = i.type.Extend(a);
  if (i.type.is_signed() && a >> 63) a = ~a;
  if (a == 0) return ~U{0};
  return i.variant ? i.type.bits - std::bit_width(a) : std::bit_width(a) - 1;
}

// A shift count under .wrap (variant 0) or .clamp.
U Limit(I i, U count) { return i.variant ? std::min<uint32_t>(count, 32) : count & 31; }

enum CarryFlag : uint8_t {
  kTakesCarry = 1,
  kGivesCarry = 2,
  kSubtracts = 4,
  kTimesLow = 8,
  kTimesHigh = 16
};

void AddWithCarry(Warp& warp, I i) {
  ForEachLane(warp.active, [&](int lane) {
    U a = warp.Read(i.operands[1])[lane], b = warp.Read(i.operands[2])[lane];
    if (i.variant & (kTimesLow | kTimesHigh)) {
      a = i.variant & kTimesLow ? a * b : MultiplyHigh(i.type, a, b);
      b = warp.Read(i.operands[3])[lane];
    }
    U& carry = warp.Register({kCarry})[lane];
    const __uint128_t left = a & i.type.mask();
    const __uint128_t right =
        __uint128_t{b & i.type.mask()} + (i.variant & kTakesCarry ? carry & 1 : 0);
    const __uint128_t sum = i.variant & kSubtracts ? left - right : left + right;
    if (i.variant & kGivesCarry) carry = sum >> i.type.bits & 1;
    warp.Register(i.operands[0])[lane] = sum;
  });
}

Handler DecodeCarry(Statement& s, Instruction& i) {
  const std::string_view base = s.opcode.substr(0, 3);
  i.variant = (s.opcode != base ? kTakesCarry : 0) | (s.Take("cc") ? kGivesCarry : 0) |
              (base == "sub" ? kSubtracts : 0);
  if (base != "mad") return s.HasScalars(3) ? AddWithCarry : nullptr;
  const int half = s.TakeOneOf({"lo", "hi"});
  i.variant |= half == kLow ? kTimesLow : kTimesHigh;
  return half >= 0 && s.HasScalars(4) ? AddWithCarry : nullptr;
}

Handler DecodeProduct(Statement& s) {
  const bool adds = s.opcode == "mad";
  if (!s.HasScalars(adds ? 4 : 3)) return nullptr;
  switch (s.TakeOneOf({"lo", "hi", "wide"})) {
    case kLow:
      return adds ? Lanewise([](I, U a, U b, U c) { return a * b + c; })
                  : Lanewise([](I, U a, U b) { return a * b; });
    case kHigh:
      return adds ? Lanewise([](I i, U a, U b, U c) { return MultiplyHigh(i.type, a, b) + c; })
                  : Lanewise([](I i, U a, U b) { return MultiplyHigh(i.type, a, b); });
    case kWide:
      return adds ? Lanewise(
                        [](I i, U a, U b, U c) { return i.type.Extend(a) * i.type.Extend(b) + c; })
                  : Lanewise([](I i, U a, U b) { return i.type.Extend(a) * i.type.Extend(b); });
    default:
      return nullptr;
  }
}

// add, min and max (variants 0 to 2) on packed elements, or with .relu.
U CombineElements(I i, U a, U b) {
  U result = 0;
  for (int shift = 0; shift < i.type.bits * i.type.count; shift += i.type.bits) {
    const U x = a >> shift, y = b >> shift;
    const U value = i.variant == 0 ? x + y : (i.variant == 1 ? Min : Max)(i.type, x, y);
    result |= ((i.saturates ? Max(i.type, value, 0) : value) & i.type.mask()) << shift;
  }
  return result;
}

struct Row {
  std::string_view opcode;
  int operands;
  Handler run;
};

constexpr Row kRows[] = {
    {"add", 3, Lanewise([](I, U a, U b) { return a + b; })},
    {"sub", 3, Lanewise([](I, U a, U b) { return a - b; })},
    {"div", 3, Divide<false>},
    {"rem", 3, Divide<true>},
    {"neg", 2, Lanewise([](I, U a) { return -a; })},
    {"abs", 2, Lanewise([](I i, U a) { return a & i.type.sign_bit() ? -a : a; })},
    {"min", 3, Lanewise([](I i, U a, U b) { return Min(i.type, a, b); })},
    {"max", 3, Lanewise([](I i, U a, U b) { return Max(i.type, a, b); })},
    {"sad", 4,
     Lanewise([](I i, U a, U b, U c) { return c + Max(i.type, a, b) - Min(i.type, a, b); })},
    {"and", 3, Lanewise([](I, U a, U b) { return a & b; })},
    {"or", 3, Lanewise([](I, U a, U b) { return a | b; })},
    {"xor", 3, Lanewise([](I, U a, U b) { return a ^ b; })},
    {"not", 2, Lanewise([](I, U a) { return ~a; })},
    {"cnot", 2, Lanewise([](I i, U a) { return (a & i.type.mask()) == 0; })},
    {"lop3", 5, LookUpLogic},
    {"shl", 3,
     Lanewise([](I, U a, U b) { return static_cast<uint32_t>(b) < 64 ? a << b % 64 : 0; })},
    {"shr", 3, Lanewise([](I i, U a, U b) { return ShiftRight(i, a, b); })},
    {"bfe", 4, Lanewise([](I i, U a, U b, U c) { return ExtractField(i, a, b, c); })},
    {"bfi", 5, InsertField},
    {"prmt", 4, Lanewise([](I, U a, U b, U c) { return Permute(a, b, c); })},
    {"popc", 2, Lanewise([](I i, U a) { return std::popcount(a & i.type.mask()); })},
    {"clz", 2, Lanewise([](I i, U a) { return i.type.bits - std::bit_width(a & i.type.mask()); })},
    {"brev", 2, Lanewise([](I i, U a) { return Reverse(i, a); })},
    {"bfind", 2, Lanewise([](I i, U a) { return FindLeadingBit(i, a); })},
};

Handler DecodeLimitedShift(Statement& s, Instruction& i) {
  const int mode = s.TakeOneOf({"wrap", "clamp"});
  if (mode < 0 || !s.HasScalars(s.opcode == "shf" ? 4 : 3)) return nullptr;
  i.variant = mode;
  if (s.opcode == "bmsk")
    return Lanewise([](I i, U a, U b) { return LowBits(Limit(i, b)) << Limit(i, a); });
  if (s.opcode == "szext")
    return Lanewise([](I i, U a, U b) { return ExtractField(i, a, 0, Limit(i, b)); });
  if (s.Take("l"))
    return Lanewise([](I i, U a, U b, U c) { return Join(a, b) << Limit(i, c) >> 32; });
  return s.Take("r") ? Lanewise([](I i, U a, U b, U c) { return Join(a, b) >> Limit(i, c); })
                     : nullptr;
}

}  // namespace

Handler DecodeInteger(Statement& s, Instruction& i) {
  const std::string_view op = s.opcode;
  i.saturates = (op == "min" || op == "max") && s.Take("relu");
  if (i.type.count == 2 || i.saturates) {
    if (!s.HasScalars(3) || (op != "add" && op != "min" && op != "max")) return nullptr;
    i.variant = (op == "min") + 2 * (op == "max");
    return Lanewise([](I i, U a, U b) { return CombineElements(i, a, b); });
  }
  const bool has_carry = std::count(s.modifiers.begin(), s.modifiers.end(), "cc") > 0;
  if (op == "addc" || op == "subc" || op == "madc" ||
      (has_carry && (op == "add" || op == "sub" || op == "mad")))
    return DecodeCarry(s, i);
  if (op == "mul" || op == "mad") return DecodeProduct(s);
  if (op == "shf" || op == "bmsk" || op == "szext") return DecodeLimitedShift(s, i);
  if (op == "mul24" && s.Take("lo") && s.HasScalars(3)) {
    i.type.bits = 24;
    return Lanewise([](I i, U a, U b) { return i.type.Extend(a) * i.type.Extend(b); });
  }
  if (op == "bfind") i.variant = s.Take("shiftamt");
  for (const Row& row : kRows) {
    if (row.opcode == op && s.HasScalars(row.operands)) return row.run;
  }
  return nullptr;
}

}  // namespace keen::emu
