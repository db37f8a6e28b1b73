// Sorted keys and values in LevelDB's table format: blocks of entries, a block that lists those,
// and a footer that points to it. Each block has a checksum, and one that is read may be compressed
// with Snappy.
#ifndef KEEN_LIB_FORMATS_CHECKPOINT_TABLE_H_
#define KEEN_LIB_FORMATS_CHECKPOINT_TABLE_H_

#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "lib/support/file.h"

namespace keen::checkpoint {

using Table = std::map<std::string, std::string>;

// Of a table that is read whole: of the file, of its blocks when they are uncompressed, and of its
// keys when the parts that they share are written out.
inline constexpr size_t kMaxTableBytes = size_t{256} << 20;
// Of one block of a table that is not.
inline constexpr size_t kMaxBlockBytes = size_t{3} << 30;

class TableWriter {
 public:
  // Keys must rise.
  void Add(const std::string& key, absl::string_view value);
  // The next bytes of the file: the blocks that are finished.
  std::string TakeBytes();
  // The rest of the file.
  std::string Finish();

 private:
  struct Block {
    void Add(const std::string& key, absl::string_view value);

    std::string bytes;
    std::vector<uint32_t> restarts = {0};
    std::string last_key;
    int count = 0;
  };

  // Gives its handle.
  std::string Append(Block block);
  void FinishData();

  Block data_;
  Block index_;
  std::string bytes_;
  uint64_t size_ = 0;  // of the file so far
};

std::string EncodeTable(const Table& table);
// DATA_LOSS if it is damaged.
absl::StatusOr<Table> DecodeTable(absl::string_view file);

// The list of blocks, for a table that is too large to read whole.
class BlockList {
 public:
  static absl::StatusOr<BlockList> Read(const File& file);

  // Reads one block, and shows the key's value. DATA_LOSS if there is none.
  absl::Status Visit(const File& file, const std::string& key,
                     absl::FunctionRef<absl::Status(absl::string_view)> visit) const;

 private:
  Table handles_;  // A block's key is not below any of those that it holds.
};

}  // namespace keen::checkpoint

#endif  // KEEN_LIB_FORMATS_CHECKPOINT_TABLE_H_
