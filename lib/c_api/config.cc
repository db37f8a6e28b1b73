#include "lib/c_api/config.h"

#include <algorithm>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "lib/runtime/cuda/gpus.h"
#include "lib/support/options.h"

namespace keen::c_api {
namespace {

constexpr double kMegabyte = 1 << 20;

absl::Status CheckSupported(const proto::GPUOptions& options, size_t gpu_count) {
  const auto refuse = [](const auto&... parts) {
    return Error(absl::StatusCode::kUnimplemented, "gpu_options has ", parts...);
  };
  const proto::GPUOptions::Experimental& experimental = options.experimental();
  if (!experimental.virtual_devices().empty() || experimental.num_virtual_devices_per_gpu() > 1)
    return refuse("virtual_devices, but Keen cannot split a GPU");
  if (experimental.kernel_tracker_max_pending() > 0)
    return refuse("kernel_tracker_max_pending, but Keen does not count the kernels in flight");
  const double pinned = static_cast<double>(gpu_count * cuda::kPinnedBytesPerGpu) / kMegabyte;
  if (const float limit = experimental.gpu_host_mem_limit_in_mb(); limit > 0 && limit < pinned)
    return refuse("a gpu_host_mem_limit_in_mb of ", limit, ", but Keen needs ", pinned);
  const double fraction = options.per_process_gpu_memory_fraction();
  if (fraction > 1) {
    return refuse("a per_process_gpu_memory_fraction of ", fraction,
                  ", but Keen has no unified memory to go beyond 1");
  }
  if (fraction >= 0) return absl::OkStatus();
  return InvalidArgument("per_process_gpu_memory_fraction is ", fraction, "; expected 0 to 1");
}

size_t MemoryLimit(const proto::GPUOptions& options, const Accelerator& gpu) {
  const auto total = static_cast<double>(gpu.total_bytes());
  const double fraction = options.per_process_gpu_memory_fraction();
  const double left = total - kMegabyte * options.experimental().gpu_system_memory_size_in_mb();
  return static_cast<size_t>(std::clamp(left, 0.0, fraction > 0 ? fraction * total : total));
}

absl::StatusOr<std::vector<Accelerator*>> VisibleGpus(const std::string& list) {
  const absl::Span<Accelerator* const> all = cuda::Gpus();
  if (list.empty()) return std::vector(all.begin(), all.end());
  std::vector<Accelerator*> chosen;
  for (absl::string_view entry : absl::StrSplit(list, ',')) {
    int ordinal = -1;
    const auto* gpu = absl::SimpleAtoi(entry, &ordinal)
                          ? std::ranges::find(all, ordinal, &Accelerator::ordinal)
                          : all.end();
    if (gpu == all.end() || std::ranges::count(chosen, *gpu) != 0) {
      const absl::Status missing = cuda::MissingGpus();
      return InvalidArgument(
          "visible_device_list is \"", list, "\"; expected distinct numbers of the ", all.size(),
          " usable GPUs, separated by commas", missing.ok() ? "" : "; ", missing.message());
    }
    chosen.push_back(*gpu);
  }
  return chosen;
}

absl::StatusOr<FoundGpus> FindGpus(const proto::GPUOptions& options, int max_count,
                                   bool is_default) {
  if (max_count <= 0) return FoundGpus{.reason = "the config's device_count[\"GPU\"] allows none"};
  const absl::Status missing = cuda::MissingGpus();
  FoundGpus found{.reason = std::string(missing.message())};
  if (cuda::Gpus().empty()) {
    if (is_default && absl::IsFailedPrecondition(missing))
      return WithContext("KEEN_GPU or the config asks for a GPU", missing);
    // As in TensorFlow, the options mean nothing where there is no GPU.
    return found;
  }
  KEEN_ASSIGN_OR_RETURN(found.gpus, VisibleGpus(options.visible_device_list()));
  found.gpus.resize(std::min<size_t>(found.gpus.size(), max_count));
  KEEN_RETURN_IF_ERROR(CheckSupported(options, found.gpus.size()));
  for (Accelerator* gpu : found.gpus)
    found.memory_limits.push_back(gpu->LimitMemory(MemoryLimit(options, *gpu)));
  return found;
}

}  // namespace

ContextOptions OptionsFromConfig(const proto::ConfigProto& config) {
  ContextOptions options{
      .max_threads = config.intra_op_parallelism_threads(),
      .operation_timeout = std::chrono::milliseconds(config.operation_timeout_in_ms()),
      .soft_placement = config.allow_soft_placement(),
      .log_placement = config.log_device_placement()};
  if (const int64_t bytes =
          config.graph_options().optimizer_options().max_folded_constant_in_bytes();
      bytes > 0)
    options.max_folded_bytes = bytes;
  std::optional<int> max_gpus;
  for (const auto& entry : config.device_count()) {
    if (entry.key() == "CPU") options.cpu_count = entry.value();
    if (entry.key() == "GPU") max_gpus = entry.value();
  }
  const proto::GPUOptions& gpu_options = config.gpu_options();
  const bool is_default =
      CurrentOptions().gpu || max_gpus > 0 || !gpu_options.visible_device_list().empty();
  options.gpus = {[=] { return FindGpus(gpu_options, max_gpus.value_or(INT32_MAX), is_default); },
                  is_default};
  return options;
}

}  // namespace keen::c_api
