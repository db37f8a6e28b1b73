// Moves, loads, stores and atomics. Every access is checked.
#include <cinttypes>

#include "tools/emulated-gpu/ptx/statement.h"
#include "tools/emulated-gpu/ptx/warp.h"

namespace keen::emu {
namespace {

using Handler = Instruction::Handler;
using I = const Instruction&;
using U = uint64_t;

// Where a space lies among generic addresses. Global and constant addresses are generic already.
constexpr U kWindowBytes = U{1} << 32, kFirstWindow = U{0xC0} << 48;
U WindowOf(Space space) {
  return space > Space::kGlobal ? kFirstWindow + static_cast<U>(space) * kWindowBytes : 0;
}

// Finds the bytes that each lane of an instruction touches.
class Accessor {
 public:
  Accessor(Warp& warp, I i, int address_operand)
      : block_(warp.block),
        first_thread_(warp.first_thread),
        addresses_(warp.Read(i.operands[address_operand])),
        offset_(i.offset),
        mask_(i.address_mask),
        bytes_(i.type.bytes() * i.count),
        space_(i.space),
        recent_(block_.recent_regions[i.line % block_.recent_regions.size()]) {}

  // `on_shared` gets the thread and the offset, if the bytes are in shared memory.
  template <typename OnShared>
  [[gnu::always_inline]] std::byte* Locate(int lane, OnShared on_shared) {
    U address = (addresses_[lane] + offset_) & mask_;
    if (address & (bytes_ - 1)) [[unlikely]] {
      Fail(CUDA_ERROR_MISALIGNED_ADDRESS,
           "lane %d accesses %u bytes at the misaligned address %#" PRIx64, lane, bytes_, address);
    }
    Space space = space_;
    if (space == Space::kGeneric && address >= WindowOf(Space::kShared) &&
        address < WindowOf(Space::kParameter) + kWindowBytes) {
      space = static_cast<Space>((address - kFirstWindow) / kWindowBytes);
      address %= kWindowBytes;
    }
    if (space <= Space::kGlobal) {
      if (!recent_.Contains(address, bytes_)) [[unlikely]]
        recent_ = block_.global.Find(address, bytes_);
      return recent_.At(address);
    }
    if (space == Space::kShared) {
      std::byte* const data = Within(block_.shared, address, "shared");
      on_shared(first_thread_ + lane, address);
      return data;
    }
    if (space == Space::kParameter) return Within(block_.parameters, address, "parameter");
    const size_t local_bytes = block_.kernel.local_bytes;
    return Within(
        std::span(block_.local).subspan((first_thread_ + lane) * local_bytes, local_bytes), address,
        "local");
  }

 private:
  std::byte* Within(std::span<std::byte> memory, U address, const char* space) const {
    if (!Region{0, memory.size()}.Contains(address, bytes_)) [[unlikely]] {
      Fail(CUDA_ERROR_ILLEGAL_ADDRESS, "%u bytes at %#" PRIx64 " are outside the %zu of %s memory",
           bytes_, address, memory.size(), space);
    }
    return &memory[address];
  }

