// Instructions in which threads act together: barriers, shuffles, votes and matrix products.
#include "tools/emulated-gpu/ptx/statement.h"
#include "tools/emulated-gpu/ptx/warp.h"

namespace keen::emu {
namespace {

using Handler = Instruction::Handler;
using I = const Instruction&;

enum ShuffleMode : uint8_t { kUp, kDown, kButterfly, kIndex };

void Shuffle(Warp& warp, I i) {
  Lanes values{}, in_range{};
  ForEachLane(warp.active, [&](int lane) {
    const int b = warp.Read(i.operands[2])[lane] & 31;
    const uint64_t c = warp.Read(i.operands[3])[lane];
    const int segment = c >> 8 & 31, first = lane & segment, bound = first | (c & 31 & ~segment);
    int source = std::array{lane - b, lane + b, lane ^ b, first | (b & ~segment)}[i.variant];
    in_range[lane] = i.variant == kUp ? source >= bound : source <= bound;
    if (!in_range[lane]) source = lane;
    const bool takes_part = (warp.active & warp.Read(i.members)[lane]) >> source & 1;
    values[lane] = takes_part ? warp.Read(i.operands[1])[source] : kGarbage;
  });
  warp.Write(i.operands[0], values);
  warp.Write(i.second_result, in_range);
}

void Vote(Warp& warp, I i) {
  const LaneMask votes = warp.Test(i.operands[1]);
  ForEachLane(warp.active, [&](int lane) {
    const LaneMask voters = warp.active & warp.Read(i.members)[lane], ayes = votes & voters;
    warp.Register(i.operands[0])[lane] = std::array<LaneMask, 4>{
        ayes == voters, ayes != 0, ayes == voters || ayes == 0, ayes}[i.variant];
  });
}

// D[16, 8] = A[16, 16] * B[16, 8] + C. The operands are 4 registers of D, 4 of A, 2 of B and 4 of
// C.
void MultiplyMatrices(Warp& warp, I i) {
  if (warp.active != ~LaneMask{0})
    Fail(CUDA_ERROR_ILLEGAL_INSTRUCTION, "mma needs all lanes, and has %#x", warp.active);
  float a[16][16], b[16][8];
  double sums[16][8];
  for (int lane = 0; lane < kWarpSize; ++lane) {
    const int group = lane / 4, pair = lane % 4 * 2;
    const auto element = [&](int operand, int n) {
      const uint64_t bits = warp.Read(i.operands[operand + n / 2])[lane] >> n % 2 * 16;
      return i.source_type == kF16 ? HalfAsFloat(bits) : AsFloat(bits << 16);
    };
    for (int n = 0; n < 8; ++n) a[group + (n & 2) * 4][pair + n % 2 + (n & 4) * 2] = element(4, n);
    for (int n = 0; n < 4; ++n) {
      b[pair + n % 2 + (n & 2) * 4][group] = element(8, n);
      sums[group + (n & 2) * 4][pair + n % 2] = AsFloat(warp.Read(i.operands[10 + n])[lane]);
    }
  }
  for (int row = 0; row < 16; ++row) {
    for (int k = 0; k < 16; ++k) {
      for (int column = 0; column < 8; ++column)
        sums[row][column] += double{a[row][k]} * b[k][column];
    }
  }
  for (int n = 0; n < 4; ++n) {
    Lanes& result = warp.Register(i.operands[n]);
    for (int lane = 0; lane < kWarpSize; ++lane)
      result[lane] = EncodeFloat(sums[lane / 4 + (n & 2) * 4][lane % 4 * 2 + n % 2], kF32);
  }
}

void DoNothing(Warp&, I) {}

Handler Collective(Instruction& i, Operand members, Handler run) {
  i.flow = Flow::kCollective;
  i.members = members;
  return run;
}

Handler DecodeBarrier(Statement& s, Instruction& i) {
  if (!s.Take("sync") || !s.HasScalars(1)) return nullptr;
  if (s.Take("warp")) {
    return Collective(i, i.operands[0], [](Warp& warp, I) {
      warp.block.races.WarpBarrier(warp.first_thread / kWarpSize);
    });
  }
  s.Take("cta");
  s.Take("aligned");
  i.flow = Flow::kBarrier;
  return DoNothing;
}

Handler DecodeMatmul(Statement& s, Instruction& i) {
  if (s.modifiers != std::vector<std::string_view>{"sync", "aligned", "m16n8k16", "row", "col"} ||
      s.widths != std::vector{4, 4, 2, 4})
    return nullptr;
  s.modifiers.clear();
  for (const Type half : {kF16, kBF16}) {
    i.source_type = half;
    if (s.types == std::vector{kF32, half, half, kF32})
      return Collective(i, i.members, MultiplyMatrices);
  }
  return nullptr;
}

}  // namespace

Handler DecodeCollective(Statement& s, Instruction& i) {
  const std::string_view op = s.opcode;
  if (op == "bar" || op == "barrier") return DecodeBarrier(s, i);
  if (op == "mma") return DecodeMatmul(s, i);
  if (op == "shfl" || op == "vote") {
    const bool is_shuffle = op == "shfl";
    const int mode = is_shuffle ? s.TakeOneOf({"up", "down", "bfly", "idx"})
                                : s.TakeOneOf({"all", "any", "uni", "ballot"});
    if (mode < 0 || !s.Take("sync") || !s.HasScalars(is_shuffle ? 5 : 3)) return nullptr;
    i.variant = mode;
    return Collective(i, i.operands[s.widths.size() - 1], is_shuffle ? Shuffle : Vote);
  }
  if (op == "activemask" && s.HasScalars(1)) {
    return [](Warp& warp, I i) { Map(warp, i, [&](auto...) { return warp.active; }); };
  }
  if (op == "membar" || op == "fence") {
    s.TakeOneOf({"sc", "acq_rel"});
    return s.TakeOneOf({"cta", "gl", "gpu", "sys"}) >= 0 ? DoNothing : nullptr;
  }
  if (op == "trap") return [](Warp&, I) { Fail(CUDA_ERROR_LAUNCH_FAILED, "trap"); };
  return nullptr;
}

}  // namespace keen::emu
