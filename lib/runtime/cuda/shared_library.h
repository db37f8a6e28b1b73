// Calls into NVIDIA's libraries, which are loaded at run time and never linked or unloaded.
#ifndef KEEN_LIB_RUNTIME_CUDA_SHARED_LIBRARY_H_
#define KEEN_LIB_RUNTIME_CUDA_SHARED_LIBRARY_H_

#include <dlfcn.h>

namespace keen::cuda {

template <typename Pointer>
struct Function {
  const char* symbol;
  Pointer call = nullptr;
};

// False unless the library loads and has all the functions.
template <typename... Pointers>
bool LoadFunctions(const char* file, Function<Pointers>&... functions) {
  void* library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  return library != nullptr &&
         (... && (functions.call = reinterpret_cast<Pointers>(dlsym(library, functions.symbol))));
}

}  // namespace keen::cuda

#endif  // KEEN_LIB_RUNTIME_CUDA_SHARED_LIBRARY_H_
