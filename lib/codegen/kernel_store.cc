#include "lib/codegen/kernel_store.h"

#include "absl/container/flat_hash_map.h"
#include "lib/base/float_mode.h"
#include "lib/base/lru_cache.h"
#include "lib/base/profile.h"
#include "lib/base/statistics.h"
#include "lib/base/status.h"
#include "lib/base/thread_pool.h"
#include "lib/codegen/jit/disk_cache.h"
#include "lib/codegen/jit/perf_map.h"
#include "lib/codegen/workbench.h"

namespace keen::codegen {
namespace {

// A loaded kernel takes two or three pages and as many memory mappings.
constexpr size_t kMaxCachedKernels = 4096;
// Each needs a workbench, and with it a few megabytes.
constexpr int kMaxCompilingThreads = 4;

LruCache<std::string, const LoadedKernel>& Kernels() {
  static auto* kernels = new LruCache<std::string, const LoadedKernel>(kMaxCachedKernels);
  return *kernels;
}

absl::StatusOr<KernelRef> Load(const KernelRequest& request, absl::string_view object) {
  absl::StatusOr<KernelRef> loaded = LoadKernel(object);
  if (loaded.ok() && CurrentOptions().perf_map) AddToPerfMap(**loaded, object, request.name);
  return loaded;
}

absl::StatusOr<KernelRef> LoadOrCompile(const KernelRequest& request, const std::string& key,
                                        const CpuTarget& target) {
  const ScopedFloatMode float_mode(FloatMode::kStandard);
  const DiskCache disk(CurrentOptions().cache_dir, CurrentOptions().cache_bytes);
  if (const std::optional<std::string> object = disk.Find(key)) {
    const ProfileSpan span("load", request.name);
    if (absl::StatusOr<KernelRef> loaded = Load(request, *object); loaded.ok()) {
      Count(KEEN_COUNTER_DISK_CACHE_HITS);
      return loaded;
    }
  }
  ProfileSpan span("compile", request.name);
  if (span) {
    span.Add("reason", request.generic.parameters.empty()
                           ? "no cache has this kernel for these shapes"
                           : "its shapes keep changing, so it takes them as arguments from now on");
  }
  KEEN_ASSIGN_OR_RETURN(
      const std::string object,
      Workbench::Borrow()->CompileKernel(request.generic.kernel, request.schedule, target));
  KEEN_ASSIGN_OR_RETURN(KernelRef loaded, Load(request, object));
  Count(KEEN_COUNTER_COMPILATIONS);
  disk.Insert(key, object);
  return loaded;
}

}  // namespace

absl::StatusOr<std::vector<KernelRef>> FindKernels(absl::Span<const KernelRequest> requests,
                                                   const CpuTarget& target, int threads) {
  const std::string description = ObjectCompiler::Describe(target);
  std::vector<std::string> keys;
  for (const KernelRequest& request : requests) {
    keys.push_back(absl::StrCat(description, "\n", request.schedule.ToString(), "\n",
                                request.generic.kernel.ToString()));
  }
  absl::flat_hash_map<absl::string_view, KernelRef> found;
  std::vector<size_t> missing;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (!found.contains(keys[i]) && !(found[keys[i]] = Kernels().Find(keys[i])))
      missing.push_back(i);
  }
  Count(KEEN_COUNTER_KERNEL_CACHE_HITS, std::ssize(keys) - std::ssize(missing));

  std::vector<absl::Status> outcomes(missing.size());
  const auto supply = [&](size_t i) -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(KernelRef code, LoadOrCompile(requests[i], keys[i], target));
    found.at(keys[i]) = Kernels().Insert(keys[i], std::move(code), 1);
    return absl::OkStatus();
  };
  ParallelFor(std::ssize(missing), 1, std::min(threads, kMaxCompilingThreads),
              [&](int64_t begin, int64_t end, int) {
                for (int64_t task = begin; task < end; ++task)
                  outcomes[task] = CatchExceptions([&] { return supply(missing[task]); });
              });
  for (const absl::Status& outcome : outcomes) KEEN_RETURN_IF_ERROR(outcome);
  std::vector<KernelRef> kernels;
  for (const std::string& key : keys) kernels.push_back(found.at(key));
  return kernels;
}

void ForgetKernels() { Kernels().Clear(); }

}  // namespace keen::codegen
