// Copies and fills. Each returns as early as the documentation's "API synchronization behavior"
// allows.
#include <cinttypes>

#include "tools/emulated-gpu/driver/state.h"

namespace keen::emu {
namespace {

// Whether the address is in one of `allocations`. If so, all of the bytes must be.
template <typename Map>
bool IsIn(Map& allocations, uint64_t address, uint64_t bytes) {
  const auto found = Enclosing(allocations, address);
  if (found == allocations.end()) return false;
  if (!Region{found->first, found->second.size}.Contains(address, bytes)) {
    Fail(CUDA_ERROR_INVALID_VALUE,
         "%" PRIu64 " bytes at offset %" PRIu64 " are out of bounds of an allocation of %" PRIu64,
         bytes, static_cast<uint64_t>(address - found->first), found->second.size);
  }
  return true;
}

const Device& OwnerOf(CUdeviceptr address, uint64_t bytes) {
  if (!IsIn(state().allocations, address, bytes))
    Fail(CUDA_ERROR_INVALID_VALUE, "%#llx is not device memory", address);
  return Enclosing(state().allocations, address)->second.device;
}

bool IsPinned(const void* host, uint64_t bytes) {
  const auto address = reinterpret_cast<uintptr_t>(host);
  Require(host && !IsIn(state().allocations, address, bytes), "host memory");
  return IsIn(state().host_allocations, address, bytes);
}

std::byte* Bytes(uint64_t address, uint64_t bytes) {
  return FindAnywhere(address, bytes).At(address);
}

void EnqueueCopy(Stream& stream, uint64_t target, uint64_t source, size_t bytes) {
  Enqueue(stream, [=] { std::memcpy(Bytes(target, bytes), Bytes(source, bytes), bytes); });
}

void CopyToDevice(CUdeviceptr target, const void* source, size_t bytes, Stream& stream,
                  bool is_async) {
  if (bytes == 0) return;
  OwnerOf(target, bytes);
  if (IsPinned(source, bytes)) {
    EnqueueCopy(stream, target, reinterpret_cast<uintptr_t>(source), bytes);
    if (!is_async) Synchronize(stream);
    return;
  }
  // Pageable memory is staged now. Even the synchronous call returns before it has arrived.
  ForbidCapturing(stream);
  if (!is_async) Synchronize(stream);
  const auto* const first = static_cast<const std::byte*>(source);
  Enqueue(stream, [=, staged = std::vector(first, first + bytes)] {
    std::memcpy(Bytes(target, bytes), staged.data(), bytes);
  });
}

void CopyToHost(void* target, CUdeviceptr source, size_t bytes, Stream& stream, bool is_async) {
  if (bytes == 0) return;
  OwnerOf(source, bytes);
  if (IsPinned(target, bytes) && is_async)
    return EnqueueCopy(stream, reinterpret_cast<uintptr_t>(target), source, bytes);
  ForbidCapturing(stream);
  Enqueue(stream, [=] { std::memcpy(target, Bytes(source, bytes), bytes); });
  Synchronize(stream);
}

void CopyOnDevices(CUdeviceptr target, CUdeviceptr source, size_t bytes, Stream& stream) {
  if (bytes == 0) return;
  OwnerOf(target, bytes);
  OwnerOf(source, bytes);
  Require(target + bytes <= source || source + bytes <= target, "ranges that do not overlap");
  EnqueueCopy(stream, target, source, bytes);
}

void CopyBetweenPeers(CUdeviceptr target, CUcontext to, CUdeviceptr source, CUcontext from,
                      size_t bytes, Stream& stream) {
  CheckUsable(DeviceOf(to));
  CheckUsable(DeviceOf(from));
  Require(bytes == 0 || (&OwnerOf(target, bytes) == &DeviceOf(to) &&
                         &OwnerOf(source, bytes) == &DeviceOf(from)),
          "each address with its own context");
  CopyOnDevices(target, source, bytes, stream);
}

template <typename T>
void Fill(CUdeviceptr target, T value, size_t count, Stream& stream) {
  if (count == 0) return;
  Require(target % sizeof(T) == 0 && count <= SIZE_MAX / sizeof(T),
          "an aligned address, and a count that fits");
  OwnerOf(target, count * sizeof(T));
  Enqueue(stream, [=, &device = stream.device] {
    std::fill_n(reinterpret_cast<T*>(device.Find(target, count * sizeof(T)).At(target)), count,
                value);
  });
}

}  // namespace
}  // namespace keen::emu

using namespace keen::emu;

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void* srcHost, size_t ByteCount) {
  return Call(__func__,
              [&] { CopyToDevice(dstDevice, srcHost, ByteCount, StreamOf(nullptr), false); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void* srcHost, size_t ByteCount,
                           CUstream hStream) {
  return Call(__func__,
              [&] { CopyToDevice(dstDevice, srcHost, ByteCount, StreamOf(hStream), true); });
}

CUresult cuMemcpyDtoH(void* dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
  return Call(__func__,
              [&] { CopyToHost(dstHost, srcDevice, ByteCount, StreamOf(nullptr), false); });
}

CUresult cuMemcpyDtoHAsync(void* dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
  return Call(__func__,
              [&] { CopyToHost(dstHost, srcDevice, ByteCount, StreamOf(hStream), true); });
}

CUresult cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount) {
  return Call(__func__, [&] { CopyOnDevices(dstDevice, srcDevice, ByteCount, StreamOf(nullptr)); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
  return Call(__func__, [&] { CopyOnDevices(dstDevice, srcDevice, ByteCount, StreamOf(hStream)); });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice,
                           CUcontext srcContext, size_t ByteCount, CUstream hStream) {
  return Call(__func__, [&] {
    CopyBetweenPeers(dstDevice, dstContext, srcDevice, srcContext, ByteCount, StreamOf(hStream));
  });
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N) {
  return Call(__func__, [&] { Fill(dstDevice, uc, N, StreamOf(nullptr)); });
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream) {
  return Call(__func__, [&] { Fill(dstDevice, uc, N, StreamOf(hStream)); });
}

CUresult cuMemsetD32(CUdeviceptr dstDevice, unsigned ui, size_t N) {
  return Call(__func__, [&] { Fill(dstDevice, ui, N, StreamOf(nullptr)); });
}

CUresult cuMemsetD32Async(CUdeviceptr dstDevice, unsigned ui, size_t N, CUstream hStream) {
  return Call(__func__, [&] { Fill(dstDevice, ui, N, StreamOf(hStream)); });
}
