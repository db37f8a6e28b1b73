#include "lib/support/system_limits.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <vector>

#include "lib/support/tensor_type.h"

namespace keen {
namespace {

// The positive integers that start a file. A cgroup without a limit says "max" or -1.
std::vector<int64_t> ReadNumbers(const char* path) {
  std::vector<int64_t> numbers;
  std::ifstream file(path);
  for (int64_t number = 0; file >> number && number > 0;) numbers.push_back(number);
  return numbers;
}

int CountCpus() {
  cpu_set_t mask;
  int64_t cpus = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : get_nprocs();
  std::vector<int64_t> quota = ReadNumbers("/sys/fs/cgroup/cpu.max");
  if (quota.empty()) {
    quota = ReadNumbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
    for (int64_t period : ReadNumbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us"))
      quota.push_back(period);
  }
  if (quota.size() == 2) cpus = std::min(cpus, CeilDiv(quota[0], quota[1]));
  return static_cast<int>(std::max<int64_t>(cpus, 1));
}

size_t MeasureMemory() {
  struct sysinfo info{};
  size_t bytes = sysinfo(&info) == 0 ? (info.totalram + info.totalswap) * info.mem_unit
                                     : std::numeric_limits<int64_t>::max();
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    for (int64_t limit : ReadNumbers(path)) bytes = std::min<size_t>(bytes, limit);
  }
  return bytes;
}

}  // namespace

int AvailableCpus() {
  static const int cpus = CountCpus();
  return cpus;
}

size_t MachineMemoryBytes() {
  static const size_t bytes = MeasureMemory();
  return bytes;
}

int64_t SecondLevelCacheBytes() {
  // Some virtual machines report none, and some CPUs one that several cores share.
  static const auto bytes = std::clamp<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 256 << 10, 2 << 20);
  return bytes;
}

size_t FreeAddressSpaceBytes() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
    return std::numeric_limits<size_t>::max();
  }
  const std::vector<int64_t> pages = ReadNumbers("/proc/self/statm");
  const size_t used = pages.empty() ? 0 : pages[0] * getpagesize();
  return limit.rlim_cur - std::min<size_t>(used, limit.rlim_cur);
}

bool CanMap(size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages != MAP_FAILED && munmap(pages, bytes) == 0;
}

bool MayGrowFileTo(size_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

size_t FreeStackBytes(size_t on_foreign_stack) {
  struct Extent {
    void* lowest = nullptr;
    size_t size = 0;
  };
  thread_local const Extent stack = [] {
    Extent extent;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return extent;
    pthread_attr_getstack(&attributes, &extent.lowest, &extent.size);
    pthread_attr_destroy(&attributes);
    return extent;
  }();
  if (stack.size == 0) return SIZE_MAX;
  const uintptr_t available = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) -
                              reinterpret_cast<uintptr_t>(stack.lowest);
  return available <= stack.size ? available : on_foreign_stack;
}

}  // namespace keen
