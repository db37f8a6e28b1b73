#include "lib/host_ops/io/files.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/string_call.h"
#include "lib/runtime/context/context.h"
#include "lib/support/file.h"
#include "lib/support/system_limits.h"

namespace keen::host_ops {
namespace {

namespace fs = std::filesystem;

// For the result of a system call.
void RequireSuccess(int result, const std::string& path) {
  if (result < 0) RequireOk(absl::ErrnoToStatus(errno, path));
}

// Reads as many bytes as the file has when it is opened, so a device or a pipe never blocks.
void ReadFile(HostCall& call) {
  const File file = Unwrap(File::OpenAnyToRead(LocalPath(call, StringInput(call, 0))));
  if (file.size() > MachineMemoryBytes() / 2) {
    ops::Fail(absl::StatusCode::kResourceExhausted, file.path(), " has ", file.size(),
              " bytes, which is over half of the memory");
  }
  std::string contents(file.size(), '\0');
  contents.resize(Unwrap(file.ReadUpTo(0, contents.size(), contents.data())));
  ReturnString(call, std::move(contents));
}

// The last need not exist.
fs::path EndOfLinks(fs::path path) {
  constexpr int kMaxLinks = 40;  // as Linux has it
  for (int i = 0; i < kMaxLinks; ++i) {
    std::error_code is_no_link;
    const fs::path target = fs::read_symlink(path, is_no_link);
    if (is_no_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

// A reader sees the old file or the new one, whole. Links are followed, and permissions kept.
void WriteFile(HostCall& call) {
  std::string path = LocalPath(call, StringInput(call, 0));
  const HostTensor contents = Input(call, 1, 0, 0);
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno == ELOOP) RequireSuccess(-1, path);
  // A device cannot be replaced, and a directory fails here.
  if (exists && !S_ISREG(old.st_mode)) return AppendToFile(path, StringAt(contents, 0));
  if (exists) RequireSuccess(access(path.c_str(), W_OK), path);
  path = EndOfLinks(path);

  const fs::path directory = fs::path(path).parent_path();
  if (!directory.empty()) MakeDirectories(directory);
  const std::string draft = directory / absl::StrCat(".keen.", UniqueSuffix());
  File file = Unwrap(File::Create(draft));
  absl::Cleanup remover = [&] { unlink(draft.c_str()); };
  if (exists) RequireSuccess(chmod(draft.c_str(), old.st_mode & ACCESSPERMS), draft);
  RequireOk(file.Append(StringAt(contents, 0)));
  RequireSuccess(rename(draft.c_str(), path.c_str()), path);
  std::move(remover).Cancel();
}

// Unlike a shell's, the wildcards match a leading dot. A folder that cannot be read is empty.
std::vector<std::string> PathsMatching(const std::string& pattern) {
  if (pattern.empty()) return {};
  std::vector<std::string> paths = {pattern.starts_with('/') ? "/" : ""};
  for (const absl::string_view piece : absl::StrSplit(pattern, '/', absl::SkipEmpty())) {
    const std::string part(piece);
    std::error_code error;
    for (const fs::path folder : std::exchange(paths, {})) {
      if (part.find_first_of("*?[\\") == std::string::npos) {
        if (fs::exists(folder / part, error)) paths.push_back(folder / part);
        continue;
      }
      for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
           entry != fs::directory_iterator(); entry.increment(error)) {
        const fs::path name = entry->path().filename();
        if (fnmatch(part.c_str(), name.c_str(), 0) == 0) paths.push_back(folder / name);
      }
    }
  }
  return paths;
}

void MatchingFiles(HostCall& call) {
  const HostTensor patterns = Input(call, 0, 0, 1);
  std::vector<std::string> names;
  for (int64_t i = 0; i < patterns.type.element_count(); ++i) {
    for (std::string& path : PathsMatching(LocalPath(call, StringAt(patterns, i))))
      names.push_back(std::move(path));
  }
  std::ranges::sort(names);
  ReturnStrings(call, {std::ssize(names)}, [&](int64_t i) { return std::move(names[i]); });
}

}  // namespace

std::string LocalPath(const HostCall& call, absl::string_view name) {
  return LocalPath(call.context(), name);
}

std::string LocalPath(const Context& context, absl::string_view name) {
  if (!context.allows_files()) {
    ops::Fail(absl::StatusCode::kPermissionDenied,
              "this task lets no client touch its files; KEEN_WORKER_FILES=1 allows that");
  }
  Require(name.find('\0') == absl::string_view::npos, "the file name has a null character");
  if (absl::ConsumePrefix(&name, "file://")) return std::string(name);
  const absl::string_view scheme = name.substr(0, name.find("://"));
  if (!scheme.empty() && scheme != name && std::ranges::all_of(scheme, absl::ascii_isalnum)) {
    ops::Fail(absl::StatusCode::kUnimplemented, name, " is not a local file");
  }
  return std::string(name);
}

void MakeDirectories(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  RequireOk(absl::ErrnoToStatus(error.value(), path));
}

void AppendToFile(std::string path, absl::string_view bytes) {
  RequireOk(Unwrap(File::OpenToAppend(std::move(path))).Append(bytes));
}

}  // namespace keen::host_ops

namespace keen {

void DefineFileOps(OpRegistry& registry) {
  using namespace host_ops;
  const auto define = [&](absl::string_view name) {
    return registry.Define(name).Input("filename: string").NoGradient();
  };
  define("ReadFile").Output("contents: string []").RunOnHost(Checked(ReadFile));
  define("WriteFile").Input("contents: string").Stateful().RunOnHost(Checked(WriteFile));
  registry.Define("MatchingFiles")
      .Input("pattern: string")
      .Output("filenames: string [?]")
      .NoGradient()
      .RunOnHost(Checked(MatchingFiles));
}

}  // namespace keen
