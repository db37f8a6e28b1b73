// Safetensors files that share a set of tensors, with an index that says which file has which.
#ifndef KEEN_LIB_FORMATS_TENSOR_FILES_SHARDS_H_
#define KEEN_LIB_FORMATS_TENSOR_FILES_SHARDS_H_

#include "lib/formats/tensor_files/tensor_file.h"

namespace keen::tensor_files {

// Has the tensors that the index names, and the metadata of all their files.
absl::StatusOr<TensorFile> OpenShards(const std::string& index_path);

// A shard has at most `max_bytes` of data, or one tensor. Wherever the process or the machine
// stops, the index leads either to the old tensors or to the new ones.
absl::Status SaveShards(const std::string& index_path, const NamedValues& tensors,
                        const Metadata& metadata, int64_t max_bytes);

}  // namespace keen::tensor_files

#endif  // KEEN_LIB_FORMATS_TENSOR_FILES_SHARDS_H_
