// The functions of the CUDA driver that Keen calls.
#ifndef KEEN_LIB_RUNTIME_CUDA_DRIVER_H_
#define KEEN_LIB_RUNTIME_CUDA_DRIVER_H_

#include <cudaTypedefs.h>

#include "absl/status/status.h"
#include "lib/runtime/cuda/shared_library.h"

namespace keen::cuda {

inline constexpr int kOldestDriver = 12000;

// Each with the suffix of its symbol, and the release that gave the symbol its meaning. The macros
// of cuda.h would name symbols that older drivers lack, such as cuEventElapsedTime_v2.
#define KEEN_DRIVER_FUNCTIONS(X)          \
  X(CtxPopCurrent, "_v2", 4000)           \
  X(CtxPushCurrent, "_v2", 4000)          \
  X(DeviceGet, "", 2000)                  \
  X(DeviceGetAttribute, "", 2000)         \
  X(DeviceGetCount, "", 2000)             \
  X(DevicePrimaryCtxRetain, "", 7000)     \
  X(DeviceTotalMem, "_v2", 3020)          \
  X(DriverGetVersion, "", 2020)           \
  X(EventCreate, "", 2000)                \
  X(EventDestroy, "_v2", 4000)            \
  X(EventElapsedTime, "", 2000)           \
  X(EventRecord, "", 2000)                \
  X(EventSynchronize, "", 2000)           \
  X(GetErrorName, "", 6000)               \
  X(GraphAddKernelNode, "_v2", 12000)     \
  X(GraphCreate, "", 10000)               \
  X(GraphDestroy, "", 10000)              \
  X(GraphExecDestroy, "", 10000)          \
  X(GraphInstantiateWithFlags, "", 11040) \
  X(GraphLaunch, "", 10000)               \
  X(LaunchKernel, "", 4000)               \
  X(MemAlloc, "_v2", 3020)                \
  X(MemAllocFromPoolAsync, "", 11020)     \
  X(MemFreeAsync, "", 11020)              \
  X(MemGetInfo, "_v2", 3020)              \
  X(MemHostAlloc, "", 2020)               \
  X(MemPoolCreate, "", 11020)             \
  X(MemPoolGetAttribute, "", 11020)       \
  X(MemPoolSetAttribute, "", 11020)       \
  X(MemPoolTrimTo, "", 11020)             \
  X(MemcpyDtoDAsync, "_v2", 3020)         \
  X(MemcpyDtoHAsync, "_v2", 3020)         \
  X(MemcpyHtoDAsync, "_v2", 3020)         \
  X(MemcpyPeerAsync, "", 4000)            \
  X(ModuleGetFunction, "", 2000)          \
  X(ModuleLoadDataEx, "", 2010)           \
  X(ModuleUnload, "", 2000)               \
  X(PointerGetAttribute, "", 4000)        \
  X(StreamCreate, "", 2000)               \
  X(StreamSynchronize, "", 2000)          \
  X(StreamWaitEvent, "", 3020)

struct Driver {
  Function<PFN_cuInit_v2000> Init{"cuInit"};
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared.
#define KEEN_DECLARE(name, suffix, release)  \
  static_assert((release) <= kOldestDriver); \
  Function<PFN_cu##name##_v##release> name{"cu" #name suffix};
  // NOLINTEND(bugprone-macro-parentheses)
  KEEN_DRIVER_FUNCTIONS(KEEN_DECLARE)
#undef KEEN_DECLARE
};

// May be called through once StartDriver has succeeded.
inline constinit Driver driver;

// NOT_FOUND if there is no driver or no GPU, and FAILED_PRECONDITION if Keen cannot use the driver.
// For one call.
absl::Status StartDriver();

// Whether this is a child of the process that started the driver, where it does not work.
bool HasForked();

}  // namespace keen::cuda

#endif  // KEEN_LIB_RUNTIME_CUDA_DRIVER_H_
