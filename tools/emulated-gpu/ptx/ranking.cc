// Ranks basic blocks in a weak topological order (Bourdoncle, 1993): a join comes after its
// branches, and what follows a loop after all of the loop, however the text lays them out. A warp
// that always runs its path of least rank therefore reconverges as early as it can.
#include <limits>

#include "tools/emulated-gpu/ptx/kernel.h"

namespace keen::emu {
namespace {

bool EndsBlock(const Instruction& instruction) {
  return instruction.flow == Flow::kBranch || instruction.flow == Flow::kExit;
}

// A block goes by the index of its first instruction.
class Ranker {
 public:
  explicit Ranker(std::vector<Instruction>& code)
      : code_(code), visits_(code.size()), next_rank_(code.size()) {}

  // Returns the earliest visit that is still open and can be reached from `block`.
  uint32_t Visit(uint32_t block) {
    open_.push_back(block);
    const uint32_t visit = visits_[block] = ++clock_;
    const std::vector<uint32_t> successors = SuccessorsOf(block);
    uint32_t earliest = kClosed;
    for (const uint32_t next : successors)
      earliest = std::min(earliest, visits_[next] ? visits_[next] : Visit(next));
    if (earliest < visit) return earliest;

    // If the block heads a loop, the rest of the loop is ordered again without it.
    visits_[block] = kClosed;
    for (; open_.back() != block; open_.pop_back()) visits_[open_.back()] = 0;
    open_.pop_back();
    for (const uint32_t next : successors) {
      if (!visits_[next]) Visit(next);
    }
    for (uint32_t i = LastOf(block) + 1; i-- > block;) code_[i].rank = --next_rank_;
    return kClosed;
  }

 private:
  static constexpr uint32_t kClosed = std::numeric_limits<uint32_t>::max();

  uint32_t LastOf(uint32_t block) const {
    while (!EndsBlock(code_[block])) ++block;
    return block;
  }

  std::vector<uint32_t> SuccessorsOf(uint32_t block) const {
    const uint32_t last = LastOf(block);
    std::vector<uint32_t> successors = code_[last].targets;
    if (code_[last].is_guarded) successors.push_back(last + 1);
    return successors;
  }

  std::vector<Instruction>& code_;
  std::vector<uint32_t> visits_, open_;
  uint32_t clock_ = 0, next_rank_;
};

}  // namespace

void RankInstructions(std::vector<Instruction>& code) { Ranker(code).Visit(0); }

}  // namespace keen::emu
