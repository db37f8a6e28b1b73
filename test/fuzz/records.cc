// Reads the input as an example in binary and in JSON, a record of CSV, and compressed bytes.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/formats/records/csv.h"
#include "lib/formats/records/example.h"
#include "lib/formats/records/inflate.h"
#include "lib/formats/records/json_example.h"
#include "tensorflow/c/tf_tstring.h"
#include "test/fuzz/fuzzer.h"

namespace keen::fuzz {
namespace {

using records::Feature;
using records::FeatureMap;

constexpr size_t kMaxBytes = 1 << 16;

// Into memory of the exact size, which AddressSanitizer guards.
void Copy(const Feature& feature) {
  std::vector<char> elements(feature.count() * ByteWidth(feature.dtype()));
  feature.CopyTo(elements.data());
  for (int64_t i = 0; feature.dtype() == DType::kString && i < feature.count(); ++i)
    TF_TString_Dealloc(reinterpret_cast<TF_TString*>(elements.data()) + i);
}

void ReadExample(absl::string_view bytes) {
  ForEachEntry(bytes, FeatureMap::kFeatures, [](absl::string_view, absl::string_view value) {
    if (const std::optional<Feature> feature = Feature::Parse(value)) Copy(*feature);
  });
  ForEachEntry(bytes, FeatureMap::kFeatureLists, [](absl::string_view, absl::string_view value) {
    std::vector<Feature> steps;
    AppendSteps(value, steps);
    for (const Feature& step : steps) Copy(step);
  });
}

void ReadJson(absl::string_view json) {
  const absl::StatusOr<std::string> example = records::ExampleFromJson(json);
  const auto check = [](absl::string_view, absl::string_view value) {
    Expect(Feature::Parse(value).has_value(), "a feature from JSON is valid");
  };
  Expect(!example.ok() || ForEachEntry(*example, FeatureMap::kFeatures, check),
         "an example from JSON is valid");
}

// Each in quotes, or nothing for a damaged record.
std::string QuotedFields(absl::string_view record, records::CsvDialect dialect) {
  std::string quoted;
  for (records::CsvReader reader(record, dialect); reader.has_field();) {
    const absl::StatusOr<absl::string_view> field = reader.Next();
    if (!field.ok()) return "";
    absl::StrAppend(&quoted, quoted.empty() ? "\"" : ",\"",
                    absl::StrReplaceAll(*field, {{"\"", "\"\""}}), "\"");
  }
  return quoted;
}

void ReadCsv(absl::string_view record) {
  for (const records::CsvDialect dialect : {records::CsvDialect{}, {'\t', false}, {'"', true}}) {
    const std::string quoted = QuotedFields(record, dialect);
    Expect(QuotedFields(quoted, {}) == quoted, "fields that were written read back");
  }
}

void Decompress(absl::string_view bytes) {
  for (const auto format : {records::Compression::kZlib, records::Compression::kGzip}) {
    const absl::StatusOr<std::string> result = Inflate(bytes, format, kMaxBytes);
    Expect(!result.ok() || result->size() <= kMaxBytes, "the limit holds");
  }
}

}  // namespace
}  // namespace keen::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace keen::fuzz;
  for (const auto read : {ReadExample, ReadJson, ReadCsv, Decompress})
    read({reinterpret_cast<const char*>(data), size});
  return 0;
}
