#include "lib/formats/checkpoint/table.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "absl/functional/function_ref.h"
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

class BlockWriter {
 public:
  size_t size() const { return bytes_.size(); }

  void Add(const std::string& key, absl::string_view value) {
    if (count_++ % kEntriesBetweenRestarts == 0) {
      if (count_ > 1) restarts_.push_back(bytes_.size());
      last_key_.clear();
    }
    const size_t shared = std::ranges::mismatch(key, last_key_).in1 - key.begin();
    for (const size_t number : {shared, key.size() - shared, value.size()})
      AppendVarint(bytes_, number);
    absl::StrAppend(&bytes_, key.substr(shared), value);
    last_key_ = key;
  }

  // Appends the block to `file`, and gives its handle.
  std::string Finish(std::string& file) {
    restarts_.push_back(restarts_.size());
    for (const uint32_t word : restarts_) absl::StrAppend(&bytes_, BytesOf(word));
    std::string handle;
    AppendVarint(handle, file.size());
    AppendVarint(handle, bytes_.size());
    bytes_ += '\0';
    absl::StrAppend(&file, bytes_, BytesOf(Masked(Crc32c(bytes_))));
    *this = BlockWriter();
    return handle;
  }

 private:
  std::string bytes_;
  std::vector<uint32_t> restarts_ = {0};
  std::string last_key_;
  int count_ = 0;
};

template <typename... Parts>
absl::Status Damaged(const Parts&... parts) {
  return Error(absl::StatusCode::kDataLoss, "is damaged: ", parts...);
}

uint32_t WordAt(absl::string_view bytes, size_t offset) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

class TableReader {
 public:
  explicit TableReader(absl::string_view blocks) : blocks_(blocks) {}

  // Takes a handle, and gives the block. With `earliest`, it must start there or later.
  absl::StatusOr<absl::string_view> TakeBlock(absl::string_view& handle,
                                              uint64_t* earliest = nullptr) const {
    uint64_t offset = 0;
    uint64_t size = 0;
    if (!TakeVarint(handle, offset) || !TakeVarint(handle, size) || offset > blocks_.size() ||
        size > blocks_.size() - offset || blocks_.size() - offset - size < kTrailerBytes)
      return Damaged("a block lies outside the file");
    if (earliest != nullptr && std::exchange(*earliest, offset + size + kTrailerBytes) > offset)
      return Damaged("blocks overlap at byte ", offset);
    const absl::string_view block = blocks_.substr(offset, size + 1);
    if (Masked(Crc32c(block)) != WordAt(blocks_, offset + block.size()))
      return Damaged("the block at byte ", offset, " fails its checksum");
    if (block.back() != 0) return absl::UnimplementedError("is compressed");
    return block.substr(0, size);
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
      if (key_bytes_ > kMaxTableBytes)
        return Error(absl::StatusCode::kResourceExhausted, "has over ", kMaxTableBytes,
                     " bytes of keys, which is the limit");
      key.replace(shared, key.size(), block.data(), own);
      KEEN_RETURN_IF_ERROR(visit(key, block.substr(own, value_size)));
      block.remove_prefix(own + value_size);
    }
    return absl::OkStatus();
  }

 private:
  const absl::string_view blocks_;
  size_t key_bytes_ = 0;
};

}  // namespace

std::string EncodeTable(const Table& table) {
  std::string file;
  BlockWriter data;
  BlockWriter index;
  for (const auto& [key, value] : table) {
    data.Add(key, value);
    if (data.size() >= kBlockBytes || key == table.rbegin()->first)
      index.Add(key, data.Finish(file));
  }
  std::string footer = BlockWriter().Finish(file);  // of the blocks of metadata, which are none
  footer += index.Finish(file);
  footer.resize(kFooterBytes - sizeof kMagic);
  return absl::StrCat(file, footer, BytesOf(kMagic));
}

absl::StatusOr<Table> DecodeTable(absl::string_view file) {
  if (file.size() < kFooterBytes || file.substr(file.size() - sizeof kMagic) != BytesOf(kMagic))
    return Error(absl::StatusCode::kDataLoss, "is cut short, or is not the index of a checkpoint");
  absl::string_view footer = file.substr(file.size() - kFooterBytes);
  TableReader reader(file.substr(0, file.size() - kFooterBytes));
  KEEN_RETURN_IF_ERROR(reader.TakeBlock(footer).status());
  KEEN_ASSIGN_OR_RETURN(const absl::string_view index, reader.TakeBlock(footer));
  Table table;
  uint64_t end = 0;
  const auto add = [&](const std::string& key, absl::string_view value) {
    if (!table.empty() && key <= table.rbegin()->first) return Damaged("its keys are out of order");
    table.emplace_hint(table.end(), key, value);
    return absl::OkStatus();
  };
  KEEN_RETURN_IF_ERROR(
      reader.ForEachEntry(index, [&](const std::string&, absl::string_view handle) -> absl::Status {
        KEEN_ASSIGN_OR_RETURN(const absl::string_view block, reader.TakeBlock(handle, &end));
        return reader.ForEachEntry(block, add);
      }));
  return table;
}

}  // namespace keen::checkpoint
