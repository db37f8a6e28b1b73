#include "lib/formats/records/csv.h"

#include "absl/strings/strip.h"
#include "lib/support/status.h"

namespace keen::records {
namespace {

bool IsLineEnd(char c) { return c == '\r' || c == '\n'; }

absl::string_view WithoutLineEnd(absl::string_view record) {
  while (!record.empty() && IsLineEnd(record.back())) record.remove_suffix(1);
  return record;
}

}  // namespace

CsvReader::CsvReader(absl::string_view record, CsvDialect dialect)
    : rest_(WithoutLineEnd(record)), dialect_(dialect), has_field_(!rest_.empty()) {}

absl::StatusOr<absl::string_view> CsvReader::Next() {
  while (!rest_.empty() && IsLineEnd(rest_.front())) rest_.remove_prefix(1);
  const bool is_quoted = dialect_.has_quotes && absl::ConsumePrefix(&rest_, "\"");
  absl::StatusOr<absl::string_view> field = is_quoted ? TakeQuoted() : TakePlain();
  has_field_ = field.ok() && !rest_.empty();
  if (has_field_) rest_.remove_prefix(1);
  return field;
}

absl::StatusOr<absl::string_view> CsvReader::TakeQuoted() {
  unescaped_.clear();
  while (true) {
    const size_t quote = rest_.find('"');
    if (quote == absl::string_view::npos) return InvalidArgument("the closing quote is missing");
    unescaped_.append(rest_.data(), quote);
    rest_.remove_prefix(quote + 1);
    if (rest_.empty() || rest_.front() == dialect_.delimiter) return absl::string_view(unescaped_);
    if (!absl::ConsumePrefix(&rest_, "\""))
      return InvalidArgument("a quote inside quotes is not doubled");
    unescaped_ += '"';
  }
}

absl::StatusOr<absl::string_view> CsvReader::TakePlain() {
  size_t size = 0;
  for (; size < rest_.size() && rest_[size] != dialect_.delimiter; ++size) {
    if (IsLineEnd(rest_[size]) || (dialect_.has_quotes && rest_[size] == '"'))
      return InvalidArgument("a field that is not in quotes has a quote or a line end");
  }
  const absl::string_view field = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return field;
}

}  // namespace keen::records
