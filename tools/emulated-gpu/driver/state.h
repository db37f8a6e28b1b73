// All that the driver knows. One mutex guards it, and work runs under that mutex, on the thread
// that waits for it.
#ifndef KEEN_TOOLS_EMULATED_GPU_DRIVER_STATE_H_
#define KEEN_TOOLS_EMULATED_GPU_DRIVER_STATE_H_

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

// The functions that it declares are the library's exports.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "tools/emulated-gpu/libraries.h"
#include "tools/emulated-gpu/ptx/kernel.h"

namespace keen::emu {

struct Device;
struct Stream;

using Work = std::function<void()>;

// The end of the first `count` tasks of a stream.
struct Point {
  std::shared_ptr<Stream> stream;
  uint64_t count = 0;
};

struct Task {
  std::vector<Point> waits;
  Work work;
};

struct Graph {
  struct Node {
    Work work;
    std::vector<size_t> dependencies;  // on earlier nodes
  };
  std::vector<Node> nodes;
  std::map<CUgraphNode, size_t> indices;
};

struct Capture {
  CUstreamCaptureMode mode;
  std::thread::id thread;
  Graph graph;
  bool is_invalid = false;
};

struct Stream : std::enable_shared_from_this<Stream> {
  Stream(Device& device, bool is_blocking) : device(device), is_blocking(is_blocking) {}
  Point End() { return {shared_from_this(), done + tasks.size()}; }

  Device& device;
  const bool is_blocking;  // so it takes turns with the legacy stream
  std::deque<Task> tasks;
  uint64_t done = 0;
  uint64_t last_use = 0;
  int polls = 0;
  std::optional<Capture> capture;
};

struct Event {
  Device& device;
  std::shared_ptr<double> milliseconds;  // null if it is not timed
  Point point;
  bool is_captured = false;
  int polls = 0;
};

struct Pool {
  Device& device;
  uint64_t limit = 0;  // 0 for none
  uint64_t used = 0, reserved = 0, release_threshold = 0;
  std::set<const Device*> peers;
};

struct Allocation {
  // Those of a pool become live, and are freed, in the order of their streams.
  bool is_live = true;
  bool is_being_freed = false;
  uint64_t size;
  Device& device;
  std::shared_ptr<Pool> pool;
  bool is_variable = false;           // of a module
  std::unique_ptr<std::byte[]> data;  // from the first access on
};

struct HostAllocation {
  uint64_t size;
  Device& device;
  std::shared_ptr<std::byte> data;
};

struct Module {
  Device& device;
  std::vector<Kernel> kernels;
  std::vector<CUdeviceptr> variables;
  std::map<std::string, CUfunction> functions;
};

struct Function {
  Device& device;
  std::weak_ptr<const Kernel> kernel;
  uint32_t max_dynamic_shared_bytes;
};

// With its primary context, which is the only kind.
struct Device final : AddressSpace {
  Region Find(uint64_t address, uint64_t bytes) const override;
  uint32_t max_shared_bytes() const {
    return (capability >= 90 ? 227 : capability == 80 ? 163 : 99) << 10;
  }

  int ordinal = 0, capability = 0;
  uint64_t total_bytes = 0, used_bytes = 0;
  int retains = 0;
  CUresult sticky_error = CUDA_SUCCESS;
  std::shared_ptr<Stream> legacy_stream;
  CUmemoryPool default_pool = nullptr;
  std::set<const Device*> peers;
  int64_t kernels_run = 0;
};

// No handle is given out twice, so a stale one is always noticed.
uintptr_t NewHandle();

template <typename Handle, typename T>
struct Registry : std::map<Handle, std::shared_ptr<T>> {
  Handle Add(std::shared_ptr<T> object) {
    return this->emplace(std::bit_cast<Handle>(NewHandle()), std::move(object)).first->first;
  }
  Handle Add(T object) { return Add(std::make_shared<T>(std::move(object))); }
  const std::shared_ptr<T>& Get(Handle handle) const {
    const auto found = this->find(handle);
    if (found == this->end())
      Fail(CUDA_ERROR_INVALID_HANDLE, "%p is not a live handle", static_cast<void*>(handle));
    return found->second;
  }
  void Remove(Handle handle) {
    Get(handle);
    this->erase(handle);
  }
};

struct State {
  std::mutex mutex;
  std::deque<Device> devices;  // none before cuInit
  std::map<CUdeviceptr, Allocation> allocations;
  std::map<uintptr_t, HostAllocation> host_allocations;
  std::vector<std::shared_ptr<Stream>> queues;  // streams, and destroyed ones that have work left
  Registry<CUstream, Stream> streams;
  Registry<CUevent, Event> events;
  Registry<CUmemoryPool, Pool> pools;
  Registry<CUmodule, Module> modules;
  Registry<CUfunction, Function> functions;
  Registry<CUgraph, Graph> graphs;
  Registry<CUgraphExec, std::vector<Work>> graph_execs;
};

// Never destroyed, as clients call the driver from their own destructors.
inline State& state() {
  static auto& instance = *new State;
  return instance;
}

// The body of an exported function: counts the call, takes the mutex and turns errors into codes.
CUresult Call(const char* function, const std::function<void()>& body, bool needs_init = true);

void Require(bool condition, const char* expectation);

template <typename T>
T& Out(T* pointer) {
  Require(pointer != nullptr, "a pointer that is not null");
  return *pointer;
}

// The entry of `allocations` that holds the address, or their end.
template <typename Map>
auto Enclosing(Map& allocations, uint64_t address) {
  auto entry = allocations.upper_bound(address);
  if (entry == allocations.begin()) return allocations.end();
  --entry;
  return address - entry->first < entry->second.size ? entry : allocations.end();
}

// devices.cc
Device& DeviceAt(CUdevice ordinal);
Device& DeviceOf(CUcontext context);
CUcontext ContextOf(Device& device);
void CheckUsable(const Device& device);
Device& CurrentDevice();

// memory.cc
CUdeviceptr Allocate(Device& device, uint64_t size, std::shared_ptr<Pool> pool = nullptr);
void Free(CUdeviceptr address);
// As AddressSpace::Find, but for a copy engine, which reaches all devices.
Region FindAnywhere(uint64_t address, uint64_t bytes);
void TrimPoolsToThresholds();

// streams.cc
std::shared_ptr<Stream> NewStream(Device& device, bool is_blocking);
// A null handle is the legacy stream of `device`, or else of the current context.
Stream& StreamOf(CUstream handle, Device* device = nullptr);
void Enqueue(Stream& stream, Work work, std::vector<Point> waits = {});
void Synchronize(Stream& stream);
void RunAllWork(const Device& device);

// graphs.cc
[[noreturn]] void FailCapture(Stream& stream, CUresult code, const char* reason);
void ForbidCapturing(Stream& stream);
// For a call that may wait for the device, which a capture that is not relaxed forbids.
void ForbidDuringCapture();

// modules.cc
// Checks a launch, and copies its parameters.
Work PrepareLaunch(const CUDA_KERNEL_NODE_PARAMS& parameters, const Device& device);

}  // namespace keen::emu

#endif  // KEEN_TOOLS_EMULATED_GPU_DRIVER_STATE_H_
