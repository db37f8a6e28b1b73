// The emulated libnccl.so.2, for one thread that drives all ranks. A call whose partners are not in
// the same group would hang on hardware, and is refused here.
#pragma GCC visibility push(default)
#include <nccl.h>
#pragma GCC visibility pop

#include <list>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "tools/emulated-gpu/libraries.h"
#include "tools/emulated-gpu/number_formats.h"

struct ncclComm {
  std::shared_ptr<const std::vector<CUdevice>> devices;  // the same object for all ranks
  int rank;
};

namespace keen::emu {
namespace {

struct Refusal {
  ncclResult_t result;
  const char* expectation;
};

void Require(bool condition, const char* expectation, ncclResult_t result = ncclInvalidArgument) {
  if (!condition) throw Refusal{result, expectation};
}

ncclResult_t Call(const char* function, const std::function<void()>& body) {
  if (const int code = CountCall(function)) return static_cast<ncclResult_t>(code);
  try {
    body();
    return ncclSuccess;
  } catch (const Refusal& refusal) {
    Explain(function, std::string("expected ") + refusal.expectation);
    return refusal.result;
  } catch (const Error& error) {
    if (!error.message.empty()) Explain(function, error.message);
    return ncclUnhandledCudaError;
  }
}

enum class Action : uint8_t { kAllReduce, kReduceScatter, kAllGather, kBroadcast, kSend, kReceive };

// One rank's call.
struct Request {
  Action action;
  const void* source;
  void* target;
  size_t count;
  ncclDataType_t type;
  cudaStream_t stream;
  ncclRedOp_t reduction = ncclSum;
  int peer = 0;  // or the root
  ncclComm communicator;
};

constinit thread_local int group_depth = 0;
thread_local std::list<Request> group;

Type TypeOf(ncclDataType_t type) {
  constexpr Type kTypes[] = {{Kind::kSigned, 8},
                             {Kind::kUnsigned, 8},
                             {Kind::kSigned, 32},
                             {Kind::kUnsigned, 32},
                             {Kind::kSigned, 64},
                             {Kind::kUnsigned, 64},
                             kF16,
                             kF32,
                             kF64,
                             kBF16};
  Require(static_cast<size_t>(type) < std::size(kTypes), "a known type");
  return kTypes[type];
}

template <typename T>
T Reduce(ncclRedOp_t reduction, T a, T b) {
  if (reduction == ncclSum) return a + b;
  if (reduction == ncclProd) return a * b;
  return reduction == ncclMax ? std::max(a, b) : std::min(a, b);
}

uint64_t ReduceBits(ncclRedOp_t reduction, Type type, uint64_t a, uint64_t b) {
  const bool compares = reduction == ncclMax || reduction == ncclMin;
  if (!type.is_float()) {
    const uint64_t flip = compares && type.is_signed() ? type.sign_bit() : 0;
    return Reduce(reduction, a ^ flip, b ^ flip) ^ flip;
  }
  const double x = DecodeFloat(a, type), y = DecodeFloat(b, type);
  // A maximum or a minimum drops NaNs.
  if (compares && std::isunordered(x, y)) return std::isnan(x) ? b : a;
  return EncodeFloat(Reduce(reduction, x, y), type);
}

std::byte* Bytes(const AddressSpace& memory, const void* pointer, size_t size) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return memory.Find(address, size).At(address);
}

// The requests are those of each rank in order, or a send and its receive.
void Run(const std::vector<Request>& requests, std::span<const AddressSpace* const> memories) {
  const Request& first = requests[0];
  const Type type = TypeOf(first.type);
  const size_t ranks = requests.size(), part = first.count * type.bytes();
  const bool scatters = first.action == Action::kReduceScatter;
  std::vector<std::byte> whole;
  for (size_t rank = 0; rank < ranks; ++rank) {
    if (requests[rank].action == Action::kReceive ||
        (first.action == Action::kBroadcast && rank != first.peer))
      continue;
    const size_t size = scatters ? part * ranks : part;
    const std::byte* const source = Bytes(*memories[rank], requests[rank].source, size);
    if (whole.empty() || first.action == Action::kAllGather) {
      whole.insert(whole.end(), source, source + size);
      continue;
    }
    for (size_t offset = 0; offset < size; offset += type.bytes()) {
      uint64_t a = 0, b = 0;
      std::memcpy(&a, &whole[offset], type.bytes());
      std::memcpy(&b, source + offset, type.bytes());
      a = ReduceBits(first.reduction, type, a, b);
      std::memcpy(&whole[offset], &a, type.bytes());
    }
  }
  for (size_t rank = 0; rank < ranks; ++rank) {
    if (requests[rank].action == Action::kSend) continue;
    const size_t size = scatters ? part : whole.size();
    std::memcpy(Bytes(*memories[rank], requests[rank].target, size),
                &whole[scatters ? rank * part : 0], size);
  }
}

// Removes the first of `pending` and the requests that go with it, and returns them as Run wants
// them.
std::vector<Request> TakePartners(std::list<Request>& pending) {
  const Request first = pending.front();
  std::vector<Request> partners;
  const auto take = [&](int rank, Action action, int peer) {
    const auto found = std::ranges::find_if(pending, [&](const Request& other) {
      if (other.communicator.devices != first.communicator.devices ||
          other.communicator.rank != rank)
        return false;
      return action < Action::kSend ? other.action < Action::kSend
                                    : other.action == action && other.peer == peer;
    });
    Require(found != pending.end(), "the calls of all ranks in one group", ncclInvalidUsage);
    Require(found->action == action && found->peer == peer && found->count == first.count &&
                found->type == first.type && found->reduction == first.reduction,
            "the same call from each rank", ncclInvalidUsage);
    partners.push_back(*found);
    pending.erase(found);
  };
  if (first.action < Action::kSend) {
    for (int rank = 0; rank < first.communicator.devices->size(); ++rank)
      take(rank, first.action, first.peer);
  } else {
    const int sender = first.action == Action::kSend ? first.communicator.rank : first.peer;
    const int receiver = first.action == Action::kSend ? first.peer : first.communicator.rank;
    take(sender, Action::kSend, receiver);
    take(receiver, Action::kReceive, sender);
  }
  return partners;
}

void EnqueueGroup() {
  std::vector<std::vector<Request>> matched;
  for (std::list<Request> pending = std::exchange(group, {}); !pending.empty();)
    matched.push_back(TakePartners(pending));
  for (const std::vector<Request>& requests : matched) {
    if (requests[0].count == 0) continue;
    std::vector<DeviceStream> streams;
    streams.reserve(requests.size());
    for (const Request& request : requests)
      streams.push_back(
          {(*request.communicator.devices)[request.communicator.rank], request.stream});
    EnqueueJointly(streams, [requests](std::span<const AddressSpace* const> memories) {
      Run(requests, memories);
    });
  }
}

ncclResult_t Submit(const char* function, ncclComm_t communicator, Request request) {
  return Call(function, [&] {
    Require(communicator != nullptr, "a communicator");
    Require(request.reduction <= ncclMin, "a sum, product, maximum or minimum");
    Require(request.peer >= 0 && request.peer < communicator->devices->size(),
            "a rank of the communicator");
    TypeOf(request.type);
    request.communicator = *communicator;
    group.push_back(request);
    if (group_depth == 0) EnqueueGroup();
  });
}

}  // namespace
}  // namespace keen::emu

