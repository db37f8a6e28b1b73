// Reading and writing UTF-8.
#ifndef KEEN_LIB_BASE_UTF8_H_
#define KEEN_LIB_BASE_UTF8_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace keen {

// Whether it is a byte of a character other than its first.
constexpr bool IsContinuationByte(char byte) { return (byte & 0xc0) == 0x80; }

// Takes one character off a text that is not empty. Of an ill-formed one, it takes as much as could
// have begun a character, and gives nothing.
std::optional<int32_t> TakeCharacter(absl::string_view& text);

// False, with nothing appended, for a surrogate or a number beyond Unicode.
bool AppendCharacter(int64_t code, std::string& text);

}  // namespace keen

#endif  // KEEN_LIB_BASE_UTF8_H_
