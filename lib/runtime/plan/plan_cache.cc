#include "lib/runtime/plan/plan_cache.h"

#include <limits>

#include "lib/ir/interpreter/interpreter.h"
#include "lib/support/options.h"
#include "lib/support/statistics.h"

namespace keen {
namespace {

constinit std::atomic<uint64_t> cache_count = 0;

}  // namespace

PlanCache& PlanCache::OfProcess() {
  static auto* cache = new PlanCache(kMaxCachedInstructions);
  return *cache;
}

PlanCache::PlanCache(size_t max_instructions) : id_(++cache_count), plans_(max_instructions) {}

std::shared_ptr<Plan> PlanCache::Find(const PlanKey& key, const PlanSource& source) {
  if (std::shared_ptr<Plan> plan = plans_.Find(key)) {
    Count(KEEN_COUNTER_PLAN_CACHE_HITS);
    return plan;
  }
  return plans_.Insert(key, std::make_shared<Plan>(), kPlanWeight + source.Weigh().instructions);
}

void LatestPlan::Find(PlanCache& cache, const PlanKey& key, const Plan::SizesId& sizes,
                      const PlanSource& source) {
  if (shape_ && cache.id() == cache_id_ && key == key_) {
    Count(KEEN_COUNTER_PLAN_CACHE_HITS);
    if (sizes == sizes_) return;
    shape_ = nullptr;
  } else {
    shape_ = nullptr;
    cache_id_ = cache.id();
    key_ = key;
    plan_ = cache.Find(key, source);
  }
  sizes_ = sizes;
  shape_ = plan_->ShapeFor(sizes);
}

ProgramPlan::ProgramPlan(Program program) : program_(std::move(program)) {
  // No trace's key starts with this.
  PlanKey key = {~uint64_t{0}, static_cast<uint64_t>(PlanGeneration())};
  std::ranges::copy(EncodeForm(program_), std::back_inserter(key));
  plan_ = PlanCache::OfProcess().Find(key, *this);
}

PlanSource::Work ProgramPlan::Weigh() const {
  return {program_.instructions.size(), InterpretationCost(program_),
          std::numeric_limits<double>::infinity()};
}

}  // namespace keen
