#include "keen/printing.h"

#include <array>
#include <memory>

#include "lib/c_api/boundary.h"
#include "lib/graph/capture/graph_tracer.h"
#include "lib/support/format_tensor.h"

using namespace keen;
using namespace keen::c_api;

namespace {

absl::StatusOr<std::string> Describe(TFE_TensorHandle* handle, bool summarise) {
  if (handle == nullptr) return "<null>";
  const Handle& self = *Unwrap(handle);
  const bool is_traced = self.As<TracedValue>() != nullptr;
  if (is_traced || !kPrintableTypes.Contains(self.dtype())) {
    KEEN_ASSIGN_OR_RETURN(const PartialShape shape, self.Shape());
    return absl::StrCat(is_traced ? "<traced " : "<", Name(self.dtype()), ToString(shape), ">");
  }
  TF_Status status;
  const std::unique_ptr<TF_Tensor> tensor(TFE_TensorHandleResolve(handle, &status));
  KEEN_RETURN_IF_ERROR(ToStatus(status));
  return FormatTensor(tensor->value, summarise);
}

}  // namespace

const char* KEEN_DataTypeName(TF_DataType dtype) {
  static const auto names = [] {
    std::array<std::string, kDTypeCount> all = {"invalid"};
    for (int i = 1; i < kDTypeCount; ++i) all[i] = Name(DType{i});
    return all;
  }();
  return names[IsValid(ToDType(dtype)) ? RawValue(dtype) : 0].c_str();
}

void KEEN_TensorHandleToString(TFE_TensorHandle* handle, bool summarise, TF_Buffer* text,
                               TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(text);
    KEEN_ASSIGN_OR_RETURN(const std::string description, Describe(handle, summarise));
    FillBuffer(*text, description);
    return absl::OkStatus();
  });
}
