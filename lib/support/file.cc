#include "lib/support/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>

#include "lib/support/status.h"

namespace keen {
namespace {

// `write`, without the signal that ends a process if a pipe's reader has left, or if a file passes
// the limit on its size.
ssize_t WriteWithoutSignals(int descriptor, absl::string_view bytes) {
  sigset_t fatal;
  sigset_t saved;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &fatal, &saved);
  const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
  const int error = errno;
  // A reader that leaves half way through also raises it, though the write reports no error.
  if (count != std::ssize(bytes)) {
    const timespec at_once{};
    TEMP_FAILURE_RETRY(sigtimedwait(&fatal, nullptr, &at_once));
  }
  pthread_sigmask(SIG_SETMASK, &saved, nullptr);
  errno = error;
  return count;
}

}  // namespace

absl::StatusOr<File> File::Open(std::string path, int flags, mode_t* mode) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, DEFFILEMODE);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, path);
  File file(std::move(path), descriptor);
  // Only opening a pipe must not wait for its other end. Writes do.
  fcntl(descriptor, F_SETFL, flags);
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return absl::ErrnoToStatus(errno, file.path_);
  if (S_ISREG(status.st_mode)) file.size_ = status.st_size;
  if (mode != nullptr) *mode = status.st_mode;
  return file;
}

absl::StatusOr<File> File::OpenToRead(std::string path) {
  mode_t mode = 0;
  KEEN_ASSIGN_OR_RETURN(File file, Open(std::move(path), O_RDONLY, &mode));
  if (S_ISREG(mode)) return file;
  return Error(absl::StatusCode::kFailedPrecondition, file.path_, " is not a regular file");
}

absl::StatusOr<File> File::OpenAnyToRead(std::string path) {
  mode_t mode = 0;
  KEEN_ASSIGN_OR_RETURN(File file, Open(std::move(path), O_RDONLY, &mode));
  if (S_ISDIR(mode)) return absl::ErrnoToStatus(EISDIR, file.path_);
  return file;
}

absl::StatusOr<File> File::Create(std::string path) {
  return Open(std::move(path), O_WRONLY | O_CREAT | O_EXCL);
}

absl::StatusOr<File> File::OpenToAppend(std::string path) {
  return Open(std::move(path), O_WRONLY | O_CREAT | O_APPEND);
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<size_t> File::ReadUpTo(uint64_t offset, size_t size, char* target) const {
  size_t done = 0;
  while (done < size) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(descriptor_, target + done, size - done, static_cast<off_t>(offset + done)));
    if (count < 0) return absl::ErrnoToStatus(errno, path_);
    if (count == 0) break;
    done += count;
  }
  return done;
}

absl::Status File::ReadAt(uint64_t offset, size_t size, char* target) const {
  KEEN_ASSIGN_OR_RETURN(const size_t count, ReadUpTo(offset, size, target));
  if (count == size) return absl::OkStatus();
  return Error(absl::StatusCode::kDataLoss, path_, " ends before byte ", offset + size);
}

absl::Status File::Append(absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = WriteWithoutSignals(descriptor_, bytes);
    if (count < 0) return absl::ErrnoToStatus(errno, path_);
    bytes.remove_prefix(count);
    size_ += count;
  }
  return absl::OkStatus();
}

absl::Status File::Sync() const {
  // Some file systems have nothing to sync.
  return fsync(descriptor_) == 0 || errno == EINVAL ? absl::OkStatus()
                                                    : absl::ErrnoToStatus(errno, path_);
}

absl::StatusOr<std::string> ReadWholeFile(const std::string& path, size_t max_bytes) {
  KEEN_ASSIGN_OR_RETURN(const File file, File::OpenToRead(path));
  if (file.size() > max_bytes) {
    return Error(absl::StatusCode::kResourceExhausted, path, " has ", file.size(),
                 " bytes; the limit is ", max_bytes);
  }
  std::string contents(file.size(), '\0');
  KEEN_RETURN_IF_ERROR(file.ReadAt(0, contents.size(), contents.data()));
  return contents;
}

std::string UniqueSuffix() {
  // The clock sets it apart from an earlier process of the same number.
  static std::atomic<int64_t> next = std::chrono::system_clock::now().time_since_epoch().count();
  return absl::StrCat(getpid(), ".", next++);
}

}  // namespace keen
