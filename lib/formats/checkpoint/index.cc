#include "lib/formats/checkpoint/index.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "lib/formats/checkpoint/table.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/support/file.h"

namespace keen::checkpoint {
namespace {

constexpr int kVersion = 1;

}  // namespace

std::string ShardPath(const std::string& prefix, int shard, int count) {
  return absl::StrFormat("%s.data-%05d-of-%05d", prefix, shard, count);
}

absl::StatusOr<TensorType> TypeOf(const proto::BundleEntry& entry) {
  KEEN_ASSIGN_OR_RETURN(const PartialShape shape, FromProto(entry.shape()));
  if (!shape.has_rank) return InvalidArgument("the rank is unknown");
  TensorType type{DType{entry.dtype()}, shape.sizes};
  KEEN_RETURN_IF_ERROR(CheckType(type));
  return type;
}

absl::StatusOr<Index> Index::Decode(absl::string_view file) {
  KEEN_ASSIGN_OR_RETURN(Table table, DecodeTable(file));
  proto::BundleHeader header;
  if (const auto first = table.extract(""); !first || !header.ParseFromString(first.mapped()) ||
                                            header.num_shards() < 0 ||
                                            header.num_shards() > kMaxShards)
    return absl::DataLossError("has no valid header");
  if (header.endianness() != 0 || header.version().min_consumer() > kVersion)
    return absl::UnimplementedError("is big-endian, or of a later version");
  Index index{header.num_shards()};
  for (const auto& [key, value] : table) {
    proto::BundleEntry& entry = index.entries[key];
    if (entry.ParseFromString(value) && TypeOf(entry).ok() && entry.offset() >= 0 &&
        entry.size() >= 0 && entry.shard_id() >= 0 && entry.shard_id() < index.shard_count)
      continue;
    return Error(absl::StatusCode::kDataLoss, "has a malformed entry for \"",
                 absl::CHexEscape(key.substr(0, 200)), "\"");
  }
  return index;
}

absl::StatusOr<Index> Index::Read(const std::string& prefix) {
  const std::string path = IndexPath(prefix);
  KEEN_ASSIGN_OR_RETURN(const std::string file, ReadWholeFile(path, kMaxTableBytes));
  absl::StatusOr<Index> index = Decode(file);
  KEEN_RETURN_IF_ERROR(WithContext(path, index.status()));
  return index;
}

absl::StatusOr<std::string> Index::Encode() const {
  proto::BundleHeader header;
  header.set_num_shards(shard_count);
  header.mutable_version()->set_producer(kVersion);
  Table table = {{"", header.SerializeAsString()}};
  size_t key_bytes = 0;
  for (const auto& [key, entry] : entries) {
    table.emplace_hint(table.end(), key, entry.SerializeAsString());
    key_bytes += key.size();
  }
  std::string file = EncodeTable(table);
  // What could not be read must not replace what can.
  if (file.size() + key_bytes <= kMaxTableBytes) return file;
  return Error(absl::StatusCode::kResourceExhausted, "the index would be over ", kMaxTableBytes,
               " bytes, which is the limit");
}

absl::Status Index::Add(const std::string& key, proto::BundleEntry entry) {
  if (key.empty()) return InvalidArgument("a tensor's name is empty");
  const auto known = entries.find(key);
  if (known == entries.end()) {
    entries[key] = std::move(entry);
    return absl::OkStatus();
  }
  if (entry.slices().empty() || known->second.slices().empty() ||
      TypeOf(entry) != TypeOf(known->second))
    return InvalidArgument("two tensors are called \"", absl::CHexEscape(key), "\"");
  known->second.mutable_slices()->MergeFrom(entry.slices());
  return absl::OkStatus();
}

}  // namespace keen::checkpoint
