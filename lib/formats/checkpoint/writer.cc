#include "lib/formats/checkpoint/writer.h"

#include <unistd.h>

#include "lib/formats/checkpoint/install.h"
#include "lib/formats/checkpoint/tensor_bytes.h"
#include "lib/formats/serialization/tensor_proto.h"

namespace keen::checkpoint {
namespace {

absl::Status Add(const Saved& saved, File& shard, Index& index) {
  std::string key = saved.name;
  KEEN_RETURN_IF_ERROR(CheckSliceFits(saved));
  if (saved.slice && saved.slice->whole != saved.value.type.shape) {
    proto::BundleEntry whole;
    whole.set_dtype(static_cast<int>(saved.value.type.dtype));
    *whole.mutable_shape() = ToProto(PartialShape{true, saved.slice->whole});
    *whole.add_slices() = saved.slice->extents;
    KEEN_RETURN_IF_ERROR(TypeOf(whole).status());
    KEEN_RETURN_IF_ERROR(index.Add(saved.name, std::move(whole)));
    key = saved.slice->Key(saved.name);
  }
  KEEN_ASSIGN_OR_RETURN(proto::BundleEntry entry, AppendTensor(saved.value, shard));
  return index.Add(key, std::move(entry));
}

}  // namespace

absl::Status CheckSliceFits(const Saved& saved) {
  if (!saved.slice) return absl::OkStatus();
  KEEN_ASSIGN_OR_RETURN(const Box box, saved.slice->ToBox());
  if (box.shape == saved.value.type.shape) return absl::OkStatus();
  return InvalidArgument("is ", ToString(saved.value.type), ", but its slice is ",
                         ToString(box.shape));
}

absl::Status Save(const std::string& prefix, int count,
                  absl::FunctionRef<absl::StatusOr<Saved>(int)> tensor) {
  KEEN_RETURN_IF_ERROR(MakeFolderOf(prefix));
  const Draft draft(prefix);
  KEEN_ASSIGN_OR_RETURN(File shard, File::Create(draft.path));
  Index index;
  for (int i = 0; i < count; ++i) {
    KEEN_ASSIGN_OR_RETURN(const Saved saved, tensor(i));
    KEEN_RETURN_IF_ERROR(AtTensor(saved.name, Add(saved, shard, index)));
  }
  KEEN_RETURN_IF_ERROR(shard.Sync());
  return Install(prefix, std::move(index), {draft.path});
}

absl::Status Merge(const std::vector<std::string>& sources, const std::string& prefix,
                   bool skips_missing) {
  Index merged;
  std::vector<std::string> shards;
  for (const std::string& source : sources) {
    if (source == prefix) return InvalidArgument("cannot merge ", prefix, " into itself");
    absl::StatusOr<Index> index = Index::Read(source);
    if (skips_missing && absl::IsNotFound(index.status())) continue;
    KEEN_RETURN_IF_ERROR(index.status());
    std::map<int, int> numbers;  // of the shards that hold something
    for (auto& [key, entry] : index->entries) {
      const auto [number, is_new] = numbers.try_emplace(entry.shard_id(), shards.size());
      if (is_new) {
        const std::string& shard =
            shards.emplace_back(ShardPath(source, entry.shard_id(), index->shard_count));
        KEEN_RETURN_IF_ERROR(File::OpenToRead(shard).status());
      }
      entry.set_shard_id(number->second);
      KEEN_RETURN_IF_ERROR(merged.Add(key, std::move(entry)));
    }
  }
  if (shards.empty())
    return InvalidArgument("none of the ", sources.size(), " checkpoints has a tensor");
  KEEN_RETURN_IF_ERROR(MakeFolderOf(prefix));
  KEEN_RETURN_IF_ERROR(Install(prefix, std::move(merged), shards));
  for (const std::string& source : sources) unlink(IndexPath(source).c_str());
  return absl::OkStatus();
}

}  // namespace keen::checkpoint
