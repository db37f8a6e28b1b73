#include "keen/indexing.h"

#include <bit>
#include <new>

#include "lib/c_api/selection.h"

namespace keen::c_api {
namespace {

using detail::Refuse;
using Kind = SubscriptEntry::Kind;

std::optional<DynamicInt> ReadBound(const KEEN_IndexValue& value) {
  if (!value.is_given) return std::nullopt;
  return value.tensor != nullptr ? DynamicInt(Tensor::Share(value.tensor)) : value.number;
}

SubscriptEntry ReadAt(const KEEN_IndexValue& value) {
  if (!value.is_given) Refuse("Index", "a KEEN_INDEX_AT has no start");
  if (value.tensor == nullptr) return {Kind::kPosition, {value.number, {}}};
  const Tensor array = Tensor::Share(value.tensor);
  const int rank = detail::KnownRank("Index", array);
  if (array.dtype() == TF_BOOL && rank > 0) return {Kind::kMask, {}, array};
  if (!detail::IsInteger(array.dtype())) {
    Refuse("Index", "got " + DTypeName(array.dtype()) + ToString(array.shape()) +
                        "; expected integers, or bools with at least one axis");
  }
  if (rank == 0) return {Kind::kPosition, {array, {}}};
  return {Kind::kArray, {}, array};
}

SubscriptEntry ReadIndex(const KEEN_Index& index) {
  switch (const int kind = std::bit_cast<int>(index.kind)) {
    case KEEN_INDEX_AT:
      return ReadAt(index.start);
    case KEEN_INDEX_RANGE:
      return {Kind::kRange, {ReadBound(index.start), ReadBound(index.stop), index.step}};
    case KEEN_INDEX_NEW_AXIS:
      return {Kind::kNewAxis};
    case KEEN_INDEX_ELLIPSIS:
      return {Kind::kEllipsis};
    default:
      Refuse("Index", std::to_string(kind) + " is not a KEEN_IndexKind");
  }
}

void RequireNonNull(const void* argument, const std::string& name) {
  if (argument == nullptr) throw Error(TF_INVALID_ARGUMENT, name + " is null");
}

// Calls `body` on the tensor and the subscript. No exception gets out.
template <typename Body>
TFE_TensorHandle* Run(TFE_Context* context, TFE_TensorHandle* tensor, const KEEN_Index* indices,
                      int count, TF_Status* status, Body body) try {
  RequireNonNull(context, "context");
  RequireNonNull(tensor, "tensor");
  if (count < 0 || count > kMaxIndices) {
    Refuse("Index", "got " + std::to_string(count) + " indices; expected 0 to " +
                        std::to_string(kMaxIndices));
  }
  if (count > 0) RequireNonNull(indices, "indices");
  const ContextScope scope(context);
  std::vector<SubscriptEntry> subscript;
  subscript.reserve(count);
  for (int i = 0; i < count; ++i) subscript.push_back(ReadIndex(indices[i]));
  Tensor result = body(Tensor::Share(tensor), subscript);
  TF_SetStatus(status, TF_OK, "");
  return result.release();
} catch (const Error& error) {
  TF_SetStatus(status, error.code(), error.what());
  return nullptr;
} catch (const std::bad_alloc&) {
  TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "out of memory");
  return nullptr;
}

}  // namespace
}  // namespace keen::c_api

using namespace keen;
using namespace keen::c_api;

TFE_TensorHandle* KEEN_Select(TFE_Context* context, TFE_TensorHandle* tensor,
                              const KEEN_Index* indices, int num_indices, TF_Status* status) {
  return Run(context, tensor, indices, num_indices, status, Select);
}

TFE_TensorHandle* KEEN_UpdateSelection(TFE_Context* context, TFE_TensorHandle* tensor,
                                       const KEEN_Index* indices, int num_indices,
                                       TFE_TensorHandle* value, TF_Status* status) {
  return Run(context, tensor, indices, num_indices, status,
             [&](const Tensor& x, const auto& subscript) {
               RequireNonNull(value, "value");
               return UpdateSelection(x, subscript, Tensor::Share(value));
             });
}
