// Shards and their index cannot be renamed in one step, and the new shards may need the names of
// the old ones. So they are written under spare names, and an index for those takes over. Then the
// usual names are free.
#include "lib/formats/tensor_files/shards.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "lib/formats/tensor_files/foreign_file.h"
#include "lib/formats/tensor_files/safetensors.h"
#include "lib/formats/tensor_files/safetensors_json.h"
#include "lib/support/draft.h"

namespace keen::tensor_files {
namespace {

namespace fs = std::filesystem;

constexpr absl::string_view kIndexSuffix = ".safetensors.index.json";

std::string Beside(const std::string& index_path, const std::string& name) {
  return fs::path(index_path).remove_filename() / name;
}

// Only the name counts, since the files of a download cache are links to another folder.
bool StaysInFolder(const fs::path& name) {
  return name.is_relative() && std::ranges::find(name, "..") == name.end() &&
         !absl::StrContains(name.native(), '\0');
}

absl::StatusOr<WeightMap> ReadIndex(const std::string& path) {
  KEEN_ASSIGN_OR_RETURN(const std::string text, ReadWholeFile(path, kMaxJsonBytes));
  KEEN_RETURN_IF_ERROR(WithContext(path, RefuseForeignFile(text)));
  absl::StatusOr<WeightMap> files = DecodeIndex(text);
  KEEN_RETURN_IF_ERROR(WithContext(path, files.status()));
  for (const auto& [tensor, name] : *files) {
    if (!StaysInFolder(name)) {
      return InvalidArgument(path, ": puts ", Quoted(tensor), " in ", Quoted(name),
                             "; expected a file inside the index's folder");
    }
  }
  return files;
}

struct Shard {
  NamedValues tensors;
  int64_t bytes = 0;
  std::string name;
  std::string spare_name;
};

std::vector<Shard> Divide(const NamedValues& tensors, int64_t max_bytes, const std::string& stem) {
  std::vector<Shard> shards;
  for (const auto& [name, tensor] : tensors) {
    const auto bytes = static_cast<int64_t>(tensor.type.byte_size());
    if (shards.empty() || shards.back().bytes + bytes > max_bytes) shards.emplace_back();
    shards.back().tensors[name] = tensor;
    shards.back().bytes += bytes;
  }
  for (size_t i = 0; i < shards.size(); ++i) {
    shards[i].name = absl::StrCat(stem, "-", absl::Dec(i + 1, absl::kZeroPad5), "-of-",
                                  absl::Dec(shards.size(), absl::kZeroPad5), ".safetensors");
    shards[i].spare_name = absl::StrCat(shards[i].name, ".", UniqueSuffix());
  }
  return shards;
}

// Whether Divide could have given this name, or the spare one. A save removes no other file.
bool IsShardName(absl::string_view name, const std::string& stem) {
  if (!absl::ConsumePrefix(&name, stem + "-")) return false;
  std::string form(name);
  std::erase_if(form, absl::ascii_isdigit);
  return form == "-of-.safetensors" || form == "-of-.safetensors..";
}

absl::Status WriteIndex(const std::string& path, const std::vector<Shard>& shards,
                        std::string Shard::* file_name) {
  WeightMap files;
  int64_t total_bytes = 0;
  for (const Shard& shard : shards) {
    for (const auto& [name, tensor] : shard.tensors) files[name] = shard.*file_name;
    total_bytes += shard.bytes;
  }
  KEEN_ASSIGN_OR_RETURN(const std::string text, EncodeIndex(files, total_bytes));
  // Not ReplaceFile, which would follow a link: the shards are in this folder.
  const Draft draft(path);
  KEEN_ASSIGN_OR_RETURN(File file, File::Create(draft.path));
  KEEN_RETURN_IF_ERROR(file.Append(text + "\n"));
  KEEN_RETURN_IF_ERROR(file.Sync());
  return Commit(draft, path);
}

}  // namespace

absl::StatusOr<TensorFile> OpenShards(const std::string& index_path) {
  KEEN_ASSIGN_OR_RETURN(const WeightMap files, ReadIndex(index_path));
  TensorFile whole{.path = index_path};
  std::map<std::string, TensorFile> shards;
  for (const auto& [tensor, name] : files) {
    const auto [shard, is_new] = shards.try_emplace(fs::path(name).lexically_normal());
    if (is_new) {
      KEEN_ASSIGN_OR_RETURN(File file, File::OpenToRead(Beside(index_path, name)));
      KEEN_ASSIGN_OR_RETURN(shard->second, OpenSafetensors(std::move(file)));
      whole.metadata.merge(shard->second.metadata);
    }
    if (!whole.tensors.insert(shard->second.tensors.extract(tensor)).inserted) {
      return InvalidArgument(index_path, ": puts ", Quoted(tensor), " in ", Quoted(name),
                             ", which has no such tensor");
    }
  }
  return whole;
}

absl::Status SaveShards(const std::string& index_path, const NamedValues& tensors,
                        const Metadata& metadata, int64_t max_bytes) {
  if (tensors.empty()) return InvalidArgument(index_path, ": shards need at least one tensor");
  std::string stem = fs::path(index_path).filename();
  // So no two indexes of a folder share the names of their shards.
  if (!absl::EndsWith(stem, kIndexSuffix))
    return InvalidArgument(index_path, ": expected an index to be named NAME", kIndexSuffix);
  stem.resize(stem.size() - kIndexSuffix.size());
  const std::vector<Shard> shards = Divide(tensors, max_bytes, stem);
  const auto path_of = [&](const std::string& name) { return Beside(index_path, name); };
  const auto remove_spares = [&] {
    for (const Shard& shard : shards) unlink(path_of(shard.spare_name).c_str());
  };
  absl::Cleanup undo = remove_spares;
  for (const Shard& shard : shards) {
    const absl::StatusOr<EncodedSafetensors> encoded = EncodeSafetensors(shard.tensors, metadata);
    KEEN_RETURN_IF_ERROR(WithContext(index_path, encoded.status()));
    KEEN_ASSIGN_OR_RETURN(File file, File::Create(path_of(shard.spare_name)));
    KEEN_RETURN_IF_ERROR(encoded->WriteTo(file));
    KEEN_RETURN_IF_ERROR(file.Sync());
  }
  const WeightMap old_files = ReadIndex(index_path).value_or(WeightMap());
  KEEN_RETURN_IF_ERROR(WriteIndex(index_path, shards, &Shard::spare_name));
  std::move(undo).Cancel();

  for (const auto& [tensor, name] : old_files) {
    if (IsShardName(name, stem)) unlink(path_of(name).c_str());
  }
  for (const Shard& shard : shards)
    KEEN_RETURN_IF_ERROR(Duplicate(path_of(shard.spare_name), path_of(shard.name)));
  KEEN_RETURN_IF_ERROR(WriteIndex(index_path, shards, &Shard::name));
  remove_spares();
  return absl::OkStatus();
}

}  // namespace keen::tensor_files
