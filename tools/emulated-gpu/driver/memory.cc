// Device memory, pools and pinned host memory.
#include <cinttypes>
#include <new>

#include "tools/emulated-gpu/driver/state.h"

namespace keen::emu {
namespace {

// Device addresses are above all that a process can map, and none is used twice. They are far
// apart, and have no more alignment than is promised.
constexpr uint64_t kFirstAddress = uint64_t{0xD0} << 48, kSpacing = 1 << 20, kAlignment = 256;
constexpr std::align_val_t kHostAlignment{4096};

void Reserve(Device& device, uint64_t size) {
  if (size > device.total_bytes - device.used_bytes) throw Error{CUDA_ERROR_OUT_OF_MEMORY};
  device.used_bytes += size;
}

void Trim(Pool& pool, uint64_t kept) {
  const uint64_t released = pool.reserved - std::clamp(kept, pool.used, pool.reserved);
  pool.reserved -= released;
  pool.device.used_bytes -= released;
}

Allocation& AllocationAt(CUdeviceptr address) {
  const auto found = state().allocations.find(address);
  if (found == state().allocations.end() || found->second.is_being_freed ||
      found->second.is_variable) {
    Fail(CUDA_ERROR_INVALID_VALUE, "%#llx is not the start of a live allocation", address);
  }
  return found->second;
}

// Its bytes count as free at once, since later work of the stream could reuse them.
void BeginFreeing(Allocation& allocation) {
  allocation.is_being_freed = true;
  if (!allocation.pool) return;
  allocation.pool->used -= allocation.size;
  const bool has_handle =
      std::any_of(state().pools.begin(), state().pools.end(),
                  [&](const auto& entry) { return entry.second == allocation.pool; });
  if (!has_handle) Trim(*allocation.pool, 0);
}

CUdeviceptr AllocateInOrder(uint64_t size, const std::shared_ptr<Pool>& pool, Stream& stream) {
  ForbidCapturing(stream);
  if (size == 0) return 0;
  const CUdeviceptr address = Allocate(pool->device, size, pool);
  Enqueue(stream, [address] {
    if (const auto found = state().allocations.find(address); found != state().allocations.end())
      found->second.is_live = true;
  });
  return address;
}

CUmemoryPool DefaultPool(Device& device) {
  if (!device.default_pool) device.default_pool = state().pools.Add(Pool{device});
  return device.default_pool;
}

void* AllocatePinned(size_t size) {
  Device& device = CurrentDevice();
  ForbidDuringCapture();
  if (size == 0) return nullptr;
  if (size > device.total_bytes) throw Error{CUDA_ERROR_OUT_OF_MEMORY};
  auto* const data = static_cast<std::byte*>(operator new(size, kHostAlignment));
  FillWithGarbage(data, size);
  const std::shared_ptr<std::byte> owner(
      data, [](std::byte* bytes) { operator delete(bytes, kHostAlignment); });
  state().host_allocations.emplace(reinterpret_cast<uintptr_t>(data),
                                   HostAllocation{size, device, owner});
  return data;
}

template <typename T>
void Answer(void* data, T value) {
  Out(static_cast<T*>(data)) = value;
}

void DescribePointer(void* data, CUpointer_attribute attribute, CUdeviceptr base, uint64_t size,
                     Device& device, bool is_host, bool has_context) {
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return Answer(data, has_context ? ContextOf(device) : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return Answer<unsigned>(data, is_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return Answer(data, device.ordinal);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return Answer(data, base);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return Answer<size_t>(data, size);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return Answer<unsigned>(data, 0);
    default:
      Fail(CUDA_ERROR_INVALID_VALUE, "attribute %d is not emulated", attribute);
  }
}

}  // namespace

CUdeviceptr Allocate(Device& device, uint64_t size, std::shared_ptr<Pool> pool) {
  if (size > device.total_bytes || (pool && pool->limit && pool->used + size > pool->limit))
    throw Error{CUDA_ERROR_OUT_OF_MEMORY};
  if (pool) {
    const uint64_t growth = std::max(pool->reserved, pool->used + size) - pool->reserved;
    Reserve(device, growth);
    pool->reserved += growth;
    pool->used += size;
  } else {
    Reserve(device, size);
  }
  static uint64_t next = kFirstAddress + kAlignment;
  const CUdeviceptr address = next;
  next += (size / kSpacing + 2) * kSpacing;
  state().allocations.emplace(
      address,
      Allocation{.is_live = !pool, .size = size, .device = device, .pool = std::move(pool)});
  return address;
}

void Free(CUdeviceptr address) {
  const auto entry = state().allocations.extract(address);
  if (entry && !entry.mapped().pool) entry.mapped().device.used_bytes -= entry.mapped().size;
}

void TrimPoolsToThresholds() {
  for (const auto& [handle, pool] : state().pools) Trim(*pool, pool->release_threshold);
}

Region FindAnywhere(uint64_t address, uint64_t bytes) {
  Region region;
  if (const auto pinned = Enclosing(state().host_allocations, address);
      pinned != state().host_allocations.end()) {
    region = {pinned->first, pinned->second.size, pinned->second.data.get()};
  } else if (const auto found = Enclosing(state().allocations, address);
             found != state().allocations.end()) {
    Allocation& allocation = found->second;
    if (!allocation.is_live)
      Fail(CUDA_ERROR_ILLEGAL_ADDRESS, "%#" PRIx64 " is used before its stream has allocated it",
           address);
    if (!allocation.data) {
      allocation.data = std::make_unique_for_overwrite<std::byte[]>(allocation.size);
      FillWithGarbage(allocation.data.get(), allocation.size);
    }
    region = {found->first, allocation.size, allocation.data.get()};
  } else {
    Fail(CUDA_ERROR_ILLEGAL_ADDRESS,
         "%#" PRIx64 " is in no allocation: it is out of bounds, or freed", address);
  }
  if (!region.Contains(address, bytes)) {
    Fail(CUDA_ERROR_ILLEGAL_ADDRESS,
         "%" PRIu64 " bytes at offset %" PRIu64 " are out of bounds of an allocation of %" PRIu64,
         bytes, address - region.base, region.size);
  }
  return region;
}

Region Device::Find(uint64_t address, uint64_t bytes) const {
  const Region region = FindAnywhere(address, bytes);
  const auto found = state().allocations.find(region.base);
  if (found == state().allocations.end()) return region;
  const Allocation& allocation = found->second;
  const bool has_access =
      allocation.pool ? allocation.pool->peers.contains(this) : peers.contains(&allocation.device);
  if (&allocation.device != this && !has_access) {
    Fail(CUDA_ERROR_ILLEGAL_ADDRESS,
         "%#" PRIx64 " is on device %d, to which device %d has no peer access", address,
         allocation.device.ordinal, ordinal);
  }
  return region;
}

}  // namespace keen::emu

using namespace keen::emu;

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return Call(__func__, [&] {
    const Device& device = CurrentDevice();
    Out(free) = device.total_bytes - device.used_bytes;
    Out(total) = device.total_bytes;
  });
}

