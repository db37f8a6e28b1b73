// Names compiled code for `perf`, which reads /tmp/perf-PID.map.
#ifndef KEEN_LIB_COMPILER_JIT_PERF_MAP_H_
#define KEEN_LIB_COMPILER_JIT_PERF_MAP_H_

#include "absl/strings/string_view.h"
#include "lib/compiler/jit/loader.h"

namespace keen::compiler {

// `kernel` was loaded from `object`. Does nothing if the file cannot be written.
void AddToPerfMap(const LoadedKernel& kernel, absl::string_view object, absl::string_view name);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_JIT_PERF_MAP_H_
