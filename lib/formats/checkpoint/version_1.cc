#include "lib/formats/checkpoint/version_1.h"

#include <glob.h>
#include <sys/stat.h>

#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "lib/formats/checkpoint/install.h"
#include "lib/formats/protos/saved_slices.pb.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/support/string_elements.h"

namespace keen::checkpoint {
namespace {

using Meta = proto::SavedTensorSlices::Meta;

constexpr int kVersion = 1;

std::vector<std::string> MatchingPaths(const std::string& pattern) {
  if (struct stat ignored = {}; stat(pattern.c_str(), &ignored) == 0) return {pattern};
  glob_t found{};
  const absl::Cleanup release = [&] { globfree(&found); };
  if (glob(pattern.c_str(), 0, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

// Shows the list that holds elements of `dtype`, and a zero of the type that its values have in
// memory. A complex element is two values.
template <typename Visitor>
absl::Status VisitList(DType dtype, proto::TensorProto& message, Visitor visit) {
  switch (dtype) {
    case DType::kF32:
      return visit(*message.mutable_float_val(), float{});
    case DType::kF64:
      return visit(*message.mutable_double_val(), double{});
    case DType::kC64:
      return visit(*message.mutable_scomplex_val(), float{});
    case DType::kC128:
      return visit(*message.mutable_dcomplex_val(), double{});
    case DType::kF16:
      return visit(*message.mutable_half_val(), uint16_t{});
    case DType::kBool:
      return visit(*message.mutable_bool_val(), bool{});
    case DType::kI8:
    case DType::kQI8:
      return visit(*message.mutable_int_val(), int8_t{});
    case DType::kU8:
    case DType::kQU8:
      return visit(*message.mutable_int_val(), uint8_t{});
    case DType::kI16:
      return visit(*message.mutable_int_val(), int16_t{});
    case DType::kU16:
      return visit(*message.mutable_int_val(), uint16_t{});
    case DType::kI32:
    case DType::kQI32:
      return visit(*message.mutable_int_val(), int32_t{});
    case DType::kU32:
      return visit(*message.mutable_uint32_val(), uint32_t{});
    case DType::kI64:
      return visit(*message.mutable_int64_val(), int64_t{});
    case DType::kU64:
      return visit(*message.mutable_uint64_val(), uint64_t{});
    default:
      return Error(absl::StatusCode::kUnimplemented, "a checkpoint of version 1 holds no ",
                   Name(dtype));
  }
}

absl::StatusOr<HostTensor> DecodeElements(const TensorType& type, proto::TensorProto& message) {
  const auto check_count = [&](size_t given, size_t expected) {
    return given == expected ? absl::OkStatus()
                             : Error(absl::StatusCode::kDataLoss, "has ", given,
                                     " values, which do not make a ", ToString(type));
  };
  KEEN_RETURN_IF_ERROR(type.dtype == DType::kString
                           ? check_count(message.string_val_size(), type.element_count())
                           : VisitList(type.dtype, message, [&](const auto& list, auto zero) {
                               return check_count(list.size(), type.byte_size() / sizeof zero);
                             }));
  message.set_dtype(static_cast<int>(type.dtype));
  *message.mutable_tensor_shape() = ToProto(PartialShape{true, type.shape});
  return FromProto(message);
}

absl::Status EncodeElements(const HostTensor& tensor, proto::TensorProto& message) {
  if (tensor.type.byte_size() >= kMaxDecodedBytes)
    return InvalidArgument("is ", ToString(tensor.type), "; the limit is 2 GB");
  if (tensor.type.dtype == DType::kString) {
    for (int64_t i = 0; i < tensor.type.element_count(); ++i)
      message.add_string_val(std::string(StringAt(tensor, i)));
    return absl::OkStatus();
  }
  return VisitList(tensor.type.dtype, message, [&]<typename Stored>(auto& list, Stored) {
    const absl::Span<const Stored> values(tensor.data<Stored>(),
                                          tensor.type.byte_size() / sizeof(Stored));
    list.Add(values.begin(), values.end());
    return absl::OkStatus();
  });
}

absl::Status AddToIndex(const Meta::Tensor& tensor, int shard, Index& index) {
  if (tensor.slice().empty()) return absl::OkStatus();
  proto::BundleEntry whole;
  whole.set_dtype(tensor.type());
  *whole.mutable_shape() = tensor.shape();
  *whole.mutable_slices() = tensor.slice();
  KEEN_ASSIGN_OR_RETURN(const TensorType type, TypeOf(whole));
  KEEN_RETURN_IF_ERROR(index.Add(tensor.name(), std::move(whole)));
  for (const proto::TensorSlice& extents : tensor.slice()) {
    const Slice slice{type.shape, extents};
    KEEN_ASSIGN_OR_RETURN(const Box box, slice.ToBox());
    proto::BundleEntry part;
    part.set_dtype(tensor.type());
    *part.mutable_shape() = ToProto(PartialShape{true, box.shape});
    part.set_shard_id(shard);
    KEEN_RETURN_IF_ERROR(index.Add(slice.Key(tensor.name()), std::move(part)));
  }
  return absl::OkStatus();
}

absl::Status AddToIndex(absl::string_view bytes, int shard, Index& index) {
  const auto message = Parse<proto::SavedTensorSlices>(bytes);
  if (!message.ok() || !message->has_meta()) return absl::DataLossError("has no list of tensors");
  if (message->meta().versions().min_consumer() > kVersion)
    return absl::UnimplementedError("is of a later version");
  size_t key_bytes = 0;
  for (const Meta::Tensor& tensor : message->meta().tensor()) {
    // The key of each slice repeats the name.
    key_bytes += tensor.name().size() * tensor.slice_size();
    if (key_bytes > kMaxTableBytes) {
      return Error(absl::StatusCode::kResourceExhausted, "has over ", kMaxTableBytes,
                   " bytes of keys, which is the limit");
    }
    if (const absl::Status status = AddToIndex(tensor, shard, index); !status.ok())
      return Error(absl::StatusCode::kDataLoss, "has a malformed entry: ", status.message());
  }
  return absl::OkStatus();
}

// Without a slice, the one that is the whole tensor.
absl::StatusOr<Slice> SliceOf(const Saved& saved) {
  KEEN_RETURN_IF_ERROR(CheckSliceFits(saved));
  if (saved.slice) return *saved.slice;
  Slice whole{saved.value.type.shape};
  for (int axis = 0; axis < saved.value.type.rank(); ++axis) whole.extents.add_extent();
  return whole;
}

// Gathers what a shard lists, and puts its slices in the order of their keys.
struct Contents {
  absl::Status Add(const Saved& saved) {
    KEEN_ASSIGN_OR_RETURN(const Slice slice, SliceOf(saved));
    Meta::Tensor tensor;
    tensor.set_name(saved.name);
    tensor.set_type(static_cast<int>(saved.value.type.dtype));
    *tensor.mutable_shape() = ToProto(PartialShape{true, slice.whole});
    *tensor.add_slice() = slice.extents;
    KEEN_RETURN_IF_ERROR(AddToIndex(tensor, 0, index));
    slices[slice.Key(saved.name)] = {&saved, slice.extents};
    if (const auto [known, is_new] = tensors.try_emplace(saved.name, tensor); !is_new)
      *known->second.add_slice() = slice.extents;
    return absl::OkStatus();
  }

  Index index;  // It refuses what a reader would.
  std::map<std::string, Meta::Tensor> tensors;
  std::map<std::string, std::pair<const Saved*, proto::TensorSlice>> slices;
};

absl::StatusOr<std::string> EncodeSlice(const Saved& saved, const proto::TensorSlice& extents) {
  proto::SavedTensorSlices message;
  proto::SavedTensorSlices::Data& data = *message.mutable_data();
  data.set_name(saved.name);
  *data.mutable_slice() = extents;
  KEEN_RETURN_IF_ERROR(EncodeElements(saved.value, *data.mutable_data()));
  return Serialize(message);
}

}  // namespace

absl::Status Version1Shards::AddShard(const std::string& path, Index& index) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    return Error(absl::StatusCode::kDataLoss, path, " is a folder; expected a checkpoint");
  KEEN_ASSIGN_OR_RETURN(const File file, File::OpenToRead(path));
  absl::StatusOr<BlockList> blocks = BlockList::Read(file);
  KEEN_RETURN_IF_ERROR(WithContext(path, blocks.status()));
  const int shard = static_cast<int>(shards_.size());
  shards_.push_back({path, *std::move(blocks)});
  return WithContext(path, shards_.back().blocks.Visit(file, "", [&](absl::string_view bytes) {
    return AddToIndex(bytes, shard, index);
  }));
}

absl::StatusOr<Version1Shards> Version1Shards::Open(const std::string& pattern, Index& index) {
  const std::vector<std::string> paths = MatchingPaths(pattern);
  if (paths.empty()) return Error(absl::StatusCode::kNotFound, "no file matches ", pattern);
  Version1Shards shards;
  for (const std::string& path : paths) KEEN_RETURN_IF_ERROR(shards.AddShard(path, index));
  return shards;
}

std::string Version1Shards::Fingerprint(const std::string& pattern) {
  std::string text = pattern;
  for (const std::string& path : MatchingPaths(pattern)) {
    struct stat facts = {};
    stat(path.c_str(), &facts);
    absl::StrAppend(&text, "\n", path, " ", facts.st_dev, " ", facts.st_ino, " ", facts.st_size,
                    " ", facts.st_ctim.tv_sec, " ", facts.st_ctim.tv_nsec);
  }
  return text;
}

absl::StatusOr<HostTensor> Version1Shards::Read(const std::string& key,
                                                const proto::BundleEntry& entry) const {
  const Shard& shard = shards_[entry.shard_id()];
  KEEN_ASSIGN_OR_RETURN(const File file, File::OpenToRead(shard.path));
  proto::SavedTensorSlices message;
  KEEN_RETURN_IF_ERROR(
      WithContext(shard.path, shard.blocks.Visit(file, key, [&](absl::string_view bytes) {
        return ParseInto(bytes.data(), bytes.size(), message).ok()
                   ? absl::OkStatus()
                   : absl::DataLossError("has a malformed slice");
      })));
  KEEN_ASSIGN_OR_RETURN(const TensorType type, TypeOf(entry));
  return DecodeElements(type, *message.mutable_data()->mutable_data());
}

absl::Status SaveVersion1(const std::string& path, const std::vector<Saved>& tensors) {
  Contents contents;
  for (const Saved& saved : tensors)
    KEEN_RETURN_IF_ERROR(AtTensor(saved.name, contents.Add(saved)));
  proto::SavedTensorSlices list;
  list.mutable_meta()->mutable_versions()->set_producer(kVersion);
  for (auto& [name, tensor] : contents.tensors)
    *list.mutable_meta()->add_tensor() = std::move(tensor);

  const Draft draft(path);
  KEEN_ASSIGN_OR_RETURN(File file, File::Create(draft.path));
  TableWriter writer;
  KEEN_ASSIGN_OR_RETURN(const std::string listed, Serialize(list));
  writer.Add("", listed);
  for (const auto& [key, slice] : contents.slices) {
    const absl::StatusOr<std::string> bytes = EncodeSlice(*slice.first, slice.second);
    KEEN_RETURN_IF_ERROR(AtTensor(slice.first->name, bytes.status()));
    writer.Add(key, *bytes);
    KEEN_RETURN_IF_ERROR(file.Append(writer.TakeBytes()));
  }
  KEEN_RETURN_IF_ERROR(file.Append(writer.Finish()));
  KEEN_RETURN_IF_ERROR(file.Sync());
  return Rename(draft.path, path);
}

}  // namespace keen::checkpoint
