#include "lib/formats/checkpoint/table.h"

#include <snappy.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/match.h"
#include "lib/formats/serialization/varint.h"
#include "lib/support/crc32c.h"
#include "lib/support/status.h"

namespace keen::checkpoint {
namespace {

constexpr uint64_t kMagic = 0xdb4775248b80fb57;
constexpr size_t kFooterBytes = 48;
constexpr size_t kTrailerBytes = 5;  // the kind of compression, and the checksum
constexpr size_t kBlockBytes = size_t{256} << 10;
// A reader may search from any restart, where a key is written whole.
constexpr int kEntriesBetweenRestarts = 16;

// The kinds of compression.
constexpr char kNone = 0;
constexpr char kSnappy = 1;

template <typename... Parts>
absl::Status Damaged(const Parts&... parts) {
  return Error(absl::StatusCode::kDataLoss, "is damaged: ", parts...);
}

uint32_t WordAt(absl::string_view bytes, size_t offset) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

absl::Status OverLimit(size_t limit, absl::string_view what) {
  return Error(absl::StatusCode::kResourceExhausted, "has over ", limit, " bytes of ", what,
               ", which is the limit");
}

class TableReader {
 public:
  explicit TableReader(absl::string_view contents)
      : contents_(contents), size_(contents.size()), max_block_bytes_(kMaxTableBytes) {}
  explicit TableReader(const File& file)
      : file_(&file), size_(file.size()), max_block_bytes_(kMaxBlockBytes) {}

  // The block that lists the others.
  absl::StatusOr<std::string> ReadIndex() {
    KEEN_ASSIGN_OR_RETURN(
        const std::string footer,
        size_ >= kFooterBytes ? ReadBytes(size_ - kFooterBytes, kFooterBytes) : std::string());
    if (!absl::EndsWith(footer, BytesOf(kMagic)))
      return absl::DataLossError("is cut short, or is not a checkpoint's table");
    size_ -= kFooterBytes;
    absl::string_view handles = footer;
    KEEN_RETURN_IF_ERROR(TakeBlock(handles).status());
    return TakeBlock(handles);
  }

  // Takes a handle, and gives the block. With `earliest`, it must start there or later.
  absl::StatusOr<std::string> TakeBlock(absl::string_view& handle, uint64_t* earliest = nullptr) {
    uint64_t offset = 0;
    uint64_t size = 0;
    if (!TakeVarint(handle, offset) || !TakeVarint(handle, size) || offset > size_ ||
        size > size_ - offset || size_ - offset - size < kTrailerBytes)
      return Damaged("a block lies outside the file");
    if (earliest != nullptr && std::exchange(*earliest, offset + size + kTrailerBytes) > offset)
      return Damaged("blocks overlap at byte ", offset);
    if (size > max_block_bytes_) return OverLimit(max_block_bytes_, "blocks");
    KEEN_ASSIGN_OR_RETURN(std::string block, ReadBytes(offset, size + kTrailerBytes));
    if (Masked(Crc32c({block.data(), size + 1})) != WordAt(block, size + 1))
      return Damaged("the block at byte ", offset, " fails its checksum");
    const char compression = block[size];
    block.resize(size);
    if (compression == kNone) return block;
    if (compression == kSnappy) return Uncompress(block);
    return Damaged("the block at byte ", offset, " has an unknown kind of compression");
  }

