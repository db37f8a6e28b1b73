// Devices that take whole ops on handles, and have values that only they can read.
#ifndef KEEN_LIB_RUNTIME_CONTEXT_CUSTOM_DEVICE_H_
#define KEEN_LIB_RUNTIME_CONTEXT_CUSTOM_DEVICE_H_

#include <memory>

#include "lib/runtime/eager/call.h"

namespace keen {

// Its methods run on the caller's thread, under any executor, and may make calls of their own.
class CustomDevice {
 public:
  explicit CustomDevice(const Device& device) : device_(device) {}
  virtual ~CustomDevice() = default;

  const Device& device() const { return device_; }

  virtual absl::Status Execute(const CallSite& site, const OpCall& call, Handles& outputs) = 0;
  // Whether to take an op that names no device, but has an input on this one.
  virtual absl::StatusOr<bool> Attracts(const CallSite& site, const OpCall& call) = 0;
  virtual absl::StatusOr<Ref<Handle>> CopyTo(Context& context, const Ref<Handle>& value) = 0;
  virtual absl::StatusOr<Ref<Handle>> CopyFrom(Context& context, const Ref<Handle>& value,
                                               const Device& target) = 0;
  virtual absl::StatusOr<Ref<Handle>> Pack(Context& context, HandleSpan components) = 0;
  // `gradient` as that of `value`, where one of the two is on this device and the other is not.
  virtual absl::StatusOr<Ref<Handle>> MoveGradient(const CallSite& /*site*/, Ref<Handle> gradient,
                                                   const Handle& /*value*/) {
    return gradient;
  }
  // Computes the values that it has left pending.
  virtual absl::Status Flush() { return absl::OkStatus(); }
  // Its context is being deleted. Handles may outlive that.
  virtual void Close() = 0;

 private:
  const Device& device_;
};

class CustomValue : public IndirectValue {
 public:
  CustomValue(Ref<Context> context, std::shared_ptr<CustomDevice> device);
  ~CustomValue() override;

  Context& context() const { return *context_; }
  CustomDevice& device() const { return *device_; }
  const std::shared_ptr<CustomDevice>& shared_device() const { return device_; }

  // Fails: the value has to be copied off its device.
  absl::StatusOr<const Tensor*> Await() const override;
  // The device's own data.
  virtual void* data() const = 0;
  // The value as a message should show it. Empty if the device does not say.
  virtual std::string Summary() const = 0;

 private:
  Ref<Context> context_;
  std::shared_ptr<CustomDevice> device_;
};

// Null if the op belongs on a physical device.
absl::StatusOr<std::shared_ptr<CustomDevice>> ChooseCustomDevice(const CallSite& site,
                                                                 const OpCall& call);

// `gradient`, in a form that can be added to others of `value`.
absl::StatusOr<Ref<Handle>> GradientBeside(const CallSite& site, Ref<Handle> gradient,
                                           const Handle& value);

// The handle itself, or a copy on the host if it is on a custom device.
absl::StatusOr<Ref<Handle>> OnPhysicalDevice(Ref<Handle> value);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_CONTEXT_CUSTOM_DEVICE_H_
