// Counters of what the runtime has done, for tests and for finding out why a program is slow.
#ifndef KEEN_STATISTICS_H_
#define KEEN_STATISTICS_H_

#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

// Counters cover the whole process. All but those of live bytes only grow.
typedef enum KEEN_Counter {
  KEEN_COUNTER_OPS = 0,                  // ops that TFE_Execute accepted
  KEEN_COUNTER_FLUSHES = 1,              // times that pending ops were run
  KEEN_COUNTER_COMPILATIONS = 2,         // kernels that LLVM compiled
  KEEN_COUNTER_PLAN_CACHE_HITS = 3,      // flushes of a trace that was seen before
  KEEN_COUNTER_KERNEL_CACHE_HITS = 4,    // kernels that a new plan found in memory
  KEEN_COUNTER_DISK_CACHE_HITS = 5,      // kernels that a new plan found on disk
  KEEN_COUNTER_LAUNCHES = 6,             // runs of a fused kernel
  KEEN_COUNTER_INTERPRETED_FLUSHES = 7,  // flushes that the interpreter ran
  KEEN_COUNTER_FAILED_COMPILATIONS = 8,  // plans and kernels that the compiler could not build
  KEEN_COUNTER_LIVE_BYTES = 9,           // tensor memory that Keen allocated and is still in use
  KEEN_COUNTER_GPU_LAUNCHES = 10,        // those of the launches that ran on a GPU
  KEEN_COUNTER_GPU_GRAPH_LAUNCHES = 11,  // plans that ran as one CUDA graph
  KEEN_COUNTER_GPU_COPIED_BYTES = 12,    // of tensors, to, from and between GPUs
  KEEN_COUNTER_GPU_LIVE_BYTES = 13,      // tensor memory on all GPUs that is still in use
  KEEN_COUNTER_RPC_MESSAGES = 14,        // sent to other tasks, apart from the data of collectives
  KEEN_COUNTER_RPC_BYTES = 15,           // in those
  KEEN_COUNTER_PLANS = 16,               // plans that were made; each serves any number of shapes
  KEEN_COUNTER_FUSIONS = 17,             // times that the compiler's passes fused a trace
  KEEN_COUNTER_INTERPRETED_LAUNCHES = 18,  // launches of a kernel that had no machine code yet
  KEEN_COUNTER_PENDING_COMPILATIONS = 19,  // kernels that the background compiler has yet to finish
} KEEN_Counter;

// Returns -1 for a counter that this release does not have. Never flushes or blocks.
TF_CAPI_EXPORT extern int64_t KEEN_GetCounter(KEEN_Counter counter);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_STATISTICS_H_
