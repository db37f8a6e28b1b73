#include "lib/runtime/plan/plan_family.h"

#include "absl/hash/hash.h"
#include "lib/runtime/plan/plan.h"
#include "lib/support/lru_cache.h"
#include "lib/support/options.h"

namespace keen {
namespace {

LruCache<size_t, PlanFamily>& Families() {
  static auto* families = new LruCache<size_t, PlanFamily>(kMaxCachedInstructions);
  return *families;
}

// A collision costs no correctness: families only decide what to compile.
size_t HashWithoutShapes(const Program& program) {
  std::vector<int64_t> words(program.results.begin(), program.results.end());
  words.push_back(PlanGeneration());
  for (const Instruction& instruction : program.instructions) {
    words.insert(words.end(),
                 {static_cast<int64_t>(instruction.opcode),
                  static_cast<int64_t>(instruction.type.dtype), instruction.type.rank()});
    words.insert(words.end(), instruction.operands.begin(), instruction.operands.end());
    words.insert(words.end(), instruction.axes.begin(), instruction.axes.end());
  }
  return absl::HashOf(words);
}

}  // namespace

std::shared_ptr<PlanFamily> PlanFamily::Join(const Program& program) {
  const size_t key = HashWithoutShapes(program);
  std::shared_ptr<PlanFamily> family = Families().Find(key);
  if (!family) {
    family = Families().Insert(key, std::make_shared<PlanFamily>(),
                               kPlanWeight + program.instructions.size());
  }
  ++family->members;
  return family;
}

}  // namespace keen
