// The value behind the variant tensors of the TensorList ops, and what those ops share.
#ifndef KEEN_LIB_HOST_OPS_LISTS_TENSOR_LIST_H_
#define KEEN_LIB_HOST_OPS_LISTS_TENSOR_LIST_H_

#include <cstdint>

#include "lib/host_ops/lists/persistent_vector.h"
#include "lib/ops/shapes/partial_shape.h"
#include "lib/runtime/eager/call.h"

namespace keen {

// A list in a tensor never changes: an op returns a changed copy. Lists hold handles and compute
// by calls, so their work fuses and a tape sees through them. If nothing watches, the host itself
// copies the elements that it has.
class TensorList : public HostObject {
 public:
  static constexpr int64_t kMaxSize = int64_t{1} << 24;
  static constexpr int kMaxNesting = 64;

  TensorList(DType dtype, PartialShape element_shape)
      : dtype_(dtype), element_shape_(std::move(element_shape)) {}

  // Null unless the handle is a list's or an optional's.
  static const TensorList* In(const Handle& handle);
  // The list in the call's first input, which must not be an optional. Checks the op's
  // element_dtype, if it has one.
  static absl::StatusOr<TensorList> Of(const CompositeCall& call);
  // Appends the list to the call's outputs.
  absl::Status ReturnFrom(CompositeCall& call) &&;

  DType dtype() const { return dtype_; }
  // An optional is a list without a dtype. It is empty if it is absent, and has no unset element.
  bool is_optional() const { return dtype_ == DType::kInvalid; }
  const PartialShape& element_shape() const { return element_shape_; }
  // Adds what `shape` knows, which the elements that are set must fit.
  absl::Status RefineElementShape(const PartialShape& shape);
  int64_t size() const { return elements_.size(); }
  int64_t max_size() const { return max_size_; }
  void set_max_size(int64_t size) { max_size_ = size; }

  // New elements are unset.
  absl::Status Resize(int64_t size);
  absl::Status CheckIndex(int64_t index) const;

  absl::Status Set(const CallSite& site, int64_t index, const Ref<Handle>& value);
  // Row i of `matrix` becomes element indices[i]. The list grows to hold them.
  absl::Status SetRows(const CallSite& site, DimSpan indices, const Ref<Handle>& matrix);

  // These take a valid index. An element that is unset has an unknown rank, and a null handle.
  absl::StatusOr<PartialShape> ShapeAt(int64_t index) const;
  absl::StatusOr<Ref<Handle>> Get(const CallSite& site, int64_t index) const;
  // The elements at `indices`, of which there are some and which all have `shape`, as one tensor.
  // The rows of one tensor are not copied. Null if it takes calls to stack them.
  absl::StatusOr<Ref<Handle>> StackOnHost(const CallSite& site, DimSpan indices, Dims shape) const;

 private:
  static constexpr int64_t kWhole = -1;
  // A row is sliced out when it is read, so that the slice fuses with its reader.
  struct Element {
    Ref<Handle> value;
    int64_t row = kWhole;
  };

  // A handle of the same value that the client cannot write to.
  absl::StatusOr<Ref<Handle>> Keep(const CallSite& site, const Ref<Handle>& value);

  DType dtype_;
  PartialShape element_shape_;
  int64_t max_size_ = -1;  // for PushBack; -1: none
  int nesting_ = 1;        // bounds the recursion of the destructor
  PersistentVector<Element> elements_;
};

// These append to the call's outputs. `shape` is what the op knows of the elements' shape.
absl::Status ReturnStacked(CompositeCall& call, const TensorList& list, DimSpan indices,
                           PartialShape shape);
// Also gives the elements' lengths.
absl::Status ReturnConcatenated(CompositeCall& call, const TensorList& list, PartialShape shape,
                                DimSpan leading_dims);

// The values of an integer input of that rank.
absl::StatusOr<Dims> ReadInts(const CompositeCall& call, int input, int rank);
absl::StatusOr<int64_t> ReadInt(const CompositeCall& call, int input);
// A vector with -1 for unknown sizes, or the scalar -1 for an unknown rank.
absl::StatusOr<PartialShape> ReadShape(const CompositeCall& call, int input);
absl::StatusOr<Dims> ShapeOf(const Handle& value);

// Adds to `shape` what `other` knows. INVALID_ARGUMENT if they disagree.
absl::Status MergeShape(PartialShape& shape, const PartialShape& other);

absl::StatusOr<Ref<Handle>> IntTensor(DType dtype, Dims shape, DimSpan values);
// What stands for an unset element. INVALID_ARGUMENT unless the shape is fully known.
absl::StatusOr<Ref<Handle>> Zeros(const CallSite& site, DType dtype, const PartialShape& shape);
// Rows [start, end), or with `drop_axis` the one row without its axis.
absl::StatusOr<Ref<Handle>> SliceRows(const CallSite& site, const Ref<Handle>& value, int64_t start,
                                      int64_t end, bool drop_axis);

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_LISTS_TENSOR_LIST_H_
