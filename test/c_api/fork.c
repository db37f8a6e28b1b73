// The child of a fork can go on with what its parent had, whatever the parent's other threads were
// doing.

// The sanitizers' own locks do not survive a fork.
// UNSUPPORTED: sanitizer
// RUN: %build_client -pthread %s -o %t
// RUN: env KEEN_JIT=always KEEN_NUM_THREADS=2 KEEN_CACHE_MB=0 %t | FileCheck %s
// CHECK-COUNT-20: value 4
// CHECK: all done

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "Inputs/client.h"
#include "tensorflow/c/eager/c_api_experimental.h"

static atomic_int is_over;

// Compiles, allocates and runs without a pause.
static void* KeepBusy(void* unused) {
  status = TF_NewStatus();
  for (int i = 0; !is_over; ++i) {
    TFE_TensorHandle* x = Repeat(1, 200000 + i % 7);
    TFE_TensorHandle* y = Run(i % 2 == 0 ? "Tanh" : "Exp", x, NULL);
    TF_DeleteTensor(TFE_TensorHandleResolve(y, status));
    Check();
    TFE_DeleteTensorHandle(x);
    TFE_DeleteTensorHandle(y);
    if (i % 50 == 0) TFE_ContextClearCaches(context);
  }
  return unused;
}

int main(void) {
  Start();
  TFE_TensorHandle* two = Repeat(2, 300000);
  TFE_Executor* executors[] = {TFE_NewExecutor(false, true, 0), TFE_NewExecutor(true, true, 0)};
  pthread_t threads[2];
  for (int i = 0; i < 2; ++i) pthread_create(&threads[i], NULL, KeepBusy, NULL);
  for (int round = 0; round < 20; ++round) {
    TFE_ContextSetExecutorForThread(context, executors[round % 2]);
    TFE_TensorHandle* pending = Run("Square", two, NULL);
    usleep(3000);
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      TFE_TensorHandle* result = Run("Abs", pending, NULL);
      TFE_ContextAsyncWait(context, status);
      Print(result);
      TFE_DeleteContext(context);
      exit(0);
    }
    int outcome = 0;
    if (waitpid(child, &outcome, 0) != child || outcome != 0) return 1;
    TFE_DeleteTensorHandle(pending);
  }
  is_over = 1;
  for (int i = 0; i < 2; ++i) pthread_join(threads[i], NULL);
  puts("all done");
  return 0;
}