using namespace keen::emu;

ncclResult_t ncclGetVersion(int* version) {
  return Call(__func__, [&] {
    Require(version != nullptr, "a result");
    const char* const setting = std::getenv("KEEN_EMU_NCCL_VERSION");
    *version = setting != nullptr ? std::strtol(setting, nullptr, 10) : NCCL_VERSION_CODE;
  });
}

ncclResult_t ncclCommInitAll(ncclComm_t* comm, int ndev, const int* devlist) {
  return Call(__func__, [&] {
    int count = 0;
    Require(cuInit(0) == CUDA_SUCCESS && cuDeviceGetCount(&count) == CUDA_SUCCESS, "a driver",
            ncclUnhandledCudaError);
    Require(comm && ndev > 0, "room for at least one communicator");
    const auto devices = std::make_shared<std::vector<CUdevice>>();
    for (int rank = 0; rank < ndev; ++rank) {
      const int device = devlist ? devlist[rank] : rank;
      Require(device >= 0 && device < count, "devices that exist");
      Require(std::ranges::count(*devices, device) == 0, "each device once", ncclInvalidUsage);
      devices->push_back(device);
    }
    for (int rank = 0; rank < ndev; ++rank) comm[rank] = new ncclComm{devices, rank};
  });
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  return Call(__func__, [&] { delete comm; });
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  return Call(__func__, [&] { delete comm; });
}

ncclResult_t ncclGroupStart() {
  return Call(__func__, [] { ++group_depth; });
}

// The group ends even if a test makes the call fail.
ncclResult_t ncclGroupEnd() {
  const int depth = std::exchange(group_depth, std::max(group_depth - 1, 0));
  const ncclResult_t result = Call(__func__, [&] {
    Require(depth > 0, "an open group", ncclInvalidUsage);
    if (depth == 1) EnqueueGroup();
  });
  if (depth == 1) group.clear();
  return result;
}

ncclResult_t ncclAllReduce(const void* sendbuff, void* recvbuff, size_t count,
                           ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                           cudaStream_t stream) {
  return Submit(__func__, comm,
                {Action::kAllReduce, sendbuff, recvbuff, count, datatype, stream, op});
}

ncclResult_t ncclReduceScatter(const void* sendbuff, void* recvbuff, size_t recvcount,
                               ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                               cudaStream_t stream) {
  return Submit(__func__, comm,
                {Action::kReduceScatter, sendbuff, recvbuff, recvcount, datatype, stream, op});
}

ncclResult_t ncclAllGather(const void* sendbuff, void* recvbuff, size_t sendcount,
                           ncclDataType_t datatype, ncclComm_t comm, cudaStream_t stream) {
  return Submit(__func__, comm,
                {Action::kAllGather, sendbuff, recvbuff, sendcount, datatype, stream});
}

ncclResult_t ncclBroadcast(const void* sendbuff, void* recvbuff, size_t count,
                           ncclDataType_t datatype, int root, ncclComm_t comm,
                           cudaStream_t stream) {
  return Submit(__func__, comm,
                {Action::kBroadcast, sendbuff, recvbuff, count, datatype, stream, ncclSum, root});
}

ncclResult_t ncclSend(const void* sendbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return Submit(__func__, comm,
                {Action::kSend, sendbuff, nullptr, count, datatype, stream, ncclSum, peer});
}

ncclResult_t ncclRecv(void* recvbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return Submit(__func__, comm,
                {Action::kReceive, nullptr, recvbuff, count, datatype, stream, ncclSum, peer});
}

const char* ncclGetErrorString(ncclResult_t result) {
  constexpr const char* kStrings[] = {
      "no error",       "unhandled cuda error", "unhandled system error",
      "internal error", "invalid argument",     "invalid usage",
      "remote error",   "operation in progress"};
  return static_cast<size_t>(result) < std::size(kStrings) ? kStrings[result]
                                                           : "unknown result code";
}
