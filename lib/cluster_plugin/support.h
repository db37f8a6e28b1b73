// What the parts of the plug-in share.
#ifndef KEEN_LIB_CLUSTER_PLUGIN_SUPPORT_H_
#define KEEN_LIB_CLUSTER_PLUGIN_SUPPORT_H_

#include <pthread.h>

#include <csignal>
#include <cstdio>
#include <string>

#include "keen/plugin.h"
#include "tensorflow/c/tf_status.h"

namespace keen::plugin {

inline void Fail(KEEN_PluginStatus* status, int code, const std::string& message) {
  status->code = code;
  static_cast<void>(std::snprintf(status->message, sizeof status->message, "%s", message.c_str()));
}

// Threads that start in its scope inherit the mask, so the host's handlers never run on them. And a
// write to a dead peer raises no SIGPIPE, which Gloo does not prevent.
class ScopedNoSignals {
 public:
  explicit ScopedNoSignals(bool only_sigpipe = false) {
    sigemptyset(&sigpipe_);
    sigaddset(&sigpipe_, SIGPIPE);
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, only_sigpipe ? &sigpipe_ : &all, &saved_);
  }
  ScopedNoSignals(const ScopedNoSignals&) = delete;
  ScopedNoSignals& operator=(const ScopedNoSignals&) = delete;
  ~ScopedNoSignals() {
    const timespec no_time{};
    if (sigismember(&saved_, SIGPIPE) == 0) sigtimedwait(&sigpipe_, nullptr, &no_time);
    pthread_sigmask(SIG_SETMASK, &saved_, nullptr);
  }

 private:
  sigset_t sigpipe_{};
  sigset_t saved_{};
};

// Each fills in its own members.
void AddGrpcEndpoints(KEEN_ClusterPlugin& plugin);
void AddGrpcStreams(KEEN_ClusterPlugin& plugin);
void AddGlooRings(KEEN_ClusterPlugin& plugin);

}  // namespace keen::plugin

#endif  // KEEN_LIB_CLUSTER_PLUGIN_SUPPORT_H_