CUresult cuMemAlloc(CUdeviceptr* dptr, size_t bytesize) {
  return Call(__func__, [&] {
    Device& device = CurrentDevice();
    Require(dptr && bytesize > 0, "a result, and a size above 0");
    ForbidDuringCapture();
    *dptr = Allocate(device, bytesize);
  });
}

// It waits for the device, unless the memory is a pool's.
CUresult cuMemFree(CUdeviceptr dptr) {
  return Call(__func__, [&] {
    const Device& device = CurrentDevice();
    if (dptr == 0) return;
    ForbidDuringCapture();
    Allocation& allocation = AllocationAt(dptr);
    if (!allocation.pool) RunAllWork(allocation.device);
    BeginFreeing(allocation);
    Free(dptr);
    CheckUsable(device);
  });
}

CUresult cuMemAllocHost(void** pp, size_t bytesize) {
  return Call(__func__, [&] {
    void*& result = Out(pp);
    result = AllocatePinned(bytesize);
  });
}

CUresult cuMemHostAlloc(void** pp, size_t bytesize, unsigned Flags) {
  return Call(__func__, [&] {
    Require(pp && Flags < 2 * CU_MEMHOSTALLOC_WRITECOMBINED, "a result, and known flags");
    *pp = AllocatePinned(bytesize);
  });
}

