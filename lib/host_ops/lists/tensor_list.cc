#include "lib/host_ops/lists/tensor_list.h"

#include <algorithm>

#include "lib/host_ops/lists/variant_array.h"

namespace keen {
namespace {

// A row of more than this is better left to a slice that fuses with its reader.
constexpr size_t kMaxCopiedRowBytes = size_t{64} << 10;

// The numbers of a value that the host has computed. Null for any other.
const char* HostBytesOf(const Handle& value) {
  const Tensor* tensor = value.direct();
  if (tensor == nullptr || !FitsAccelerators(tensor->type.dtype) ||
      tensor->cell->pending_in() != nullptr || tensor->cell->buffer->object())
    return nullptr;
  return static_cast<const char*>(tensor->cell->buffer->data());
}

// The device on which the host may move elements itself, or null if calls have to.
const Device* HostDeviceOf(const CallSite& site) {
  const Device* device = UnwatchedDevice(site);
  return device != nullptr && device->accelerator == nullptr ? device : nullptr;
}

absl::Status CheckFits(PartialShape shape, DimSpan actual) {
  return MergeShape(shape, {true, Dims(actual.begin(), actual.end())});
}

absl::StatusOr<Ref<Handle>> SliceVariants(const Tensor& array, int64_t start, int64_t end,
                                          bool drop_axis) {
  Dims shape = array.type.shape;
  const int64_t length = ElementCount(DimSpan(shape).subspan(1));
  KEEN_ASSIGN_OR_RETURN(Objects rows,
                        ObjectsIn({array.type, array.cell->buffer}, start * length, end * length));
  shape[0] = end - start;
  if (drop_axis) shape.erase(shape.begin());
  return HandleFromHost(ObjectArray(std::move(shape), std::move(rows)), *array.device);
}

}  // namespace

const TensorList* TensorList::In(const Handle& handle) {
  const Tensor* tensor = handle.direct();
  if (tensor == nullptr || handle.dtype() != DType::kVariant) return nullptr;
  return dynamic_cast<const TensorList*>(tensor->cell->buffer->object().get());
}

absl::StatusOr<TensorList> TensorList::Of(const CompositeCall& call) {
  const TensorList* list = In(*call.inputs[0]);
  if (list == nullptr || list->is_optional()) return InvalidArgument("input 0 is not a list");
  if (call.signature.op->FindAttr("element_dtype") == kNoAttr) return *list;
  const auto dtype = call.signature.attr<DType>("element_dtype");
  if (dtype == list->dtype_) return *list;
  return InvalidArgument("element_dtype is ", Name(dtype), ", but the list holds ",
                         Name(list->dtype_));
}

absl::Status TensorList::ReturnFrom(CompositeCall& call) && {
  call.outputs.push_back(HandleFromHost(
      {{DType::kVariant, {}}, Buffer::Hold(std::make_shared<TensorList>(std::move(*this)))},
      *call.site.outer_device));
  return absl::OkStatus();
}

absl::Status TensorList::RefineElementShape(const PartialShape& shape) {
  return MergeShape(element_shape_, shape);
}

absl::Status TensorList::Resize(int64_t size) {
  if (size < 0) return InvalidArgument("a list cannot have ", size, " elements");
  if (size > kMaxSize) {
    return Error(absl::StatusCode::kResourceExhausted, "a list of ", size,
                 " elements is past the limit of ", kMaxSize);
  }
  elements_.Resize(size);
  return absl::OkStatus();
}

absl::Status TensorList::CheckIndex(int64_t index) const {
  if (index >= 0 && index < size()) return absl::OkStatus();
  return InvalidArgument("index is ", index, ", but the list has ", size(), " elements");
}

absl::StatusOr<Ref<Handle>> TensorList::Keep(const CallSite& site, const Ref<Handle>& value) {
  const Tensor* tensor = value->direct();
  if (tensor != nullptr && value->dtype() == DType::kVariant) {
    KEEN_ASSIGN_OR_RETURN(const Objects objects, ObjectsIn({tensor->type, tensor->cell->buffer}));
    for (const std::shared_ptr<HostObject>& object : objects) {
      if (const auto* inner = dynamic_cast<const TensorList*>(object.get()))
        nesting_ = std::max(nesting_, inner->nesting_ + 1);
    }
  }
  if (nesting_ > kMaxNesting) {
    return Error(absl::StatusCode::kResourceExhausted, "lists are nested over ", kMaxNesting,
                 " deep");
  }
  if (tensor != nullptr && tensor->device == UnwatchedDevice(site) && !tensor->client_can_write())
    return MakeRef<Handle>(*tensor);
  return Compute(site, "Identity", {value});
}

absl::Status TensorList::Set(const CallSite& site, int64_t index, const Ref<Handle>& value) {
  KEEN_RETURN_IF_ERROR(CheckIndex(index));
  KEEN_ASSIGN_OR_RETURN(const Dims shape, ShapeOf(*value));
  KEEN_RETURN_IF_ERROR(CheckFits(element_shape_, shape));
  KEEN_ASSIGN_OR_RETURN(Ref<Handle> kept, Keep(site, value));
  elements_.Set(index, {std::move(kept)});
  return absl::OkStatus();
}

absl::Status TensorList::SetRows(const CallSite& site, DimSpan indices, const Ref<Handle>& matrix) {
  KEEN_ASSIGN_OR_RETURN(const Dims shape, ShapeOf(*matrix));
  if (shape.empty() || shape[0] != std::ssize(indices))
    return InvalidArgument("tensor has shape ", ToString(shape), "; expected ", indices.size(),
                           " rows");
  KEEN_RETURN_IF_ERROR(CheckFits(element_shape_, DimSpan(shape).subspan(1)));
  KEEN_ASSIGN_OR_RETURN(const Ref<Handle> kept, Keep(site, matrix));
  for (int64_t row = 0; row < shape[0]; ++row) {
    if (indices[row] >= size()) KEEN_RETURN_IF_ERROR(Resize(indices[row] + 1));
    KEEN_RETURN_IF_ERROR(CheckIndex(indices[row]));
    elements_.Set(indices[row], {kept, row});
  }
  return absl::OkStatus();
}

absl::StatusOr<PartialShape> TensorList::ShapeAt(int64_t index) const {
  const Element element = elements_[index];
  if (!element.value) return PartialShape();
  // The value may be on another task.
  KEEN_ASSIGN_OR_RETURN(PartialShape shape, element.value->Shape());
  if (element.row != kWhole) shape.sizes.erase(shape.sizes.begin());
  return shape;
}

absl::StatusOr<Ref<Handle>> TensorList::Get(const CallSite& site, int64_t index) const {
  Element element = elements_[index];
  if (element.row == kWhole) return std::move(element.value);
  const Device* device = HostDeviceOf(site);
  if (const char* matrix = device != nullptr ? HostBytesOf(*element.value) : nullptr) {
    const Dims& shape = element.value->direct()->type.shape;
    const TensorType type{dtype_, {shape.begin() + 1, shape.end()}};
    if (const size_t bytes = type.byte_size(); bytes <= kMaxCopiedRowBytes) {
      KEEN_ASSIGN_OR_RETURN(HostTensor row, HostTensor::Allocate(type));
      std::copy_n(matrix + element.row * bytes, bytes, row.data());
      return HandleFromHost(std::move(row), *device);
    }
  }
  return SliceRows(site, element.value, element.row, element.row + 1, /*drop_axis=*/true);
}

absl::StatusOr<Ref<Handle>> TensorList::StackOnHost(const CallSite& site, DimSpan indices,
                                                    Dims shape) const {
  const Device* device = HostDeviceOf(site);
  if (device == nullptr) return nullptr;
  const size_t bytes = TensorType{dtype_, shape}.byte_size();
  shape.insert(shape.begin(), std::ssize(indices));
  Ref<Handle> first = elements_[indices[0]].value;
  bool is_one_matrix = first && first->direct() != nullptr && first->direct()->type.shape == shape;
  std::vector<const char*> rows;
  rows.reserve(indices.size());
  for (const int64_t index : indices) {
    const auto [value, row] = elements_[index];
    is_one_matrix = is_one_matrix && value == first && row == std::ssize(rows);
    const char* data = value ? HostBytesOf(*value) : nullptr;
    if (data == nullptr && !is_one_matrix) return nullptr;
    rows.push_back(data == nullptr || row == kWhole ? data : data + row * bytes);
  }
  if (is_one_matrix) return first;
  if (std::ranges::count(rows, nullptr) != 0) return nullptr;
  KEEN_ASSIGN_OR_RETURN(HostTensor stacked, HostTensor::Allocate({dtype_, std::move(shape)}));
  for (size_t i = 0; i < rows.size(); ++i) std::copy_n(rows[i], bytes, stacked.data() + i * bytes);
  return HandleFromHost(std::move(stacked), *device);
}

absl::StatusOr<Dims> ReadInts(const CompositeCall& call, int input, int rank) {
  KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, call.inputs[input]->Await());
  if (tensor->type.rank() != rank || tensor->type.element_count() > TensorList::kMaxSize) {
    return InvalidArgument(call.signature.op->inputs[input].name, " is ", ToString(tensor->type),
                           "; expected rank ", rank, " and at most ", TensorList::kMaxSize,
                           " elements");
  }
  KEEN_ASSIGN_OR_RETURN(const HostTensor value, tensor->Evaluate());
  Dims ints(value.type.element_count());
  for (int64_t i = 0; i < std::ssize(ints); ++i) ints[i] = value.At<int64_t>(i);
  return ints;
}

