#include "lib/formats/text/text_format.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/text_format.h"
#include "lib/formats/serialization/wire.h"
#include "lib/formats/text/schema.h"
#include "lib/support/status.h"

namespace keen {
namespace {

namespace pb = google::protobuf;

constexpr int kMaxDepth = 100;
constexpr size_t kMaxMessageLength = 300;
constexpr absl::string_view kPackage = "keen.proto.";
constexpr absl::string_view kByteOrderMark = "\xef\xbb\xbf";

// Keen declares all the fields of these and of the messages that are nested in them. People write
// them by hand, so a field of another name is a mistake.
constexpr auto kCompleteMessages =
    std::to_array<absl::string_view>({"ServerDef\"", "ClusterDef", "JobDef", "ApiDef"});

class FirstError : public pb::io::ErrorCollector {
 public:
  void AddError(int line, int column, const std::string& message) override {
    if (!text.empty()) return;
    text =
        absl::StrCat("line ", line + 1, ", column ", column + 1, ": ",
                     absl::StrReplaceAll(message.substr(0, kMaxMessageLength), {{kPackage, ""}}));
  }

  // The parser warns of each field that it skips, and names the message first.
  void AddWarning(int line, int column, const std::string& message) override {
    const size_t package = message.find(kPackage.data());
    if (package == std::string::npos) return;
    const absl::string_view type = absl::string_view(message).substr(package + kPackage.size());
    if (std::ranges::any_of(kCompleteMessages,
                            [&](absl::string_view name) { return absl::StartsWith(type, name); }))
      AddError(line, column, message);
  }

  std::string text;
};

// Assets are the only values of type Any that Keen reads. Others keep their type and lose their
// fields.
class AnyTypes : public pb::TextFormat::Finder {
 public:
  const pb::Descriptor* FindAnyType(const pb::Message& /*message*/, const std::string& /*prefix*/,
                                    const std::string& name) const override {
    const bool is_asset = name == "tensorflow.AssetFileDef";
    return TextPrototype(absl::StrCat(kPackage, is_asset ? "AssetFileDef" : "Unread"))
        ->GetDescriptor();
  }
};

absl::StatusOr<std::string> ToBytes(absl::string_view text, const pb::Message& prototype) {
  if (text.size() > INT32_MAX)
    return InvalidArgument("it has ", text.size(), " bytes; the limit is 2 GB");
  FirstError error;
  const AnyTypes any_types;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetFinder(&any_types);
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(kMaxDepth);
  pb::Arena arena;
  pb::Message& message = *prototype.New(&arena);
  pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  if (!parser.Parse(&stream, &message) || !error.text.empty()) return InvalidArgument(error.text);
  return Serialize(message);
}

}  // namespace

absl::Status ParseTextInto(absl::string_view text, pb::MessageLite& message) {
  const std::string type = message.GetTypeName();
  const pb::Message* prototype = TextPrototype(type);
  if (prototype == nullptr) return Error(absl::StatusCode::kInternal, type, " has no text form");
  if (absl::StartsWith(text, "\xff\xfe") || absl::StartsWith(text, "\xfe\xff"))
    return InvalidArgument("the text is in UTF-16; expected UTF-8");
  const absl::StatusOr<std::string> bytes =
      ToBytes(absl::StripPrefix(text, kByteOrderMark), *prototype);
  KEEN_RETURN_IF_ERROR(WithContext(
      absl::StrCat("the text is no ", absl::StripPrefix(type, kPackage)), bytes.status()));
  return ParseInto(bytes->data(), bytes->size(), message);
}

}  // namespace keen
