// Devices and their names.
#ifndef KEEN_LIB_RUNTIME_DEVICE_DEVICE_H_
#define KEEN_LIB_RUNTIME_DEVICE_DEVICE_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keen {

class Accelerator;

// A device's name, or a pattern for several: "/job:J/replica:R/task:T/device:TYPE:N", with every
// part optional.
struct DeviceSpec {
  // INVALID_ARGUMENT unless `text` is such a name. "/CPU:1" and "/cpu:1" mean "/device:CPU:1".
  static absl::StatusOr<DeviceSpec> Parse(absl::string_view text);

  std::string ToString() const;
  // Whether every part given here has the same value in `device`.
  bool Matches(const DeviceSpec& device) const;

  // "/job:J/replica:R/task:T"
  std::string TaskName() const { return DeviceSpec{job, replica, task}.ToString(); }

  bool is_complete() const { return !job.empty() && replica && task && !type.empty() && index; }

  std::string job;
  std::optional<int> replica;
  std::optional<int> task;
  std::string type;
  std::optional<int> index;
};

// Devices are never destroyed, so tensors can point at them after their context is gone.
struct Device {
  // The one device of that name and accelerator. Contexts may number the accelerators differently.
  static const Device& Named(const DeviceSpec& spec, Accelerator* accelerator = nullptr);
  // The device of that name in another task. A task in this very process counts as another.
  static const Device& Remote(const DeviceSpec& spec);
  // Where tensors that clients make live: CPU:0.
  static const Device& Host();

  DeviceSpec spec;
  std::string name;
  Accelerator* accelerator = nullptr;  // null if its values are in the host's memory
  bool is_remote = false;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_DEVICE_DEVICE_H_
