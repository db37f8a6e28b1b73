// The header of a .npy file, which is a Python dictionary such as
// {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
#ifndef KEEN_LIB_FORMATS_TENSOR_FILES_NPY_HEADER_H_
#define KEEN_LIB_FORMATS_TENSOR_FILES_NPY_HEADER_H_

#include <string>

#include "absl/status/statusor.h"
#include "lib/support/tensor_type.h"

namespace keen::tensor_files {

// NumPy has no bf16, which is a two-byte void here, as ml_dtypes saves it. Strings are read from
// NumPy's bytes and str, the latter as UTF-8, and written as bytes.
inline constexpr DTypeSet kNpyTypes = kMachineTypes | kComplexTypes | DType::kString;

struct NpyHeader {
  // The type has passed CheckType.
  static absl::StatusOr<NpyHeader> Parse(absl::string_view text);

  TensorType type;
  size_t width = 0;     // of an element in the file
  bool is_str = false;  // strings with four bytes for each character
  bool is_big_endian = false;
  bool is_fortran_order = false;
};

// For little-endian elements of `width` bytes, in row-major order.
std::string PrintNpyHeader(const TensorType& type, size_t width);

}  // namespace keen::tensor_files

#endif  // KEEN_LIB_FORMATS_TENSOR_FILES_NPY_HEADER_H_
