// What the emulated libcuda.so.1 exports for tests, beside the driver API. Link the target
// keen_emulated_driver, or find these with dlsym.
#ifndef KEEN_TOOLS_EMULATED_GPU_TESTING_H_
#define KEEN_TOOLS_EMULATED_GPU_TESTING_H_

#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

// Makes the nth call of `function` from now on return `code` and do nothing; 1 is the next call.
// It may be the driver's, cuBLAS's or NCCL's, with or without a suffix such as _v2.
void KeenEmuFailCall(const char* function, int64_t nth, int code);
// Forgets the failures that have not happened yet.
void KeenEmuClearFailures();

// Calls of `function` since the process began, whatever they returned.
int64_t KeenEmuCallCount(const char* function);
// Kernels that have run to their end on a device, those of graphs included.
int64_t KeenEmuKernelCount(int device);

// How many exist now of "allocations", "allocated_bytes", "host_allocations", "pools", "streams",
// "events", "modules", "graphs" or "graph_execs"; or of "queued" work. -1 for any other word.
int64_t KeenEmuLiveCount(const char* kind);

// The explanation of the latest error of any thread. Valid until this thread asks again.
const char* KeenEmuLastError();

}  // extern "C"
#pragma GCC visibility pop

#endif  // KEEN_TOOLS_EMULATED_GPU_TESTING_H_
