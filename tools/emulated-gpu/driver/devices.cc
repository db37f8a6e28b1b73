// Devices and their primary contexts.
#include <cstdio>
#include <cstdlib>

#include "tools/emulated-gpu/driver/state.h"

namespace keen::emu {
namespace {

constexpr long kDefaultMegabytes = 4096;

// Plain data, so that it outlives the thread's destructors, which may still call the driver.
struct ContextStack {
  std::array<CUcontext, 64> contexts;
  size_t size;
};
constinit thread_local ContextStack stack{};

void Push(CUcontext context) {
  DeviceOf(context);
  if (stack.size == stack.contexts.size())
    Fail(CUDA_ERROR_INVALID_CONTEXT, "contexts are pushed and not popped");
  stack.contexts[stack.size++] = context;
}

CUcontext Top() { return stack.size > 0 ? stack.contexts[stack.size - 1] : nullptr; }

void CreateDevices() {
  const char* const setting = std::getenv("KEEN_EMU_GPUS");
  std::deque<Device> devices;
  for (const char* rest = setting ? setting : "80,90"; *rest;) {
    char* end = nullptr;
    Device& device = devices.emplace_back();
    device.ordinal = devices.size() - 1;
    device.capability = std::strtol(rest, &end, 10);
    const long megabytes = *end == ':' ? std::strtol(end + 1, &end, 10) : kDefaultMegabytes;
    Require(device.capability > 0 && megabytes > 0 && (*end == ',' || *end == 0),
            "KEEN_EMU_GPUS to be like 80,90:1024");
    device.total_bytes = static_cast<uint64_t>(megabytes) << 20;
    rest = end + (*end == ',');
  }
  if (devices.empty()) throw Error{CUDA_ERROR_NO_DEVICE};
  state().devices = std::move(devices);
}

// Pools and their memory belong to the device, and outlive its context.
void ResetContext(Device& device) {
  RunAllWork(device);
  State& all = state();
  const auto is_owned = [&](const auto& entry) { return &entry.second->device == &device; };
  std::erase_if(all.streams, is_owned);
  std::erase_if(all.events, is_owned);
  std::erase_if(all.modules, is_owned);
  std::erase_if(all.functions, is_owned);
  std::erase_if(all.queues, [&](const auto& stream) { return &stream->device == &device; });
  std::erase_if(all.host_allocations,
                [&](const auto& entry) { return &entry.second.device == &device; });
  for (auto next = all.allocations.begin(); next != all.allocations.end();) {
    const auto& [address, allocation] = *next++;
    if (&allocation.device == &device && (!allocation.pool || allocation.is_being_freed))
      Free(address);
  }
  device.legacy_stream = nullptr;
  device.peers.clear();
  device.sticky_error = CUDA_SUCCESS;
}

// Those of an A100 and an H100.
int AttributeOf(const Device& device, CUdevice_attribute attribute) {
  const bool is_hopper = device.capability >= 90;
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return device.capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return device.capability % 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
      return CU_COMPUTEMODE_DEFAULT;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return is_hopper ? 132 : 108;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
      return (is_hopper ? 50 : 40) << 20;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
      return kWarpSize;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
      return kMaxThreadsPerBlock;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
      return 64;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
      return 0x7FFF'FFFF;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
      return 0xFFFF;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
      return 2048;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
      return 1 << 16;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
      return kMaxStaticSharedBytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return device.max_shared_bytes();
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
      return device.ordinal + 1;
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
      return 1;
    default:
      Fail(CUDA_ERROR_INVALID_VALUE, "attribute %d is not emulated", attribute);
  }
}

}  // namespace

Device& DeviceAt(CUdevice ordinal) {
  if (ordinal < 0 || ordinal >= state().devices.size())
    Fail(CUDA_ERROR_INVALID_DEVICE, "there is no device %d", ordinal);
  return state().devices[ordinal];
}

CUcontext ContextOf(Device& device) { return reinterpret_cast<CUcontext>(&device); }

Device& DeviceOf(CUcontext context) {
  for (Device& device : state().devices) {
    if (ContextOf(device) == context) return device;
  }
  Fail(CUDA_ERROR_INVALID_CONTEXT, "%p is not a context", static_cast<void*>(context));
}

void CheckUsable(const Device& device) {
  if (!device.legacy_stream)
    Fail(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context of device %d is not retained",
         device.ordinal);
  if (device.sticky_error != CUDA_SUCCESS) throw Error{device.sticky_error};
}

Device& CurrentDevice() {
  if (!Top()) Fail(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
  Device& device = DeviceOf(Top());
  CheckUsable(device);
  return device;
}

}  // namespace keen::emu

using namespace keen::emu;

CUresult cuInit(unsigned Flags) {
  const auto body = [&] {
    Require(Flags == 0, "no flags");
    if (state().devices.empty()) CreateDevices();
  };
  return Call(__func__, body, /*needs_init=*/false);
}

CUresult cuDriverGetVersion(int* driverVersion) {
  return Call(__func__, [&] { Out(driverVersion) = CUDA_VERSION; }, /*needs_init=*/false);
}

CUresult cuDeviceGetCount(int* count) {
  return Call(__func__, [&] { Out(count) = state().devices.size(); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return Call(__func__, [&] { Out(device) = DeviceAt(ordinal).ordinal; });
}

CUresult cuDeviceGetName(char* name, int len, CUdevice dev) {
  return Call(__func__, [&] {
    Require(name && len > 0, "room for the name");
    std::snprintf(name, len, "Emulated sm_%d", DeviceAt(dev).capability);
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice dev) {
  return Call(__func__, [&] { Out(bytes) = DeviceAt(dev).total_bytes; });
}

CUresult cuDeviceGetAttribute(int* pi, CUdevice_attribute attrib, CUdevice dev) {
  return Call(__func__, [&] { Out(pi) = AttributeOf(DeviceAt(dev), attrib); });
}

CUresult cuDeviceCanAccessPeer(int* canAccessPeer, CUdevice dev, CUdevice peerDev) {
  return Call(__func__, [&] { Out(canAccessPeer) = &DeviceAt(dev) != &DeviceAt(peerDev); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* pctx, CUdevice dev) {
  return Call(__func__, [&] {
    Device& device = DeviceAt(dev);
    Out(pctx) = ContextOf(device);
    ++device.retains;
    if (!device.legacy_stream) device.legacy_stream = NewStream(device, false);
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  return Call(__func__, [&] {
    Device& device = DeviceAt(dev);
    if (device.retains == 0) Fail(CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    if (--device.retains == 0) ResetContext(device);
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev) {
  return Call(__func__, [&] { ResetContext(DeviceAt(dev)); });
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
  return Call(__func__, [&] { Push(ctx); });
}

CUresult cuCtxPopCurrent(CUcontext* pctx) {
  return Call(__func__, [&] {
    if (!Top()) Fail(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
    if (pctx) *pctx = Top();
    --stack.size;
  });
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  return Call(__func__, [&] {
    if (ctx) DeviceOf(ctx);
    if (Top()) --stack.size;
    if (ctx) Push(ctx);
  });
}

CUresult cuCtxGetCurrent(CUcontext* pctx) {
  return Call(__func__, [&] { Out(pctx) = Top(); });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return Call(__func__, [&] { Out(device) = DeviceOf(Top()).ordinal; });
}

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags) {
  return Call(__func__, [&] {
    Device& device = CurrentDevice();
    const Device& peer = DeviceOf(peerContext);
    Require(Flags == 0 && &peer != &device, "no flags, and another device");
    if (!device.peers.insert(&peer).second) throw Error{CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED};
  });
}
