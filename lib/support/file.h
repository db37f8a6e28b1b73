// Files, without a buffer. Errors name the path, and have the code that the system's reason
// implies.
#ifndef KEEN_LIB_SUPPORT_FILE_H_
#define KEEN_LIB_SUPPORT_FILE_H_

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace keen {

class File {
 public:
  // Never blocks: a pipe, a device or a folder is FAILED_PRECONDITION.
  static absl::StatusOr<File> OpenToRead(std::string path);
  // The same, but a pipe or a device is opened, and has a size of 0.
  static absl::StatusOr<File> OpenAnyToRead(std::string path);
  // ALREADY_EXISTS if it does.
  static absl::StatusOr<File> Create(std::string path);
  // Creates it if it is missing. It may be a device, or a pipe that has a reader.
  static absl::StatusOr<File> OpenToAppend(std::string path);

  File(File&& other) noexcept
      : path_(std::move(other.path_)),
        descriptor_(std::exchange(other.descriptor_, -1)),
        size_(other.size_) {}
  File& operator=(File&&) = delete;
  ~File();

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  // When it was opened, and with what has been appended since.
  uint64_t size() const { return size_; }

  // Gives the number of bytes, which is less than `size` only where the file ends. Any thread may
  // read.
  absl::StatusOr<size_t> ReadUpTo(uint64_t offset, size_t size, char* target) const;
  // DATA_LOSS if the file ends too soon.
  absl::Status ReadAt(uint64_t offset, size_t size, char* target) const;
  absl::Status Append(absl::string_view bytes);
  // Returns once the bytes are on the disk.
  absl::Status Sync() const;

 private:
  File(std::string path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  // Never blocks. `mode` receives the kind of file, and its permissions.
  static absl::StatusOr<File> Open(std::string path, int flags, mode_t* mode = nullptr);

  std::string path_;
  int descriptor_;
  uint64_t size_ = 0;
};

// RESOURCE_EXHAUSTED, with nothing read, for a file of over `max_bytes`.
absl::StatusOr<std::string> ReadWholeFile(const std::string& path, size_t max_bytes);

// Differs from that of every other call, in this process or another that is running.
std::string UniqueSuffix();

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_FILE_H_
