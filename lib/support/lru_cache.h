// A thread-safe map that drops the least recently used entries once their weights pass a bound.
#ifndef KEEN_LIB_SUPPORT_LRU_CACHE_H_
#define KEEN_LIB_SUPPORT_LRU_CACHE_H_

#include <list>
#include <memory>

#include "absl/container/node_hash_map.h"
#include "lib/support/mutex.h"

namespace keen {

template <typename Key, typename Value>
class LruCache {
 public:
  explicit LruCache(size_t max_weight) : max_weight_(max_weight) {}

  // Null if absent.
  std::shared_ptr<Value> Find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = positions_.find(key);
    if (found == positions_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value;
  }

  // Returns the value that `key` now has: an earlier one, if another thread was quicker.
  std::shared_ptr<Value> Insert(const Key& key, std::shared_ptr<Value> value, size_t weight) {
    Entries added{{nullptr, std::move(value), weight}};
    Entries evicted;  // Destroyed after the lock is released.
    const std::scoped_lock lock(mutex_);
    const auto [position, is_new] = positions_.try_emplace(key, added.begin());
    if (!is_new) return position->second->value;
    added.front().key = &position->first;
    entries_.splice(entries_.begin(), added);
    for (weight_ += weight; weight_ > max_weight_ && entries_.size() > 1;) {
      evicted.splice(evicted.begin(), entries_, std::prev(entries_.end()));
      weight_ -= evicted.front().weight;
      positions_.erase(positions_.find(*evicted.front().key));
    }
    return entries_.front().value;
  }

  void Replace(const Key& key, std::shared_ptr<Value> value, size_t weight) {
    Entries replaced;
    if (const std::scoped_lock lock(mutex_); positions_.contains(key)) {
      replaced.splice(replaced.begin(), entries_, positions_.extract(key).mapped());
      weight_ -= replaced.front().weight;
    }
    Insert(key, std::move(value), weight);
  }

  void Clear() {
    Entries evicted;
    const std::scoped_lock lock(mutex_);
    positions_.clear();
    evicted.swap(entries_);
    weight_ = 0;
  }

 private:
  struct Entry {
    const Key* key;
    std::shared_ptr<Value> value;
    size_t weight;
  };
  using Entries = std::list<Entry>;

  const size_t max_weight_;
  Mutex mutex_;
  Entries entries_;  // most recently used first
  absl::node_hash_map<Key, typename Entries::iterator> positions_;
  size_t weight_ = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_LRU_CACHE_H_
