// Splits PTX into words, strings and punctuation. `ld.global.f32` and `%tid.x` are one word each.
#ifndef KEEN_TOOLS_EMULATED_GPU_PTX_LEXER_H_
#define KEEN_TOOLS_EMULATED_GPU_PTX_LEXER_H_

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

#include "tools/emulated-gpu/error.h"

namespace keen::emu {

class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) { Advance(); }

  // Empty at the end.
  std::string_view token() const { return token_; }
  int line() const { return line_; }

  std::string_view Take() {
    if (token_.empty()) Reject("the text ends early after", previous_);
    Advance();
    return previous_;
  }
  bool Accept(std::string_view token) {
    if (token_ != token) return false;
    Advance();
    return true;
  }
  void Expect(std::string_view token) {
    if (!Accept(token)) Reject("expected '" + std::string(token) + "' before", token_);
  }
  void SkipLine() {
    for (const int line = line_; line_ == line && !token_.empty();) Advance();
  }

  [[noreturn]] void Reject(const std::string& problem, std::string_view subject) const {
    Fail(CUDA_ERROR_INVALID_PTX, "line %d: %s '%s'", previous_line_, problem.c_str(),
         std::string(subject).c_str());
  }

 private:
  static bool IsInWord(unsigned char c) {
    return std::isalnum(c) || c == '_' || c == '$' || c == '%' || c == '.';
  }

  size_t EndOf(std::string_view closer, size_t from) const {
    return std::min(rest_.find(closer, from), rest_.size()) + closer.size();
  }

  std::string_view Cut(size_t length) {
    const std::string_view cut = rest_.substr(0, length);
    rest_.remove_prefix(cut.size());
    return cut;
  }

  void Advance() {
    previous_ = token_;
    previous_line_ = line_;
    for (;;) {
      size_t blank = std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size());
      if (rest_.starts_with("//")) blank = EndOf("\n", 2);
      if (rest_.starts_with("/*")) blank = EndOf("*/", 2);
      if (blank == 0) break;
      for (const char c : Cut(blank)) line_ += c == '\n';
    }
    size_t length = rest_.starts_with('"') ? EndOf("\"", 1) : 0;
    while (length < rest_.size() && rest_[0] != '"') {
      const bool is_scope = length > 0 && rest_.substr(length, 2) == "::";
      if (!is_scope && !IsInWord(rest_[length])) break;
      length += is_scope ? 2 : 1;
    }
    token_ = Cut(std::max<size_t>(length, 1));
  }

  std::string_view rest_, token_, previous_;
  int line_ = 1, previous_line_ = 1;
};

}  // namespace keen::emu

#endif  // KEEN_TOOLS_EMULATED_GPU_PTX_LEXER_H_
