// Reads a sharded value while the address space is nearly full, and again afterwards.
#include <sys/resource.h>

#include <cstdio>
#include <fstream>

#include "keen/keen.hpp"

int main() {
  keen::SetCpuDevices(2);
  const keen::Tensor sum = Sum(keen::Mesh({{"x", 2}}).Shard(keen::Full({6}, 1), {"x"}));
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit old{};
  getrlimit(RLIMIT_AS, &old);
  for (const rlimit limit : {rlimit{pages * 4096 + (4 << 20), old.rlim_max}, old}) {
    setrlimit(RLIMIT_AS, &limit);
    try {
      std::printf("sum %g\n", sum.item());
    } catch (const keen::Error& error) {
      std::printf("error %d\n", error.code());
    }
  }
}
