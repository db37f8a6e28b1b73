// TensorFlow's "strong" hash of a string.
#ifndef KEEN_LIB_HOST_OPS_STRINGS_SIP_HASH_H_
#define KEEN_LIB_HOST_OPS_STRINGS_SIP_HASH_H_

#include <bit>
#include <cstring>

#include "absl/strings/string_view.h"
#include "lib/support/tensor_type.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/SipHash.h"

namespace keen::host_ops {

// The key has two words.
inline uint64_t SipHash(DimSpan key_words, absl::string_view text) {
  uint8_t key[16];
  std::memcpy(key, key_words.data(), sizeof key);
  uint8_t hash[8];
  llvm::getSipHash_2_4_64({reinterpret_cast<const uint8_t*>(text.data()), text.size()}, key, hash);
  return std::bit_cast<uint64_t>(hash);
}

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_STRINGS_SIP_HASH_H_
