// Under a limit on the address space, an op whose result cannot fit fails in TFE_Execute, and
// memory that only unread ops hold is never the reason.

// Sanitizers reserve more address space than any useful limit.
// UNSUPPORTED: sanitizer
// RUN: %build_client %s -o %t
// RUN: env KEEN_JIT=never KEEN_NUM_THREADS=1 %t | FileCheck %s
// RUN: env KEEN_JIT=always KEEN_NUM_THREADS=1 %t | FileCheck %s

#include <sys/resource.h>
#include <unistd.h>

#include "Inputs/client.h"

// The floats of one block. Two blocks fit under the limit, and three do not.
static const int64_t kBlock = 16 << 20;

// As `ulimit -v` does, but from what the process already uses.
static void LimitAddressSpace(void) {
  unsigned long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  if (file == NULL || fscanf(file, "%lu", &pages) != 1) exit(1);
  fclose(file);
  const rlim_t bytes = pages * getpagesize() + kBlock * sizeof(float) * 5 / 2;
  setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
}

// Leaves a block that only a pending op, and not the latest, refers to.
static void AbandonBlock(void) {
  TFE_TensorHandle* block = Repeat(1, kBlock);
  TFE_DeleteTensorHandle(Run("Neg", block, NULL));
  Check();
  TFE_DeleteTensorHandle(Run("Neg", Repeat(1, 1), NULL));
  TFE_DeleteTensorHandle(block);
}

int main(void) {
  Start();
  LimitAddressSpace();

  TFE_TensorHandle* x = Repeat(3, kBlock);
  TFE_TensorHandle* second = Run("Neg", x, NULL);
  Check();
  Run("Square", x, NULL);
  printf("third block: %d\n", TF_GetCode(status));
  TF_SetStatus(status, TF_OK, "");
  Print(second);
  Print(Run("Square", x, NULL));
  TFE_DeleteTensorHandle(x);
  // CHECK:      third block: 8
  // CHECK-NEXT: value -3
  // CHECK-NEXT: value 9

  AbandonBlock();
  Print(Repeat(4, 2 * kBlock));
  // CHECK-NEXT: value 4

  AbandonBlock();
  Print(Run("Neg", Repeat(5, kBlock), NULL));
  // CHECK-NEXT: value -5
  return 0;
}
