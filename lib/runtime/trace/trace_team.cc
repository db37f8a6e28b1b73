#include "lib/runtime/trace/trace_team.h"

#include "lib/runtime/trace/thread_state.h"
#include "lib/support/elastic_pool.h"
#include "lib/support/system_limits.h"

namespace keen {

TraceTeam::~TraceTeam() {
  for (const auto& [key, state] : states_) {
    if (state == nullptr) continue;
    state->trace.set_team({});
    ThreadState::Release(*state);
  }
}

Trace& TraceTeam::TraceOf(const Trace* outer, int index) {
  const std::scoped_lock lock(mutex_);
  ThreadState*& state = states_[{outer, index}];
  if (state == nullptr) {
    state = &ThreadState::Acquire();
    state->trace.set_team(weak_from_this());
  }
  return state->trace;
}

absl::Status TraceTeam::Flush() {
  std::vector<Trace*> traces;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [key, state] : states_) {
      if (state != nullptr) traces.push_back(&state->trace);
    }
  }
  std::vector<absl::Status> statuses(traces.size());
  const auto flush = [&](int i) {
    statuses[i] = CatchExceptions([&] { return traces[i]->Flush(); });
  };
  absl::Status outcome = RunTogether(static_cast<int>(traces.size()), AvailableCpus(), flush);
  for (const absl::Status& status : statuses) outcome.Update(status);
  return outcome;
}

}  // namespace keen
