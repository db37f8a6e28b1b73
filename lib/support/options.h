// Process-wide options, from the environment and from KEEN_SetOption. See docs/options.md.
#ifndef KEEN_LIB_SUPPORT_OPTIONS_H_
#define KEEN_LIB_SUPPORT_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace keen {

enum class JitMode { kAuto, kAlways, kNever };
enum class CpuLevel { kHost, kSse2, kAvx2, kAvx512 };
enum class Precision { kF32, kBf16, kInt8 };

struct Options {
  JitMode jit = JitMode::kAuto;
  CpuLevel cpu = CpuLevel::kHost;
  Precision precision = Precision::kF32;  // the least that matmuls on the CPU may round to
  int threads = 0;                        // 0: one per available CPU
  std::string cache_dir;                  // empty: no disk cache
  int64_t cache_bytes = 0;                // 0: no disk cache
  std::string dump_dir;                   // empty: no dumps
  std::string profile_file;               // empty: no profile
  bool gpu = false;                       // Ops that name no device run on a GPU.
  int64_t gpu_memory_bytes = 0;           // for each GPU; 0: all that it has
  bool perf_map = false;
  bool guard_pages = false;
  bool verify = false;
  std::string cluster_plugin;  // empty: the one beside the library
  int cluster_timeout_ms = 0;
  std::string tls_authority_file;
  std::string tls_certificate_file;
  std::string tls_key_file;
  bool cluster_insecure = false;
  bool cluster_log = false;
  bool worker_files = false;

  bool operator==(const Options&) const = default;
};

// A snapshot, which stays valid when the options change later. Never blocks after the first call.
const Options& CurrentOptions();

// Differs after every change that makes compiled plans out of date.
int PlanGeneration();

// An empty `value` restores the default.
absl::Status SetOption(absl::string_view name, absl::string_view value);

// INVALID_ARGUMENT while an environment variable has a bad value that SetOption has not replaced.
absl::Status CheckEnvironmentOptions();

std::string Name(CpuLevel level);
std::optional<CpuLevel> ParseCpuLevel(absl::string_view name);

// The highest level that this machine runs.
CpuLevel HostCpuLevel();

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_OPTIONS_H_
