// Runs a grid: block after block, and in a block warp after warp from one barrier to the next.
#include "tools/emulated-gpu/ptx/warp.h"

#include <utility>

namespace keen::emu {
namespace {

constexpr LaneMask kAllLanes = ~LaneMask{0};

void RunBlock(Block& block, std::vector<Warp>& warps, const Warp*& running) {
  for (;;) {
    block.races.BlockBarrier();
    const Instruction* barrier = nullptr;
    for (Warp& warp : warps) {
      running = &warp;
      const Instruction* const reached = warp.Run();
      if (&warp != warps.data() && reached != barrier) {
        Fail(CUDA_ERROR_LAUNCH_FAILED, "divergent barrier: not all warps reach that of line %d",
             (barrier ? barrier : reached)->line);
      }
      barrier = reached;
    }
    if (!barrier) return;
  }
}

Extent Unflatten(uint64_t index, Extent extent) {
  return {static_cast<uint32_t>(index % extent[0]),
          static_cast<uint32_t>(index / extent[0] % extent[1]),
          static_cast<uint32_t>(index / extent[0] / extent[1])};
}

void SetGeometry(Warp& warp, const Launch& launch) {
  warp.Register({kWarpId}).fill(warp.first_thread / kWarpSize);
  for (int lane = 0; lane < kWarpSize; ++lane) {
    warp.Register({kLaneId})[lane] = lane;
    const Extent id = Unflatten(warp.first_thread + lane, launch.block);
    for (uint32_t axis = 0; axis < 3; ++axis) {
      warp.Register({kThreadId + axis})[lane] = id[axis];
      warp.Register({kBlockSize + axis})[lane] = launch.block[axis];
      warp.Register({kGridSize + axis})[lane] = launch.grid[axis];
    }
  }
}

}  // namespace

LaneMask Warp::Test(Operand predicate) const {
  const Lanes& values = Read(predicate);
  uint64_t lanes = 0;
  for (uint64_t lane = 0; lane < kWarpSize; ++lane) lanes |= (values[lane] & 1) << lane;
  return predicate.is_negated ? ~lanes : lanes;
}

void Warp::Write(Operand operand, const Lanes& values) {
  Lanes& result = Register(operand);
  if (active == live) {
    result = values;
  } else {
    ForEachLane(active, [&](int lane) { result[lane] = values[lane]; });
  }
}

void Warp::Start(LaneMask lanes) {
  started_ = live = lanes;
  paths_.assign({{block.kernel.code.data(), lanes, false}});
}

void Warp::Schedule(const Instruction* next, LaneMask lanes, bool is_waiting) {
  if (!lanes) return;
  for (Path& path : paths_) {
    if (path.next != next) continue;
    path = {next, path.lanes | lanes, false};
    return;
  }
  paths_.push_back({next, lanes, is_waiting});
}

void Warp::Branch(const Instruction& instruction) {
  const Instruction* const code = block.kernel.code.data();
  if (instruction.targets.size() == 1) return Schedule(code + instruction.targets[0], active);
  ForEachLane(active, [&](int lane) {
    const uint32_t index = Read(instruction.operands[0])[lane];
    if (index >= instruction.targets.size())
      Fail(CUDA_ERROR_INVALID_PC, "branch index %u is out of range", index);
    Schedule(code + instruction.targets[index], 1U << lane);
  });
}

bool Warp::HaveMembersArrived(const Instruction& instruction) const {
  const Lanes& masks = Read(instruction.members);
  LaneMask named = 0;
  ForEachLane(active, [&](int lane) {
    const LaneMask mask = masks[lane];
    if (!(mask >> lane & 1))
      Fail(CUDA_ERROR_ILLEGAL_INSTRUCTION, "lane %d is not in its member mask %#x", lane, mask);
    named |= mask;
  });
  return !(named & live & ~active);
}

void Warp::RunPath(Path path) {
  for (current = path.next;; ++current) {
    const Instruction& instruction = *current;
    active = instruction.is_guarded ? path.lanes & Test(instruction.guard) : path.lanes;
    if (instruction.flow == Flow::kNext ||
        (instruction.flow == Flow::kCollective && HaveMembersArrived(instruction))) {
      if (active) instruction.run(*this, instruction);
    } else if (instruction.flow == Flow::kBranch) {
      Branch(instruction);
      return Schedule(current + 1, path.lanes & ~active);
    } else if (instruction.flow == Flow::kExit) {
      live &= ~active;
      for (Path& other : paths_) other.is_waiting = false;
      return Schedule(current + 1, path.lanes & ~active);
    } else {
      Schedule(current, active, true);
      return Schedule(current + 1, path.lanes & ~active);
    }
  }
}

const Instruction* Warp::Run() {
  for (;;) {
    Path* first = nullptr;
    for (Path& path : paths_) {
      if (!path.is_waiting && (!first || path.next->rank < first->next->rank)) first = &path;
    }
    if (!first) break;
    const Path path = std::exchange(*first, paths_.back());
    paths_.pop_back();
    RunPath(path);
  }
  if (paths_.empty()) return nullptr;
  for (const Path& path : paths_) {
    current = path.next;
    if (current->flow == Flow::kCollective) {
      Fail(CUDA_ERROR_ILLEGAL_INSTRUCTION,
           "the member mask names lanes that never arrive; only %#x do", path.lanes);
    }
  }
  if (paths_[0].lanes != started_)
    Fail(CUDA_ERROR_LAUNCH_FAILED, "divergent barrier: only lanes %#x reach it",
         paths_.back().lanes);
  paths_[0] = {current + 1, started_, false};
  return current;
}

void RunKernel(const Kernel& kernel, const Launch& launch, const AddressSpace& memory) {
  const uint32_t threads = launch.block[0] * launch.block[1] * launch.block[2];
  const uint32_t shared_bytes = kernel.shared_bytes + launch.dynamic_shared_bytes;
  Block block{kernel,
              memory,
              launch.parameters,
              std::vector<std::byte>(shared_bytes),
              std::vector<std::byte>(size_t{kernel.local_bytes} * threads),
              RaceDetector(shared_bytes, kernel.least_shared_access)};
  FillWithGarbage(block.local.data(), block.local.size());

  const uint32_t warp_count = (threads + kWarpSize - 1) / kWarpSize;
  // Kept between launches, of which one runs at a time: most would spend longer filling it than
  // running.
  static auto& registers = *new std::vector<Lanes>;
  Lanes garbage;
  garbage.fill(kGarbage);
  registers.resize(std::max(registers.size(), size_t{kernel.registers} * warp_count), garbage);
  std::vector<Warp> warps;
  for (size_t i = 0; i < warp_count; ++i)
    SetGeometry(warps.emplace_back(block, i * kWarpSize, &registers[i * kernel.registers]), launch);

  // The last block goes first, so that a stray write past a block's share is not covered up.
  for (uint64_t index = uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2]; index-- > 0;) {
    const Extent id = Unflatten(index, launch.grid);
    FillWithGarbage(block.shared.data(), block.shared.size());
    for (Warp& warp : warps) {
      for (uint32_t axis = 0; axis < 3; ++axis) warp.Register({kBlockId + axis}).fill(id[axis]);
      warp.Start(kAllLanes >>
                 (kWarpSize - std::min<uint32_t>(kWarpSize, threads - warp.first_thread)));
    }
    const Warp* running = nullptr;
    try {
      RunBlock(block, warps, running);
    } catch (const Error& error) {
      Fail(error.code, "%s, line %d, block (%u, %u, %u), warp %u: %s", kernel.name.c_str(),
           running->current->line, id[0], id[1], id[2], running->first_thread / kWarpSize,
           error.message.c_str());
    }
  }
}

}  // namespace keen::emu
