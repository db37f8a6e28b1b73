#include "lib/formats/records/record_reader.h"

#include <algorithm>
#include <cstring>

#include "lib/support/crc32c.h"
#include "lib/support/status.h"

namespace keen::records {
namespace {

constexpr size_t kChunkBytes = size_t{64} << 10;
constexpr size_t kChecksumBytes = sizeof(uint32_t);

absl::Status CheckSize(uint64_t size) {
  if (size <= RecordReader::kMaxRecordBytes) return absl::OkStatus();
  return Error(absl::StatusCode::kResourceExhausted, "a record of ", size,
               " bytes is past the limit of ", RecordReader::kMaxRecordBytes);
}

}  // namespace

RecordReader::RecordReader(Source source, std::optional<Compression> compression)
    : source_(std::move(source)) {
  if (!compression) return;
  inflater_ = std::make_unique<Inflater>(*compression);
  compressed_.resize(kChunkBytes);
}

absl::StatusOr<size_t> RecordReader::ReadRaw(size_t size, char* target) {
  KEEN_ASSIGN_OR_RETURN(const size_t count, source_(offset_, size, target));
  offset_ += count;
  return count;
}

absl::StatusOr<size_t> RecordReader::Inflate(size_t size, char* target) {
  while (true) {
    KEEN_ASSIGN_OR_RETURN(const size_t count, inflater_->Read(uninflated_, {target, size}));
    if (count > 0) return count;
    KEEN_ASSIGN_OR_RETURN(const size_t added, ReadRaw(compressed_.size(), compressed_.data()));
    if (added == 0) return 0;
    uninflated_ = {compressed_.data(), added};
  }
}

absl::StatusOr<bool> RecordReader::Fill(size_t count) {
  while (unread().size() < count) {
    buffer_.erase(0, std::exchange(position_, 0));
    const size_t held = buffer_.size();
    buffer_.resize(held + kChunkBytes);
    const absl::StatusOr<size_t> added = inflater_ ? Inflate(kChunkBytes, buffer_.data() + held)
                                                   : ReadRaw(kChunkBytes, buffer_.data() + held);
    buffer_.resize(held + added.value_or(0));
    KEEN_RETURN_IF_ERROR(added.status());
    if (*added == 0) return false;
  }
  return true;
}

absl::Status RecordReader::Skip(uint64_t count) {
  while (count > 0) {
    KEEN_ASSIGN_OR_RETURN(const bool has_more, Fill(1));
    if (!has_more) break;
    const size_t taken = std::min<uint64_t>(count, unread().size());
    position_ += taken;
    count -= taken;
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::string_view> RecordReader::TakeChecked(size_t size) {
  const absl::string_view bytes = unread().substr(0, size);
  if (unread().substr(size, kChecksumBytes) != BytesOf(Masked(Crc32c(bytes))))
    return Error(absl::StatusCode::kDataLoss, "record ", record_count_, " fails its checksum");
  position_ += size + kChecksumBytes;
  return bytes;
}

absl::StatusOr<std::optional<std::string>> RecordReader::ReadRecord() {
  uint64_t size = 0;
  KEEN_ASSIGN_OR_RETURN(const bool has_header, Fill(sizeof size + kChecksumBytes));
  if (!has_header) return std::nullopt;
  KEEN_ASSIGN_OR_RETURN(const absl::string_view header, TakeChecked(sizeof size));
  std::memcpy(&size, header.data(), sizeof size);
  KEEN_RETURN_IF_ERROR(CheckSize(size));
  KEEN_ASSIGN_OR_RETURN(const bool is_whole, Fill(size + kChecksumBytes));
  if (!is_whole)
    return Error(absl::StatusCode::kDataLoss, "the file ends inside record ", record_count_);
  KEEN_ASSIGN_OR_RETURN(const absl::string_view record, TakeChecked(size));
  ++record_count_;
  return std::string(record);
}

absl::StatusOr<std::optional<std::string>> RecordReader::ReadLine() {
  size_t length = 0;
  bool is_ended = false;
  while (!is_ended) {
    KEEN_ASSIGN_OR_RETURN(const bool has_more, Fill(length + 1));
    if (!has_more) break;
    length = std::min(unread().find('\n', length), unread().size());
    is_ended = length < unread().size();
    KEEN_RETURN_IF_ERROR(CheckSize(length));
  }
  std::string line(unread().substr(0, length));
  position_ += length + (is_ended ? 1 : 0);
  std::erase(line, '\r');
  if (line.empty() && !is_ended) return std::nullopt;
  return line;
}

absl::StatusOr<std::optional<std::string>> RecordReader::ReadFixedLength(size_t size,
                                                                         size_t footer) {
  KEEN_RETURN_IF_ERROR(CheckSize(std::max(size, footer)));
  KEEN_ASSIGN_OR_RETURN(const bool is_whole, Fill(size + footer));
  if (unread().size() == footer) return std::nullopt;
  if (!is_whole) {
    return InvalidArgument("the file ends with ", unread().size(), " bytes; expected records of ",
                           size, " and a footer of ", footer);
  }
  std::string record(unread().substr(0, size));
  position_ += size;
  return record;
}

}  // namespace keen::records
