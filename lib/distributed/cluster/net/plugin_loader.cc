#include "lib/distributed/cluster/net/plugin_loader.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <map>
#include <mutex>

#include "lib/support/options.h"
#include "lib/support/status.h"

namespace keen::cluster {
namespace {

template <typename... Parts>
absl::Status Unusable(const std::string& path, const Parts&... parts) {
  return Error(absl::StatusCode::kFailedPrecondition, "the cluster plug-in ", path, parts...);
}

// Links are followed, since a client may have loaded Keen under libtensorflow's name.
std::string PathBesideLibrary() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&PathBesideLibrary), &info);
  std::error_code error;
  return std::filesystem::canonical(info.dli_fname != nullptr ? info.dli_fname : "", error)
      .replace_filename("libkeen_cluster.so");
}

absl::Status Check(const std::string& path, const KEEN_ClusterPlugin& plugin) {
  if (plugin.struct_size == 0) return Unusable(path, " leaves KEEN_ClusterPlugin's struct_size 0");
  if (plugin.struct_size < KEEN_CLUSTER_PLUGIN_SIZE) {
    return Unusable(path, " is too old: KEEN_ClusterPlugin's struct_size is ", plugin.struct_size,
                    "; expected at least ", KEEN_CLUSTER_PLUGIN_SIZE);
  }
#define KEEN_MEMBER(name) std::pair(#name, plugin.name != nullptr)
  for (const auto& [name, is_set] :
       {KEEN_MEMBER(listen), KEEN_MEMBER(serve), KEEN_MEMBER(close_listener), KEEN_MEMBER(connect),
        KEEN_MEMBER(open), KEEN_MEMBER(close_channel), KEEN_MEMBER(send), KEEN_MEMBER(wait),
        KEEN_MEMBER(take), KEEN_MEMBER(cancel), KEEN_MEMBER(close_stream)}) {
    if (!is_set) return Unusable(path, " leaves KEEN_ClusterPlugin's ", name, " null");
  }
#undef KEEN_MEMBER
  return absl::OkStatus();
}

absl::StatusOr<KEEN_ClusterPlugin> Load(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error))
    return Error(absl::StatusCode::kNotFound, "clusters need the plug-in ", path,
                 ", which is missing");
  void* library = dlopen(std::filesystem::absolute(path, error).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return Unusable(path, " does not load: ", dlerror());
  const auto init = reinterpret_cast<decltype(&KEEN_InitClusterPluginV2)>(
      dlsym(library, "KEEN_InitClusterPluginV2"));
  if (init == nullptr) return Unusable(path, " has no KEEN_InitClusterPluginV2");
  KEEN_ClusterPlugin plugin{.struct_size = KEEN_CLUSTER_PLUGIN_SIZE};
  PluginStatus status;
  init(&plugin, &status);
  KEEN_RETURN_IF_ERROR(WithContext("the cluster plug-in " + path, status.ToStatus()));
  KEEN_RETURN_IF_ERROR(Check(path, plugin));
  return plugin;
}

}  // namespace

absl::Status PluginStatus::ToStatus() const {
  if (code == 0) return absl::OkStatus();
  return {static_cast<absl::StatusCode>(code), {message, strnlen(message, sizeof message)}};
}

absl::StatusOr<const KEEN_ClusterPlugin*> Plugin() {
  static std::mutex mutex;
  static auto& loaded = *new std::map<std::string, KEEN_ClusterPlugin>;
  static pid_t loader = 0;
  const std::string& chosen = CurrentOptions().cluster_plugin;
  const std::scoped_lock lock(mutex);
  if (loader != 0 && loader != getpid()) {
    return absl::FailedPreconditionError(
        "this process was forked from one that had used a cluster, and gRPC does not survive that");
  }
  auto found = loaded.find(chosen);
  if (found == loaded.end()) {
    KEEN_ASSIGN_OR_RETURN(const KEEN_ClusterPlugin plugin,
                          Load(chosen.empty() ? PathBesideLibrary() : chosen));
    found = loaded.emplace(chosen, plugin).first;
    loader = getpid();
  }
  return &found->second;
}

}  // namespace keen::cluster
