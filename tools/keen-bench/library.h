// Calls the C API of a library that is chosen at run time.
#ifndef KEEN_TOOLS_KEEN_BENCH_LIBRARY_H_
#define KEEN_TOOLS_KEEN_BENCH_LIBRARY_H_

#include <dlfcn.h>

#include <cstdlib>
#include <iostream>
#include <string>

#include "tensorflow/c/eager/c_api.h"

// Calls a function of the loaded library, looking it up once per call site.
#define CALL(name, ...)                                                                       \
  [] {                                                                                        \
    static auto function = reinterpret_cast<decltype(&(name))>(::keen::bench::Symbol(#name)); \
    return function;                                                                          \
  }()(__VA_ARGS__)

namespace keen::bench {

inline void* library = nullptr;
inline TF_Status* status = nullptr;

[[noreturn]] inline void Die(const std::string& message) {
  std::cerr << message << "\n";
  std::exit(1);
}

inline void* Symbol(const char* name) {
  void* symbol = dlsym(library, name);
  if (!symbol) Die(std::string("missing symbol ") + name);
  return symbol;
}

inline void LoadLibrary(const char* path) {
  library = dlopen(path, RTLD_NOW);
  if (!library) Die(dlerror());
  status = CALL(TF_NewStatus);
}

inline void CheckStatus() {
  if (CALL(TF_GetCode, status) != TF_OK) Die(CALL(TF_Message, status));
}

}  // namespace keen::bench

#endif  // KEEN_TOOLS_KEEN_BENCH_LIBRARY_H_
