// What the emulated driver exports for the emulated cuBLAS and NCCL.
#ifndef KEEN_TOOLS_EMULATED_GPU_LIBRARIES_H_
#define KEEN_TOOLS_EMULATED_GPU_LIBRARIES_H_

#include <functional>
#include <span>
#include <string_view>

#include "tools/emulated-gpu/address_space.h"
#include "tools/emulated-gpu/error.h"

#pragma GCC visibility push(default)
namespace keen::emu {

// Counts a call, and returns the code that a test wants it to fail with, or 0.
int CountCall(std::string_view function);

// Says why a call failed.
void Explain(std::string_view where, std::string_view message);

struct DeviceStream {
  CUdevice device;
  CUstream stream;
};

// Gets the memory of each stream's device. If it fails, so do their contexts, for good.
using JointWork = std::function<void(std::span<const AddressSpace* const>)>;

// Queues work that runs once, when all the streams have come to it. Fails if a stream is not of its
// device.
void EnqueueJointly(std::span<const DeviceStream> streams, JointWork work);

}  // namespace keen::emu
#pragma GCC visibility pop

#endif  // KEEN_TOOLS_EMULATED_GPU_LIBRARIES_H_
