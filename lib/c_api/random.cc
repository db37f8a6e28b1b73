#include "keen/random.h"

#include "lib/c_api/boundary.h"
#include "lib/host_ops/random/generators.h"

using namespace keen;
using namespace keen::c_api;

namespace {

// The context's generators, once the thread's queued ops have made their draws.
absl::StatusOr<random::Generators*> GeneratorsOf(TFE_Context* context) {
  KEEN_REQUIRE_NON_NULL(context);
  Context& self = *Unwrap(context);
  if (self.tracer() != nullptr) {
    return Error(absl::StatusCode::kFailedPrecondition,
                 "a function that is being traced has no random state; get or set the state "
                 "outside it");
  }
  if (const Ref<Executor> executor = self.async_executor()) executor->Drain();
  return &self.state<random::Generators>();
}

}  // namespace

void KEEN_SetSeed(TFE_Context* context, int64_t seed, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(random::Generators * generators, GeneratorsOf(context));
    generators->SetSeed(seed);
    return absl::OkStatus();
  });
}

TFE_TensorHandle* KEEN_GetRandomState(TFE_Context* context, TF_Status* status) {
  return Guard<TFE_TensorHandle*>(status, nullptr, [&]() -> absl::StatusOr<TFE_TensorHandle*> {
    KEEN_ASSIGN_OR_RETURN(random::Generators * generators, GeneratorsOf(context));
    KEEN_ASSIGN_OR_RETURN(HostTensor state, generators->State());
    return Wrap(HandleFromHost(std::move(state)).release());
  });
}

void KEEN_SetRandomState(TFE_Context* context, TFE_TensorHandle* state, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(random::Generators * generators, GeneratorsOf(context));
    KEEN_REQUIRE_NON_NULL(state);
    KEEN_ASSIGN_OR_RETURN(const HostTensor values, Unwrap(state)->Evaluate());
    return generators->SetState(values);
  });
}
