#include "lib/base/utf8.h"

#include <array>

namespace keen {

// Not by LLVM's lenient conversion, which writes past its target at a character that is cut short.
std::optional<int32_t> TakeCharacter(absl::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return std::nullopt;
  const int followers = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
  // The range of the second byte rules out overlong forms, surrogates and what is beyond Unicode.
  int lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  int highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  int32_t code = lead & (0x3f >> followers);
  for (int i = 0; i < followers; ++i, lowest = 0x80, highest = 0xbf) {
    const int byte = text.empty() ? 0 : static_cast<uint8_t>(text.front());
    if (byte < lowest || byte > highest) return std::nullopt;
    code = (code << 6) | (byte & 0x3f);
    text.remove_prefix(1);
  }
  return code;
}

bool AppendCharacter(int64_t code, std::string& text) {
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < 0 || code > 0x10ffff || is_surrogate) return false;
  constexpr std::array kLeads = {0x00, 0xc0, 0xe0, 0xf0};
  const int followers = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(kLeads[followers] | (code >> (6 * followers)));
  for (int i = followers; i-- > 0;) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
  return true;
}

}  // namespace keen
