// One safetensors file: the length of a header in eight bytes, that header in JSON, and then the
// tensors' bytes, little-endian and row-major, with no gaps.
#ifndef KEEN_LIB_FORMATS_TENSOR_FILES_SAFETENSORS_H_
#define KEEN_LIB_FORMATS_TENSOR_FILES_SAFETENSORS_H_

#include <vector>

#include "lib/formats/tensor_files/tensor_file.h"
#include "lib/support/file.h"

namespace keen::tensor_files {

// A tensor of a dtype that Keen lacks fails only when it is read.
absl::StatusOr<TensorFile> OpenSafetensors(File file);

struct EncodedSafetensors {
  absl::Status WriteTo(File& file) const;

  std::string header;  // with its length
  std::vector<HostTensor> tensors;
};

absl::StatusOr<EncodedSafetensors> EncodeSafetensors(const NamedValues& tensors,
                                                     const Metadata& metadata);

}  // namespace keen::tensor_files

#endif  // KEEN_LIB_FORMATS_TENSOR_FILES_SAFETENSORS_H_
