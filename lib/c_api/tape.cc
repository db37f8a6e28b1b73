#include "keen/tape.h"

#include "lib/autodiff/recompute.h"
#include "lib/autodiff/tape.h"
#include "lib/c_api/boundary.h"

using namespace keen;
using namespace keen::c_api;

struct KEEN_Tape {
  std::shared_ptr<Tape> tape;
};

struct KEEN_GradientRegistry {
  std::shared_ptr<GradientRegistry> registry = std::make_shared<GradientRegistry>();
};

namespace {

absl::Status CallClient(KEEN_GradientFunction function, void* user_data, BackwardCall& call) {
  const Operation forward(call.site, {call.op, call.attrs, call.inputs});
  const std::vector<TFE_TensorHandle*> outputs = Lend(call.outputs);
  const std::vector<TFE_TensorHandle*> output_gradients = Lend(call.output_gradients);
  const KEEN_GradientCall view{Wrap(&forward),
                               static_cast<int>(call.inputs.size()),
                               static_cast<int>(outputs.size()),
                               outputs.data(),
                               output_gradients.data(),
                               call.wanted.data()};
  std::vector<TFE_TensorHandle*> results(call.inputs.size());
  TF_Status status;
  function(&view, results.data(), user_data, &status);
  for (size_t i = 0; i < results.size(); ++i)
    call.input_gradients[i] = Ref<Handle>::Adopt(Unwrap(results[i]));
  return ToStatus(status);
}

void Register(KEEN_GradientRegistry* registry, const char* op_name, GradientFunction function,
              TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(registry);
    KEEN_REQUIRE_NON_NULL(op_name);
    return registry->registry->Register(op_name, std::move(function));
  });
}

TFE_TensorHandle* HandOver(Ref<Handle>& gradient) { return Wrap(gradient.release()); }
KEEN_SparseGradient HandOver(SparseGradient& gradient) {
  return {HandOver(gradient.values), HandOver(gradient.rows), gradient.row_count};
}

// `method` is Tape::Gradient or Tape::SparseGradients.
template <typename Method, typename Result>
void TakeGradients(Method method, KEEN_Tape* tape, TFE_TensorHandle* const* targets,
                   int num_targets, TFE_TensorHandle* const* output_gradients,
                   TFE_TensorHandle* const* sources, int num_sources, Result* gradients,
                   TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    // `gradients` may be the same array as another.
    const absl::StatusOr<Handles> of = ShareHandles("targets", targets, num_targets);
    const absl::StatusOr<Handles> by = ShareHandles("sources", sources, num_sources);
    Handles seeds;
    for (int i = 0; of.ok() && output_gradients != nullptr && i < num_targets; ++i)
      seeds.push_back(Ref<Handle>::Share(Unwrap(output_gradients[i])));
    if (num_sources > 0) KEEN_REQUIRE_NON_NULL(gradients);
    if (num_sources <= kMaxArgumentCount) std::fill_n(gradients, num_sources, Result{});
    KEEN_REQUIRE_NON_NULL(tape);
    KEEN_RETURN_IF_ERROR(of.status());
    KEEN_RETURN_IF_ERROR(by.status());

    // A client's gradient function may delete `tape`.
    const std::shared_ptr<Tape> self = tape->tape;
    KEEN_ASSIGN_OR_RETURN(auto results, ((*self).*method)({&self->context()}, *of, seeds, *by));
    for (int i = 0; i < num_sources; ++i) gradients[i] = HandOver(results[i]);
    return absl::OkStatus();
  });
}

}  // namespace

KEEN_Tape* KEEN_NewTape(TFE_Context* context, bool persistent, TF_Status* status) {
  return Guard<KEEN_Tape*>(status, nullptr, [&]() -> absl::StatusOr<KEEN_Tape*> {
    KEEN_REQUIRE_NON_NULL(context);
    auto tape = std::make_unique<KEEN_Tape>(std::make_shared<Tape>(*Unwrap(context), persistent));
    ObserveThisThread(tape->tape);
    return tape.release();
  });
}

void KEEN_DeleteTape(KEEN_Tape* tape) {
  if (tape != nullptr) tape->tape->Finish();
  delete tape;
}

void KEEN_TapeWatch(KEEN_Tape* tape, TFE_TensorHandle* handle, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(tape);
    KEEN_REQUIRE_NON_NULL(handle);
    tape->tape->Watch(Ref<Handle>::Share(Unwrap(handle)));
    return absl::OkStatus();
  });
}

void KEEN_TapeSetRecording(KEEN_Tape* tape, bool is_recording) {
  if (tape != nullptr) tape->tape->set_recording(is_recording);
}

bool KEEN_TapeIsRecording(const KEEN_Tape* tape) {
  return tape != nullptr && tape->tape->is_recording();
}

void KEEN_TapeGradient(KEEN_Tape* tape, TFE_TensorHandle* const* targets, int num_targets,
                       TFE_TensorHandle* const* output_gradients, TFE_TensorHandle* const* sources,
                       int num_sources, TFE_TensorHandle** gradients, TF_Status* status) {
  TakeGradients(&Tape::Gradient, tape, targets, num_targets, output_gradients, sources, num_sources,
                gradients, status);
}

void KEEN_TapeSparseGradient(KEEN_Tape* tape, TFE_TensorHandle* const* targets, int num_targets,
                             TFE_TensorHandle* const* output_gradients,
                             TFE_TensorHandle* const* sources, int num_sources,
                             KEEN_SparseGradient* gradients, TF_Status* status) {
  TakeGradients(&Tape::SparseGradients, tape, targets, num_targets, output_gradients, sources,
                num_sources, gradients, status);
}

void KEEN_Recompute(TFE_Context* context, KEEN_RecomputeBody body, void* user_data,
                    TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(body);
    return Recompute(*Unwrap(context), [&] {
      TF_Status outcome;
      body(user_data, &outcome);
      return ToStatus(outcome);
    });
  });
}

KEEN_GradientRegistry* KEEN_NewGradientRegistry() {
  return Guard<KEEN_GradientRegistry*>(
      nullptr, nullptr,
      []() -> absl::StatusOr<KEEN_GradientRegistry*> { return new KEEN_GradientRegistry; });
}

void KEEN_DeleteGradientRegistry(KEEN_GradientRegistry* registry) { delete registry; }

void KEEN_RegisterGradient(KEEN_GradientRegistry* registry, const char* op_name,
                           KEEN_GradientFunction function, void* user_data, TF_Status* status) {
  const auto call_client = [=](BackwardCall& call) {
    return CallClient(function, user_data, call);
  };
  Register(registry, op_name, function != nullptr ? GradientFunction(call_client) : nullptr,
           status);
}

void KEEN_RegisterNotDifferentiable(KEEN_GradientRegistry* registry, const char* op_name,
                                    TF_Status* status) {
  Register(registry, op_name, [](BackwardCall&) { return absl::OkStatus(); }, status);
}

void KEEN_LookUpGradient(const KEEN_GradientRegistry* registry, const char* op_name,
                         TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(registry);
    KEEN_REQUIRE_NON_NULL(op_name);
    if (registry->registry->Find(op_name)) return absl::OkStatus();
    return Error(absl::StatusCode::kNotFound, "no gradient is registered for \"", op_name, "\"");
  });
}

void KEEN_TapeUseRegistry(KEEN_Tape* tape, const KEEN_GradientRegistry* registry) {
  if (tape != nullptr) tape->tape->UseRegistry(registry != nullptr ? registry->registry : nullptr);
}
