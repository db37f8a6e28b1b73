// Sorted keys and values in LevelDB's table format, uncompressed: blocks of entries, a block that
// lists those, and a footer that points to it. Each block has a checksum.
#ifndef KEEN_LIB_FORMATS_CHECKPOINT_TABLE_H_
#define KEEN_LIB_FORMATS_CHECKPOINT_TABLE_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"

namespace keen::checkpoint {

using Table = std::map<std::string, std::string>;

// Of the file, and of its keys when the parts that they share are written out.
inline constexpr size_t kMaxTableBytes = size_t{256} << 20;

std::string EncodeTable(const Table& table);
// DATA_LOSS if it is damaged.
absl::StatusOr<Table> DecodeTable(absl::string_view file);

}  // namespace keen::checkpoint

#endif  // KEEN_LIB_FORMATS_CHECKPOINT_TABLE_H_
