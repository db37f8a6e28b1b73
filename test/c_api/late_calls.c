// Exit handlers, and destructors at a thread's end, run after MLIR's thread_local caches are gone.
// They can still compile.

// RUN: %build_client -pthread %s -o %t
// RUN: env KEEN_JIT=always KEEN_CACHE_MB=0 MALLOC_PERTURB_=165 LSAN_OPTIONS=detect_leaks=0 %t \
// RUN:   | FileCheck %s
// CHECK-COUNT-12: value 9
// CHECK-NEXT:     compiled 12

#include <pthread.h>

#include "Inputs/client.h"
#include "keen/statistics.h"

static pthread_key_t key;

// Each chain is longer than the last.
static void CompileNewKernels(void) {
  static int chain_length = 0;
  for (int i = 0; i < 3; ++i, ++chain_length) {
    TFE_TensorHandle* x = Repeat(3, 100);
    for (int j = 0; j < chain_length; ++j) x = Run("Abs", x, NULL);
    Print(Run("Square", x, NULL));
  }
}

static void AtThreadEnd(void* unused) { CompileNewKernels(); }

static void* RunThread(void* unused) {
  status = TF_NewStatus();
  CompileNewKernels();
  pthread_setspecific(key, &key);
  return NULL;
}

static void AtExit(void) {
  CompileNewKernels();
  printf("compiled %d\n", (int)KEEN_GetCounter(KEEN_COUNTER_COMPILATIONS));
}

int main(void) {
  Start();
  CompileNewKernels();
  pthread_key_create(&key, AtThreadEnd);
  pthread_t thread;
  pthread_create(&thread, NULL, RunThread, NULL);
  pthread_join(thread, NULL);
  return atexit(AtExit);
}
