#include "lib/graph/export/model_folder.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "lib/support/draft.h"
#include "lib/support/status.h"

namespace keen::saved_model {
namespace {

namespace fs = std::filesystem;

// `name` is relative to the model's folder. The files in assets/ may be someone's only copy.
bool BelongsToModel(const std::string& name) {
  for (const char* part :
       {"saved_model.pb", "saved_model.pbtxt", "fingerprint.pb", "variables", "assets"}) {
    if (name == part) return true;
  }
  return name == "variables/variables.index" || name.starts_with("variables/variables.data-");
}

absl::Status CheckReplaceable(const fs::path& folder) {
  const auto refuse = [&](const auto&... reason) {
    return Error(absl::StatusCode::kFailedPrecondition, "will not replace ", folder.string(),
                 ", which ", reason...);
  };
  std::error_code error;
  if (!fs::exists(folder, error)) return absl::ErrnoToStatus(error.value(), folder.string());
  if (!fs::is_directory(folder, error)) return refuse("is not a folder");
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    const std::string name = entry->path().lexically_relative(folder);
    if (!BelongsToModel(name)) return refuse("holds ", name, "; expected only an earlier export");
  }
  KEEN_RETURN_IF_ERROR(absl::ErrnoToStatus(error.value(), folder.string()));
  const bool is_model = fs::is_regular_file(folder / "saved_model.pb", error) ||
                        fs::is_regular_file(folder / "saved_model.pbtxt", error);
  return is_model || fs::is_empty(folder, error) ? absl::OkStatus()
                                                 : refuse("has no saved_model.pb");
}

// Leaves what `folder` had, if anything, at `draft`.
absl::Status Swap(const std::string& draft, const std::string& folder) {
  if (renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, folder.c_str(), RENAME_EXCHANGE) == 0)
    return absl::OkStatus();
  std::error_code error;
  if (!fs::exists(folder, error)) return Rename(draft, folder);
  // Some file systems, such as NFS, cannot exchange two names.
  const std::string old = draft + ".old";
  KEEN_RETURN_IF_ERROR(Rename(folder, old));
  const absl::Status status = Rename(draft, folder);
  Rename(old, status.ok() ? draft : folder).IgnoreError();
  return status;
}

}  // namespace

absl::Status ReplaceFolder(const std::string& folder,
                           absl::FunctionRef<absl::Status(const std::string&)> fill) {
  if (folder.empty()) return InvalidArgument("the name of the folder is empty");
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(folder, error), error);
  KEEN_RETURN_IF_ERROR(absl::ErrnoToStatus(error.value(), folder));
  if (!target.has_filename()) target = target.parent_path();
  KEEN_RETURN_IF_ERROR(CheckReplaceable(target));

  const std::string draft = Draft(target).path;
  KEEN_RETURN_IF_ERROR(MakeFolderOf(draft + "/"));
  const absl::Cleanup remove = [&] { fs::remove_all(draft, error); };
  KEEN_RETURN_IF_ERROR(fill(draft));
  SyncFolder(draft + "/");
  // Writing may have taken long.
  KEEN_RETURN_IF_ERROR(CheckReplaceable(target));
  KEEN_RETURN_IF_ERROR(Swap(draft, target));
  SyncFolder(target);
  return absl::OkStatus();
}

}  // namespace keen::saved_model
