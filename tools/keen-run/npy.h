// NumPy's .npy format. It has no bf16, which is a two-byte void here, as ml_dtypes saves it.
#ifndef KEEN_TOOLS_KEEN_RUN_NPY_H_
#define KEEN_TOOLS_KEEN_RUN_NPY_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "lib/support/host_tensor.h"

namespace keen::tools {

// Strings are read from NumPy's bytes and str, the latter as UTF-8, and written as bytes.
inline constexpr DTypeSet kNpyTypes = kMachineTypes | kComplexTypes | DType::kString;

// INVALID_ARGUMENT unless `file` holds exactly one array.
absl::StatusOr<HostTensor> ParseNpy(absl::string_view file);
// The same, for one of `type`.
absl::StatusOr<HostTensor> ParseNpy(absl::string_view file, const TensorType& type);

std::string EncodeNpy(const HostTensor& tensor);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_KEEN_RUN_NPY_H_
