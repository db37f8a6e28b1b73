// A context's functions, and the record of their calls.
#include "lib/c_api/graph/objects.h"
#include "lib/formats/serialization/wire.h"
#include "lib/graph/capture/traced_function.h"
#include "lib/graph/functions/call_log.h"
#include "lib/graph/functions/function.h"

using namespace keen;
using namespace keen::c_api;

namespace {

absl::StatusOr<std::shared_ptr<const Function>> FindFunction(TFE_Context* context,
                                                             const char* name) {
  KEEN_REQUIRE_NON_NULL(context);
  KEEN_REQUIRE_NON_NULL(name);
  if (auto function = Unwrap(context)->functions().Snapshot()->Find(name)) return function;
  return Error(absl::StatusCode::kNotFound, "there is no function called \"", name, "\"");
}

void EnableCallLog(TFE_Context* context, bool enabled) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    Unwrap(context)->state<CallLog>().set_enabled(enabled);
    return absl::OkStatus();
  });
}

template <typename Reader>
void ReadCallLog(TFE_Context* context, TF_Buffer* buffer, TF_Status* status, Reader read) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(buffer);
    KEEN_RETURN_IF_ERROR(Unwrap(context)->executor_for_thread()->Wait());
    KEEN_ASSIGN_OR_RETURN(const std::string bytes, absl::StatusOr<std::string>(std::invoke(
                                                       read, Unwrap(context)->state<CallLog>())));
    FillBuffer(*buffer, bytes);
    return absl::OkStatus();
  });
}

}  // namespace

void TFE_ContextAddFunctionDef(TFE_Context* context, const char* proto, size_t proto_length,
                               TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_ASSIGN_OR_RETURN(const auto definition, Parse<proto::FunctionDef>(proto, proto_length));
    return AddFunction(*Unwrap(context), definition);
  });
}

void TFE_ContextAddFunction(TFE_Context* context, TF_Function* function, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(function);
    if (!function->traced) return AddFunction(*Unwrap(context), function->def);
    KEEN_ASSIGN_OR_RETURN(const Functions functions,
                          MakeFunctions(*function->traced, function->def));
    return AddFunctions(*Unwrap(context), functions);
  });
}

void TFE_ContextRemoveFunction(TFE_Context* context, const char* name, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(name);
    return Unwrap(context)->functions().Remove(name);
  });
}

unsigned char TFE_ContextHasFunction(TFE_Context* context, const char* name) {
  return CatchExceptions([&] { return FindFunction(context, name).status(); }).ok() ? 1 : 0;
}

TF_Function* TFE_ContextGetFunction(TFE_Context* context, const char* name, TF_Status* status) {
  return Guard<TF_Function*>(status, nullptr, [&]() -> absl::StatusOr<TF_Function*> {
    KEEN_ASSIGN_OR_RETURN(const auto function, FindFunction(context, name));
    KEEN_ASSIGN_OR_RETURN(auto definition, Parse<proto::FunctionDef>(function->definition));
    return new TF_Function{std::move(definition)};
  });
}

void TFE_ContextGetFunctionDef(TFE_Context* context, const char* name, TF_Buffer* buffer,
                               TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(buffer);
    KEEN_ASSIGN_OR_RETURN(const auto function, FindFunction(context, name));
    FillBuffer(*buffer, function->definition);
    return absl::OkStatus();
  });
}

// Functions come without stack traces, so the GraphDebugInfo is empty.
void TFE_ContextGetGraphDebugInfo(TFE_Context* context, const char* name, TF_Buffer* buffer,
                                  TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(buffer);
    KEEN_RETURN_IF_ERROR(FindFunction(context, name).status());
    FillBuffer(*buffer, "");
    return absl::OkStatus();
  });
}

// As in libtensorflow, the two pairs work one switch.
void TFE_ContextEnableRunMetadata(TFE_Context* context) { EnableCallLog(context, true); }
void TFE_ContextDisableRunMetadata(TFE_Context* context) { EnableCallLog(context, false); }
void TFE_ContextEnableGraphCollection(TFE_Context* context) { EnableCallLog(context, true); }
void TFE_ContextDisableGraphCollection(TFE_Context* context) { EnableCallLog(context, false); }

void TFE_ContextExportRunMetadata(TFE_Context* context, TF_Buffer* buffer, TF_Status* status) {
  ReadCallLog(context, buffer, status, &CallLog::TakeRunMetadata);
}

void TFE_GetExecutedOpNames(TFE_Context* context, TF_Buffer* buffer, TF_Status* status) {
  ReadCallLog(context, buffer, status, &CallLog::OpNames);
}
