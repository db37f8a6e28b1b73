// NumPy's .npz format: a zip archive with a member NAME.npy for each array.
#ifndef KEEN_LIB_FORMATS_TENSOR_FILES_NPZ_H_
#define KEEN_LIB_FORMATS_TENSOR_FILES_NPZ_H_

#include "lib/formats/tensor_files/tensor_file.h"
#include "lib/support/file.h"

namespace keen::tensor_files {

// Nothing is mapped.
absl::StatusOr<TensorFile> OpenNpz(const File& file);

// Without compression, as numpy.savez does.
absl::Status SaveNpz(const std::string& path, const NamedValues& tensors);

}  // namespace keen::tensor_files

#endif  // KEEN_LIB_FORMATS_TENSOR_FILES_NPZ_H_
