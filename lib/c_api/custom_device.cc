// A client's callbacks as a CustomDevice.
#include <atomic>

#include "lib/c_api/boundary.h"
#include "lib/c_api/parallel_device.h"
#include "lib/runtime/eager/dispatch.h"

using namespace keen;
using namespace keen::c_api;

namespace {

// Runs a callback that returns a new handle.
template <typename Callback>
absl::StatusOr<Ref<Handle>> TakeHandle(absl::string_view name, Callback callback) {
  TF_Status status;
  TFE_TensorHandle* result = callback(&status);
  KEEN_RETURN_IF_ERROR(ToStatus(status));
  if (result != nullptr) return Ref<Handle>::Adopt(Unwrap(result));
  return Error(absl::StatusCode::kInternal, "a custom device's ", name, " gave no handle");
}

class ClientDevice : public CustomDevice {
 public:
  ClientDevice(const Device& device, const TFE_CustomDevice& callbacks, void* info)
      : CustomDevice(device), callbacks_(callbacks), info_(info) {}

  absl::Status Execute(const CallSite& site, const OpCall& call, Handles& outputs) override {
    KEEN_RETURN_IF_ERROR(CheckOpen());
    const Operation operation(site, call);
    // The device may give any op a meaning of its own, so a call that does not bind still goes on.
    int count = call.max_outputs;
    if (const auto signature = Bind(*call.op, call.attrs, DTypesOf(call.inputs)); signature.ok()) {
      KEEN_RETURN_IF_ERROR(CheckOutputCapacity(*signature, call.max_outputs));
      if (count == kMaxArgumentCount) count = static_cast<int>(signature->output_dtypes.size());
    }
    std::vector<TFE_TensorHandle*> results(std::clamp(count, 0, kMaxArgumentCount));
    count = static_cast<int>(results.size());
    TF_Status status;
    callbacks_.execute(Wrap(&operation), &count, results.data(), &status, info_);
    KEEN_RETURN_IF_ERROR(ToStatus(status));
    for (int i = 0; i < count && i < results.size() && results[i] != nullptr; ++i)
      outputs.push_back(Ref<Handle>::Adopt(Unwrap(results[i])));
    if (outputs.size() == count) return absl::OkStatus();
    return Error(absl::StatusCode::kInternal, call.op->name, ": ", device().name, " claimed ",
                 count, " outputs, and gave ", outputs.size());
  }

  absl::StatusOr<bool> Attracts(const CallSite& site, const OpCall& call) override {
    KEEN_RETURN_IF_ERROR(CheckOpen());
    if (callbacks_.shall_pin_to_this_device == nullptr) return true;
    const Operation operation(site, call);
    TF_Status status;
    const bool answer = callbacks_.shall_pin_to_this_device(Wrap(&operation), &status);
    KEEN_RETURN_IF_ERROR(ToStatus(status));
    return answer;
  }

  absl::StatusOr<Ref<Handle>> CopyTo(Context& context, const Ref<Handle>& value) override {
    return TakeHandle("copy_tensor_to_device", [&](TF_Status* status) {
      return callbacks_.copy_tensor_to_device(Wrap(&context), Wrap(value.get()), status, info_);
    });
  }

  absl::StatusOr<Ref<Handle>> CopyFrom(Context& context, const Ref<Handle>& value,
                                       const Device& target) override {
    KEEN_RETURN_IF_ERROR(CheckOpen());
    return TakeHandle("copy_tensor_from_device", [&](TF_Status* status) {
      return callbacks_.copy_tensor_from_device(Wrap(&context), Wrap(value.get()),
                                                target.name.c_str(), status, info_);
    });
  }

  absl::StatusOr<Ref<Handle>> Pack(Context& context, HandleSpan components) override {
    KEEN_RETURN_IF_ERROR(CheckOpen());
    if (callbacks_.pack == nullptr)
      return Error(absl::StatusCode::kUnimplemented, device().name, " has no pack callback");
    std::vector<TFE_TensorHandle*> handles = Lend(components);
    return TakeHandle("pack", [&](TF_Status* status) {
      return callbacks_.pack(Wrap(&context), handles.data(), static_cast<int>(handles.size()),
                             status, info_);
    });
  }

  void Close() override {
    is_closed_ = true;
    callbacks_.delete_device(info_);
  }

 private:
  absl::Status CheckOpen() const {
    if (!is_closed_) return absl::OkStatus();
    return Error(absl::StatusCode::kFailedPrecondition, device().name,
                 " was deleted with its context");
  }

  const TFE_CustomDevice callbacks_;
  void* const info_;
  std::atomic<bool> is_closed_ = false;
};

class ClientValue : public CustomValue {
 public:
  ClientValue(Ref<Context> context, std::shared_ptr<CustomDevice> device, void* data,
              const TFE_CustomDeviceTensorHandleMethods& methods)
      : CustomValue(std::move(context), std::move(device)), data_(data), methods_(methods) {}
  ~ClientValue() override { methods_.deallocator(data_); }

