// The PTX interpreter: text is decoded once into kernels, which can then be launched.
#ifndef KEEN_TOOLS_EMULATED_GPU_PTX_KERNEL_H_
#define KEEN_TOOLS_EMULATED_GPU_PTX_KERNEL_H_

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/emulated-gpu/address_space.h"
#include "tools/emulated-gpu/number_formats.h"

namespace keen::emu {

inline constexpr int kWarpSize = 32;
inline constexpr int kMaxThreadsPerBlock = 1024;
inline constexpr uint32_t kMaxStaticSharedBytes = 48 << 10;

// A register of every thread of a warp. Bits above the register's width mean nothing: whoever
// reads it extends it by the instruction's type. A predicate is bit 0.
struct alignas(32) Lanes : std::array<uint64_t, kWarpSize> {};
using LaneMask = uint32_t;
using Extent = std::array<uint32_t, 3>;

// The first registers of every warp. Those of the launch's geometry come as x, y and z.
enum FixedRegister : uint32_t {
  kSink,
  kCarry,
  kLaneId,
  kWarpId,
  kThreadId,
  kBlockSize = kThreadId + 3,
  kBlockId = kBlockSize + 3,
  kGridSize = kBlockId + 3,
  kFixedRegisters = kGridSize + 3,
};

struct Operand {
  uint32_t index : 30 = kSink;
  uint32_t is_constant : 1 = 0;  // If so, `index` is into Kernel::constants.
  uint32_t is_negated : 1 = 0;
};

enum class Space : uint8_t { kGeneric, kGlobal, kShared, kLocal, kParameter };

// How an instruction bears on which threads run next.
enum class Flow : uint8_t { kNext, kBranch, kExit, kBarrier, kCollective };

class Warp;

struct Instruction {
  using Handler = void (*)(Warp&, const Instruction&);

  Handler run = nullptr;
  Flow flow = Flow::kNext;
  bool is_guarded = false;
  bool flushes = false;    // .ftz
  bool saturates = false;  // .sat
  Rounding rounding = Rounding::kNearest;
  Space space = Space::kGeneric;
  uint8_t count = 1;    // of a vector's elements
  uint8_t variant = 0;  // what the handler makes of it
  Type type, source_type;
  Operand guard;
  Operand second_result;             // after a `|`
  Operand members;                   // the lanes that a collective waits for
  std::array<Operand, 14> operands;  // as written, with vectors flattened
  int64_t offset = 0;                // of an address
  uint64_t address_mask = ~uint64_t{0};
  double (*function)(double, double, double) = nullptr;
  std::vector<uint32_t> targets;  // of a branch, which operand 0 picks from if there are several
  uint32_t rank = 0;              // Of a warp's diverged paths, that of the least rank runs first.
  int line = 0;
};

struct Kernel {
  struct Parameter {
    uint32_t offset, bytes;
  };

  std::string name;
  std::vector<Instruction> code;  // Every basic block ends in a branch or an exit.
  std::vector<Lanes> constants;
  std::vector<Parameter> parameters;
  uint32_t parameter_bytes = 0;
  uint32_t registers = kFixedRegisters;
  uint32_t shared_bytes = 0;  // static; the dynamic ones follow
  uint32_t local_bytes = 0;
  uint32_t least_shared_access = 16;  // in bytes
  uint32_t max_threads = kMaxThreadsPerBlock;
  Extent required_block{};  // zeros if any will do
};

// Copies a module's variable into device memory, and returns its address.
using VariablePlacer = std::function<uint64_t(std::span<const std::byte>)>;

// Fails on anything that it cannot execute, or that a device of this capability would not load.
std::vector<Kernel> ParseModule(std::string_view text, int capability, const VariablePlacer& place);

// Sets each instruction's rank.
void RankInstructions(std::vector<Instruction>& code);

struct Launch {
  Extent grid, block;
  uint32_t dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;
};

// Fails at the first fault.
void RunKernel(const Kernel& kernel, const Launch& launch, const AddressSpace& memory);

}  // namespace keen::emu

#endif  // KEEN_TOOLS_EMULATED_GPU_PTX_KERNEL_H_
