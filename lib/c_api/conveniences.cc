// Small helpers of tensorflow/c/c_api_experimental.h.
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/c_api/messages.h"
#include "lib/formats/protos/config.pb.h"
#include "lib/host_ops/io/log_listeners.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace keen;
using namespace keen::c_api;

// Keen has no flags and no log to set up.
void TF_InitMain(const char* /*usage*/, int* /*argc*/, char*** /*argv*/) {}

void TF_MakeInternalErrorStatus(TF_Status* status, const char* message) {
  SetStatus(status, TF_INTERNAL, message != nullptr ? message : "");
}

int TF_PickUnusedPortOrDie() {
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (probe < 0) return -1;
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  const bool is_bound = bind(probe, any, size) == 0 && getsockname(probe, any, &size) == 0;
  close(probe);
  return is_bound ? ntohs(address.sin_port) : -1;
}

TF_Buffer* TF_CreateConfig(unsigned char /*enable_xla_compilation*/,
                           unsigned char /*gpu_memory_allow_growth*/,
                           unsigned int num_cpu_devices) {
  return Guard<TF_Buffer*>(nullptr, nullptr, [&] {
    proto::ConfigProto config;
    auto& cpus = *config.add_device_count();
    cpus.set_key("CPU");
    cpus.set_value(static_cast<int>(num_cpu_devices));
    return NewBuffer(config);
  });
}

TF_Buffer* TF_CreateRunOptions(unsigned char enable_full_trace) {
  return Guard<TF_Buffer*>(nullptr, nullptr, [&] {
    constexpr int kFullTrace = 3;
    proto::RunOptions options;
    options.set_trace_level(enable_full_trace != 0 ? kFullTrace : 0);
    return NewBuffer(options);
  });
}

TFE_TensorHandle* TFE_NewTensorHandleFromScalar(TF_DataType dtype, void* data, size_t length,
                                                TF_Status* status) {
  return Guard<TFE_TensorHandle*>(status, nullptr, [&]() -> absl::StatusOr<TFE_TensorHandle*> {
    KEEN_ASSIGN_OR_RETURN(const TensorType type, ReadTensorType(dtype, nullptr, 0));
    if (IsObjectType(type.dtype))
      return InvalidArgument("a ", Name(type.dtype), " cannot be made from bytes");
    KEEN_RETURN_IF_ERROR(CheckMemoryFits(type, data, length));
    const HostTensor lent{type, Buffer::Borrow(data, length, nullptr, nullptr)};
    KEEN_ASSIGN_OR_RETURN(HostTensor copy, lent.Clone());
    return Wrap(HandleFromHost(std::move(copy)).release());
  });
}

void TF_RegisterLogListener(void (*listener)(const char*)) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(listener);
    host_ops::AddLogListener(listener);
    return absl::OkStatus();
  });
}
