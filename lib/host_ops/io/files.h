// Local files, for host functions. Failures are thrown, as by Require, with the system's reason.
#ifndef KEEN_LIB_HOST_OPS_IO_FILES_H_
#define KEEN_LIB_HOST_OPS_IO_FILES_H_

#include <string>

#include "absl/strings/string_view.h"

namespace keen {
class Context;
class HostCall;
}  // namespace keen

namespace keen::host_ops {

// The path that a file name means. Of the URL schemes, only file:// is known. Every name
// comes this way, and is refused if the call's context may not touch files.
std::string LocalPath(const Context& context, absl::string_view name);
std::string LocalPath(const HostCall& call, absl::string_view name);

// Makes those of `path` and its parents that are missing.
void MakeDirectories(const std::string& path);

// As File::OpenToAppend has it.
void AppendToFile(std::string path, absl::string_view bytes);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_IO_FILES_H_