  absl::Status ForEachEntry(
      absl::string_view block,
      absl::FunctionRef<absl::Status(const std::string&, absl::string_view)> visit) {
    const size_t words = block.size() / sizeof(uint32_t);
    const size_t restarts = words > 0 ? WordAt(block, block.size() - sizeof(uint32_t)) : 0;
    if (restarts >= words) return Damaged("a block has no room for its ", restarts, " restarts");
    block.remove_suffix((restarts + 1) * sizeof(uint32_t));
    for (std::string key; !block.empty();) {
      uint64_t shared = 0;
      uint64_t own = 0;
      uint64_t value_size = 0;
      if (!TakeVarint(block, shared) || !TakeVarint(block, own) || !TakeVarint(block, value_size) ||
          shared > key.size() || own > block.size() || value_size > block.size() - own)
        return Damaged("an entry does not fit its block");
      key_bytes_ += shared + own;
      if (key_bytes_ > kMaxTableBytes) return OverLimit(kMaxTableBytes, "keys");
      key.replace(shared, key.size(), block.data(), own);
      KEEN_RETURN_IF_ERROR(visit(key, block.substr(own, value_size)));
      block.remove_prefix(own + value_size);
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<std::string> ReadBytes(uint64_t offset, size_t size) const {
    if (file_ == nullptr) return std::string(contents_.substr(offset, size));
    std::string bytes(size, '\0');
    KEEN_RETURN_IF_ERROR(file_->ReadAt(offset, size, bytes.data()));
    return bytes;
  }

  absl::StatusOr<std::string> Uncompress(const std::string& block) {
    // Uncompress would allocate the length that a damaged block claims.
    size_t size = 0;
    if (!snappy::IsValidCompressedBuffer(block.data(), block.size()) ||
        !snappy::GetUncompressedLength(block.data(), block.size(), &size))
      return Damaged("a compressed block is not valid");
    uncompressed_bytes_ += size;
    if (uncompressed_bytes_ > max_block_bytes_) return OverLimit(max_block_bytes_, "blocks");
    std::string bytes;
    snappy::Uncompress(block.data(), block.size(), &bytes);
    return bytes;
  }

  const absl::string_view contents_;
  const File* const file_ = nullptr;
  uint64_t size_;
  const size_t max_block_bytes_;
  size_t uncompressed_bytes_ = 0;
  size_t key_bytes_ = 0;
};

absl::Status AddInOrder(const std::string& key, absl::string_view value, Table& table) {
  if (!table.empty() && key <= table.rbegin()->first) return Damaged("its keys are out of order");
  table.emplace_hint(table.end(), key, value);
  return absl::OkStatus();
}

}  // namespace

void TableWriter::Block::Add(const std::string& key, absl::string_view value) {
  if (count++ % kEntriesBetweenRestarts == 0) {
    if (count > 1) restarts.push_back(bytes.size());
    last_key.clear();
  }
  const size_t shared = std::ranges::mismatch(key, last_key).in1 - key.begin();
  for (const size_t number : {shared, key.size() - shared, value.size()})
    AppendVarint(bytes, number);
  absl::StrAppend(&bytes, key.substr(shared), value);
  last_key = key;
}

std::string TableWriter::Append(Block block) {
  block.restarts.push_back(block.restarts.size());
  for (const uint32_t word : block.restarts) absl::StrAppend(&block.bytes, BytesOf(word));
  std::string handle;
  AppendVarint(handle, size_);
  AppendVarint(handle, block.bytes.size());
  size_ += block.bytes.size() + kTrailerBytes;
  block.bytes += kNone;
  absl::StrAppend(&bytes_, block.bytes, BytesOf(Masked(Crc32c(block.bytes))));
  return handle;
}

void TableWriter::FinishData() {
  const std::string key = data_.last_key;
  index_.Add(key, Append(std::exchange(data_, {})));
}

void TableWriter::Add(const std::string& key, absl::string_view value) {
  data_.Add(key, value);
  if (data_.bytes.size() >= kBlockBytes) FinishData();
}

std::string TableWriter::TakeBytes() { return std::exchange(bytes_, {}); }

std::string TableWriter::Finish() {
  if (data_.count != 0) FinishData();
  std::string footer = Append({});  // of the blocks of metadata, which are none
  footer += Append(std::move(index_));
  footer.resize(kFooterBytes - sizeof kMagic);
  absl::StrAppend(&bytes_, footer, BytesOf(kMagic));
  return TakeBytes();
}

std::string EncodeTable(const Table& table) {
  TableWriter writer;
  for (const auto& [key, value] : table) writer.Add(key, value);
  return writer.Finish();
}

absl::StatusOr<Table> DecodeTable(absl::string_view file) {
  TableReader reader(file);
  KEEN_ASSIGN_OR_RETURN(const std::string index, reader.ReadIndex());
  Table table;
  uint64_t end = 0;
  KEEN_RETURN_IF_ERROR(
      reader.ForEachEntry(index, [&](const std::string&, absl::string_view handle) -> absl::Status {
        KEEN_ASSIGN_OR_RETURN(const std::string block, reader.TakeBlock(handle, &end));
        return reader.ForEachEntry(block, [&](const std::string& key, absl::string_view value) {
          return AddInOrder(key, value, table);
        });
      }));
  return table;
}

absl::StatusOr<BlockList> BlockList::Read(const File& file) {
  TableReader reader(file);
  KEEN_ASSIGN_OR_RETURN(const std::string index, reader.ReadIndex());
  BlockList list;
  KEEN_RETURN_IF_ERROR(
      reader.ForEachEntry(index, [&](const std::string& key, absl::string_view handle) {
        return AddInOrder(key, handle, list.handles_);
      }));
  return list;
}

absl::Status BlockList::Visit(const File& file, const std::string& key,
                              absl::FunctionRef<absl::Status(absl::string_view)> visit) const {
  bool is_found = false;
  if (const auto listed = handles_.lower_bound(key); listed != handles_.end()) {
    TableReader reader(file);
    absl::string_view handle = listed->second;
    KEEN_ASSIGN_OR_RETURN(const std::string block, reader.TakeBlock(handle));
    KEEN_RETURN_IF_ERROR(
        reader.ForEachEntry(block, [&](const std::string& other, absl::string_view value) {
          return other != key || std::exchange(is_found, true) ? absl::OkStatus() : visit(value);
        }));
  }
  return is_found ? absl::OkStatus() : Damaged("an entry is missing");
}

}  // namespace keen::checkpoint
