// A kernel that calls a function which the loader offers.
#include <math.h>
#include <stdint.h>

void kernel(void* const* arguments, int64_t begin, int64_t end, void* scratch) {
  (void)scratch;
  float* values = arguments[0];
  for (int64_t i = begin; i < end; ++i) values[i] = fmodf(values[i], 3.0F);
}
