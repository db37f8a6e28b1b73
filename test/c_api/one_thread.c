// Told to use one thread, Keen starts none, not even to compile. It needs no home folder either.

// ThreadSanitizer has a thread of its own.
// UNSUPPORTED: sanitizer
// RUN: %build_client %s -o %t
// RUN: env -i KEEN_JIT=always KEEN_NUM_THREADS=1 %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='{{.}}'
// RUN: env -i KEEN_JIT=always HOME=/proc %t by-config 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='{{.}}'
// CHECK: value 1

#include <pthread.h>

#include "Inputs/client.h"

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) {
  puts("a thread");
  exit(1);
}

int main(int argc, char** argv) {
  Start();
  if (argc > 1) {
    TFE_ContextOptions* options = TFE_NewContextOptions();
    TFE_ContextOptionsSetConfig(options, "\x10\x01", 2, status);  // intra_op_parallelism_threads: 1
    context = TFE_NewContext(options, status);
  }
  Run("Softmax", Repeat(1, 3000000), NULL);
  Print(Run("Exp", Repeat(0, 4000000), NULL));
  return 0;
}
