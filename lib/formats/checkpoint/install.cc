// An index and its shards cannot be renamed in one step. But a shard's name has the number of
// shards in it. So the new shards first get names of a number that the old index does not use, and
// an index for those takes over. Then the usual names are free.
#include "lib/formats/checkpoint/install.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "lib/support/file.h"
#include "lib/support/status.h"

namespace keen::checkpoint {
namespace {

namespace fs = std::filesystem;

std::string FolderOf(const std::string& prefix) { return fs::path(prefix).remove_filename() / "."; }

// So that renames reach the disk in their order.
void SyncFolder(const std::string& prefix) {
  const int folder = open(FolderOf(prefix).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

absl::Status Duplicate(const std::string& from, const std::string& to) {
  unlink(to.c_str());
  if (link(from.c_str(), to.c_str()) == 0) return absl::OkStatus();
  std::error_code error;
  fs::copy_file(from, to, error);
  KEEN_RETURN_IF_ERROR(
      absl::ErrnoToStatus(error.value(), absl::StrCat("cannot copy ", from, " to ", to)));
  KEEN_ASSIGN_OR_RETURN(const File copy, File::OpenToRead(to));
  return copy.Sync();
}

absl::Status WriteIndex(const Index& index, const Draft& draft) {
  KEEN_ASSIGN_OR_RETURN(const std::string bytes, index.Encode());
  KEEN_ASSIGN_OR_RETURN(File file, File::Create(draft.path));
  KEEN_RETURN_IF_ERROR(file.Append(bytes));
  return file.Sync();
}

absl::Status Commit(const Draft& index, const std::string& prefix) {
  SyncFolder(prefix);
  KEEN_RETURN_IF_ERROR(Rename(index.path, IndexPath(prefix)));
  SyncFolder(prefix);
  return absl::OkStatus();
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
  KEEN_RETURN_IF_ERROR(Commit(draft, prefix));
  std::move(undo).Cancel();
  return absl::OkStatus();
}

}  // namespace

Draft::Draft(const std::string& prefix) : path(absl::StrCat(prefix, ".tmp.", UniqueSuffix())) {}

Draft::~Draft() { unlink(path.c_str()); }

absl::Status Rename(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, absl::StrCat("cannot move ", from, " to ", to));
}

absl::Status MakeFolderOf(const std::string& prefix) {
  std::error_code error;
  fs::create_directories(FolderOf(prefix), error);
  return absl::ErrnoToStatus(error.value(), FolderOf(prefix));
}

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
  KEEN_RETURN_IF_ERROR(Commit(draft, prefix));
  RemoveShards(prefix, old_count);
  return absl::OkStatus();
}

}  // namespace keen::checkpoint
