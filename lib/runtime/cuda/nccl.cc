#include "lib/runtime/cuda/nccl.h"

#include <nccl.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "lib/runtime/cuda/gpu.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"

namespace keen::cuda {
namespace {

using Kind = GroupOp::Kind;
using Members = std::vector<Gpu*>;

// Each takes memory on its GPUs for good. Further ones go through the host.
constexpr size_t kMaxGroups = 32;

// 2.23. Older ones write straight into the buffers of peers, to which no pool grants access.
constexpr int kOldestVersion = 22300;

// The type that NCCL computes in, if its result is what the CPU's would be.
std::optional<ncclDataType_t> TypeFor(const GroupOp& op) {
  if (op.kind == Kind::kAllGather || op.kind == Kind::kAllToAll) return ncclUint8;
  // Its maximum and minimum drop NaNs.
  const bool compares = op.merge == GroupOp::Merge::kMax || op.merge == GroupOp::Merge::kMin;
  if (compares && IsFloat(op.dtype)) return std::nullopt;
  constexpr std::pair<DType, ncclDataType_t> kTypes[] = {
      {DType::kF16, ncclFloat16}, {DType::kBF16, ncclBfloat16}, {DType::kF32, ncclFloat32},
      {DType::kF64, ncclFloat64}, {DType::kI32, ncclInt32},     {DType::kI64, ncclInt64},
      {DType::kU32, ncclUint32},  {DType::kU64, ncclUint64}};
  for (const auto& [dtype, type] : kTypes) {
    if (dtype == op.dtype) return type;
  }
  return std::nullopt;
}

// Empty unless each value has bytes, aligned, on a GPU of its own.
Members MembersOf(absl::Span<const Buffer* const> values) {
  Members members;
  for (const Buffer* value : values) {
    const DeviceMemory* memory = DeviceMemoryOf(*value);
    if (memory == nullptr || memory->size == 0 || AddressOf(*memory) % kGpuAlignment != 0)
      return {};
    auto* gpu = static_cast<Gpu*>(&memory->owner);
    if (std::ranges::count(members, gpu) != 0) return {};
    members.push_back(gpu);
  }
  return members;
}

class Nccl {
 public:
  // Null if it is not there, or is too old.
  static Nccl* Load() {
    static auto* const nccl = new Nccl;
    static const bool is_there =
        LoadFunctions("libnccl.so.2", nccl->get_version_, nccl->init_all_, nccl->abort_,
                      nccl->error_string_, nccl->group_start_, nccl->group_end_, nccl->all_reduce_,
                      nccl->reduce_scatter_, nccl->all_gather_, nccl->send_, nccl->receive_) &&
        nccl->Version() >= kOldestVersion;
    return is_there ? nccl : nullptr;
  }

  absl::StatusOr<std::vector<Ref<Buffer>>> Run(const GroupOp& op, ncclDataType_t type,
                                               const Members& members,
                                               absl::Span<const Buffer* const> values);

 private:
  struct Rank {
    ncclComm_t communicator;
    Queue& queue;
    Event has_reached_op;
  };

  template <typename Pointer, typename... Arguments>
  absl::Status Call(const Queue& queue, const Function<Pointer>& function,
                    Arguments... arguments) const {
    const ncclResult_t result = function.call(arguments...);
    if (result == ncclSuccess) return absl::OkStatus();
    return Error(absl::StatusCode::kInternal, function.symbol, " failed on ", queue.name(),
                 " with ", error_string_.call(result));
  }

  int Version() const {
    int version = 0;
    return get_version_.call(&version) == ncclSuccess ? version : 0;
  }
  // Empty if NCCL cannot connect them.
  std::vector<Rank> Connect(const Members& members) const;
  absl::Status Enqueue(const GroupOp& op, ncclDataType_t type, const Rank& rank, int ranks,
                       const DeviceMemory& value, const DeviceMemory& result) const;
  void Abort(const std::vector<Rank>& ranks) const;

  Function<decltype(&ncclGetVersion)> get_version_{"ncclGetVersion"};
  Function<decltype(&ncclCommInitAll)> init_all_{"ncclCommInitAll"};
  Function<decltype(&ncclCommAbort)> abort_{"ncclCommAbort"};
  Function<decltype(&ncclGetErrorString)> error_string_{"ncclGetErrorString"};
  Function<decltype(&ncclGroupStart)> group_start_{"ncclGroupStart"};
  Function<decltype(&ncclGroupEnd)> group_end_{"ncclGroupEnd"};
  Function<decltype(&ncclAllReduce)> all_reduce_{"ncclAllReduce"};
  Function<decltype(&ncclReduceScatter)> reduce_scatter_{"ncclReduceScatter"};
  Function<decltype(&ncclAllGather)> all_gather_{"ncclAllGather"};
  Function<decltype(&ncclSend)> send_{"ncclSend"};
  Function<decltype(&ncclRecv)> receive_{"ncclRecv"};

