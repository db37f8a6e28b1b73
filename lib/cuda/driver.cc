#include "lib/cuda/driver.h"

#include <pthread.h>

namespace keen::cuda {
namespace {

// Written only while a new child has one thread.
constinit bool has_forked = false;

}  // namespace

bool StartDriver() {
#define KEEN_MEMBER(name, suffix, release) , driver.name
  if (!LoadFunctions("libcuda.so.1", driver.Init KEEN_DRIVER_FUNCTIONS(KEEN_MEMBER))) return false;
#undef KEEN_MEMBER
  int version = 0;
  return driver.DriverGetVersion.call(&version) == CUDA_SUCCESS && version >= kOldestDriver &&
         driver.Init.call(0) == CUDA_SUCCESS &&
         pthread_atfork(nullptr, nullptr, [] { has_forked = true; }) == 0;
}

bool HasForked() { return has_forked; }

}  // namespace keen::cuda
