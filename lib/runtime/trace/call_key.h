// A call as words, for memos. Every op writes one, so it is hashed as it is written.
#ifndef KEEN_LIB_RUNTIME_TRACE_CALL_KEY_H_
#define KEEN_LIB_RUNTIME_TRACE_CALL_KEY_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "lib/ops/op_def.h"
#include "lib/runtime/trace/tensor.h"

namespace keen {

class CallKey {
 public:
  // Keys that start in these two ways are never equal.
  void Start(const OpDef& op, const AttrValues& attrs, TensorRefs inputs);
  void Start(const OpDef& op, const AttrValues& attrs, absl::Span<const DType> dtypes);
  void AddValues(const TensorType& type, const Buffer& buffer);

  absl::Span<const int64_t> words() const { return {words_.data(), size_}; }
  size_t hash() const { return hash_; }

  bool is_complete = false;  // Tensor and function attributes, and strings, are left out.

 private:
  class Writer;

  std::vector<int64_t> words_ = std::vector<int64_t>(64);
  size_t size_ = 0;
  size_t hash_ = 0;
};

class StoredCallKey {
 public:
  explicit StoredCallKey(const CallKey& key)
      : words_(key.words().begin(), key.words().end()), hash_(key.hash()) {}

  absl::Span<const int64_t> words() const { return words_; }
  size_t hash() const { return hash_; }

 private:
  std::vector<int64_t> words_;
  size_t hash_;
};

struct CallKeyHash {
  using is_transparent = void;
  size_t operator()(const auto& key) const { return key.hash(); }
};

struct CallKeyEqual {
  using is_transparent = void;
  bool operator()(const auto& a, const auto& b) const { return a.words() == b.words(); }
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_CALL_KEY_H_
