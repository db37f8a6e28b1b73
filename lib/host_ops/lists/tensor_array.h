// TensorFlow 1's TensorArray: a list that changes in place, and whose elements are written once.
#ifndef KEEN_LIB_HOST_OPS_LISTS_TENSOR_ARRAY_H_
#define KEEN_LIB_HOST_OPS_LISTS_TENSOR_ARRAY_H_

#include <map>
#include <optional>
#include <vector>

#include "lib/host_ops/lists/step_objects.h"
#include "lib/host_ops/lists/tensor_list.h"

namespace keen {

// All its methods need its lock.
class TensorArray : public StepObject {
 public:
  struct Options {
    bool grows = false;
    bool clears_after_read = true;
    bool has_identical_shapes = false;
  };

  TensorArray(std::string description, TensorList elements, Options options)
      : StepObject(std::move(description)),
        elements_(std::move(elements)),
        options_(options),
        uses_(elements_.size()) {}

  const TensorList& elements() const { return elements_; }
  absl::Status RefineElementShape(const PartialShape& shape) {
    return elements_.RefineElementShape(shape);
  }

  // An array of gradients adds to what has been written.
  absl::Status Write(const CallSite& site, int64_t index, const Ref<Handle>& value);
  absl::Status WriteRows(const CallSite& site, DimSpan indices, const Ref<Handle>& matrix);
  // The pieces become all of the array's elements.
  absl::Status WriteAll(const CallSite& site, const TensorList& pieces);
  // Counts as reading the element, which `elements` then has. One that was never written is zeros.
  absl::Status Read(const CallSite& site, int64_t index);
  // Reads the elements that a concatenation has, and returns those.
  absl::StatusOr<TensorList> ReadAll(const CallSite& site);

  // The handle of the array that gathers this one's gradients for `source`. Its elements have the
  // axes of `prefix` before their own.
  absl::StatusOr<HostTensor> Gradient(Context& context, const std::string& source, DimSpan prefix,
                                      DType handle_dtype);

 private:
  enum class Use : uint8_t { kNone, kWritten, kRead };
  // What an array of gradients knows of its original.
  struct Original {
    TensorList elements;
    Dims prefix;
  };

  void Clear() override;
  absl::Status Grow(int64_t size);
  absl::Status PrepareWrite(int64_t index, DType dtype, DimSpan shape);
  // Unknown unless it holds gradients, and the original has that element.
  absl::StatusOr<PartialShape> OriginalShapeAt(int64_t index) const;

  TensorList elements_;
  Options options_;
  std::vector<Use> uses_;
  std::optional<int64_t> piece_count_;  // of the last WriteAll, or of the original's
  std::optional<Original> original_;
  bool has_sums_ = false;
  std::map<std::string, HostTensor> gradients_;
};

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_LISTS_TENSOR_ARRAY_H_
