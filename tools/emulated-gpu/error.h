// Errors travel as exceptions up to the exported function, which returns their code.
#ifndef KEEN_TOOLS_EMULATED_GPU_ERROR_H_
#define KEEN_TOOLS_EMULATED_GPU_ERROR_H_

#include <cuda.h>

#include <string>

namespace keen::emu {

struct [[gnu::visibility("default")]] Error {
  CUresult code;
  std::string message;
};

[[noreturn, gnu::format(printf, 2, 3), gnu::visibility("default")]] void Fail(CUresult code,
                                                                              const char* format,
                                                                              ...);

}  // namespace keen::emu

#endif  // KEEN_TOOLS_EMULATED_GPU_ERROR_H_
