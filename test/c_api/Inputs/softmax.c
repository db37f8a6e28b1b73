// Prints "value 0.25". With COUNTERS defined, also says where its kernel came from.
#include "client.h"
#include "keen/statistics.h"

int main(void) {
  Start();
  TFE_TensorHandle* logits = Repeat(2, 4);
  Print(Run("Softmax", logits, NULL));
  TFE_DeleteTensorHandle(logits);
#ifdef COUNTERS
  printf("compiled %d, from disk %d\n", (int)KEEN_GetCounter(KEEN_COUNTER_COMPILATIONS),
         (int)KEEN_GetCounter(KEEN_COUNTER_DISK_CACHE_HITS));
#endif
  TFE_DeleteContext(context);
  return 0;
}
