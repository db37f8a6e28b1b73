// What this process may use of the machine.
#ifndef KEEN_LIB_SUPPORT_SYSTEM_LIMITS_H_
#define KEEN_LIB_SUPPORT_SYSTEM_LIMITS_H_

#include <cstddef>
#include <cstdint>

namespace keen {

// The CPUs in the affinity mask, capped by the cgroup's quota. Read once.
int AvailableCpus();

// Memory and swap, capped by the cgroup's limit. Read once.
size_t MachineMemoryBytes();

// Of one core. Read once.
int64_t SecondLevelCacheBytes();

// What the address-space limit (`ulimit -v`) leaves for new mappings at this moment.
size_t FreeAddressSpaceBytes();

// Whether the system would grant this much writable memory at this moment, under all its limits.
bool CanMap(size_t bytes);

// Writing past the limit on file sizes (`ulimit -f`) would raise SIGXFSZ, which ends the process.
bool MayGrowFileTo(size_t bytes);

// What is left of the calling thread's stack, or the most there can be if its extent is unknown.
// `on_foreign_stack` is the answer for a caller that runs on another, as a coroutine does.
size_t FreeStackBytes(size_t on_foreign_stack = SIZE_MAX);

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_SYSTEM_LIMITS_H_
