// Telling what a file is when it is not what was expected.
#ifndef KEEN_LIB_FORMATS_TENSOR_FILES_FOREIGN_FILE_H_
#define KEEN_LIB_FORMATS_TENSOR_FILES_FOREIGN_FILE_H_

#include <string>

#include "absl/status/statusor.h"
#include "lib/support/file.h"

namespace keen::tensor_files {

inline constexpr absl::string_view kNpyMagic = "\x93NUMPY";

// How much of a file these functions look at.
inline constexpr size_t kStartBytes = 64;
absl::StatusOr<std::string> StartOf(const File& file);

bool IsZip(absl::string_view start);

// An error that says what a file with this start is, or OK if it is nothing well known.
absl::Status RefuseForeignFile(absl::string_view start);

}  // namespace keen::tensor_files

#endif  // KEEN_LIB_FORMATS_TENSOR_FILES_FOREIGN_FILE_H_