  Block& block_;
  const uint32_t first_thread_;
  const Lanes& addresses_;
  const U offset_, mask_;
  const uint32_t bytes_;
  const Space space_;
  Region& recent_;
};

template <typename T>
void Load(Warp& warp, I i) {
  const int count = i.count;
  Accessor accessor(warp, i, count);
  std::array<const std::byte*, kWarpSize> sources;
  ForEachLane(warp.active, [&](int lane) {
    sources[lane] = accessor.Locate(lane, [&](uint32_t thread, uint32_t offset) {
      warp.block.races.Read(thread, offset, sizeof(T) * count);
    });
  });
  for (int n = 0; n < count; ++n) {
    Lanes& result = warp.Register(i.operands[n]);
    ForEachLane(warp.active, [&](int lane) {
      T value;
      std::memcpy(&value, sources[lane] + n * sizeof(T), sizeof(T));
      result[lane] = static_cast<int64_t>(+value);
    });
  }
}

template <typename T>
void Store(Warp& warp, I i) {
  const int count = i.count;
  Accessor accessor(warp, i, 0);
  ForEachLane(warp.active, [&](int lane) {
    T values[4];
    for (int n = 0; n < count; ++n) values[n] = warp.Read(i.operands[1 + n])[lane];
    std::byte* const data = accessor.Locate(lane, [&](uint32_t thread, uint32_t offset) {
      const bool is_same = std::memcmp(&warp.block.shared[offset], values, sizeof(T) * count) == 0;
      warp.block.races.Write(thread, offset, sizeof(T) * count, is_same);
    });
    for (int n = 0; n < count; ++n) std::memcpy(data + n * sizeof(T), &values[n], sizeof(T));
  });
}

enum Update : uint8_t { kAdd, kMin, kMax, kAnd, kOr, kXor, kExchange, kIncrement, kCompareAndSwap };

U AddFloats(Type type, U a, U b) {
  // atom.add.f32 flushes subnormals.
  const auto flush = [&](double x) { return type == kF32 && std::abs(x) < 0x1p-126 ? x * 0 : x; };
  U sum = 0;
  for (int shift = 0; shift < type.bits * type.count; shift += type.bits) {
    sum |= EncodeFloat(
               flush(flush(DecodeFloat(a >> shift, type)) + flush(DecodeFloat(b >> shift, type))),
               type)
           << shift;
  }
  return sum;
}

U Updated(I i, U old, U b, U c) {
  const U flip = i.type.is_signed() ? i.type.sign_bit() : 0;
  const U left = old ^ flip, right = (b & i.type.mask()) ^ flip;
  switch (i.variant) {
    case kAdd:
      return i.type.is_float() ? AddFloats(i.type, old, b) : old + b;
    case kMin:
      return left < right ? old : b;
    case kMax:
      return left < right ? b : old;
    case kAnd:
      return old & b;
    case kOr:
      return old | b;
    case kXor:
      return old ^ b;
    case kExchange:
      return b;
    case kIncrement:
      return left < right ? old + 1 : 0;
    default:
      return left == right ? c : old;
  }
}

void Atomic(Warp& warp, I i) {
  Accessor accessor(warp, i, 1);
  ForEachLane(warp.active, [&](int lane) {
    std::byte* const data = accessor.Locate(lane, [&](uint32_t thread, uint32_t offset) {
      warp.block.races.Write(thread, offset, i.type.bytes(), true);
    });
    U old = 0;
    std::memcpy(&old, data, i.type.bytes());
    const U updated =
        Updated(i, old, warp.Read(i.operands[2])[lane], warp.Read(i.operands[3])[lane]);
    std::memcpy(data, &updated, i.type.bytes());
    warp.Register(i.operands[0])[lane] = old;
  });
}

void Pack(Warp& warp, I i) {
  const Type part{Kind::kBits, static_cast<uint8_t>(i.type.bits / i.count)};
  Lanes whole{};
  for (int n = 0; n < i.count; ++n) {
    const Lanes& parts = warp.Read(i.operands[1 + n]);
    for (int lane = 0; lane < kWarpSize; ++lane)
      whole[lane] |= (parts[lane] & part.mask()) << n * part.bits;
  }
  warp.Write(i.operands[0], whole);
}

void Unpack(Warp& warp, I i) {
  Lanes rest = warp.Read(i.operands[i.count]);
  const int bits = i.type.bits / i.count;
  for (int n = 0; n < i.count; ++n) {
    warp.Write(i.operands[n], rest);
    for (U& value : rest) value >>= bits;
  }
}

Handler DecodeMove(Statement& s, Instruction& i) {
  if (s.HasScalars(2)) return Lanewise([](I, U a) { return a; });
  if (s.widths.size() != 2 || std::min(s.widths[0], s.widths[1]) != 1) return nullptr;
  i.count = std::max(s.widths[0], s.widths[1]);
  if ((i.count != 2 && i.count != 4) || i.type.bits < 16) return nullptr;
  return s.widths[0] == 1 ? Pack : Unpack;
}

// The parser has set the space of the variable that the address names, if any.
Space TakeSpace(Statement& s, Space of_variable) {
  if (s.TakeOneOf({"global", "const"}) >= 0) return Space::kGlobal;
  if (s.TakeOneOf({"shared", "shared::cta"}) >= 0) return Space::kShared;
  if (s.Take("local")) return Space::kLocal;
  if (s.TakeOneOf({"param", "param::entry", "param::func"}) < 0) return Space::kGeneric;
  return of_variable == Space::kLocal ? Space::kLocal : Space::kParameter;
}

// One thread runs at a time, so every order is kept, and there are no caches.
void TakeOrderAndCacheHints(Statement& s) {
  s.TakeOneOf({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel"});
  s.TakeOneOf({"cta", "gpu", "sys"});
  s.TakeOneOf({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  std::erase_if(s.modifiers,
                [](std::string_view m) { return m.starts_with("L1::") || m.starts_with("L2::"); });
}

Handler DecodeLoadOrStore(Statement& s, Instruction& i) {
  const bool is_load = s.opcode != "st";
  if (is_load && i.space == Space::kGlobal) s.Take("nc");
  i.count = 1 << (s.TakeOneOf({"v2", "v4"}) + 1);
  if (s.widths.size() != 2 || s.address != is_load || s.widths[!is_load] != i.count ||
      i.type.bytes() * i.count > 16)
    return nullptr;
  if (!is_load && i.space == Space::kParameter) return nullptr;
  const bool is_signed = i.type.is_signed();
  switch (i.type.bytes()) {
    case 1:
      return !is_load ? Store<uint8_t> : is_signed ? Load<int8_t> : Load<uint8_t>;
    case 2:
      return !is_load ? Store<uint16_t> : is_signed ? Load<int16_t> : Load<uint16_t>;
    case 4:
      return !is_load ? Store<uint32_t> : is_signed ? Load<int32_t> : Load<uint32_t>;
    case 8:
      return !is_load ? Store<uint64_t> : Load<uint64_t>;
    default:
      return nullptr;
  }
}

Handler DecodeAtomic(Statement& s, Instruction& i) {
  const int update = s.TakeOneOf({"add", "min", "max", "and", "or", "xor", "exch", "inc", "cas"});
  const bool has_result = s.opcode == "atom";
  s.Take("noftz");
  if (update < 0 || i.type.bits < 16 || s.address != has_result ||
      !s.HasScalars(2 + has_result + (update == kCompareAndSwap)))
    return nullptr;
  if (!has_result) i.operands = {Operand{}, i.operands[0], i.operands[1]};
  i.variant = update;
  return Atomic;
}

Handler DecodeAddressConversion(Statement& s, Instruction& i) {
  const Space space = TakeSpace(s, Space::kGeneric);
  if (space == Space::kGeneric || i.type.bits != 64 || !s.HasScalars(2)) return nullptr;
  i.offset = s.Take("to") ? -WindowOf(space) : WindowOf(space);
  return Lanewise([](I i, U a) { return a + i.offset; });
}

}  // namespace

Handler DecodeDataMovement(Statement& s, Instruction& i) {
  const std::string_view op = s.opcode;
  if (s.types.size() != 1) return nullptr;
  if (s.address < 0) {
    if (op == "selp" && s.HasScalars(4))
      return Lanewise([](I, U a, U b, U c) { return c & 1 ? a : b; });
    if (op == "cvta") return DecodeAddressConversion(s, i);
    return op == "mov" ? DecodeMove(s, i) : nullptr;
  }
  i.space = TakeSpace(s, i.space);
  TakeOrderAndCacheHints(s);
  if (op == "ld" || op == "ldu" || op == "st") return DecodeLoadOrStore(s, i);
  return op == "atom" || op == "red" ? DecodeAtomic(s, i) : nullptr;
}

}  // namespace keen::emu
