// Copies of a buffer in the layouts that kernels read best, kept while its contents are unchanged.
#ifndef KEEN_LIB_SUPPORT_REARRANGED_COPIES_H_
#define KEEN_LIB_SUPPORT_REARRANGED_COPIES_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/support/buffer.h"
#include "lib/support/mutex.h"
#include "lib/support/tensor_type.h"

namespace keen {

// Any thread may use it.
class RearrangedCopies {
 public:
  // What all buffers' copies may take together.
  static constexpr size_t kMaxTotalBytes = size_t{64} << 20;

  RearrangedCopies() = default;
  RearrangedCopies(const RearrangedCopies&) = delete;
  RearrangedCopies& operator=(const RearrangedCopies&) = delete;
  ~RearrangedCopies() { Clear(); }

  // The copy in `layout`, which `fill` writes the third time that it is asked for: contents that
  // change in every step are never copied. Null until then, and if the limit is reached.
  Ref<Buffer> Find(DimSpan layout, size_t bytes, absl::FunctionRef<void(void*)> fill);
  void Clear();

 private:
  struct Entry {
    std::vector<int64_t> layout;
    int requests = 0;
    Ref<Buffer> copy;
  };

  Mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_REARRANGED_COPIES_H_
