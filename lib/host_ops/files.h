// Local files, for host functions. Failures are thrown, as by Require, with the system's reason.
#ifndef KEEN_LIB_HOST_OPS_FILES_H_
#define KEEN_LIB_HOST_OPS_FILES_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace keen {
class HostCall;
}

namespace keen::host_ops {

// The path that a file name means. Of the URL schemes, only file:// is known. Every name
// comes this way, and is refused if the call's context may not touch files.
std::string LocalPath(const HostCall& call, absl::string_view name);

// Makes those of `path` and its parents that are missing.
void MakeDirectories(const std::string& path);

enum OpenMode : uint8_t { kAppend, kCreateNew };

// Has no buffer, so what is written is in the file.
class OutputFile {
 public:
  OutputFile(std::string path, OpenMode mode);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void Write(absl::string_view bytes) const;

 private:
  std::string path_;
  int descriptor_;
};

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_FILES_H_