  // Two GPUs that got two collectives in different orders would wait for each other for good.
  std::mutex mutex_;
  std::map<Members, std::vector<Rank>> groups_;
};

std::vector<Nccl::Rank> Nccl::Connect(const Members& members) const {
  std::vector<int> devices;
  for (const Gpu* gpu : members) devices.push_back(gpu->queue.device());
  std::vector<ncclComm_t> communicators(members.size());
  std::vector<Rank> ranks;
  if (init_all_.call(communicators.data(), devices.size(), devices.data()) != ncclSuccess)
    return ranks;
  for (size_t i = 0; i < members.size(); ++i)
    ranks.push_back({communicators[i], members[i]->queue});
  return ranks;
}

absl::Status Nccl::Enqueue(const GroupOp& op, ncclDataType_t type, const Rank& rank, int ranks,
                           const DeviceMemory& value, const DeviceMemory& result) const {
  constexpr std::array kMerges = {ncclSum, ncclProd, ncclMax, ncclMin};
  const auto call = [&](const auto& function, auto... arguments) {
    return Call(rank.queue, function, arguments..., rank.communicator, rank.queue.stream());
  };
  if (op.kind == Kind::kAllGather)
    return call(all_gather_, value.address, result.address, value.size, type);
  if (op.kind != Kind::kAllToAll) {
    return call(op.kind == Kind::kAllReduce ? all_reduce_ : reduce_scatter_, value.address,
                result.address, result.size / ByteWidth(op.dtype), type,
                kMerges[static_cast<int>(op.merge)]);
  }
  const size_t part = value.size / ranks;
  for (int peer = 0; peer < ranks; ++peer) {
    KEEN_RETURN_IF_ERROR(call(send_, ToPointer(AddressOf(value) + peer * part), part, type, peer));
    KEEN_RETURN_IF_ERROR(
        call(receive_, ToPointer(AddressOf(result) + peer * part), part, type, peer));
  }
  return absl::OkStatus();
}

// Frees any GPU that has started without the others. Earlier collectives must not end with it.
void Nccl::Abort(const std::vector<Rank>& ranks) const {
  for (const Rank& rank : ranks) driver.EventSynchronize.call(rank.has_reached_op.get());
  for (const Rank& rank : ranks) abort_.call(rank.communicator);
}

absl::StatusOr<std::vector<Ref<Buffer>>> Nccl::Run(const GroupOp& op, ncclDataType_t type,
                                                   const Members& members,
                                                   absl::Span<const Buffer* const> values) {
  std::vector<Ref<Buffer>> results;
  const std::scoped_lock lock(mutex_);
  if (!groups_.contains(members)) {
    if (groups_.size() == kMaxGroups) return results;
    groups_.emplace(members, Connect(members));
  }
  std::vector<Rank>& ranks = groups_.at(members);
  if (ranks.empty()) return results;

  size_t size = DeviceMemoryOf(*values[0])->size;
  if (op.kind == Kind::kAllGather) size *= ranks.size();
  if (op.kind == Kind::kReduceScatter) size /= ranks.size();
  for (size_t i = 0; i < ranks.size(); ++i) {
    auto& [communicator, queue, event] = ranks[i];
    const Queue::Scope scope(queue);
    KEEN_RETURN_IF_ERROR(scope.status());
    KEEN_ASSIGN_OR_RETURN(results.emplace_back(), members[i]->allocator.Allocate(size));
    KEEN_RETURN_IF_ERROR(queue.Create(event));
    KEEN_RETURN_IF_ERROR(queue.Call(driver.EventRecord, event.get(), queue.stream()));
  }

  KEEN_RETURN_IF_ERROR(Call(ranks[0].queue, group_start_));
  absl::Status status;
  for (size_t i = 0; i < ranks.size() && status.ok(); ++i) {
    status = Enqueue(op, type, ranks[i], ranks.size(), *DeviceMemoryOf(*values[i]),
                     *DeviceMemoryOf(*results[i]));
  }
  status.Update(Call(ranks[0].queue, group_end_));
  if (status.ok()) return results;
  Abort(ranks);
  groups_.erase(members);
  return status;
}

}  // namespace

absl::StatusOr<std::vector<Ref<Buffer>>> RunWithNccl(const GroupOp& op,
                                                     absl::Span<const Buffer* const> values) {
  const Members members = MembersOf(values);
  const std::optional<ncclDataType_t> type = TypeFor(op);
  if (members.size() < 2 || !type) return std::vector<Ref<Buffer>>();
  const ProfileSpan span("copy", "NCCL");
  // NCCL changes the current context.
  const Queue::Scope scope(members[0]->queue);
  KEEN_RETURN_IF_ERROR(scope.status());
  Nccl* nccl = Nccl::Load();
  if (nccl == nullptr) return std::vector<Ref<Buffer>>();
  KEEN_ASSIGN_OR_RETURN(std::vector<Ref<Buffer>> results, nccl->Run(op, *type, members, values));
  for (size_t i = 0; i < results.size(); ++i) {
    Count(KEEN_COUNTER_GPU_COPIED_BYTES, static_cast<int64_t>(DeviceMemoryOf(*values[i])->size));
    if (values[i]->client_can_write()) KEEN_RETURN_IF_ERROR(members[i]->Synchronize());
  }
  return results;
}

}  // namespace keen::cuda
