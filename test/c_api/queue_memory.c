// An asynchronous executor without a limit keeps little for each op that waits behind a blocked
// one, and no more than a bounded number of them once nothing is blocked.

// The sanitizers keep what is freed.
// UNSUPPORTED: sanitizer
// RUN: %build_client %s -o %t
// RUN: %t

#include <sys/resource.h>

#include "Inputs/client.h"
#include "tensorflow/c/eager/c_api_experimental.h"

static long PeakBytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

// One of the two members of an all-reduce. It blocks its executor until the other has come.
static TFE_TensorHandle* Meet(const char* device, int instance, TFE_TensorHandle* value) {
  TFE_Op* op = TFE_NewOp(context, "CollectiveReduce", status);
  TFE_OpSetDevice(op, device, status);
  Check();
  TFE_OpAddInput(op, value, status);
  TFE_OpSetAttrInt(op, "group_size", 2);
  TFE_OpSetAttrInt(op, "group_key", 1);
  TFE_OpSetAttrInt(op, "instance_key", instance);
  TFE_OpSetAttrString(op, "merge_op", "Add", 3);
  TFE_OpSetAttrString(op, "final_op", "Id", 2);
  TFE_OpSetAttrIntList(op, "subdiv_offsets", NULL, 0);
  TFE_TensorHandle* result = NULL;
  int count = 1;
  TFE_Execute(op, &result, &count, status);
  Check();
  TFE_DeleteOp(op);
  return result;
}

static TFE_TensorHandle* AddRepeatedly(TFE_TensorHandle* sum, TFE_TensorHandle* term, int times) {
  for (int i = 0; i < times; ++i) {
    TFE_TensorHandle* next = Run("AddV2", sum, term);
    Check();
    TFE_DeleteTensorHandle(sum);
    sum = next;
  }
  return sum;
}

static void ExpectGrowthBelow(long limit, long start) {
  const long growth = PeakBytes() - start;
  printf("grew by %ld bytes, of at most %ld\n", growth, limit);
  if (growth > limit) exit(1);
}

int main(void) {
  status = TF_NewStatus();
  TFE_ContextOptions* options = TFE_NewContextOptions();
  TFE_ContextOptionsSetConfig(options, "\x0a\x07\x0a\x03\x43PU\x10\x02", 9, status);  // two CPUs
  context = TFE_NewContext(options, status);
  Check();
  TFE_Executor* queued = TFE_NewExecutor(true, true, 0);
  TFE_Executor* direct = TFE_NewExecutor(false, true, 0);
  TFE_TensorHandle* one = Repeat(1, 1);

  TFE_ContextSetExecutorForThread(context, queued);
  Print(AddRepeatedly(Repeat(0, 1), one, 300000));  // loads the compiler

  long start = PeakBytes();
  TFE_TensorHandle* sum = AddRepeatedly(Meet("/device:CPU:0", 1, one), one, 100);
  TFE_ContextSetExecutorForThread(context, direct);
  Meet("/device:CPU:1", 1, one);
  TFE_ContextSetExecutorForThread(context, queued);
  Print(AddRepeatedly(sum, one, 1000000));
  ExpectGrowthBelow(16L << 20, start);

  start = PeakBytes();
  sum = AddRepeatedly(Meet("/device:CPU:0", 2, one), one, 300000);
  ExpectGrowthBelow(300000L * 400, start);  // libtensorflow takes 720 an op
  TFE_ContextSetExecutorForThread(context, direct);
  Meet("/device:CPU:1", 2, one);
  Print(sum);
  return 0;
}
