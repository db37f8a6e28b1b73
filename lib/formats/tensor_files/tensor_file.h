// Files of named tensors: safetensors, whole or in shards, and .npz. See docs/weights.md.
#ifndef KEEN_LIB_FORMATS_TENSOR_FILES_TENSOR_FILE_H_
#define KEEN_LIB_FORMATS_TENSOR_FILES_TENSOR_FILE_H_

#include <functional>
#include <map>
#include <string>

#include "absl/strings/escaping.h"
#include "lib/support/host_tensor.h"

namespace keen::tensor_files {

using Metadata = std::map<std::string, std::string>;
using NamedValues = std::map<std::string, HostTensor>;

enum class Access { kMap, kCopy };

// A file whose header has been read and checked.
struct TensorFile {
  // Keeps the file open. Any thread may call it, and each call gives a buffer of its own.
  using Reader = std::function<absl::StatusOr<HostTensor>(Access)>;

  // NOT_FOUND if there is no such tensor.
  absl::StatusOr<HostTensor> Read(const std::string& name, Access access) const;

  std::string path;
  std::map<std::string, Reader> tensors;
  Metadata metadata;
};

// `path` names a file, whose contents tell its format, or an index of shards, or their folder.
absl::StatusOr<TensorFile> Open(const std::string& path);

// The end of `path` chooses the format: .npz, .json for an index of shards, and otherwise
// safetensors. A `max_shard_bytes` of 0 stands for the default.
absl::Status Save(const std::string& path, const NamedValues& tensors,
                  const Metadata& metadata = {}, int64_t max_shard_bytes = 0);

// A file may have any byte but 0 for true, and kernels expect 1.
inline void NormaliseBools(const HostTensor& bools) {
  for (char& byte : absl::MakeSpan(bools.data(), bools.type.byte_size())) byte = byte != 0 ? 1 : 0;
}

// A file's own text, as a message shows it.
inline std::string Quoted(absl::string_view text) {
  constexpr size_t kMaxBytes = 200;
  return absl::StrCat("\"", absl::Utf8SafeCEscape(text.substr(0, kMaxBytes)),
                      text.size() > kMaxBytes ? "...\"" : "\"");
}

}  // namespace keen::tensor_files

#endif  // KEEN_LIB_FORMATS_TENSOR_FILES_TENSOR_FILE_H_
