#include "lib/runtime/device/residence.h"

#include <cstring>

#include "absl/container/flat_hash_map.h"
#include "lib/support/memory_pool.h"
#include "lib/support/mutex.h"
#include "lib/support/rearranged_copies.h"
#include "lib/support/status.h"

namespace keen {
namespace {

// Less than this goes to an accelerator as cheaply as the launch that reads it.
constexpr size_t kMinBytesMirroredOnAccelerator = size_t{4} << 10;
// The host's mirrors are for indices and shapes, whose checks would wait for the accelerator.
constexpr size_t kMaxBytesMirroredOnHost = size_t{64} << 10;
constexpr size_t kBytesBetweenSweeps = size_t{16} << 20;

// What stands for the buffer's present contents: a rearranged copy with nothing in it, which the
// buffer lets go of when it is written or freed. Null the first few times.
Ref<Buffer> VersionOf(Buffer& buffer) {
  if (buffer.client_can_write()) return nullptr;
  return buffer.copies().Find({-1}, 0, /*requests=*/3, [](const void*, void*) {});
}

class Mirrors {
 public:
  static Mirrors& Get() {
    static auto* mirrors = new Mirrors;
    return *mirrors;
  }

  Ref<Buffer> Find(const Buffer& version, const Accelerator* place) {
    const std::scoped_lock lock(mutex_);
    const auto entry = entries_.find(&version);
    if (entry == entries_.end()) return nullptr;
    for (const Ref<Buffer>& copy : entry->second.copies) {
      if (LocationOf(*copy) == place) return copy;
    }
    return nullptr;
  }

  // The mirrors on an accelerator take half of its memory at most.
  bool HasCapacity(const Accelerator& accelerator, size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto fits = [&] {
      return bytes_[&accelerator] + bytes <= accelerator.memory_bytes() / 2;
    };
    if (!fits()) Sweep();
    return fits();
  }

  void Add(const Ref<Buffer>& version, const Ref<Buffer>& copy) {
    const std::scoped_lock lock(mutex_);
    bytes_since_sweep_ += ByteSize(*copy);
    if (entries_.size() > 2 * entries_after_sweep_ || bytes_since_sweep_ > kBytesBetweenSweeps)
      Sweep();
    Entry& entry = entries_[version.get()];
    entry.version = version;
    entry.copies.push_back(copy);
    bytes_[LocationOf(*copy)] += ByteSize(*copy);
  }

  // Returns whether there were any.
  bool Clear() {
    const std::scoped_lock lock(mutex_);
    bytes_.clear();
    entries_after_sweep_ = 0;
    return !std::exchange(entries_, {}).empty();
  }

 private:
  struct Entry {
    Ref<Buffer> version;
    absl::InlinedVector<Ref<Buffer>, 1> copies;
  };

  void Sweep() {
    absl::erase_if(entries_, [&](const auto& item) {
      if (!item.second.version->HasOneReference()) return false;
      for (const Ref<Buffer>& copy : item.second.copies)
        bytes_[LocationOf(*copy)] -= ByteSize(*copy);
      return true;
    });
    entries_after_sweep_ = entries_.size();
    bytes_since_sweep_ = 0;
  }

  Mutex mutex_;
  absl::flat_hash_map<const Buffer*, Entry> entries_;
  absl::flat_hash_map<const Accelerator*, size_t> bytes_;
  size_t entries_after_sweep_ = 0;
  size_t bytes_since_sweep_ = 0;
};

}  // namespace

absl::Status CheckFreeMemoryAt(Accelerator* place, size_t bytes) {
  if (place == nullptr) return CheckMemoryAvailable(bytes);
  return RetryWithoutMirrors([&] { return place->CheckFreeMemory(bytes); });
}

absl::StatusOr<Ref<Buffer>> CopyTo(Accelerator* place, const Buffer& buffer) {
  const DeviceMemory* memory = DeviceMemoryOf(buffer);
  if (place == nullptr && memory != nullptr) return memory->owner.Download(*memory);
  absl::StatusOr<Ref<Buffer>> copy;
  if (place == nullptr) {
    copy = Buffer::Allocate(buffer.size());
    if (copy.ok() && buffer.size() != 0) std::memcpy((*copy)->data(), buffer.data(), buffer.size());
    return copy;
  }
  KEEN_RETURN_IF_ERROR(RetryWithoutMirrors([&] {
    copy = place->Upload(buffer);
    return copy.status();
  }));
  return copy;
}

absl::StatusOr<std::vector<Ref<Buffer>>> RunInGroup(const GroupOp& op,
                                                    absl::Span<const Buffer* const> values) {
  absl::StatusOr<std::vector<Ref<Buffer>>> results;
  KEEN_RETURN_IF_ERROR(RetryWithoutMirrors([&] {
    results = LocationOf(*values[0])->RunInGroup(op, values);
    return results.status();
  }));
  return results;
}

Ref<Buffer> PresentVersionOf(Buffer& buffer) {
  constexpr int kMaxRequests = 8;
  Ref<Buffer> version;
  for (int i = 0; i < kMaxRequests && !version; ++i) version = VersionOf(buffer);
  return version;
}

absl::StatusOr<Ref<Buffer>> ReadableOnHost(Buffer& buffer) {
  const DeviceMemory* memory = DeviceMemoryOf(buffer);
  if (memory == nullptr) return Ref<Buffer>::Share(&buffer);
  const Ref<Buffer> version = memory->size <= kMaxBytesMirroredOnHost ? VersionOf(buffer) : nullptr;
  if (!version) return CopyTo(nullptr, buffer);
  Ref<Buffer> mirror = Mirrors::Get().Find(*version, nullptr);
  if (!mirror) {
    KEEN_ASSIGN_OR_RETURN(mirror, CopyTo(nullptr, buffer));
    Mirrors::Get().Add(version, mirror);
  }
  // What is read may be handed on to a client, who may write to it.
  return CopyTo(nullptr, *mirror);
}

Ref<Buffer> MirrorOn(Accelerator& accelerator, Buffer& buffer) {
  const size_t bytes = ByteSize(buffer);
  if (bytes < kMinBytesMirroredOnAccelerator || LocationOf(buffer) == &accelerator) return nullptr;
  const Ref<Buffer> version = VersionOf(buffer);
  if (!version) return nullptr;
  Mirrors& mirrors = Mirrors::Get();
  Ref<Buffer> mirror = mirrors.Find(*version, &accelerator);
  if (mirror || !mirrors.HasCapacity(accelerator, bytes)) return mirror;
  mirror = accelerator.Upload(buffer).value_or(nullptr);
  if (mirror) mirrors.Add(version, mirror);
  return mirror;
}

absl::Status MirrorOnHost(Buffer& buffer, const Buffer& contents) {
  if (contents.size() > kMaxBytesMirroredOnHost) return absl::OkStatus();
  const Ref<Buffer> version = PresentVersionOf(buffer);
  if (!version) return absl::OkStatus();
  KEEN_ASSIGN_OR_RETURN(const Ref<Buffer> mirror, CopyTo(nullptr, contents));
  Mirrors::Get().Add(version, mirror);
  return absl::OkStatus();
}

void ForgetMirrors() { Mirrors::Get().Clear(); }

absl::Status RetryWithoutMirrors(absl::FunctionRef<absl::Status()> attempt) {
  const absl::Status status = attempt();
  return absl::IsResourceExhausted(status) && Mirrors::Get().Clear() ? attempt() : status;
}

}  // namespace keen
