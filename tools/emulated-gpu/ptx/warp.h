// The state of running threads, as instructions see it.
#ifndef KEEN_TOOLS_EMULATED_GPU_PTX_WARP_H_
#define KEEN_TOOLS_EMULATED_GPU_PTX_WARP_H_

#include <type_traits>

#include "tools/emulated-gpu/ptx/kernel.h"
#include "tools/emulated-gpu/ptx/race_detector.h"

namespace keen::emu {

// One block runs at a time, and the next takes its place here.
struct Block {
  const Kernel& kernel;
  const AddressSpace& global;
  std::vector<std::byte> parameters, shared, local;
  RaceDetector races;
  std::array<Region, 256> recent_regions;  // by line: an instruction keeps to one allocation
};

template <typename Body>
void ForEachLane(LaneMask lanes, Body body) {
  for (; lanes; lanes &= lanes - 1) body(std::countr_zero(lanes));
}

class Warp {
 public:
  Warp(Block& block, uint32_t first_thread, Lanes* registers)
      : block(block),
        first_thread(first_thread),
        registers_(registers),
        banks_{registers, block.kernel.constants.data()} {}

  const Lanes& Read(Operand operand) const { return banks_[operand.is_constant][operand.index]; }
  // The lanes in which a predicate holds.
  LaneMask Test(Operand predicate) const;
  // Sets the active lanes.
  void Write(Operand operand, const Lanes& values);
  // For setting lanes one by one.
  Lanes& Register(Operand operand) {
    return registers_[operand.is_constant ? kSink : operand.index];
  }

  void Start(LaneMask lanes);
  // Runs until all threads have exited, and returns null; or until all wait at a barrier, and
  // returns that. The next call goes on behind it.
  const Instruction* Run();

  Block& block;
  const uint32_t first_thread;
  LaneMask active = 0;  // the lanes that execute the instruction
  LaneMask live = 0;    // those that have not exited
  const Instruction* current = nullptr;

 private:
  struct Path {
    const Instruction* next;
    LaneMask lanes;
    bool is_waiting;
  };

  void Schedule(const Instruction* next, LaneMask lanes, bool is_waiting = false);
  void RunPath(Path path);
  void Branch(const Instruction& instruction);
  bool HaveMembersArrived(const Instruction& instruction) const;

  Lanes* registers_;
  std::array<const Lanes*, 2> banks_;
  std::vector<Path> paths_;
  LaneMask started_ = 0;
};

// Sets operand 0 to a function of operands 1, 2 and 3. Inactive lanes are computed and dropped, so
// that the loop becomes vector code.
template <typename Function>
void Map(Warp& warp, const Instruction& instruction, Function function) {
  const Lanes& a = warp.Read(instruction.operands[1]);
  const Lanes& b = warp.Read(instruction.operands[2]);
  const Lanes& c = warp.Read(instruction.operands[3]);
  Lanes result;
  for (int lane = 0; lane < kWarpSize; ++lane) result[lane] = function(a[lane], b[lane], c[lane]);
  warp.Write(instruction.operands[0], result);
}

// The handler for a lambda without captures, of the instruction and up to three operands' bits.
template <typename Function>
constexpr Instruction::Handler Lanewise(Function) {
  return [](Warp& warp, const Instruction& i) {
    Map(warp, i,
        [&](uint64_t a, [[maybe_unused]] uint64_t b, [[maybe_unused]] uint64_t c) -> uint64_t {
          if constexpr (std::is_invocable_v<Function, Instruction, uint64_t>) {
            return Function()(i, a);
          } else if constexpr (std::is_invocable_v<Function, Instruction, uint64_t, uint64_t>) {
            return Function()(i, a, b);
          } else {
            return Function()(i, a, b, c);
          }
        });
  };
}

}  // namespace keen::emu

#endif  // KEEN_TOOLS_EMULATED_GPU_PTX_WARP_H_
