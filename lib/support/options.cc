#include "lib/support/options.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <deque>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "lib/support/mutex.h"
#include "lib/support/status.h"

namespace keen {
namespace {

using Text = absl::string_view;

constexpr std::array kCpuLevelNames = {"host", "sse2", "avx2", "avx512"};

std::string DefaultCacheDir() {
  // The XDG specification says to ignore relative paths.
  if (const char* xdg = secure_getenv("XDG_CACHE_HOME"); xdg != nullptr && xdg[0] == '/') {
    return absl::StrCat(xdg, "/keen");
  }
  const char* home = secure_getenv("HOME");
  return home != nullptr && home[0] == '/' ? absl::StrCat(home, "/.cache/keen") : "";
}

bool ParseJit(Text text, Options& options) {
  options.jit = text == "always"  ? JitMode::kAlways
                : text == "never" ? JitMode::kNever
                                  : JitMode::kAuto;
  return options.jit != JitMode::kAuto || text == "auto";
}

bool ParseCpu(Text text, Options& options) {
  const std::optional<CpuLevel> level = ParseCpuLevel(text);
  options.cpu = level.value_or(CpuLevel::kHost);
  return level && *level <= HostCpuLevel();
}

bool ParsePrecision(Text text, Options& options) {
  options.precision = text == "bf16"   ? Precision::kBf16
                      : text == "int8" ? Precision::kInt8
                                       : Precision::kF32;
  return options.precision != Precision::kF32 || text == "f32";
}

bool ParseThreads(Text text, Options& options) {
  return absl::SimpleAtoi(text, &options.threads) && options.threads >= 0 &&
         options.threads <= 1024;
}

bool ParseCacheDir(Text text, Options& options) {
  options.cache_dir = text.empty() ? DefaultCacheDir() : std::string(text);
  return true;
}

template <int64_t Options::* bytes>
bool ParseMegabytes(Text text, Options& options) {
  int megabytes = 0;
  if (!absl::SimpleAtoi(text, &megabytes) || megabytes < 0) return false;
  options.*bytes = int64_t{megabytes} << 20;
  return true;
}

template <std::string Options::* path>
bool ParsePath(Text text, Options& options) {
  options.*path = std::string(text);
  return true;
}

bool ParseProfile(Text text, Options& options) {
  options.profile_file = std::string(text);
  if (text.empty()) return true;
  const int file =
      open(options.profile_file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  return file >= 0 && close(file) == 0;
}

template <bool Options::* flag>
bool ParseFlag(Text text, Options& options) {
  options.*flag = text == "1";
  return text == "0" || text == "1";
}

bool ParseClusterTimeout(Text text, Options& options) {
  return absl::SimpleAtoi(text, &options.cluster_timeout_ms) && options.cluster_timeout_ms >= 100 &&
         options.cluster_timeout_ms <= 86'400'000;
}

struct OptionDef {
  const char* name;
  const char* default_value;
  const char* expected;
  bool (*parse)(Text, Options&);
};

constexpr std::array<OptionDef, 21> kOptionDefs = {{
    {"KEEN_JIT", "auto", "auto, always or never", ParseJit},
    {"KEEN_CPU", "host", "host, or one of sse2, avx2 and avx512 that this CPU has", ParseCpu},
    {"KEEN_PRECISION", "f32", "f32, bf16 or int8", ParsePrecision},
    {"KEEN_NUM_THREADS", "0", "a number from 1 to 1024, or 0 for one per CPU", ParseThreads},
    {"KEEN_CACHE_DIR", "", "a folder", ParseCacheDir},
    {"KEEN_CACHE_MB", "128", "a number of megabytes, or 0 for no disk cache",
     ParseMegabytes<&Options::cache_bytes>},
    {"KEEN_GPU", "0", "0 or 1", ParseFlag<&Options::gpu>},
    {"KEEN_GPU_MEMORY_MB", "0", "a number of megabytes, or 0 for no limit",
     ParseMegabytes<&Options::gpu_memory_bytes>},
    {"KEEN_DUMP", "", "a folder", ParsePath<&Options::dump_dir>},
    {"KEEN_PROFILE", "", "a file that can be written", ParseProfile},
    {"KEEN_PERF_MAP", "0", "0 or 1", ParseFlag<&Options::perf_map>},
    {"KEEN_GUARD_PAGES", "0", "0 or 1", ParseFlag<&Options::guard_pages>},
    {"KEEN_VERIFY", "0", "0 or 1", ParseFlag<&Options::verify>},
    {"KEEN_CLUSTER_PLUGIN", "", "a file", ParsePath<&Options::cluster_plugin>},
    {"KEEN_CLUSTER_TIMEOUT_MS", "30000", "a number from 100 to 86400000", ParseClusterTimeout},
    {"KEEN_CLUSTER_INSECURE", "0", "0 or 1", ParseFlag<&Options::cluster_insecure>},
    {"KEEN_CLUSTER_LOG", "0", "0 or 1", ParseFlag<&Options::cluster_log>},
    {"KEEN_TLS_CA", "", "a file", ParsePath<&Options::tls_authority_file>},
    {"KEEN_TLS_CERT", "", "a file", ParsePath<&Options::tls_certificate_file>},
    {"KEEN_TLS_KEY", "", "a file", ParsePath<&Options::tls_key_file>},
    {"KEEN_WORKER_FILES", "0", "0 or 1", ParseFlag<&Options::worker_files>},
}};

class OptionStore {
 public:
  static OptionStore& Get() {
    static auto* store = new OptionStore;
    return *store;
  }

  const Options& current() const { return *current_.load(std::memory_order_acquire); }
  int plan_generation() const { return plan_generation_; }

  absl::Status Set(const OptionDef& option, Text value) {
    const std::scoped_lock lock(mutex_);
    const Options& before = current();
    Options after = before;
    if (!option.parse(value.empty() ? option.default_value : value, after)) {
      return InvalidArgument(option.name, " is \"", value, "\"; expected ", option.expected);
    }
    const auto known = std::ranges::find(snapshots_, after);
    current_.store(known != snapshots_.end() ? &*known : &snapshots_.emplace_back(after),
                   std::memory_order_release);
    if (after.cpu != before.cpu || after.precision != before.precision ||
        after.threads != before.threads || after.dump_dir != before.dump_dir ||
        after.profile_file != before.profile_file || after.perf_map != before.perf_map ||
        after.verify != before.verify) {
      ++plan_generation_;
    }
    environment_errors_.erase(option.name);
    return absl::OkStatus();
  }

  absl::Status CheckEnvironment() {
    const std::scoped_lock lock(mutex_);
    return environment_errors_.empty() ? absl::OkStatus() : environment_errors_.begin()->second;
  }

 private:
  OptionStore() : current_(&snapshots_.emplace_back()) {
    for (const OptionDef& option : kOptionDefs) {
      const char* value = secure_getenv(option.name);
      const absl::Status status = Set(option, value != nullptr ? value : "");
      if (!status.ok()) environment_errors_[option.name] = status;
    }
  }

  Mutex mutex_;
  std::deque<Options> snapshots_;  // All different. Never freed, so that readers need no lock.
  std::atomic<const Options*> current_;
  std::atomic<int> plan_generation_ = 0;
  std::map<std::string, absl::Status> environment_errors_;
};

}  // namespace

const Options& CurrentOptions() { return OptionStore::Get().current(); }

int PlanGeneration() { return OptionStore::Get().plan_generation(); }

absl::Status SetOption(Text name, Text value) {
  for (const OptionDef& option : kOptionDefs) {
    if (name == option.name) return OptionStore::Get().Set(option, value);
  }
  const auto print_name = [](std::string* out, const OptionDef& option) { *out += option.name; };
  return InvalidArgument("unknown option \"", name, "\"; expected one of ",
                         absl::StrJoin(kOptionDefs, ", ", print_name));
}

absl::Status CheckEnvironmentOptions() { return OptionStore::Get().CheckEnvironment(); }

std::string Name(CpuLevel level) { return kCpuLevelNames[static_cast<int>(level)]; }

std::optional<CpuLevel> ParseCpuLevel(Text name) {
  const auto* found = std::ranges::find(kCpuLevelNames, name);
  if (found == kCpuLevelNames.end()) return std::nullopt;
  return static_cast<CpuLevel>(found - kCpuLevelNames.begin());
}

CpuLevel HostCpuLevel() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("x86-64-v3")) return CpuLevel::kSse2;
  return __builtin_cpu_supports("x86-64-v4") ? CpuLevel::kAvx512 : CpuLevel::kAvx2;
}

}  // namespace keen
