// A file must give the same records however its bytes arrive. The first byte picks its format.
#include <algorithm>
#include <vector>

#include "lib/formats/records/record_reader.h"
#include "test/fuzz/fuzzer.h"

namespace {

using keen::records::Compression;
using keen::records::RecordReader;

constexpr size_t kMaxRecords = 1000;

// The records, and then the code that ended them.
std::vector<std::string> ReadAll(uint8_t format, std::string_view file, size_t most_at_once) {
  RecordReader reader(
      [&](uint64_t offset, size_t size, char* target) -> absl::StatusOr<size_t> {
        return file.copy(target, std::min(size, most_at_once), offset);
      },
      format % 3 == 0 ? std::nullopt : std::optional(static_cast<Compression>(format % 3 - 1)));
  const int kind = format / 3 % 3;
  const size_t number = format / 9;
  std::vector<std::string> records;
  absl::Status status = reader.Skip(number % 3);
  while (status.ok() && records.size() < kMaxRecords) {
    const auto record = kind == 0   ? reader.ReadRecord()
                        : kind == 1 ? reader.ReadLine()
                                    : reader.ReadFixedLength(1 + number, number % 4);
    status = record.status();
    if (!status.ok() || !*record) break;
    records.push_back(record->value_or(""));
  }
  records.push_back(absl::StatusCodeToString(status.code()));
  return records;
}

}  // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const std::string_view file(reinterpret_cast<const char*>(data) + 1, size - 1);
  keen::fuzz::Expect(ReadAll(data[0], file, SIZE_MAX) == ReadAll(data[0], file, 61),
                     "short reads give the same records");
  return 0;
}
