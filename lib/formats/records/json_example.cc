#include "lib/formats/records/json_example.h"

#include <cmath>
#include <map>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "lib/formats/serialization/varint.h"
#include "lib/support/crc32c.h"
#include "lib/support/status.h"
#include "llvm/Support/JSON.h"

namespace keen::records {
namespace {

using llvm::json::Value;

// Of the values of a list, which TensorFlow does not pack here.
constexpr char kIntegerTag = 0x08;
constexpr char kFloatTag = 0x0D;

// LLVM's parser recurses without a limit.
bool IsTooDeep(absl::string_view json) {
  constexpr int kMaxDepth = 6;
  int64_t depth = 0;
  bool is_in_string = false;
  for (size_t i = 0; i < json.size() && depth <= kMaxDepth; ++i) {
    const char c = json[i];
    if (c == '"') is_in_string = !is_in_string;
    if (c == '\\') ++i;
    if (!is_in_string && (c == '[' || c == '{')) ++depth;
    if (!is_in_string && (c == ']' || c == '}')) --depth;
  }
  return depth > kMaxDepth;
}

void AppendField(std::string& message, int number, absl::string_view payload) {
  constexpr int kLengthDelimited = 2;
  AppendVarint(message, number << 3 | kLengthDelimited);
  AppendVarint(message, payload.size());
  absl::StrAppend(&message, payload);
}

struct Member {
  std::string name;
  const Value* value = nullptr;  // null if the object has no member, or a null one
};

// Each message within an example has one field, or one of several.
absl::StatusOr<Member> OnlyMember(const Value& message, absl::string_view wanted = {}) {
  const llvm::json::Object* object = message.getAsObject();
  if (object == nullptr || object->size() > 1)
    return InvalidArgument("a message is not an object with at most one member");
  if (object->empty()) return Member{};
  const auto& [name, value] = *object->begin();
  if (!wanted.empty() && name.str() != wanted)
    return InvalidArgument("a field is called \"", name.str(), "\"; expected ", wanted);
  return Member{name.str(), value.getAsNull() ? nullptr : &value};
}

bool AppendBytes(const Value& value, std::string& list) {
  const std::string text = value.getAsString().value_or("?").str();
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes) && !absl::WebSafeBase64Unescape(text, &bytes))
    return false;
  AppendField(list, 1, bytes);
  return true;
}

bool AppendFloat(const Value& value, std::string& list) {
  double number = 0;
  if (const std::optional<double> given = value.getAsNumber()) {
    number = *given;
  } else if (!absl::SimpleAtod(value.getAsString().value_or("").str(), &number)) {
    return false;
  }
  const auto narrow = static_cast<float>(number);
  list += kFloatTag;
  absl::StrAppend(&list, BytesOf(narrow));
  return std::isinf(narrow) == std::isinf(number);
}

bool AppendInteger(const Value& value, std::string& list) {
  int64_t number = 0;
  constexpr double kLimit = 0x1p63;
  if (const std::optional<llvm::StringRef> text = value.getAsString()) {
    if (!absl::SimpleAtoi(text->str(), &number)) return false;
  } else if (const std::optional<uint64_t> natural = value.getAsUINT64()) {
    if (*natural > INT64_MAX) return false;
    number = static_cast<int64_t>(*natural);
  } else if (const std::optional<int64_t> given = value.getAsNumber().value_or(kLimit) < kLimit
                                                      ? value.getAsInteger()
                                                      : std::nullopt) {
    number = *given;
  } else {
    return false;
  }
  list += kIntegerTag;
  AppendVarint(list, number);
  return true;
}

absl::StatusOr<std::string> FeatureFromJson(const Value& json) {
  KEEN_ASSIGN_OR_RETURN(const Member kind, OnlyMember(json));
  if (kind.value == nullptr) return "";
  const int number = kind.name == "bytesList" || kind.name == "bytes_list"   ? 1
                     : kind.name == "floatList" || kind.name == "float_list" ? 2
                     : kind.name == "int64List" || kind.name == "int64_list" ? 3
                                                                             : 0;
  if (number == 0) return InvalidArgument("a list is called \"", kind.name, "\"");
  const auto append = number == 1 ? AppendBytes : number == 2 ? AppendFloat : AppendInteger;
  KEEN_ASSIGN_OR_RETURN(const Member values, OnlyMember(*kind.value, "value"));
  std::string list;
  if (values.value != nullptr) {
    const llvm::json::Array* array = values.value->getAsArray();
    if (array == nullptr) return InvalidArgument("the value of ", kind.name, " is not an array");
    for (size_t i = 0; i < array->size(); ++i) {
      if (!append((*array)[i], list))
        return InvalidArgument("element ", i, " does not fit in a ", kind.name);
    }
  }
  std::string feature;
  AppendField(feature, number, list);
  return feature;
}

}  // namespace

absl::StatusOr<std::string> ExampleFromJson(absl::string_view json) {
  if (IsTooDeep(json)) return InvalidArgument("the JSON is deeper than that of an example");
  llvm::Expected<Value> root = llvm::json::parse({json.data(), json.size()});
  if (!root) return InvalidArgument("the text is not JSON: ", llvm::toString(root.takeError()));
  KEEN_ASSIGN_OR_RETURN(const Member features, OnlyMember(*root, "features"));
  if (features.value == nullptr) return "";
  KEEN_ASSIGN_OR_RETURN(const Member map, OnlyMember(*features.value, "feature"));
  std::map<std::string, const Value*> sorted;
  if (map.value != nullptr) {
    const llvm::json::Object* object = map.value->getAsObject();
    if (object == nullptr) return InvalidArgument("feature is not an object");
    for (const auto& [key, value] : *object) sorted[key.str()] = &value;
  }
  std::string entries;
  for (const auto& [key, value] : sorted) {
    const absl::StatusOr<std::string> feature = FeatureFromJson(*value);
    KEEN_RETURN_IF_ERROR(WithContext(absl::StrCat("feature \"", key, "\""), feature.status()));
    std::string entry;
    AppendField(entry, 1, key);
    AppendField(entry, 2, *feature);
    AppendField(entries, 1, entry);
  }
  std::string example;
  AppendField(example, 1, entries);
  return example;
}

}  // namespace keen::records
