// Whole files, for the command-line tools. Errors do not name the file; the caller does.
#ifndef KEEN_TOOLS_COMMON_FILES_H_
#define KEEN_TOOLS_COMMON_FILES_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "llvm/Support/MemoryBuffer.h"

namespace keen::tools {

using FileContents = std::unique_ptr<llvm::MemoryBuffer>;

// "-" is standard input.
absl::StatusOr<FileContents> ReadFile(const std::string& path);

// As UTF-8 without a byte order mark, which MLIR's parser would refuse.
absl::StatusOr<FileContents> ReadIrFile(const std::string& path);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_COMMON_FILES_H_
