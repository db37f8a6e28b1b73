// NumPy's .npy format, in its versions 1 to 3.
#ifndef KEEN_LIB_FORMATS_TENSOR_FILES_NPY_H_
#define KEEN_LIB_FORMATS_TENSOR_FILES_NPY_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "lib/support/host_tensor.h"

namespace keen::tensor_files {

// Copies the next `count` bytes of a file.
using ReadNext = absl::FunctionRef<absl::Status(char* target, size_t count)>;

// INVALID_ARGUMENT unless the file's `size` bytes hold exactly one array.
absl::StatusOr<HostTensor> ReadNpy(uint64_t size, ReadNext read);
absl::StatusOr<HostTensor> ParseNpy(absl::string_view file);
absl::StatusOr<HostTensor> LoadNpy(const std::string& path);

// A file is the header and then the data.
struct EncodedNpy {
  absl::string_view data() const { return {elements.data(), elements.type.byte_size()}; }

  std::string header;
  HostTensor elements;
};

absl::StatusOr<EncodedNpy> EncodeNpy(const HostTensor& tensor);
absl::Status SaveNpy(const std::string& path, const HostTensor& tensor);

}  // namespace keen::tensor_files

#endif  // KEEN_LIB_FORMATS_TENSOR_FILES_NPY_H_
