#include "keen/repeatable.h"

#include "lib/c_api/boundary.h"
#include "lib/runtime/plan/repeatable.h"
#include "lib/runtime/trace/thread_state.h"

void KEEN_BeginRepeatable() { ++keen::repeatable_scopes; }

void KEEN_EndRepeatable() {
  for (int open = keen::repeatable_scopes;
       open > 0 && !keen::repeatable_scopes.compare_exchange_weak(open, open - 1);)
    continue;
}

void KEEN_StartStep(TF_Status* status) {
  keen::c_api::Guard(status, [] {
    keen::Trace& trace = keen::ThreadState::Current().trace;
    KEEN_RETURN_IF_ERROR(trace.Flush());
    trace.StartOver({});
    return absl::OkStatus();
  });
}
