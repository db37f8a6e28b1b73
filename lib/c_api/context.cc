// Contexts, and the options that they are made with.
#include <limits>

#include "lib/c_api/boundary.h"
#include "lib/c_api/config.h"
#include "lib/catalog/builtin_ops.h"

struct TFE_ContextOptions {
  keen::proto::ConfigProto config;
  bool is_async = false;
  keen::CopyPolicy copy_policy = keen::CopyPolicy::kSilent;
};

using namespace keen;
using namespace keen::c_api;

namespace {

std::optional<CopyPolicy> ToCopyPolicy(const TFE_ContextDevicePlacementPolicy& policy) {
  const int raw = RawValue(policy);
  if (raw < TFE_DEVICE_PLACEMENT_EXPLICIT || raw > TFE_DEVICE_PLACEMENT_SILENT_FOR_INT32)
    return std::nullopt;
  return CopyPolicy{raw};
}

template <typename Action>
void With(TFE_Context* context, TF_Status* status, Action action) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    action(*Unwrap(context));
    return absl::OkStatus();
  });
}

}  // namespace

TFE_ContextOptions* TFE_NewContextOptions() { return new (std::nothrow) TFE_ContextOptions; }

void TFE_DeleteContextOptions(TFE_ContextOptions* options) { delete options; }

void TFE_ContextOptionsSetConfig(TFE_ContextOptions* options, const void* proto,
                                 size_t proto_length, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(options);
    if (proto_length != 0) KEEN_REQUIRE_NON_NULL(proto);
    proto::ConfigProto config;
    if (proto_length > std::numeric_limits<int>::max() ||
        !config.ParseFromArray(proto, static_cast<int>(proto_length))) {
      return InvalidArgument("the ", proto_length, " bytes are not a ConfigProto");
    }
    options->config = std::move(config);
    return absl::OkStatus();
  });
}

void TFE_ContextOptionsSetAsync(TFE_ContextOptions* options, unsigned char enable) {
  if (options != nullptr) options->is_async = enable != 0;
}

void TFE_ContextOptionsSetDevicePlacementPolicy(TFE_ContextOptions* options,
                                                TFE_ContextDevicePlacementPolicy policy) {
  const std::optional<CopyPolicy> valid = ToCopyPolicy(policy);
  if (options != nullptr && valid) options->copy_policy = *valid;
}

TFE_Context* TFE_NewContext(const TFE_ContextOptions* options, TF_Status* status) {
  return Guard<TFE_Context*>(status, nullptr, [&]() -> absl::StatusOr<TFE_Context*> {
    KEEN_REQUIRE_NON_NULL(options);
    ContextOptions complete = OptionsFromConfig(options->config);
    complete.is_async = options->is_async;
    complete.copy_policy = options->copy_policy;
    KEEN_ASSIGN_OR_RETURN(Ref<Context> context, Context::Create(BuiltinOps(), complete));
    return Wrap(context.release());
  });
}

void TFE_DeleteContext(TFE_Context* context) {
  With(context, nullptr, [](Context& self) { Ref<Context>::Adopt(&self)->Close(); });
}

void TFE_ContextClearCaches(TFE_Context* context) {
  With(context, nullptr, [](Context& self) { self.ClearCaches(); });
}

void TFE_ContextStartStep(TFE_Context* context) {
  With(context, nullptr, [](Context& self) { self.StartStep(); });
}

void TFE_ContextEndStep(TFE_Context* context) {
  With(context, nullptr, [](Context& self) { self.EndStep(); });
}

void TFE_ContextSetThreadLocalDevicePlacementPolicy(TFE_Context* context,
                                                    TFE_ContextDevicePlacementPolicy policy) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    if (const std::optional<CopyPolicy> valid = ToCopyPolicy(policy))
      Unwrap(context)->placement().set_copy_policy_for_thread(*valid);
    return absl::OkStatus();
  });
}

TFE_ContextDevicePlacementPolicy TFE_ContextGetDevicePlacementPolicy(TFE_Context* context) {
  return static_cast<TFE_ContextDevicePlacementPolicy>(
      context != nullptr ? Unwrap(context)->placement().copy_policy_for_thread()
                         : CopyPolicy::kSilent);
}

void TFE_ContextSetSoftDevicePlacement(TFE_Context* context, unsigned char enable,
                                       TF_Status* status) {
  With(context, status, [&](Context& self) { self.placement().set_soft(enable != 0); });
}

void TFE_ContextSetLogDevicePlacement(TFE_Context* context, unsigned char enable,
                                      TF_Status* status) {
  With(context, status, [&](Context& self) { self.placement().set_logging(enable != 0); });
}

void TFE_SetLogicalCpuDevices(TFE_Context* context, int num_cpus, const char* prefix,
                              TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_ASSIGN_OR_RETURN(DeviceSpec task, DeviceSpec::Parse(prefix != nullptr ? prefix : ""));
    const DeviceSpec& host = Device::Host().spec;
    if (task.job.empty()) task.job = host.job;
    if (!task.replica) task.replica = host.replica;
    if (!task.task) task.task = host.task;
    return Unwrap(context)->placement().SetCpus(task, num_cpus);
  });
}

// These choose among TensorFlow's ways of running an op, which give the same results. Keen has one.
void TFE_ContextOptionsSetTfrt(TFE_ContextOptions* /*options*/, bool /*enable*/) {}
void TFE_ContextSetRunEagerOpAsFunction(TFE_Context* context, unsigned char /*enable*/,
                                        TF_Status* status) {
  With(context, status, [](Context&) {});
}
void TFE_ContextSetJitCompileRewrite(TFE_Context* context, unsigned char /*enable*/,
                                     TF_Status* status) {
  With(context, status, [](Context&) {});
}

void TFE_HostAddressSpace(TFE_Context* context, TF_Buffer* buffer) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(buffer);
    const std::string& name = Unwrap(context)->placement().devices().front()->name;
    FillBuffer(*buffer, name.substr(0, name.rfind('/')));
    return absl::OkStatus();
  });
}
