#include "lib/support/draft.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "lib/support/file.h"
#include "lib/support/status.h"

namespace keen {
namespace {

namespace fs = std::filesystem;

std::string FolderOf(const std::string& path) { return fs::path(path).remove_filename() / "."; }

}  // namespace

void SyncFolder(const std::string& path) {
  const int folder = open(FolderOf(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

Draft::Draft(const std::string& target) : path(absl::StrCat(target, ".tmp.", UniqueSuffix())) {}

Draft::~Draft() { unlink(path.c_str()); }

absl::Status Rename(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, absl::StrCat("cannot move ", from, " to ", to));
}

absl::Status MakeFolderOf(const std::string& path) {
  std::error_code error;
  fs::create_directories(FolderOf(path), error);
  return absl::ErrnoToStatus(error.value(), FolderOf(path));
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

absl::Status Commit(const Draft& draft, const std::string& target) {
  SyncFolder(target);
  KEEN_RETURN_IF_ERROR(Rename(draft.path, target));
  SyncFolder(target);
  return absl::OkStatus();
}

absl::Status ReplaceFile(const std::string& path, FileWriter write) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    KEEN_ASSIGN_OR_RETURN(File file, File::OpenToAppend(path));
    return write(file);
  }
  const std::string target = fs::exists(old) ? fs::canonical(path, error).string() : path;
  if (target.empty()) return absl::ErrnoToStatus(error.value(), path);
  const Draft draft(target);
  KEEN_ASSIGN_OR_RETURN(File file, File::Create(draft.path));
  if (fs::exists(old)) fs::permissions(draft.path, old.permissions(), error);
  KEEN_RETURN_IF_ERROR(write(file));
  KEEN_RETURN_IF_ERROR(file.Sync());
  return Commit(draft, target);
}

}  // namespace keen
