// Reads a file, which may be compressed, as TFRecords, lines or records of one length.
#ifndef KEEN_LIB_FORMATS_RECORDS_RECORD_READER_H_
#define KEEN_LIB_FORMATS_RECORDS_RECORD_READER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "lib/formats/records/inflate.h"

namespace keen::records {

// Memory grows only with the bytes that the file really has, whatever its lengths claim. A damaged
// file is DATA_LOSS. As in TensorFlow, a file may end inside a TFRecord's header, and a compressed
// one may lack its end, since that is how a writer that has not finished leaves them.
class RecordReader {
 public:
  // Of a record or a line. More is RESOURCE_EXHAUSTED.
  static constexpr size_t kMaxRecordBytes = size_t{1} << 30;

  // As File::ReadUpTo.
  using Source = std::function<absl::StatusOr<size_t>(uint64_t offset, size_t size, char* target)>;

  RecordReader(Source source, std::optional<Compression> compression);

  // These give nothing at the end of the file.
  absl::StatusOr<std::optional<std::string>> ReadRecord();
  // Without any \n or \r.
  absl::StatusOr<std::optional<std::string>> ReadLine();
  // The records end `footer` bytes before the file does. INVALID_ARGUMENT if part of one is left.
  absl::StatusOr<std::optional<std::string>> ReadFixedLength(size_t size, size_t footer);

  // Passes over `count` bytes, or all that are left.
  absl::Status Skip(uint64_t count);

 private:
  absl::string_view unread() const { return absl::string_view(buffer_).substr(position_); }
  // Reads until `count` bytes are unread. False if the file ends first.
  absl::StatusOr<bool> Fill(size_t count);
  // These give the number of bytes, which is 0 only at the end.
  absl::StatusOr<size_t> ReadRaw(size_t size, char* target);
  absl::StatusOr<size_t> Inflate(size_t size, char* target);
  // Takes `size` bytes and their checksum, which are all unread.
  absl::StatusOr<absl::string_view> TakeChecked(size_t size);

  Source source_;
  uint64_t offset_ = 0;                 // in the source
  std::unique_ptr<Inflater> inflater_;  // null for a plain file
  std::string compressed_;
  absl::string_view uninflated_;  // the end of compressed_
  std::string buffer_;
  size_t position_ = 0;
  int64_t record_count_ = 0;
};

}  // namespace keen::records

#endif  // KEEN_LIB_FORMATS_RECORDS_RECORD_READER_H_