CUresult cuMemFreeHost(void* p) {
  return Call(__func__, [&] {
    CurrentDevice();
    ForbidDuringCapture();
    Require(!p || state().host_allocations.erase(reinterpret_cast<uintptr_t>(p)),
            "the start of pinned memory");
  });
}

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr ptr) {
  return Call(__func__, [&] {
    if (const auto pinned = Enclosing(state().host_allocations, ptr);
        pinned != state().host_allocations.end()) {
      return DescribePointer(data, attribute, pinned->first, pinned->second.size,
                             pinned->second.device, true, true);
    }
    const auto found = Enclosing(state().allocations, ptr);
    if (found == state().allocations.end() || found->second.is_being_freed)
      throw Error{CUDA_ERROR_INVALID_VALUE};
    DescribePointer(data, attribute, found->first, found->second.size, found->second.device, false,
                    !found->second.pool);
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool_out, CUdevice dev) {
  return Call(__func__, [&] { Out(pool_out) = DefaultPool(DeviceAt(dev)); });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* poolProps) {
  return Call(__func__, [&] {
    const CUmemPoolProps& properties = Out(poolProps);
    Require(pool && properties.allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
                properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE,
            "a result, and pinned memory on a device");
    Require(std::ranges::count(properties.reserved, 0) == sizeof properties.reserved,
            "zeros in the reserved bytes");
    *pool = state().pools.Add(Pool{DeviceAt(properties.location.id), properties.maxSize});
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return Call(__func__, [&] {
    Pool& destroyed = *state().pools.Get(pool);
    Require(pool != destroyed.device.default_pool, "a pool that is not the default one");
    Trim(destroyed, 0);
    state().pools.Remove(pool);
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t minBytesToKeep) {
  return Call(__func__, [&] {
    // Memory whose free is still queued cannot be given back.
    const std::shared_ptr<Pool>& trimmed = state().pools.Get(pool);
    uint64_t held = 0;
    for (const auto& [address, allocation] : state().allocations)
      held += allocation.pool == trimmed ? allocation.size : 0;
    Trim(*trimmed, std::max<uint64_t>(held, minBytesToKeep));
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attr, void* value) {
  return Call(__func__, [&] {
    Require(attr == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
            "the release threshold, as no other is emulated");
    state().pools.Get(pool)->release_threshold = Out(static_cast<cuuint64_t*>(value));
  });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attr, void* value) {
  return Call(__func__, [&] {
    const Pool& asked = *state().pools.Get(pool);
    switch (attr) {
      case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
        return Answer<cuuint64_t>(value, asked.release_threshold);
      case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT:
        return Answer<cuuint64_t>(value, asked.reserved);
      case CU_MEMPOOL_ATTR_USED_MEM_CURRENT:
        return Answer<cuuint64_t>(value, asked.used);
      default:
        Fail(CUDA_ERROR_INVALID_VALUE, "attribute %d is not emulated", attr);
    }
  });
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* map, size_t count) {
  return Call(__func__, [&] {
    std::set<const Device*>& peers = state().pools.Get(pool)->peers;
    for (const CUmemAccessDesc& access : std::span(&Out(map), count)) {
      Require(access.location.type == CU_MEM_LOCATION_TYPE_DEVICE &&
                  access.flags != CU_MEM_ACCESS_FLAGS_PROT_READ,
              "full access or none, for a device");
      peers.erase(&DeviceAt(access.location.id));
      if (access.flags != CU_MEM_ACCESS_FLAGS_PROT_NONE)
        peers.insert(&DeviceAt(access.location.id));
    }
  });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* dptr, size_t bytesize, CUmemoryPool pool,
                                 CUstream hStream) {
  return Call(__func__, [&] {
    CUdeviceptr& result = Out(dptr);
    result = AllocateInOrder(bytesize, state().pools.Get(pool), StreamOf(hStream));
  });
}

CUresult cuMemAllocAsync(CUdeviceptr* dptr, size_t bytesize, CUstream hStream) {
  return Call(__func__, [&] {
    CUdeviceptr& result = Out(dptr);
    Stream& stream = StreamOf(hStream);
    result = AllocateInOrder(bytesize, state().pools.Get(DefaultPool(stream.device)), stream);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr dptr, CUstream hStream) {
  return Call(__func__, [&] {
    Stream& stream = StreamOf(hStream);
    ForbidCapturing(stream);
    if (dptr == 0) return;
    BeginFreeing(AllocationAt(dptr));
    Enqueue(stream, [dptr] {
      const auto found = state().allocations.find(dptr);
      if (found != state().allocations.end() && !found->second.is_live) {
        Fail(CUDA_ERROR_ILLEGAL_ADDRESS, "%#llx is freed before its stream has allocated it", dptr);
      }
      Free(dptr);
    });
  });
}
