// MurmurHash64A with TensorFlow's seed, on which its older buckets and its dense tables depend.
#ifndef KEEN_LIB_HOST_OPS_STRINGS_MURMUR_H_
#define KEEN_LIB_HOST_OPS_STRINGS_MURMUR_H_

#include <cstdint>
#include <cstring>

#include "absl/strings/string_view.h"

namespace keen::host_ops {

inline uint64_t MurmurHash(absl::string_view bytes) {
  constexpr uint64_t kSeed = 0xDECAFCAFFE;
  constexpr uint64_t kFactor = 0xC6A4A7935BD1E995;
  const auto fold = [](uint64_t x) { return x ^ (x >> 47); };
  uint64_t hash = kSeed ^ (bytes.size() * kFactor);
  for (uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    hash = (hash ^ (fold(word * kFactor) * kFactor)) * kFactor;
  }
  if (uint64_t tail = 0; !bytes.empty()) {
    std::memcpy(&tail, bytes.data(), bytes.size());
    hash = (hash ^ tail) * kFactor;
  }
  return fold(fold(hash) * kFactor);
}

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_STRINGS_MURMUR_H_
