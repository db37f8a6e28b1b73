// Finds the plan for a form.
#ifndef KEEN_LIB_RUNTIME_PLAN_PLAN_CACHE_H_
#define KEEN_LIB_RUNTIME_PLAN_PLAN_CACHE_H_

#include <memory>
#include <vector>

#include "lib/runtime/plan/plan.h"

namespace keen {

// A cache of plans holds this many instructions, where each plan counts for some more.
inline constexpr size_t kMaxCachedInstructions = size_t{1} << 18;
inline constexpr size_t kPlanWeight = 32;

using PlanKey = std::vector<uint64_t>;

// Keeps the most recently used. Any thread may use it.
class PlanCache {
 public:
  // That of eager programs. A session has its own, so that nothing else decides its bits.
  static PlanCache& OfProcess();

  explicit PlanCache(size_t max_instructions);

  // `key` is equal for two programs only if their forms are.
  std::shared_ptr<Plan> Find(const PlanKey& key, const PlanSource& source);
  // Never that of another cache.
  uint64_t id() const { return id_; }

 private:
  const uint64_t id_;
  LruCache<PlanKey, Plan> plans_;
};

// For one thread at a time. It takes no lock or hash if the plan is the same as last time.
class LatestPlan {
 public:
  // Sets the other two, which are valid until the next call.
  void Find(PlanCache& cache, const PlanKey& key, const Plan::SizesId& sizes,
            const PlanSource& source);
  Plan& plan() const { return *plan_; }
  Plan::Shape& shape() const { return *shape_; }

 private:
  uint64_t cache_id_ = 0;
  PlanKey key_;
  Plan::SizesId sizes_{};
  std::shared_ptr<Plan> plan_;
  std::shared_ptr<Plan::Shape> shape_;
};

// A whole program with its plan from the process's cache. Any thread may run it.
class ProgramPlan : PlanSource {
 public:
  explicit ProgramPlan(Program program);

  // As Plan::RunAt.
  absl::Status RunAt(Accelerator* accelerator, const PlanRun& run) const {
    return plan_->RunAt(accelerator, *shape_, *this, Tiering::kEager, run);
  }

 private:
  Program BuildProgram() const override { return program_; }
  ProgramSizes Sizes() const override { return SizesOf(program_); }
  Work Weigh() const override;

  const Program program_;
  std::shared_ptr<Plan> plan_;
  const std::shared_ptr<Plan::Shape> shape_ = std::make_shared<Plan::Shape>();
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_PLAN_PLAN_CACHE_H_
