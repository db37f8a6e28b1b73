#include "lib/host_ops/lists/tensor_array.h"

#include <algorithm>

namespace keen {
namespace {

PartialShape WithPrefix(DimSpan prefix, PartialShape shape) {
  if (shape.has_rank) shape.sizes.insert(shape.sizes.begin(), prefix.begin(), prefix.end());
  return shape;
}

}  // namespace

void TensorArray::Clear() {
  elements_ = TensorList(elements_.dtype(), {});
  uses_ = {};
  original_.reset();
  gradients_.clear();
}

absl::Status TensorArray::Grow(int64_t size) {
  if (size <= elements_.size()) return absl::OkStatus();
  KEEN_RETURN_IF_ERROR(elements_.Resize(size));
  uses_.resize(size);
  return absl::OkStatus();
}

absl::StatusOr<PartialShape> TensorArray::OriginalShapeAt(int64_t index) const {
  if (!original_ || index >= original_->elements.size()) return PartialShape();
  KEEN_ASSIGN_OR_RETURN(PartialShape shape, original_->elements.ShapeAt(index));
  return WithPrefix(original_->prefix, std::move(shape));
}

absl::Status TensorArray::PrepareWrite(int64_t index, DType dtype, DimSpan shape) {
  if (dtype != elements_.dtype()) {
    return InvalidArgument("the value is ", Name(dtype), ", but ", description, " holds ",
                           Name(elements_.dtype()));
  }
  if (options_.grows) KEEN_RETURN_IF_ERROR(Grow(index + 1));
  KEEN_RETURN_IF_ERROR(WithContext(description, elements_.CheckIndex(index)));
  if (uses_[index] == Use::kRead || (uses_[index] == Use::kWritten && !original_)) {
    return InvalidArgument("cannot write element ", index, " of ", description, ": it has been ",
                           uses_[index] == Use::kRead ? "read" : "written");
  }
  const PartialShape given{true, {shape.begin(), shape.end()}};
  if (options_.has_identical_shapes) KEEN_RETURN_IF_ERROR(RefineElementShape(given));
  if (!original_) return absl::OkStatus();
  KEEN_ASSIGN_OR_RETURN(PartialShape expected, uses_[index] == Use::kWritten
                                                   ? elements_.ShapeAt(index)
                                                   : OriginalShapeAt(index));
  return MergeShape(expected, given);
}

absl::Status TensorArray::Write(const CallSite& site, int64_t index, const Ref<Handle>& value) {
  KEEN_ASSIGN_OR_RETURN(const Dims shape, ShapeOf(*value));
  KEEN_RETURN_IF_ERROR(PrepareWrite(index, value->dtype(), shape));
  Ref<Handle> sum = value;
  if (uses_[index] == Use::kWritten) {
    KEEN_ASSIGN_OR_RETURN(const Ref<Handle> earlier, elements_.Get(site, index));
    KEEN_ASSIGN_OR_RETURN(sum, Compute(site, "AddV2", {earlier, value}));
    has_sums_ = true;
  }
  KEEN_RETURN_IF_ERROR(elements_.Set(site, index, sum));
  uses_[index] = Use::kWritten;
  return absl::OkStatus();
}

absl::Status TensorArray::WriteRows(const CallSite& site, DimSpan indices,
                                    const Ref<Handle>& matrix) {
  KEEN_ASSIGN_OR_RETURN(const Dims shape, ShapeOf(*matrix));
  if (shape.empty() || shape[0] != std::ssize(indices)) {
    return InvalidArgument("value has shape ", ToString(shape), "; expected ", indices.size(),
                           " rows");
  }
  bool overwrites = std::ranges::adjacent_find(indices, std::greater_equal<>()) != indices.end();
  for (const int64_t index : indices) {
    KEEN_RETURN_IF_ERROR(PrepareWrite(index, matrix->dtype(), DimSpan(shape).subspan(1)));
    overwrites = overwrites || uses_[index] == Use::kWritten;
  }
  if (!overwrites && !indices.empty()) {
    KEEN_RETURN_IF_ERROR(elements_.SetRows(site, indices, matrix));
    for (const int64_t index : indices) uses_[index] = Use::kWritten;
    return absl::OkStatus();
  }
  for (int64_t row = 0; row < shape[0]; ++row) {
    KEEN_ASSIGN_OR_RETURN(const Ref<Handle> value,
                          SliceRows(site, matrix, row, row + 1, /*drop_axis=*/true));
    KEEN_RETURN_IF_ERROR(Write(site, indices[row], value));
  }
  return absl::OkStatus();
}

absl::Status TensorArray::WriteAll(const CallSite& site, const TensorList& pieces) {
  if (options_.grows) KEEN_RETURN_IF_ERROR(Grow(pieces.size()));
  if (pieces.size() != elements_.size()) {
    return InvalidArgument("there are ", pieces.size(), " lengths, but ", description, " has ",
                           elements_.size(), " elements");
  }
  if (!original_) piece_count_ = pieces.size();
  for (int64_t index = 0; index < pieces.size(); ++index) {
    KEEN_ASSIGN_OR_RETURN(const Ref<Handle> piece, pieces.Get(site, index));
    KEEN_RETURN_IF_ERROR(Write(site, index, piece));
  }
  return absl::OkStatus();
}

absl::Status TensorArray::Read(const CallSite& site, int64_t index) {
  if (original_) KEEN_RETURN_IF_ERROR(Grow(index + 1));
  KEEN_RETURN_IF_ERROR(WithContext(description, elements_.CheckIndex(index)));
  if (uses_[index] == Use::kRead && options_.clears_after_read) {
    return InvalidArgument("cannot read element ", index, " of ", description,
                           " twice, since clear_after_read is true");
  }
  if (uses_[index] == Use::kNone) {
    KEEN_ASSIGN_OR_RETURN(const PartialShape shape, OriginalShapeAt(index));
    const absl::StatusOr<Ref<Handle>> zeros =
        Zeros(site, elements_.dtype(), shape.has_rank ? shape : elements_.element_shape());
    if (!zeros.ok())
      return WithContext(absl::StrCat("element ", index, " of ", description), zeros.status());
    KEEN_RETURN_IF_ERROR(elements_.Set(site, index, *zeros));
  }
  uses_[index] = Use::kRead;
  return absl::OkStatus();
}

absl::StatusOr<TensorList> TensorArray::ReadAll(const CallSite& site) {
  const int64_t count = original_ ? piece_count_.value_or(elements_.size()) : elements_.size();
  for (int64_t index = 0; index < count; ++index) KEEN_RETURN_IF_ERROR(Read(site, index));
  TensorList read = elements_;
  KEEN_RETURN_IF_ERROR(read.Resize(count));
  return read;
}

absl::StatusOr<HostTensor> TensorArray::Gradient(Context& context, const std::string& source,
                                                 DimSpan prefix, DType handle_dtype) {
  options_.grows = false;
  if (has_sums_)
    return InvalidArgument(description, " has no gradient, since an element was written twice");
  if (const auto found = gradients_.find(source); found != gradients_.end()) return found->second;
  TensorList unset(elements_.dtype(), WithPrefix(prefix, elements_.element_shape()));
  KEEN_RETURN_IF_ERROR(unset.Resize(elements_.size()));
  const auto gradient =
      std::make_shared<TensorArray>("the gradient of " + description, std::move(unset),
                                    Options{.has_identical_shapes = options_.has_identical_shapes});
  gradient->original_ = {elements_, {prefix.begin(), prefix.end()}};
  gradient->piece_count_ = piece_count_;
  KEEN_ASSIGN_OR_RETURN(const HostTensor handle, AddToStep(context, gradient, handle_dtype));
  return gradients_[source] = handle;
}

}  // namespace keen
