// Takes tokens from the front of a text, skipping the white space before each.
#ifndef KEEN_LIB_SUPPORT_SCANNER_H_
#define KEEN_LIB_SUPPORT_SCANNER_H_

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace keen {

class Scanner {
 public:
  explicit Scanner(absl::string_view text) : rest_(text) {}

  absl::string_view Rest() { return rest_ = absl::StripLeadingAsciiWhitespace(rest_); }

  bool Take(absl::string_view token) {
    Rest();
    return absl::ConsumePrefix(&rest_, token);
  }

  // Everything before the first of `delimiters`, or before the end.
  absl::string_view TakeUntil(absl::string_view delimiters) {
    const absl::string_view token = Rest().substr(0, Rest().find_first_of(delimiters));
    rest_.remove_prefix(token.size());
    return token;
  }

 private:
  absl::string_view rest_;
};

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_SCANNER_H_
