// The fields of one record of comma-separated values, as RFC 4180 has them.
#ifndef KEEN_LIB_FORMATS_RECORDS_CSV_H_
#define KEEN_LIB_FORMATS_RECORDS_CSV_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keen::records {

struct CsvDialect {
  char delimiter = ',';
  bool has_quotes = true;
};

// Takes time and memory in proportion to the record. Line ends after the record, or before a field,
// are no part of it. An empty record has no fields.
class CsvReader {
 public:
  CsvReader(absl::string_view record, CsvDialect dialect);

  bool has_field() const { return has_field_; }
  // The next field, without its quotes. It is valid until the next call.
  absl::StatusOr<absl::string_view> Next();

 private:
  absl::StatusOr<absl::string_view> TakeQuoted();
  absl::StatusOr<absl::string_view> TakePlain();

  absl::string_view rest_;
  CsvDialect dialect_;
  bool has_field_;
  std::string unescaped_;
};

}  // namespace keen::records

#endif  // KEEN_LIB_FORMATS_RECORDS_CSV_H_
