#include "lib/runtime/trace/device_schedule.h"

#include <algorithm>
#include <map>

#include "lib/runtime/device/accelerator.h"

namespace keen {

std::vector<std::vector<int>> ScheduleByDevice(const PendingOps& ops, absl::Span<const int> nodes) {
  using Stage = std::pair<int, int>;  // a round, and a turn in it
  absl::flat_hash_map<int, Stage> stage_of;
  std::map<Stage, std::vector<int>> stages;
  for (int index : nodes) {
    const PendingOps::Node& node = ops.nodes[index];
    Stage stage{0, node.accelerator != nullptr ? node.accelerator->ordinal() : -1};
    for (int slot : ops.OperandsOf(node)) {
      if (ops.slots[slot].buffer != nullptr) continue;
      const auto [round, turn] = stage_of[ops.slots[slot].node];
      stage.first = std::max(stage.first, turn > stage.second ? round + 1 : round);
    }
    stages[stage_of[index] = stage].push_back(index);
  }
  std::vector<std::vector<int>> ordered;
  ordered.reserve(stages.size());
  for (auto& [stage, members] : stages) ordered.push_back(std::move(members));
  return ordered;
}

}  // namespace keen
