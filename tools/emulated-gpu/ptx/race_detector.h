// Finds two threads that touch the same shared memory with no barrier between them, unless both
// only read. It does not depend on the order in which the threads happen to run.
#ifndef KEEN_TOOLS_EMULATED_GPU_PTX_RACE_DETECTOR_H_
#define KEEN_TOOLS_EMULATED_GPU_PTX_RACE_DETECTOR_H_

#include "tools/emulated-gpu/error.h"
#include "tools/emulated-gpu/ptx/kernel.h"

namespace keen::emu {

class RaceDetector {
 public:
  // Every access is to whole, aligned cells.
  RaceDetector(uint32_t bytes, uint32_t cell_bytes)
      : shift_(std::countr_zero(cell_bytes)), cells_((bytes >> shift_) + 1) {}

  void BlockBarrier() { block_barrier_ = now_ += kTick; }
  void WarpBarrier(uint32_t warp) { warp_barriers_[warp] = now_ += kTick; }

  void Read(uint32_t thread, uint32_t offset, uint32_t bytes) {
    for (Cell& cell : CellsOf(offset, bytes)) {
      // Most reads of a tile are of what several warps have read already.
      if (cell.read & kManyWarps && cell.read >= block_barrier_ && cell.write < block_barrier_)
        continue;
      if (Conflicts(cell.write, thread)) Report("reads", "wrote", thread, offset, cell.write);
      Stamp readers = thread;
      if (Conflicts(cell.read, thread))
        readers |= IsOfWarp(cell.read, thread) ? kManyLanes : kManyWarps;
      cell.read = now_ | readers;
    }
  }

  // Two writes commute if they store the same bytes, or if both are atomic.
  void Write(uint32_t thread, uint32_t offset, uint32_t bytes, bool commutes) {
    for (Cell& cell : CellsOf(offset, bytes)) {
      if (Conflicts(cell.read, thread)) Report("writes", "read", thread, offset, cell.read);
      Stamp writers = thread;
      if (Conflicts(cell.write, thread)) {
        if (!commutes) Report("writes", "wrote", thread, offset, cell.write);
        writers |= IsOfWarp(cell.write, thread) ? kManyLanes : kManyWarps;
      }
      cell.write = now_ | writers;
    }
  }

 private:
  // A time, flags for other threads that did the same, and the latest thread.
  using Stamp = uint64_t;
  static constexpr Stamp kManyLanes = kMaxThreadsPerBlock, kManyWarps = 2 * kManyLanes,
                         kTick = 2 * kManyWarps;

  struct Cell {
    Stamp read = 0, write = 0;
  };

  std::span<Cell> CellsOf(uint32_t offset, uint32_t bytes) {
    return {&cells_[offset >> shift_], bytes >> shift_};
  }

  static bool IsOfWarp(Stamp stamp, uint32_t thread) {
    return !(stamp & kManyWarps) && stamp % kMaxThreadsPerBlock / kWarpSize == thread / kWarpSize;
  }

  bool Conflicts(Stamp stamp, uint32_t thread) const {
    if (stamp < block_barrier_ || stamp % kTick == thread) return false;
    return !IsOfWarp(stamp, thread) || stamp >= warp_barriers_[thread / kWarpSize];
  }

  [[noreturn]] static void Report(const char* does, const char* did, uint32_t thread,
                                  uint32_t offset, Stamp other) {
    const std::string who = other & (kManyLanes | kManyWarps)
                                ? "other threads"
                                : "thread " + std::to_string(other % kMaxThreadsPerBlock);
    Fail(CUDA_ERROR_LAUNCH_FAILED,
         "race: thread %u %s shared memory at %u, which %s %s since the last barrier", thread, does,
         offset, who.c_str(), did);
  }

  int shift_;
  std::vector<Cell> cells_;
  Stamp now_ = kTick, block_barrier_ = kTick;
  std::array<Stamp, kMaxThreadsPerBlock / kWarpSize> warp_barriers_{};
};

}  // namespace keen::emu

#endif  // KEEN_TOOLS_EMULATED_GPU_PTX_RACE_DETECTOR_H_
