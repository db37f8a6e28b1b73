// The compiler needs more stack than a thread or a coroutine may have, yet both get compiled code.

// Sanitizers need larger stacks, and to be told of coroutines.
// UNSUPPORTED: sanitizer
// RUN: %build_client %s -o %t
// RUN: env KEEN_JIT=always KEEN_CACHE_MB=0 %t thread | FileCheck %s
// RUN: env KEEN_JIT=always KEEN_CACHE_MB=0 %t coroutine | FileCheck %s
// RUN: env KEEN_JIT=always KEEN_CACHE_MB=0 sh -c 'ulimit -s 96 && %t main' | FileCheck %s
// CHECK:      value 201
// CHECK-NEXT: value 201
// CHECK-NEXT: interpreted 0

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "Inputs/client.h"
#include "keen/statistics.h"

enum { kStackBytes = 64 << 10 };

static TFE_TensorHandle* LongChain(int64_t length) {
  TFE_TensorHandle* one = Repeat(1, length);
  TFE_TensorHandle* sum = Repeat(1, length);
  for (int i = 0; i < 200; ++i) {
    TFE_TensorHandle* next = Run("AddV2", sum, one);
    TFE_DeleteTensorHandle(sum);
    sum = next;
  }
  return sum;
}

// Has several kernels, so that the pool's threads compile too.
static void Compute(void) {
  Start();
  TFE_TensorHandle* other = LongChain(999);
  Print(LongChain(100));
  Print(other);
  printf("interpreted %d\n", (int)KEEN_GetCounter(KEEN_COUNTER_INTERPRETED_FLUSHES));
}

static void* ComputeOnThread(void* unused) {
  Compute();
  return NULL;
}

static void OnThread(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, ComputeOnThread, NULL) == 0) pthread_join(thread, NULL);
}

// What lies below its stack is inaccessible.
static void OnCoroutine(void) {
  char* pages = mmap(NULL, (size_t)2 * kStackBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + kStackBytes, kStackBytes, PROT_READ | PROT_WRITE);
  ucontext_t caller, coroutine;
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = pages + kStackBytes, .ss_size = kStackBytes};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, Compute, 0);
  swapcontext(&caller, &coroutine);
}

int main(int argc, char** argv) {
  if (strcmp(argv[1], "thread") == 0) OnThread();
  if (strcmp(argv[1], "coroutine") == 0) OnCoroutine();
  if (strcmp(argv[1], "main") == 0) Compute();
  return 0;
}
