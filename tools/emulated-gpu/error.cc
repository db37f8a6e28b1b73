#include "tools/emulated-gpu/error.h"

#include <cstdarg>
#include <cstdio>

namespace keen::emu {

void Fail(CUresult code, const char* format, ...) {
  char message[512];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  throw Error{code, message};
}

}  // namespace keen::emu
