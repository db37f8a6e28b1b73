// Object files of kernels, shared between processes. Best effort: whatever goes wrong, an entry is
// simply absent.
#ifndef KEEN_LIB_COMPILER_JIT_DISK_CACHE_H_
#define KEEN_LIB_COMPILER_JIT_DISK_CACHE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace keen::compiler {

class DiskCache {
 public:
  // Disabled if `folder` is empty or `max_bytes` is 0.
  DiskCache(std::string folder, int64_t max_bytes)
      : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  // Only an entry that is whole, that this build wrote for this very key, and that no other user
  // could have changed.
  std::optional<std::string> Find(absl::string_view key) const;

  // Readers see all of the entry or none. Evicts the least recently used to stay within the bound.
  void Insert(absl::string_view key, absl::string_view object) const;

 private:
  bool IsUsable() const;

  std::string folder_;
  int64_t max_bytes_;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_JIT_DISK_CACHE_H_
