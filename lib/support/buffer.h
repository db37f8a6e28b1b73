// Reference-counted host memory, without a type.
#ifndef KEEN_LIB_SUPPORT_BUFFER_H_
#define KEEN_LIB_SUPPORT_BUFFER_H_

#include <atomic>
#include <cstddef>
#include <memory>

#include "absl/status/statusor.h"
#include "lib/support/ref.h"

namespace keen {

// What a tensor of dtype resource or variant stands for, such as a variable.
class HostObject {
 public:
  virtual ~HostObject() = default;
};

class RearrangedCopies;

class Buffer : public RefCounted<Buffer> {
 public:
  static constexpr size_t kAlignment = 64;
  using Deallocator = void (*)(void* data, size_t size, void* argument);

  // Uninitialised memory, or RESOURCE_EXHAUSTED.
  static absl::StatusOr<Ref<Buffer>> Allocate(size_t size) { return AllocateWithRoom(size, size); }
  // The same, with room to grow to `capacity`.
  static absl::StatusOr<Ref<Buffer>> AllocateWithRoom(size_t size, size_t capacity);
  // Empty TF_TString cells. The buffer frees what they come to own.
  static absl::StatusOr<Ref<Buffer>> AllocateStrings(size_t size);
  // A client's memory. `deallocator`, which may be null, runs with the last reference.
  static Ref<Buffer> Borrow(void* data, size_t size, Deallocator deallocator, void* argument);
  // No bytes, only an object.
  static Ref<Buffer> Hold(std::shared_ptr<HostObject> object);

  void* data() const {
    if (is_releasable()) [[unlikely]]
      Pin();
    return data_;
  }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  // To at most the capacity. Only for whoever holds the one reference.
  void Grow(size_t size);
  bool is_borrowed() const { return origin_ == Origin::kBorrowed; }
  const std::shared_ptr<HostObject>& object() const { return object_; }

  // While a client has a way to write to the memory, lazy work must not depend on its contents.
  // Borrowed memory is writable for good.
  void AddClientWriter() { FetchAdd(client_writers_, 1); }
  void RemoveClientWriter() {
    ForgetCopies();
    FetchAdd(client_writers_, -1);
  }
  bool client_can_write() const { return client_writers_.load() > 0; }

  // Traces that have yet to read the memory. A reader counts itself before it looks for writers
  // and a writer before it looks for readers, so one of them always sees the other.
  void AddPendingReader() { FetchAdd(pending_readers_, 1); }
  void RemovePendingReader() { FetchAdd(pending_readers_, -1); }
  bool has_pending_readers() const { return pending_readers_.load() > 0; }

  // Says that nobody has kept the address, so that a rearranged copy may come to hold the contents
  // in place of this memory. The next call of data() brings them back for good. Only for whoever
  // holds the one reference.
  void AllowRelease();
  bool is_releasable() const { return is_releasable_.load(std::memory_order_acquire); }

  // The contents in other layouts. Whoever overwrites them must forget those.
  RearrangedCopies& copies() const;
  void ForgetCopies() {
    if (copies_.load(std::memory_order_acquire) != nullptr) ClearCopies();
  }

 private:
  friend RefCounted;
  friend RearrangedCopies;
  enum class Origin : uint8_t { kInline, kPool, kGuarded, kBorrowed };

  Buffer(Origin origin, void* data, size_t size)
      : data_(data), size_(size), capacity_(size), origin_(origin) {}
  ~Buffer() = default;
  static Ref<Buffer> Create(Origin origin, void* data, size_t size);
  static size_t BlockBytes(Origin origin, size_t size);
  void Destroy();
  void ClearCopies() const;
  void Pin() const;

  std::atomic<int> client_writers_ = 0;
  std::atomic<int> pending_readers_ = 0;
  mutable std::atomic<RearrangedCopies*> copies_ = nullptr;
  void* data_;
  size_t size_;
  size_t capacity_;
  Origin origin_;
  bool owns_strings_ = false;
  mutable std::atomic<bool> is_releasable_ = false;
  Deallocator deallocator_ = nullptr;
  void* deallocator_argument_ = nullptr;
  std::shared_ptr<HostObject> object_;
};

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_BUFFER_H_
