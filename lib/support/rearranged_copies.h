// Copies of a buffer in the layouts that kernels read best, kept while its contents are unchanged.
#ifndef KEEN_LIB_SUPPORT_REARRANGED_COPIES_H_
#define KEEN_LIB_SUPPORT_REARRANGED_COPIES_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/support/buffer.h"
#include "lib/support/mutex.h"
#include "lib/support/tensor_type.h"

namespace keen {

// Any thread may use it.
class RearrangedCopies {
 public:
  using Fill = absl::FunctionRef<void(const void* original, void* copy)>;
  using Restore = std::function<void(const void* copy, void* original)>;

  explicit RearrangedCopies(const Buffer& original) : original_(original) {}
  RearrangedCopies(const RearrangedCopies&) = delete;
  RearrangedCopies& operator=(const RearrangedCopies&) = delete;
  ~RearrangedCopies();

  // The copy in `layout`, which `fill` writes once it has been asked for `requests` times. Null
  // until then, and if memory is short.
  Ref<Buffer> Find(DimSpan layout, size_t bytes, int requests, Fill fill);
  void Clear();

  // Gives the original's memory back to the system, if that is releasable and has no reader. It
  // happens once at most, unless the contents were restored only to make another copy.
  void ReleaseOriginal(const Ref<Buffer>& copy, Restore restore);
  // The original's address, for use until EndReading. Unlike Buffer::data, it stays releasable.
  void* BeginReading();
  void EndReading();
  // For Buffer::data.
  void Pin();

 private:
  struct Entry {
    std::vector<int64_t> layout;
    int requests = 0;
    Ref<Buffer> copy;
  };

  // False if the original was there.
  bool RestoreOriginal();

  const Buffer& original_;
  Mutex mutex_;
  std::vector<Entry> entries_;
  int readers_ = 0;
  Ref<Buffer> stand_in_;  // while the original is released
  Restore restore_;
};

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_REARRANGED_COPIES_H_
