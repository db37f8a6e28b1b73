// LLVM aborts if it runs out of memory. So a trace is interpreted while memory is short, and
// compiled once it is not.

// Sanitizers reserve more address space than any useful limit.
// UNSUPPORTED: sanitizer
// RUN: %build_client %s -o %t
// RUN: env KEEN_JIT=always KEEN_CACHE_MB=0 %t address-space | FileCheck %s
// RUN: env KEEN_JIT=always KEEN_CACHE_MB=0 %t data | FileCheck %s

#include <string.h>
#include <sys/resource.h>

#include "Inputs/client.h"
#include "keen/statistics.h"

// Sets the soft limit to what /proc/self/status has under `field`, and a megabyte.
static void LeaveLittle(int resource, const char* field) {
  char text[8192] = "";
  FILE* file = fopen("/proc/self/status", "r");
  if (file == NULL || fread(text, 1, sizeof text - 1, file) == 0) exit(1);
  fclose(file);
  struct rlimit limit;
  getrlimit(resource, &limit);
  limit.rlim_cur = (strtoul(strstr(text, field) + strlen(field), NULL, 10) + 1024) * 1024;
  setrlimit(resource, &limit);
}

static void Compute(void) {
  Print(Run("Square", Repeat(3, 100), NULL));
  printf("compiled %d\n", (int)KEEN_GetCounter(KEEN_COUNTER_COMPILATIONS));
}

int main(int argc, char** argv) {
  const int resource = strcmp(argv[1], "data") == 0 ? RLIMIT_DATA : RLIMIT_AS;
  struct rlimit before;
  getrlimit(resource, &before);
  Start();

  LeaveLittle(resource, resource == RLIMIT_DATA ? "VmData:" : "VmSize:");
  Compute();
  // CHECK:      value 9
  // CHECK-NEXT: compiled 0

  setrlimit(resource, &before);
  Compute();
  // CHECK-NEXT: value 9
  // CHECK-NEXT: compiled 1
  return 0;
}
