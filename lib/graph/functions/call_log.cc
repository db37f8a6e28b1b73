#include "lib/graph/functions/call_log.h"

#include <atomic>

#include "absl/strings/str_join.h"
#include "lib/formats/protos/run_metadata.pb.h"
#include "lib/formats/serialization/wire.h"

namespace keen {
namespace {

std::atomic<int> enabled_logs = 0;

}  // namespace

bool CallLog::IsAnyEnabled() { return enabled_logs.load(std::memory_order_relaxed) != 0; }

void CallLog::Note(Context& context, const Function& function, const Body& body) {
  if (!IsAnyEnabled()) return;
  auto& log = context.state<CallLog>();
  const std::scoped_lock lock(log.mutex_);
  if (!log.is_enabled_) return;
  Entry& entry = log.entries_[function.op.name];
  if (entry.definition != function.definition) entry = {function.definition, body.OpNames()};
}

void CallLog::set_enabled(bool enabled) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_enabled_, enabled) != enabled) enabled_logs += enabled ? 1 : -1;
}

std::string CallLog::OpNames() {
  const std::scoped_lock lock(mutex_);
  std::vector<absl::string_view> names;
  for (const auto& [function, entry] : entries_)
    names.insert(names.end(), entry.op_names.begin(), entry.op_names.end());
  return absl::StrJoin(names, ", ");
}

absl::StatusOr<std::string> CallLog::TakeRunMetadata() {
  const std::scoped_lock lock(mutex_);
  proto::RunMetadata metadata;
  for (const auto& [function, entry] : std::exchange(entries_, {})) {
    proto::GraphDef& graph = *metadata.add_function_graphs()->mutable_pre_optimization_graph();
    KEEN_ASSIGN_OR_RETURN(*graph.mutable_library()->add_function(),
                          Parse<proto::FunctionDef>(entry.definition));
  }
  return Serialize(metadata);
}

}  // namespace keen
