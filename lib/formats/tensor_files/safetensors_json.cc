// Parsing and destroying a value take no stack, however deep it is. Copying and printing one do, so
// neither happens to a value that was read.
#include "lib/formats/tensor_files/safetensors_json.h"

#include <algorithm>
#include <optional>

#include "nlohmann/json.hpp"

namespace keen::tensor_files {
namespace {

using Json = nlohmann::json;

constexpr const char* kMetadataKey = "__metadata__";
// A parsed value takes up to a hundred times its text. This allows some 400,000 tensors.
constexpr int64_t kMaxValues = 4'000'000;

absl::Status CheckSize(absl::string_view text) {
  const auto starts_value = [](char c) { return c == ',' || c == '[' || c == '{'; };
  if (text.size() <= kMaxJsonBytes && std::ranges::count_if(text, starts_value) <= kMaxValues)
    return absl::OkStatus();
  return Error(absl::StatusCode::kResourceExhausted, "has ", text.size(),
               " bytes of JSON; the limits are ", kMaxJsonBytes, " bytes and ", kMaxValues,
               " values");
}

absl::StatusOr<Json> ParseObject(absl::string_view text) {
  KEEN_RETURN_IF_ERROR(CheckSize(text));
  try {
    Json root = Json::parse(text.begin(), text.end());
    if (root.is_object()) return root;
    return InvalidArgument("has a JSON ", root.type_name(), "; expected an object");
  } catch (const Json::exception& error) {
    const absl::string_view reason = error.what();  // "[json.exception.ID] text"
    return InvalidArgument("has damaged JSON: ", Quoted(reason.substr(reason.find(' ') + 1)));
  }
}

absl::StatusOr<std::string> Print(const Json& root, int indent) {
  try {
    std::string text = root.dump(indent);
    KEEN_RETURN_IF_ERROR(CheckSize(text));
    return text;
  } catch (const Json::type_error&) {
    return InvalidArgument("a name or the metadata is not UTF-8, as JSON must be");
  }
}

// JSON's null if there is no such member.
const Json& Member(const Json& object, const char* key) {
  static const Json kNull;
  const auto found = object.find(key);
  return found != object.end() ? *found : kNull;
}

std::optional<Dims> ToSizes(const Json& list) {
  if (!list.is_array()) return std::nullopt;
  Dims sizes;
  for (const Json& size : list) {
    if (!size.is_number_unsigned() || size.get<uint64_t>() > INT64_MAX) return std::nullopt;
    sizes.push_back(size.get<int64_t>());
  }
  return sizes;
}

absl::StatusOr<Metadata> ToTexts(const Json& root, const char* key) {
  const Json& object = Member(root, key);
  if (!object.is_object() || !std::all_of(object.begin(), object.end(),
                                          [](const Json& value) { return value.is_string(); }))
    return InvalidArgument("expected \"", key, "\" to be a JSON object of strings");
  return object.get<Metadata>();
}

}  // namespace

absl::StatusOr<SafetensorsHeader> SafetensorsHeader::Decode(absl::string_view text) {
  KEEN_ASSIGN_OR_RETURN(const Json root, ParseObject(text));
  SafetensorsHeader header;
  if (!Member(root, kMetadataKey).is_null()) {
    KEEN_ASSIGN_OR_RETURN(header.metadata, ToTexts(root, kMetadataKey));
  }
  for (const auto& [name, entry] : root.get_ref<const Json::object_t&>()) {
    if (name == kMetadataKey) continue;
    const Json& dtype = Member(entry, "dtype");
    const std::optional<Dims> shape = ToSizes(Member(entry, "shape"));
    const Dims offsets = ToSizes(Member(entry, "data_offsets")).value_or(Dims());
    if (!dtype.is_string() || !shape || offsets.size() != 2 || offsets[0] > offsets[1]) {
      return InvalidArgument(Quoted(name), ": has a damaged entry; expected a dtype, a shape, ",
                             "and two data_offsets in order");
    }
    header.entries.push_back({name, dtype.get<std::string>(), *shape, offsets[0], offsets[1]});
  }
  return header;
}

absl::StatusOr<std::string> SafetensorsHeader::Encode() const {
  Json root = Json::object();
  if (!metadata.empty()) root[kMetadataKey] = metadata;
  for (const Entry& entry : entries) {
    if (entry.name == kMetadataKey)
      return InvalidArgument("a tensor is named ", kMetadataKey, ", which the format reserves");
    root[entry.name] = {{"dtype", entry.dtype},
                        {"shape", std::vector(entry.shape.begin(), entry.shape.end())},
                        {"data_offsets", {entry.begin, entry.end}}};
  }
  return Print(root, /*indent=*/-1);
}

absl::StatusOr<WeightMap> DecodeIndex(absl::string_view text) {
  KEEN_ASSIGN_OR_RETURN(const Json root, ParseObject(text));
  return ToTexts(root, "weight_map");
}

absl::StatusOr<std::string> EncodeIndex(const WeightMap& files, int64_t total_bytes) {
  Json root;
  root["metadata"]["total_size"] = total_bytes;
  root["weight_map"] = files;
  return Print(root, /*indent=*/2);
}

}  // namespace keen::tensor_files
