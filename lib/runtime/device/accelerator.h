// A device with memory of its own, which runs whole plans in the order that they are given.
#ifndef KEEN_LIB_RUNTIME_DEVICE_ACCELERATOR_H_
#define KEEN_LIB_RUNTIME_DEVICE_ACCELERATOR_H_

#include <cstddef>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "lib/compiler/compiler.h"
#include "lib/support/buffer.h"
#include "lib/support/dtype.h"

namespace keen {

class Accelerator;

// The bytes of a value on an accelerator. Such a value's buffer holds no bytes, only this. The
// memory may be released while work that uses it is still queued.
class DeviceMemory : public HostObject {
 public:
  DeviceMemory(Accelerator& owner, void* address, size_t size)
      : owner(owner), address(address), size(size) {}

  Accelerator& owner;
  void* const address;  // which the host cannot read
  const size_t size;
};

// Null unless the buffer is such a value's.
inline const DeviceMemory* DeviceMemoryOf(const Buffer& buffer) {
  return buffer.object() ? dynamic_cast<const DeviceMemory*>(buffer.object().get()) : nullptr;
}

class DeviceExecutable {
 public:
  virtual ~DeviceExecutable() = default;

  // As Executable::Run, but the work is only queued. An input may be on the host or on any
  // accelerator, and host memory is not read after this returns. Outputs are on this accelerator.
  virtual absl::Status Run(absl::Span<Buffer* const> inputs,
                           absl::FunctionRef<bool(int)> may_overwrite,
                           absl::Span<Ref<Buffer>> outputs) = 0;

  // Whether some kernel takes sizes as parameters.
  virtual bool is_generic() const = 0;
};

// A collective on values taken as flat rows, which it cuts and joins in the members' order.
struct GroupOp {
  enum class Kind : uint8_t { kAllReduce, kReduceScatter, kAllGather, kAllToAll };
  enum class Merge : uint8_t { kAdd, kMul, kMax, kMin };

  Kind kind;
  DType dtype;
  Merge merge = Merge::kAdd;
};

// Never destroyed. Any thread may use it and its executables.
class Accelerator {
 public:
  virtual ~Accelerator() = default;

  virtual int ordinal() const = 0;
  // What its values may take in all.
  virtual size_t memory_bytes() const = 0;
  // What it has, whatever the limits.
  virtual size_t total_bytes() const = 0;
  // Lowers memory_bytes() to at most that, for the whole process, while the result is kept.
  virtual std::shared_ptr<void> LimitMemory(size_t bytes) = 0;
  // RESOURCE_EXHAUSTED if that much more cannot be had now.
  virtual absl::Status CheckFreeMemory(size_t bytes) = 0;

  virtual PlanTarget plan_target() = 0;
  virtual absl::StatusOr<std::unique_ptr<DeviceExecutable>> Compile(
      const PlannedProgram& plan, const CompileOptions& options) = 0;

  // A copy on the host, once the work that makes the value is done.
  virtual absl::StatusOr<Ref<Buffer>> Download(const DeviceMemory& memory) = 0;
  // A copy here of a buffer of the host or of any accelerator.
  virtual absl::StatusOr<Ref<Buffer>> Upload(const Buffer& buffer) = 0;
  // A client's device memory, which counts as writable for good. `deallocator`, which may be null,
  // runs with the last reference, after the queued work. It also runs if this fails.
  virtual absl::StatusOr<Ref<Buffer>> Borrow(void* address, size_t size,
                                             Buffer::Deallocator deallocator, void* argument) = 0;

  // Queues the op for a whole group at once, on values of one size, and returns a result beside
  // each. Returns none if they have to go through the host instead.
  virtual absl::StatusOr<std::vector<Ref<Buffer>>> RunInGroup(
      const GroupOp& /*op*/, absl::Span<const Buffer* const> /*values*/) {
    return std::vector<Ref<Buffer>>();
  }

  // Waits for all queued work.
  virtual absl::Status Synchronize() = 0;
  // Gives unused memory back to the system.
  virtual void Trim() = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_DEVICE_ACCELERATOR_H_
