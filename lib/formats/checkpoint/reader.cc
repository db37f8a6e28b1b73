#include "lib/formats/checkpoint/reader.h"

#include <algorithm>

#include "lib/formats/checkpoint/tensor_bytes.h"

namespace keen::checkpoint {

absl::StatusOr<Reader> Reader::Open(const std::string& prefix) {
  absl::StatusOr<Index> index = Index::Read(prefix);
  if (index.ok()) return Reader(prefix, *std::move(index));
  if (!absl::IsNotFound(index.status())) return index.status();
  absl::StatusOr<Reader> older = OpenVersion1(prefix);
  if (absl::IsNotFound(older.status())) return index.status();
  return older;
}

absl::StatusOr<Reader> Reader::OpenVersion1(const std::string& pattern) {
  Reader reader(pattern, {});
  KEEN_ASSIGN_OR_RETURN(reader.version_1_, Version1Shards::Open(pattern, reader.index_));
  return reader;
}

std::vector<std::string> Reader::Names() const {
  std::vector<std::string> names;
  for (const auto& [key, entry] : index_.entries) {
    if (!key.starts_with('\0')) names.push_back(key);
  }
  return names;
}

absl::StatusOr<TensorType> Reader::TypeOf(const std::string& name) const {
  const auto found = index_.entries.find(name);
  if (found != index_.entries.end()) return checkpoint::TypeOf(found->second);
  return Error(absl::StatusCode::kNotFound, "the checkpoint ", prefix_, " has no tensor \"", name,
               "\"");
}

absl::StatusOr<HostTensor> Reader::ReadWhole(const std::string& key) const {
  const proto::BundleEntry& entry = index_.entries.at(key);
  if (version_1_) return version_1_->Read(key, entry);
  KEEN_ASSIGN_OR_RETURN(const File shard,
                        File::OpenToRead(ShardPath(prefix_, entry.shard_id(), index_.shard_count)));
  return ReadTensor(entry, shard);
}

absl::StatusOr<HostTensor> Reader::ReadBox(const std::string& name, const TensorType& type,
                                           const Box& box) const {
  const proto::BundleEntry& entry = index_.entries.at(name);
  const bool is_whole = box.shape == type.shape;
  if (entry.slices().empty() && is_whole) return ReadWhole(name);
  if (entry.slices_size() > kMaxSlices)
    return Error(absl::StatusCode::kResourceExhausted, "has ", entry.slices_size(),
                 " slices; the limit is ", kMaxSlices);

  std::vector<std::pair<Box, const std::string*>> pieces;  // with their keys
  if (entry.slices().empty()) pieces.emplace_back(Box{Dims(type.rank()), type.shape}, &name);
  for (const proto::TensorSlice& extents : entry.slices()) {
    const Slice slice{type.shape, extents};
    KEEN_ASSIGN_OR_RETURN(Box held, slice.ToBox());
    if (ElementCount(held.Meet(box).shape) == 0) continue;
    const auto stored = index_.entries.find(slice.Key(name));
    const auto overlaps = [&](const auto& other) {
      return ElementCount(held.Meet(other.first).shape) != 0;
    };
    if (stored == index_.entries.end() || std::ranges::any_of(pieces, overlaps) ||
        checkpoint::TypeOf(stored->second).value_or(TensorType()) !=
            TensorType{type.dtype, held.shape})
      return absl::DataLossError("has a slice that is missing, or does not fit the others");
    pieces.emplace_back(std::move(held), &stored->first);
  }
  int64_t covered = 0;
  for (const auto& [held, key] : pieces) covered += ElementCount(held.Meet(box).shape);
  if (covered != ElementCount(box.shape)) return InvalidArgument("was saved only in part");

  HostTensor result;
  for (const auto& [held, key] : pieces) {
    KEEN_ASSIGN_OR_RETURN(HostTensor piece, ReadWhole(*key));
    if (pieces.size() == 1 && held.shape == box.shape) return piece;
    if (!result.buffer) {
      KEEN_ASSIGN_OR_RETURN(result, HostTensor::Allocate({type.dtype, box.shape}));
    }
    CopyBox(held.Meet(box), piece, held, result, box);
  }
  return result.buffer ? result : HostTensor::Allocate({type.dtype, box.shape});
}

absl::StatusOr<HostTensor> Reader::Read(const std::string& name,
                                        const std::optional<Slice>& part) const {
  KEEN_ASSIGN_OR_RETURN(const TensorType type, TypeOf(name));
  if (part && part->whole != type.shape) {
    return InvalidArgument("tensor \"", name, "\" is ", ToString(type), ", but the slice is of ",
                           ToString(part->whole));
  }
  KEEN_ASSIGN_OR_RETURN(const Box box, part ? part->ToBox() : Box{Dims(type.rank()), type.shape});
  absl::StatusOr<HostTensor> value = ReadBox(name, type, box);
  KEEN_RETURN_IF_ERROR(AtTensor(name, value.status()));
  value->buffer->AllowRelease();
  return value;
}

}  // namespace keen::checkpoint
