#include "lib/host_ops/utf8.h"

#include <array>

#include "llvm/Support/ConvertUTF.h"

namespace keen::host_ops {
namespace {

constexpr llvm::UTF32 kReplacement = 0xfffd;
constexpr llvm::UTF32 kLastCharacter = 0x10ffff;

}  // namespace

std::optional<int32_t> TakeCharacter(absl::string_view& text) {
  const auto* start = reinterpret_cast<const llvm::UTF8*>(text.data());
  const llvm::UTF8* end = start;
  llvm::UTF32 code = 0;
  llvm::UTF32* target = &code;
  // With room for one, a lenient conversion stops after a character or its replacement.
  llvm::ConvertUTF8toUTF32(&end, start + text.size(), &target, &code + 1, llvm::lenientConversion);
  const size_t length = end - start;
  const bool is_valid = code != kReplacement || text.substr(0, length) == "\xef\xbf\xbd";
  text.remove_prefix(length);
  return is_valid ? std::optional<int32_t>(code) : std::nullopt;
}

bool AppendCharacter(int64_t code, std::string& text) {
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
  char* end = bytes.data();
  if (code < 0 || code > kLastCharacter || !llvm::ConvertCodePointToUTF8(code, end)) return false;
  text.append(bytes.data(), end);
  return true;
}

}  // namespace keen::host_ops
