// A vector that is copied in constant time.
#ifndef KEEN_LIB_HOST_OPS_LISTS_PERSISTENT_VECTOR_H_
#define KEEN_LIB_HOST_OPS_LISTS_PERSISTENT_VECTOR_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <variant>

#include "lib/support/ref.h"

namespace keen {

// A shallow tree whose nodes are shared between copies, and duplicated on the way to a change. An
// old copy keeps alive only its own elements. Stretches that were never set take no memory, and
// read as T(). Threads may share a vector that none of them changes.
template <typename T>
class PersistentVector {
 public:
  int64_t size() const { return size_; }

  T operator[](int64_t index) const {
    const Node* node = root_.get();
    for (int shift = shift_; node != nullptr && shift > 0; shift -= kBits)
      node = std::get<Children>(node->items)[Digit(index, shift)].get();
    return node != nullptr ? std::get<Elements>(node->items)[Digit(index, 0)] : T();
  }

  void Set(int64_t index, T value) {
    Ref<Node>* link = &root_;
    for (int shift = shift_; shift > 0; shift -= kBits)
      link = &Own<Children>(*link)[Digit(index, shift)];
    Own<Elements>(*link)[Digit(index, 0)] = std::move(value);
  }

  void Resize(int64_t size) {
    if (size < size_) ClearFrom(size);
    for (; size > kWidth << shift_; shift_ += kBits) {
      Ref<Node> old_root = std::exchange(root_, nullptr);
      if (old_root) Own<Children>(root_)[0] = std::move(old_root);
    }
    size_ = size;
  }

 private:
  static constexpr int kBits = 3;
  static constexpr int64_t kWidth = int64_t{1} << kBits;

  struct Node;
  using Children = std::array<Ref<Node>, kWidth>;
  using Elements = std::array<T, kWidth>;
  struct Node : RefCounted<Node> {
    std::variant<Children, Elements> items;
  };

  static int64_t Digit(int64_t index, int shift) { return (index >> shift) % kWidth; }

  // The items of the node at `link`, once this vector is its only owner.
  template <typename Items>
  static Items& Own(Ref<Node>& link) {
    if (!link || !link->HasOneReference()) {
      auto node = MakeRef<Node>();
      node->items = link ? std::get<Items>(link->items) : Items();
      link = std::move(node);
    }
    return std::get<Items>(link->items);
  }

  void ClearFrom(int64_t index) {
    Ref<Node>* link = &root_;
    for (int shift = shift_; *link && shift > 0; shift -= kBits) {
      auto& children = Own<Children>(*link);
      std::fill(children.begin() + Digit(index, shift) + 1, children.end(), nullptr);
      link = &children[Digit(index, shift)];
    }
    if (!*link) return;
    auto& elements = Own<Elements>(*link);
    std::fill(elements.begin() + Digit(index, 0), elements.end(), T());
  }

  Ref<Node> root_;
  int shift_ = 0;  // of the root's digit
  int64_t size_ = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_LISTS_PERSISTENT_VECTOR_H_