absl::StatusOr<int64_t> ReadInt(const CompositeCall& call, int input) {
  KEEN_ASSIGN_OR_RETURN(const Dims ints, ReadInts(call, input, 0));
  return ints[0];
}

absl::StatusOr<PartialShape> ReadShape(const CompositeCall& call, int input) {
  KEEN_ASSIGN_OR_RETURN(const Dims outer, ShapeOf(*call.inputs[input]));
  KEEN_ASSIGN_OR_RETURN(Dims sizes, ReadInts(call, input, outer.empty() ? 0 : 1));
  if (outer.empty()) {
    if (sizes[0] == -1) return PartialShape();
    return InvalidArgument("element_shape is the scalar ", sizes[0], "; expected -1 or a vector");
  }
  if (sizes.size() > kMaxRank)
    return InvalidArgument("element_shape has rank ", sizes.size(), "; expected at most ",
                           kMaxRank);
  if (std::ranges::any_of(sizes, [](int64_t size) { return size < -1; }))
    return InvalidArgument("element_shape is ", ToString(sizes), "; expected sizes of at least -1");
  return PartialShape{true, std::move(sizes)};
}

absl::StatusOr<Dims> ShapeOf(const Handle& value) {
  KEEN_ASSIGN_OR_RETURN(PartialShape shape, value.Shape());
  return std::move(shape.sizes);
}

