#include "lib/base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>

#include "lib/base/status.h"

namespace keen {

absl::StatusOr<File> File::OpenToRead(std::string path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, path);
  File file(std::move(path), descriptor);
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
    return Error(absl::StatusCode::kFailedPrecondition, file.path_, " is not a regular file");
  file.size_ = status.st_size;
  return file;
}

absl::StatusOr<File> File::Create(std::string path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, path);
  return File(std::move(path), descriptor);
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status File::ReadAt(uint64_t offset, size_t size, char* target) const {
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(descriptor_, target + done, size - done, static_cast<off_t>(offset + done)));
    if (count < 0) return absl::ErrnoToStatus(errno, path_);
    if (count == 0)
      return Error(absl::StatusCode::kDataLoss, path_, " ends before byte ", offset + size);
    done += count;
  }
  return absl::OkStatus();
}

absl::Status File::Append(absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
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
