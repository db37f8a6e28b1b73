// An index and its shards cannot be renamed in one step. But a shard's name has the number of
// shards in it. So the new shards first get names of a number that the old index does not use, and
// an index for those takes over. Then the usual names are free.
#include "lib/formats/checkpoint/install.h"

#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "lib/support/file.h"
#include "lib/support/status.h"

namespace keen::checkpoint {
namespace {

absl::Status WriteIndex(const Index& index, const Draft& draft) {
  KEEN_ASSIGN_OR_RETURN(const std::string bytes, index.Encode());
  KEEN_ASSIGN_OR_RETURN(File file, File::Create(draft.path));
  KEEN_RETURN_IF_ERROR(file.Append(bytes));
  return file.Sync();
}

void RemoveShards(const std::string& prefix, int count) {
  for (int shard = 0; shard < count; ++shard) unlink(ShardPath(prefix, shard, count).c_str());
}

// Readers open only the shards that entries name, so the index may claim one more than there is.
absl::Status CommitWithSpareShard(const std::string& prefix, Index& index,
                                  const std::vector<std::string>& shards) {
  const int count = ++index.shard_count;
  absl::Cleanup undo = [&] { RemoveShards(prefix, count); };
  const Draft draft(prefix);
  KEEN_RETURN_IF_ERROR(WriteIndex(index, draft));
  for (int i = 0; i < shards.size(); ++i)
    KEEN_RETURN_IF_ERROR(Duplicate(shards[i], ShardPath(prefix, i, count)));
  KEEN_RETURN_IF_ERROR(Commit(draft, IndexPath(prefix)));
  std::move(undo).Cancel();
  return absl::OkStatus();
}

}  // namespace

absl::Status Install(const std::string& prefix, Index index,
                     const std::vector<std::string>& shards) {
  if (shards.size() >= kMaxShards)
    return InvalidArgument("a checkpoint has ", shards.size(), " shards; expected fewer than ",
                           kMaxShards);
  const int count = index.shard_count = static_cast<int>(shards.size());
  // All that needs room on the disk comes before the first rename.
  const Draft draft(prefix);
  KEEN_RETURN_IF_ERROR(WriteIndex(index, draft));
  int old_count = Index::Read(prefix).value_or(Index{0}).shard_count;
  if (old_count == count) {
    KEEN_RETURN_IF_ERROR(CommitWithSpareShard(prefix, index, shards));
    old_count = index.shard_count;
  }
  for (int i = 0; i < count; ++i)
    KEEN_RETURN_IF_ERROR(Rename(shards[i], ShardPath(prefix, i, count)));
  KEEN_RETURN_IF_ERROR(Commit(draft, IndexPath(prefix)));
  RemoveShards(prefix, old_count);
  return absl::OkStatus();
}

}  // namespace keen::checkpoint
