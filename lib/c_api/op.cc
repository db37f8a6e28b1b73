#include <algorithm>

#include "lib/c_api/boundary.h"
#include "lib/ops/signature.h"

using namespace keen;
using namespace keen::c_api;

namespace {

template <typename Result, typename Question>
Result Ask(const TFE_Op* op, TF_Status* status, Result fallback, Question question) {
  return Guard<Result>(status, fallback, [&]() -> absl::StatusOr<Result> {
    KEEN_REQUIRE_NON_NULL(op);
    return question(*Unwrap(op));
  });
}

absl::StatusOr<int> LengthOf(const Operation& operation, const std::vector<ArgDef>& arguments,
                             const char* arg_name) {
  KEEN_REQUIRE_NON_NULL(arg_name);
  const auto found = std::ranges::find(arguments, arg_name, &ArgDef::name);
  if (found == arguments.end())
    return InvalidArgument(operation.op().name, ": has no argument \"", arg_name, "\"");
  return ArgumentLength(operation.op(), *found, operation.attrs());
}

// For the input that would come `offset` after those that the op has.
absl::Status NullInput(const Operation& operation, size_t offset) {
  const size_t position = operation.inputs().size() + offset;
  const std::vector<ArgDef>& arguments = operation.op().inputs;
  const bool has_name =
      position < arguments.size() && std::ranges::none_of(arguments, &ArgDef::is_list);
  return InvalidArgument(
      operation.op().name, ": input ", position,
      has_name ? " (" + arguments[position].name + ")" : "",
      " is null; a tape gives null for a source that the target does not depend on");
}

}  // namespace

TFE_Op* TFE_NewOp(TFE_Context* context, const char* name, TF_Status* status) {
  return Guard<TFE_Op*>(status, nullptr, [&]() -> absl::StatusOr<TFE_Op*> {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(name);
    KEEN_ASSIGN_OR_RETURN(OpRef op, FindOp({Unwrap(context)}, name));
    return Wrap(new Operation(Ref<Context>::Share(Unwrap(context)), std::move(op)));
  });
}

void TFE_DeleteOp(TFE_Op* op) { delete Unwrap(op); }

void TFE_OpReset(TFE_Op* op, const char* name, const char* device_name, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    KEEN_REQUIRE_NON_NULL(name);
    KEEN_ASSIGN_OR_RETURN(OpRef definition, FindOp({&Unwrap(op)->context()}, name));
    // The name may be the op's own, which resetting frees.
    const std::string device = device_name != nullptr ? device_name : "";
    Unwrap(op)->Reset(std::move(definition));
    return Unwrap(op)->SetDevice(device);
  });
}

const char* TFE_OpGetName(const TFE_Op* op, TF_Status* status) {
  return Ask<const char*>(op, status, nullptr,
                          [](const Operation& operation) { return operation.op().name.c_str(); });
}

TFE_Context* TFE_OpGetContext(const TFE_Op* op, TF_Status* status) {
  return Ask<TFE_Context*>(op, status, nullptr,
                           [](const Operation& operation) { return Wrap(&operation.context()); });
}

void TFE_OpSetDevice(TFE_Op* op, const char* device_name, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    return Unwrap(op)->SetDevice(device_name != nullptr ? device_name : "");
  });
}

const char* TFE_OpGetDevice(const TFE_Op* op, TF_Status* status) {
  return Ask<const char*>(op, status, nullptr, [](const Operation& operation) {
    return operation.device_name().c_str();
  });
}

void TFE_OpAddInput(TFE_Op* op, TFE_TensorHandle* input, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    if (input == nullptr) return NullInput(*Unwrap(op), 0);
    return Unwrap(op)->AddInput(Ref<Handle>::Share(Unwrap(input)));
  });
}

void TFE_OpAddInputList(TFE_Op* op, TFE_TensorHandle** inputs, int num_inputs, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    for (int i = 0; inputs != nullptr && num_inputs <= kMaxArgumentCount && i < num_inputs; ++i) {
      if (inputs[i] == nullptr) return NullInput(*Unwrap(op), i);
    }
    KEEN_ASSIGN_OR_RETURN(const Handles handles, ShareHandles("inputs", inputs, num_inputs));
    return Unwrap(op)->AddInputList(handles);
  });
}

int TFE_OpGetFlatInputCount(const TFE_Op* op, TF_Status* status) {
  return Ask<int>(op, status, -1, [](const Operation& operation) {
    return static_cast<int>(operation.inputs().size());
  });
}

TFE_TensorHandle* TFE_OpGetFlatInput(const TFE_Op* op, int index, TF_Status* status) {
  return Ask<TFE_TensorHandle*>(
      op, status, nullptr, [&](const Operation& operation) -> absl::StatusOr<TFE_TensorHandle*> {
        if (index >= 0 && index < operation.inputs().size())
          return Wrap(operation.inputs()[index].get());
        return InvalidArgument(operation.op().name, ": index is ", index, ", but there are ",
                               operation.inputs().size(), " inputs");
      });
}

int TFE_OpGetInputLength(TFE_Op* op, const char* arg_name, TF_Status* status) {
  return Ask<int>(op, status, -1, [&](const Operation& operation) {
    return LengthOf(operation, operation.op().inputs, arg_name);
  });
}

int TFE_OpGetOutputLength(TFE_Op* op, const char* arg_name, TF_Status* status) {
  return Ask<int>(op, status, -1, [&](const Operation& operation) {
    return LengthOf(operation, operation.op().outputs, arg_name);
  });
}

void TFE_Execute(TFE_Op* op, TFE_TensorHandle** retvals, int* num_retvals, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    KEEN_REQUIRE_NON_NULL(num_retvals);
    const int capacity = *num_retvals;
    if (capacity > 0) KEEN_REQUIRE_NON_NULL(retvals);
    Handles outputs;
    if (absl::Status outcome = Unwrap(op)->Execute(capacity, outputs); !outcome.ok()) {
      std::fill_n(retvals, std::max(capacity, 0), nullptr);
      return outcome;
    }
    for (size_t i = 0; i < outputs.size(); ++i) retvals[i] = Wrap(outputs[i].release());
    *num_retvals = static_cast<int>(outputs.size());
    return absl::OkStatus();
  });
}