  absl::StatusOr<PartialShape> Shape() const override {
    TF_Status status;
    const int rank = methods_.num_dims(data_, &status);
    KEEN_RETURN_IF_ERROR(ToStatus(status));
    if (rank > kMaxRank)
      return InvalidArgument("num_dims gave ", rank, "; the limit is ", kMaxRank);
    PartialShape shape{.has_rank = rank >= 0};
    for (int axis = 0; axis < rank; ++axis) {
      shape.sizes.push_back(methods_.dim(data_, axis, &status));
      KEEN_RETURN_IF_ERROR(ToStatus(status));
    }
    return shape;
  }

  void* data() const override { return data_; }

  std::string Summary() const override {
    if (methods_.summarize == nullptr) return "";
    TF_Status status;
    const std::unique_ptr<TF_Buffer, void (*)(TF_Buffer*)> text(methods_.summarize(data_, &status),
                                                                TF_DeleteBuffer);
    if (status.code != TF_OK || text == nullptr || text->data == nullptr) return "";
    return {static_cast<const char*>(text->data), text->length};
  }

 private:
  void* const data_;
  const TFE_CustomDeviceTensorHandleMethods methods_;
};

absl::Status CheckVersion(int version) {
  if (version == TFE_CUSTOM_DEVICE_VERSION) return absl::OkStatus();
  return InvalidArgument("version is ", version, "; expected ", TFE_CUSTOM_DEVICE_VERSION);
}

absl::Status Register(TFE_Context* context, const TFE_CustomDevice& device, const char* device_name,
                      void* device_info) {
  KEEN_REQUIRE_NON_NULL(context);
  KEEN_REQUIRE_NON_NULL(device_name);
  KEEN_RETURN_IF_ERROR(CheckVersion(device.version));
  KEEN_REQUIRE_NON_NULL(device.copy_tensor_to_device);
  KEEN_REQUIRE_NON_NULL(device.copy_tensor_from_device);
  KEEN_REQUIRE_NON_NULL(device.execute);
  KEEN_REQUIRE_NON_NULL(device.delete_device);
  KEEN_ASSIGN_OR_RETURN(const Device* name, CustomDeviceNamed(device_name));
  KEEN_ASSIGN_OR_RETURN(auto parallel, ParallelDeviceBehind(device, device_info, *name));
  if (!parallel)
    return Unwrap(context)->AddCustomDevice(
        std::make_shared<ClientDevice>(*name, device, device_info));
  KEEN_RETURN_IF_ERROR(Unwrap(context)->AddCustomDevice(std::move(parallel)));
  device.delete_device(device_info);  // The context has its own reference.
  return absl::OkStatus();
}

}  // namespace

void TFE_RegisterCustomDevice(TFE_Context* context, TFE_CustomDevice device,
                              const char* device_name, void* device_info, TF_Status* status) {
  const absl::Status outcome =
      CatchExceptions([&] { return Register(context, device, device_name, device_info); });
  if (!outcome.ok() && device.delete_device != nullptr) device.delete_device(device_info);
  Report(status, outcome);
}

bool TFE_IsCustomDevice(TFE_Context* context, const char* device_name) {
  return context != nullptr && device_name != nullptr &&
         Unwrap(context)->FindCustomDevice(device_name) != nullptr;
}

TFE_TensorHandle* TFE_NewCustomDeviceTensorHandle(TFE_Context* context, const char* device_name,
                                                  TF_DataType dtype, void* data,
                                                  TFE_CustomDeviceTensorHandleMethods methods,
                                                  TF_Status* status) {
  bool is_taken = false;
  auto* handle =
      Guard<TFE_TensorHandle*>(status, nullptr, [&]() -> absl::StatusOr<TFE_TensorHandle*> {
        KEEN_REQUIRE_NON_NULL(context);
        KEEN_REQUIRE_NON_NULL(device_name);
        KEEN_RETURN_IF_ERROR(CheckVersion(methods.version));
        KEEN_REQUIRE_NON_NULL(methods.num_dims);
        KEEN_REQUIRE_NON_NULL(methods.dim);
        KEEN_REQUIRE_NON_NULL(methods.deallocator);
        KEEN_RETURN_IF_ERROR(CheckType({ToDType(dtype), {}}));
        const std::shared_ptr<CustomDevice> device = Unwrap(context)->FindCustomDevice(device_name);
        if (!device)
          return InvalidArgument("there is no custom device called \"", device_name, "\"");
        auto value = std::make_unique<ClientValue>(Ref<Context>::Share(Unwrap(context)), device,
                                                   data, methods);
        is_taken = true;
        return Wrap(new Handle(ToDType(dtype), device->device(), std::move(value)));
      });
  if (!is_taken && methods.deallocator != nullptr) methods.deallocator(data);
  return handle;
}
