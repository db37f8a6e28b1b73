#include "lib/compiler/kernel_store.h"

#include "absl/container/flat_hash_map.h"
#include "lib/compiler/compiler.h"
#include "lib/compiler/jit/disk_cache.h"
#include "lib/support/float_mode.h"
#include "lib/support/lru_cache.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"
#include "lib/support/status.h"
#include "lib/support/thread_pool.h"

namespace keen::compiler {
namespace {

// A loaded kernel takes two or three pages and as many memory mappings.
constexpr size_t kMaxCachedKernels = 4096;

LruCache<std::string, const void>& Kernels() {
  static auto* kernels = new LruCache<std::string, const void>(kMaxCachedKernels);
  return *kernels;
}

absl::StatusOr<KernelRef> LoadOrCompile(const KernelRequest& request, KernelLoader load) {
  const ScopedFloatMode float_mode(FloatMode::kStandard);
  const DiskCache disk(CurrentOptions().cache_dir, CurrentOptions().cache_bytes);
  if (const std::optional<std::string> object = disk.Find(request.key)) {
    const ProfileSpan span("load", request.name);
    if (absl::StatusOr<KernelRef> loaded = load(request, *object); loaded.ok()) {
      Count(KEEN_COUNTER_DISK_CACHE_HITS);
      return loaded;
    }
  }
  ProfileSpan span("compile", request.name);
  if (span) {
    span.Add("reason", !request.is_generic
                           ? "no cache has this kernel for these shapes"
                           : "its shapes keep changing, so it takes them as arguments from now on");
  }
  KEEN_ASSIGN_OR_RETURN(const std::string object, request.compile());
  KEEN_ASSIGN_OR_RETURN(KernelRef loaded, load(request, object));
  Count(KEEN_COUNTER_COMPILATIONS);
  disk.Insert(request.key, object);
  return loaded;
}

}  // namespace

absl::StatusOr<std::vector<KernelRef>> FindKernels(absl::Span<const KernelRequest> requests,
                                                   KernelLoader load, int threads) {
  std::vector<absl::string_view> keys;
  keys.reserve(requests.size());
  for (const KernelRequest& request : requests) keys.emplace_back(request.key);
  absl::flat_hash_map<absl::string_view, KernelRef> found;
  std::vector<size_t> missing;
  for (size_t i = 0; i < keys.size(); ++i) {
    const auto [entry, is_new] = found.try_emplace(keys[i]);
    if (!is_new) continue;
    entry->second = Kernels().Find(requests[i].key);
    if (!entry->second) missing.push_back(i);
  }
  Count(KEEN_COUNTER_KERNEL_CACHE_HITS, std::ssize(keys) - std::ssize(missing));

  std::vector<absl::Status> outcomes(missing.size());
  const auto supply = [&](size_t i) -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(KernelRef code, LoadOrCompile(requests[i], load));
    found.at(keys[i]) = Kernels().Insert(requests[i].key, std::move(code), 1);
    return absl::OkStatus();
  };
  ParallelFor(std::ssize(missing), 1, threads, [&](int64_t begin, int64_t end, int) {
    for (int64_t task = begin; task < end; ++task)
      outcomes[task] = CatchExceptions([&] { return supply(missing[task]); });
  });
  for (const absl::Status& outcome : outcomes) KEEN_RETURN_IF_ERROR(outcome);
  std::vector<KernelRef> kernels;
  kernels.reserve(keys.size());
  for (const absl::string_view key : keys) kernels.push_back(found.at(key));
  return kernels;
}

}  // namespace keen::compiler