absl::Status MergeShape(PartialShape& shape, const PartialShape& other) {
  absl::StatusOr<PartialShape> merged = Merge(shape, other);
  if (!merged.ok()) return InvalidArgument("the element ", merged.status().message());
  shape = *std::move(merged);
  return absl::OkStatus();
}

absl::StatusOr<Ref<Handle>> IntTensor(DType dtype, Dims shape, DimSpan values) {
  KEEN_ASSIGN_OR_RETURN(HostTensor tensor,
                        HostTensor::FromValues({dtype, std::move(shape)}, values));
  return HandleFromHost(std::move(tensor));
}

absl::StatusOr<Ref<Handle>> Zeros(const CallSite& site, DType dtype, const PartialShape& shape) {
  if (!IsStatic(shape)) {
    return InvalidArgument("no element is set to give the shape, which is only known to be ",
                           ToString(shape));
  }
  if (dtype == DType::kVariant || (dtype == DType::kResource && shape.sizes.empty())) {
    KEEN_RETURN_IF_ERROR(CheckShape(shape.sizes));
    return HandleFromHost({{dtype, shape.sizes}, Buffer::Hold(std::make_shared<HostObject>())});
  }
  KEEN_ASSIGN_OR_RETURN(HostTensor zero, HostTensor::Allocate({dtype, {}}));
  if (dtype != DType::kString) std::memset(zero.data(), 0, zero.type.byte_size());
  KEEN_ASSIGN_OR_RETURN(const Ref<Handle> sizes,
                        IntTensor(DType::kI64, {std::ssize(shape.sizes)}, shape.sizes));
  return Compute(site, "Fill", {sizes, HandleFromHost(std::move(zero))});
}

absl::StatusOr<Ref<Handle>> SliceRows(const CallSite& site, const Ref<Handle>& value, int64_t start,
                                      int64_t end, bool drop_axis) {
  if (IsVariantArray(*value)) return SliceVariants(*value->direct(), start, end, drop_axis);
  Handles inputs = {value};
  for (int64_t bound : {start, end, int64_t{1}}) {
    KEEN_ASSIGN_OR_RETURN(inputs.emplace_back(), IntTensor(DType::kI64, {1}, {bound}));
  }
  return Compute(site, "StridedSlice", inputs, {{"shrink_axis_mask", int64_t{drop_axis ? 1 : 0}}});
}

}  // namespace keen
