// Tensors in files: safetensors, whole or in shards, and NumPy's .npz and .npy. A save that fails
// or is killed leaves the earlier file. See docs/weights.md.
#ifndef KEEN_CPP_TENSOR_FILES_HPP_
#define KEEN_CPP_TENSOR_FILES_HPP_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "keen/cpp/tensor.hpp"
#include "keen/tensor_files.h"

namespace keen {
inline namespace v1 {

// The texts that a safetensors file holds beside its tensors.
using Metadata = std::map<std::string, std::string>;

// How the tensors of a safetensors file get into memory. A mapped tensor is read when it is used,
// so nobody may truncate its file or write into it in the meantime. SaveTensors does neither.
enum class Loading { kMap, kCopy };

namespace internal {

// For the C API, which would take a NUL character for the end.
inline const char* WholeText(const std::string& text) {
  if (text.find('\0') == std::string::npos) return text.c_str();
  throw Error(TF_INVALID_ARGUMENT, "a path, a name or metadata has a NUL character after \"" +
                                       text.substr(0, text.find('\0')) + "\"");
}

}  // namespace internal

// An open file, for reading only some of its tensors.
class TensorFile {
 public:
  // `path` is a safetensors file, a .npz file, an index of shards, or a folder with
  // model.safetensors or model.safetensors.index.json.
  explicit TensorFile(const std::string& path)
      : file_(Checked(KEEN_OpenTensorFile, internal::WholeText(path)), KEEN_DeleteTensorFile) {}

  // In sorted order.
  std::vector<std::string> names() const {
    std::vector<std::string> names(KEEN_TensorFileSize(file_.get()));
    int index = 0;
    for (std::string& name : names) name = KEEN_TensorFileName(file_.get(), index++);
    return names;
  }
  Metadata metadata() const {
    Metadata metadata;
    for (int i = 0; i < KEEN_TensorFileMetadataSize(file_.get()); ++i) {
      const char* key = KEEN_TensorFileMetadataKey(file_.get(), i);
      metadata[key] = KEEN_TensorFileMetadataValue(file_.get(), key);
    }
    return metadata;
  }
  // The tensor is on the CPU, and may outlive this object.
  Tensor Read(const std::string& name, Loading loading = Loading::kMap) const {
    return Tensor::Adopt(Checked(KEEN_TensorFileRead, file_.get(), internal::WholeText(name),
                                 loading == Loading::kCopy));
  }

 private:
  std::shared_ptr<KEEN_TensorFile> file_;
};

// All tensors of a safetensors file, of an index of shards or its folder, or of a .npz file.
inline NamedTensors LoadTensors(const std::string& path, Loading loading = Loading::kMap) {
  const TensorFile file(path);
  NamedTensors tensors;
  for (const std::string& name : file.names()) tensors[name] = file.Read(name, loading);
  return tensors;
}

// Reads no tensor. A .npz file has no metadata.
inline Metadata LoadMetadata(const std::string& path) { return TensorFile(path).metadata(); }

// NAME.npz gives NumPy's format, NAME.safetensors.index.json gives that index and shards of up to
// `max_shard_bytes` (5 GB by default), and any other `path` gives one safetensors file.
inline void SaveTensors(const std::string& path, const NamedTensors& tensors,
                        const Metadata& metadata = {}, int64_t max_shard_bytes = 0) {
  std::vector<const char*> names;
  std::vector<TFE_TensorHandle*> handles;
  for (const auto& [name, tensor] : tensors) {
    names.push_back(internal::WholeText(name));
    handles.push_back(tensor.handle());
  }
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : metadata) {
    keys.push_back(internal::WholeText(key));
    values.push_back(internal::WholeText(value));
  }
  Checked(KEEN_SaveTensors, internal::WholeText(path), names.data(), handles.data(),
          static_cast<int>(names.size()), keys.data(), values.data(), static_cast<int>(keys.size()),
          max_shard_bytes);
}

// The array of a .npy file.
inline Tensor LoadTensor(const std::string& path) {
  return Tensor::Adopt(Checked(KEEN_LoadTensor, internal::WholeText(path)));
}

// Writes a .npy file.
inline void SaveTensor(const std::string& path, const Tensor& tensor) {
  Checked(KEEN_SaveTensor, internal::WholeText(path), tensor.handle());
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_TENSOR_FILES_HPP_
