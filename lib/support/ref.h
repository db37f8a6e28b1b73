// Intrusive, thread-safe reference counting.
#ifndef KEEN_LIB_SUPPORT_REF_H_
#define KEEN_LIB_SUPPORT_REF_H_

#include <atomic>
#include <cstddef>
#include <utility>

#include "lib/support/fetch_add.h"

namespace keen {

// An object starts with one reference. `Derived` may hide Destroy to free itself another way.
template <typename Derived>
class RefCounted {
 public:
  RefCounted() = default;
  RefCounted(const RefCounted&) = delete;
  RefCounted& operator=(const RefCounted&) = delete;

  void Retain() const { FetchAdd(references_, 1, std::memory_order_relaxed); }
  void Release() const {
    // Nobody can race with the only owner, which saves it the locked instruction.
    if (HasOneReference() || FetchAdd(references_, -1, std::memory_order_acq_rel) == 1) {
      const_cast<Derived*>(static_cast<const Derived*>(this))->Destroy();
    }
  }
  bool HasOneReference() const { return references_.load(std::memory_order_acquire) == 1; }

 protected:
  explicit RefCounted(int references) : references_(references) {}
  ~RefCounted() = default;
  void Destroy() { delete static_cast<Derived*>(this); }

 private:
  mutable std::atomic<int> references_ = 1;
};

template <typename T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  Ref(const Ref& other) : object_(other.object_) {
    if (object_) object_->Retain();
  }
  Ref(Ref&& other) noexcept : object_(other.release()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->Release();
  }

  // Takes over a reference that the caller owns.
  static Ref Adopt(T* object) {
    Ref ref;
    ref.object_ = object;
    return ref;
  }
  // Adds a reference.
  static Ref Share(T* object) {
    if (object) object->Retain();
    return Adopt(object);
  }

  T* get() const { return object_; }
  T* release() { return std::exchange(object_, nullptr); }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }
  friend bool operator==(const Ref&, const Ref&) = default;

 private:
  T* object_ = nullptr;
};

template <typename T, typename... Arguments>
Ref<T> MakeRef(Arguments&&... arguments) {
  return Ref<T>::Adopt(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_REF_H_
