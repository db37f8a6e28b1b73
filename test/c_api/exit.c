// A process may exit while ops are pending, and while another thread compiles.

// RUN: %build_client -pthread %s -o %t
// RUN: echo 0 2 5 10 15 22 25 30 40 60 > %t.pauses
// RUN: env KEEN_JIT=always KEEN_CACHE_MB=0 LSAN_OPTIONS=detect_leaks=0 \
// RUN:   xargs -n 1 -a %t.pauses %t 2>&1 | count 0

#include <pthread.h>
#include <unistd.h>

#include "Inputs/client.h"
#include "tensorflow/c/eager/c_api_experimental.h"

static void* KeepCompiling(void* unused) {
  status = TF_NewStatus();
  for (TFE_TensorHandle* x = Repeat(1, 1000); x != NULL; TFE_ContextClearCaches(context))
    TF_DeleteTensor(TFE_TensorHandleResolve(Run("Tanh", x, NULL), status));
  return unused;
}

// It runs after the library's own would.
static void Linger(int code, void* unused) { usleep(20000); }

int main(int argc, char** argv) {
  on_exit(Linger, NULL);
  Start();
  pthread_t thread;
  pthread_create(&thread, NULL, KeepCompiling, NULL);
  pthread_detach(thread);
  TFE_ContextSetExecutorForThread(context, TFE_NewExecutor(true, true, 0));
  TFE_TensorHandle* x = Repeat(1, 100000);
  for (int i = 0; i < 10; ++i) x = Run(i % 2 == 0 ? "Sin" : "Exp", x, NULL);
  usleep(1000 * atoi(argv[1]));
  return 0;
}
