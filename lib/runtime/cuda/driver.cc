#include "lib/runtime/cuda/driver.h"

#include <pthread.h>

#include "lib/support/status.h"

namespace keen::cuda {
namespace {

// Written only while a new child has one thread.
constinit bool has_forked = false;

}  // namespace

absl::Status StartDriver() {
  constexpr char kFile[] = "libcuda.so.1";
  if (!LoadFunctions(kFile, driver.Init, driver.DriverGetVersion))
    return Error(absl::StatusCode::kNotFound, "the NVIDIA driver, ", kFile, ", cannot be loaded");
  int version = 0;
  driver.DriverGetVersion.call(&version);
  const CUresult result = driver.Init.call(0);
  if (result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY)
    return absl::NotFoundError("the NVIDIA driver finds no GPU");
#define KEEN_MEMBER(name, suffix, release) , driver.name
  if (version < kOldestDriver || !LoadFunctions(kFile KEEN_DRIVER_FUNCTIONS(KEEN_MEMBER))) {
    return Error(absl::StatusCode::kFailedPrecondition, "the NVIDIA driver is for CUDA ",
                 version / 1000, ".", version % 1000 / 10, "; expected ", kOldestDriver / 1000,
                 ".0 or later");
  }
#undef KEEN_MEMBER
  if (result != CUDA_SUCCESS) {
    const char* name = nullptr;
    driver.GetErrorName.call(result, &name);
    return Error(absl::StatusCode::kFailedPrecondition, "the NVIDIA driver does not start: ",
                 name != nullptr ? name : absl::StrCat(result));
  }
  if (pthread_atfork(nullptr, nullptr, [] { has_forked = true; }) == 0) return absl::OkStatus();
  return absl::ResourceExhaustedError("cannot register a handler for fork");
}

bool HasForked() { return has_forked; }

}  // namespace keen::cuda
