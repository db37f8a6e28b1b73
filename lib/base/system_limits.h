// What this process may use of the machine.
#ifndef KEEN_LIB_BASE_SYSTEM_LIMITS_H_
#define KEEN_LIB_BASE_SYSTEM_LIMITS_H_

#include <cstddef>

namespace keen {

// The CPUs in the affinity mask, capped by the cgroup's quota. Read once.
int AvailableCpus();

// Memory and swap, capped by the cgroup's limit. Read once.
size_t MachineMemoryBytes();

// What the address-space limit (`ulimit -v`) leaves for new mappings at this moment.
size_t FreeAddressSpaceBytes();

// Writing past the limit on file sizes (`ulimit -f`) would raise SIGXFSZ, which ends the process.
bool MayGrowFileTo(size_t bytes);

// What is left of the calling thread's stack. The most there can be if that is unknown, as on a
// coroutine.
size_t FreeStackBytes();

}  // namespace keen

#endif  // KEEN_LIB_BASE_SYSTEM_LIMITS_H_
