// The elements of a tensor of strings, by their row-major index.
#ifndef KEEN_LIB_SUPPORT_STRING_ELEMENTS_H_
#define KEEN_LIB_SUPPORT_STRING_ELEMENTS_H_

#include "absl/strings/string_view.h"
#include "lib/support/host_tensor.h"
#include "tensorflow/c/tf_tstring.h"

namespace keen {

inline absl::string_view StringAt(const HostTensor& tensor, int64_t index) {
  const TF_TString* cell = tensor.data<TF_TString>() + index;
  return {TF_TString_GetDataPointer(cell), TF_TString_GetSize(cell)};
}

inline void SetString(const HostTensor& tensor, int64_t index, absl::string_view text) {
  TF_TString_Copy(tensor.data<TF_TString>() + index, text.data(), text.size());
}

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_STRING_ELEMENTS_H_
