#include "lib/host_ops/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "lib/base/file.h"
#include "lib/base/system_limits.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/string_call.h"
#include "lib/runtime/context.h"

namespace keen::host_ops {
namespace {

namespace fs = std::filesystem;

// Passes on the result of a system call, unless it failed.
template <typename T>
T Succeeded(T result, const std::string& path) {
  if (result < 0) RequireOk(absl::ErrnoToStatus(errno, path));
  return result;
}

// Reads as many bytes as the file has when it is opened, so a device or a pipe never blocks.
void ReadFile(HostCall& call) {
  const std::string path = LocalPath(call, StringInput(call, 0));
  const int file = Succeeded(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path);
  const absl::Cleanup closer = [file] { close(file); };
  struct stat status{};
  Succeeded(fstat(file, &status), path);
  if (S_ISDIR(status.st_mode)) RequireOk(absl::ErrnoToStatus(EISDIR, path));
  const size_t size = status.st_size;
  if (size > MachineMemoryBytes() / 2) {
    ops::Fail(absl::StatusCode::kResourceExhausted, path, " has ", size,
              " bytes, which is over half of the memory");
  }
  std::string contents(size, '\0');
  size_t done = 0;
  while (done < size) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file, &contents[done], size - done));
    if (Succeeded(count, path) == 0) break;
    done += count;
  }
  contents.resize(done);
  ReturnString(call, std::move(contents));
}

// A reader sees the old file or the new one, whole. Links are followed, and permissions kept.
void WriteFile(HostCall& call) {
  std::string path = LocalPath(call, StringInput(call, 0));
  const HostTensor contents = Input(call, 1, 0, 0);
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  // A device cannot be replaced, and a directory fails here.
  if (exists && !S_ISREG(old.st_mode))
    return OutputFile(path, kAppend).Write(StringAt(contents, 0));
  if (exists) Succeeded(access(path.c_str(), W_OK), path);
  std::error_code error;
  if (const fs::path target = fs::canonical(path, error); !error) path = target;

  const fs::path directory = fs::path(path).parent_path();
  if (!directory.empty()) MakeDirectories(directory);
  const std::string draft = directory / absl::StrCat(".keen.", UniqueSuffix());
  const OutputFile file(draft, kCreateNew);
  absl::Cleanup remover = [&] { unlink(draft.c_str()); };
  if (exists) Succeeded(chmod(draft.c_str(), old.st_mode & ACCESSPERMS), draft);
  file.Write(StringAt(contents, 0));
  Succeeded(rename(draft.c_str(), path.c_str()), path);
  std::move(remover).Cancel();
}

}  // namespace

std::string LocalPath(const HostCall& call, absl::string_view name) {
  if (!call.context().allows_files()) {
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

OutputFile::OutputFile(std::string path, OpenMode mode) : path_(std::move(path)) {
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (mode == kAppend ? O_APPEND : O_EXCL);
  // Opening a pipe that nobody reads then fails, where it would hang. Writes do wait.
  descriptor_ = Succeeded(open(path_.c_str(), flags | O_NONBLOCK, DEFFILEMODE), path_);
  fcntl(descriptor_, F_SETFL, flags);
}

OutputFile::~OutputFile() { close(descriptor_); }

void OutputFile::Write(absl::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    bytes.remove_prefix(Succeeded(count, path_));
  }
}

}  // namespace keen::host_ops

namespace keen {

void DefineFileOps(OpRegistry& registry) {
  using namespace host_ops;
  const auto define = [&](absl::string_view name) {
    return registry.Define(name).Input("filename: string").NoGradient();
  };
  define("ReadFile").Output("contents: string").RunOnHost(Checked(ReadFile));
  define("WriteFile").Input("contents: string").Stateful().RunOnHost(Checked(WriteFile));
}

}  // namespace keen
