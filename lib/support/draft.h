// Replacing a file so that, wherever the process or the machine stops, its name has either the old
// contents or the new ones, whole.
#ifndef KEEN_LIB_SUPPORT_DRAFT_H_
#define KEEN_LIB_SUPPORT_DRAFT_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "lib/support/file.h"

namespace keen {

// An unused name beside `target`. Whatever has it in the end is removed.
class Draft {
 public:
  explicit Draft(const std::string& target);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  const std::string path;
};

absl::Status Rename(const std::string& from, const std::string& to);
absl::Status MakeFolderOf(const std::string& path);
// Of the folder that holds `path`, so that renames reach the disk in their order.
void SyncFolder(const std::string& path);
// Makes a hard link, or a copy where the file system has none.
absl::Status Duplicate(const std::string& from, const std::string& to);

// Renames a finished draft. The folder's earlier changes reach the disk before that does.
absl::Status Commit(const Draft& draft, const std::string& target);

using FileWriter = absl::FunctionRef<absl::Status(File&)>;

// Has `write` fill a draft, and commits it. As with a plain write, a symbolic link is followed, a
// file keeps its permissions, and a device or a pipe just gets the bytes.
absl::Status ReplaceFile(const std::string& path, FileWriter write);

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_DRAFT_H_
