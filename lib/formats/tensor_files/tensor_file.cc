#include "lib/formats/tensor_files/tensor_file.h"

#include <filesystem>

#include "absl/strings/match.h"
#include "lib/formats/tensor_files/foreign_file.h"
#include "lib/formats/tensor_files/npz.h"
#include "lib/formats/tensor_files/safetensors.h"
#include "lib/formats/tensor_files/shards.h"
#include "lib/support/draft.h"

namespace keen::tensor_files {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kDefaultShardBytes = 5'000'000'000;

bool IsIndex(absl::string_view path) { return absl::EndsWithIgnoreCase(path, ".json"); }

absl::StatusOr<std::string> FindInFolder(const fs::path& folder) {
  const std::string whole = folder / "model.safetensors";
  const std::string index = whole + ".index.json";
  std::error_code error;
  const bool has_whole = fs::exists(whole, error);
  if (has_whole != fs::exists(index, error)) return has_whole ? whole : index;
  return Error(has_whole ? absl::StatusCode::kInvalidArgument : absl::StatusCode::kNotFound,
               folder.string(), has_whole ? " has both" : " has neither", " model.safetensors ",
               has_whole ? "and" : "nor", " model.safetensors.index.json; name the file to read");
}

absl::StatusOr<TensorFile> OpenFile(const std::string& path) {
  if (IsIndex(path)) return OpenShards(path);
  KEEN_ASSIGN_OR_RETURN(File file, File::OpenToRead(path));
  KEEN_ASSIGN_OR_RETURN(const std::string start, StartOf(file));
  if (IsZip(start)) return OpenNpz(file);
  return OpenSafetensors(std::move(file));
}

// The C API could give only the part before it.
absl::Status CheckNoNul(const std::string& path, absl::string_view text) {
  if (!absl::StrContains(text, '\0')) return absl::OkStatus();
  return InvalidArgument(path, ": has a NUL character in ", Quoted(text));
}

std::string FirstNames(const TensorFile& file) {
  constexpr int kMaxShown = 5;
  std::string text;
  int count = 0;
  for (const auto& [name, reader] : file.tensors) {
    if (count == kMaxShown)
      return absl::StrCat(text, " and ", file.tensors.size() - count, " more");
    absl::StrAppend(&text, count++ == 0 ? "" : ", ", Quoted(name));
  }
  return text.empty() ? "none" : text;
}

}  // namespace

absl::StatusOr<HostTensor> TensorFile::Read(const std::string& name, Access access) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) {
    return Error(absl::StatusCode::kNotFound, path, ": has no tensor ", Quoted(name), "; it has ",
                 FirstNames(*this));
  }
  absl::StatusOr<HostTensor> tensor = found->second(access);
  KEEN_RETURN_IF_ERROR(WithContext(absl::StrCat(path, ": ", Quoted(name)), tensor.status()));
  tensor->buffer->AllowRelease();
  return tensor;
}

absl::StatusOr<TensorFile> Open(const std::string& path) {
  std::error_code error;
  KEEN_ASSIGN_OR_RETURN(const std::string found,
                        fs::is_directory(path, error) ? FindInFolder(path) : path);
  KEEN_ASSIGN_OR_RETURN(TensorFile file, OpenFile(found));
  for (const auto& [name, reader] : file.tensors) KEEN_RETURN_IF_ERROR(CheckNoNul(found, name));
  for (const auto& [key, value] : file.metadata)
    KEEN_RETURN_IF_ERROR(CheckNoNul(found, key + value));
  return file;
}

absl::Status Save(const std::string& path, const NamedValues& tensors, const Metadata& metadata,
                  int64_t max_shard_bytes) {
  if (max_shard_bytes < 0)
    return InvalidArgument("max_shard_bytes is ", max_shard_bytes, "; expected 0 or more");
  if (std::error_code error; fs::is_directory(path, error))
    return InvalidArgument(path, " is a folder; name a file in it, such as model.safetensors");
  if (IsIndex(path)) {
    return SaveShards(path, tensors, metadata,
                      max_shard_bytes != 0 ? max_shard_bytes : kDefaultShardBytes);
  }
  if (max_shard_bytes != 0)
    return InvalidArgument(path, ": shards need an index; expected NAME.safetensors.index.json");
  if (absl::EndsWithIgnoreCase(path, ".npy"))
    return InvalidArgument(path, ": a .npy file has no names; use SaveTensor, or a .npz file");
  if (absl::EndsWithIgnoreCase(path, ".npz")) {
    if (!metadata.empty())
      return InvalidArgument(path, ": a .npz file has no metadata; use a .safetensors file");
    return SaveNpz(path, tensors);
  }
  const absl::StatusOr<EncodedSafetensors> encoded = EncodeSafetensors(tensors, metadata);
  KEEN_RETURN_IF_ERROR(WithContext(path, encoded.status()));
  return ReplaceFile(path, [&](File& file) { return encoded->WriteTo(file); });
}

}  // namespace keen::tensor_files
