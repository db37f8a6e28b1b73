// libjpeg and libpng report an error by calling a function that must not return.
#ifndef KEEN_LIB_FORMATS_CODECS_ERROR_TRAP_H_
#define KEEN_LIB_FORMATS_CODECS_ERROR_TRAP_H_

#include <array>
#include <csetjmp>
#include <cstdio>

#include "lib/support/status.h"

namespace keen::codecs {

// NOLINTBEGIN(cert-err52-cpp, modernize-avoid-setjmp-longjmp): no exception may cross C's frames.
class ErrorTrap {
 public:
  // Runs calls of the library. An error jumps out of `steps`, which therefore must hold nothing
  // that has a destructor. `problem` starts the message.
  template <typename Steps>
  absl::Status Run(const char* problem, const Steps& steps) {
    if (setjmp(target_) != 0) return InvalidArgument(problem, ": ", message_.data());
    steps();
    return absl::OkStatus();
  }

  [[noreturn]] void Raise(const char* message) {
    static_cast<void>(std::snprintf(message_.data(), message_.size(), "%s", message));
    std::longjmp(target_, 1);
  }

 private:
  std::jmp_buf target_;
  std::array<char, 256> message_{};
};
// NOLINTEND(cert-err52-cpp, modernize-avoid-setjmp-longjmp)

}  // namespace keen::codecs

#endif  // KEEN_LIB_FORMATS_CODECS_ERROR_TRAP_H_
