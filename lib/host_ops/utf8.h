// Reading and writing UTF-8.
#ifndef KEEN_LIB_HOST_OPS_UTF8_H_
#define KEEN_LIB_HOST_OPS_UTF8_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace keen::host_ops {

// Takes one character off a text that is not empty. Of an ill-formed one, it takes as much as could
// have begun a character, and gives nothing.
std::optional<int32_t> TakeCharacter(absl::string_view& text);

// False, with nothing appended, for a surrogate or a number beyond Unicode.
bool AppendCharacter(int64_t code, std::string& text);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_UTF8_H_
