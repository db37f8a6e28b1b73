#include "lib/exec/pipeline.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "lib/support/tensor_type.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

// A limit is a multiple of this, which no vector exceeds, so sums keep their order.
constexpr int64_t kLimitUnit = 64;

// One thread's part in a run.
class TileRunner {
 public:
  TileRunner(const Pipeline& pipeline, const Pipeline::Bindings& bindings, char* scratch)
      : pipeline_(pipeline), bindings_(bindings), scratch_(scratch) {}

  void Run(int64_t tile) {
    const Pipeline::Step* const steps = &pipeline_.steps[tile * pipeline_.stages.size()];
    const int64_t limit = LimitOf(tile);
    for (size_t stage = 0; stage < pipeline_.stages.size(); ++stage) {
      const KernelCall& call = *bindings_.calls[stage];
      FillTable(stage, steps);
      int64_t slab_tasks = call.tasks / pipeline_.stages[stage].slabs;
      if (limit > 0 && limit < call.parameters[call.limit_parameter]) {
        table_[table_.size() - call.parameters.size() + call.limit_parameter] =
            std::bit_cast<void*>(limit);
        if (call.limit_per_task != 0) slab_tasks = CeilDiv(limit, call.limit_per_task);
      }
      const int64_t first_slab = ReuseOverlap(stage, steps[stage]);
      call.Run(table_, first_slab * slab_tasks, steps[stage].end_slab * slab_tasks,
               scratch_ + pipeline_.local_bytes);
    }
    previous_ = steps;
  }

 private:
  // 0 for none. A stage that goes the whole way would read what a limited one has left out.
  int64_t LimitOf(int64_t tile) const {
    if (pipeline_.limit_ranges.empty() ||
        std::ranges::any_of(bindings_.calls,
                            [](const KernelCall* call) { return call->limit_parameter < 0; }))
      return 0;
    const auto* limits =
        reinterpret_cast<const int32_t*>(bindings_.addresses[pipeline_.limit_buffer]);
    const auto [begin, end] = pipeline_.limit_ranges[tile];
    return RoundUp(*std::max_element(limits + begin, limits + end), kLimitUnit);
  }

  // A local buffer is given as if it were whole, so its address may lie outside the scratch memory.
  void FillTable(size_t stage, const Pipeline::Step* steps) {
    table_.clear();
    for (const auto [buffer, byte_offset] : bindings_.launches[stage].arguments) {
      const auto writer =
          std::ranges::find(pipeline_.stages, buffer, &Pipeline::Stage::local_buffer);
      const auto start = writer == pipeline_.stages.end()
                             ? std::bit_cast<intptr_t>(bindings_.addresses[buffer])
                             : std::bit_cast<intptr_t>(scratch_ + writer->scratch_offset) -
                                   steps[writer - pipeline_.stages.begin()].first_byte;
      table_.push_back(std::bit_cast<void*>(start + byte_offset));
    }
    bindings_.calls[stage]->FinishTable(
        bindings_.packed.empty() ? nullptr : bindings_.packed[stage].get(), table_);
  }

  // Neighbouring tiles of a window share rows. Returns the first slab that is still to be computed.
  int64_t ReuseOverlap(size_t stage, const Pipeline::Step& step) const {
    if (previous_ == nullptr) return step.first_slab;
    const Pipeline::Step& before = previous_[stage];
    if (step.first_slab < before.first_slab || step.first_slab >= before.end_slab ||
        step.end_slab < before.end_slab)
      return step.first_slab;
    char* const local = scratch_ + pipeline_.stages[stage].scratch_offset;
    std::memmove(local, local + (step.first_byte - before.first_byte),
                 before.end_byte - step.first_byte);
    return before.end_slab;
  }

  const Pipeline& pipeline_;
  const Pipeline::Bindings& bindings_;
  char* const scratch_;
  const Pipeline::Step* previous_ = nullptr;
  Table table_;
};

}  // namespace

bool Pipeline::HasOverlaps() const {
  for (size_t i = stages.size(); i < steps.size(); ++i) {
    if (steps[i].first_slab < steps[i - stages.size()].end_slab) return true;
  }
  return false;
}

size_t Pipeline::ScratchBytes(absl::Span<const KernelCall* const> calls) const {
  size_t most = 0;
  for (const KernelCall* call : calls) most = std::max(most, call->scratch_bytes);
  return local_bytes + most;
}

void Pipeline::Run(const Bindings& bindings, int max_threads, char* scratch) const {
  const size_t scratch_bytes = ScratchBytes(bindings.calls);
  absl::InlinedVector<TileRunner, 4> runners;
  for (int thread = 0; thread < std::min(threads, max_threads); ++thread)
    runners.emplace_back(*this, bindings, scratch + scratch_bytes * thread);
  ParallelFor(tiles(), 1, static_cast<int>(runners.size()),
              [&](int64_t begin, int64_t end, int thread) {
                for (int64_t tile = begin; tile < end; ++tile) runners[thread].Run(tile);
              });
}

}  // namespace keen
