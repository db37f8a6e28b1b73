// What the parts of the plug-in share.
#ifndef KEEN_LIB_DISTRIBUTED_PLUGIN_SUPPORT_H_
#define KEEN_LIB_DISTRIBUTED_PLUGIN_SUPPORT_H_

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

// Threads that start in its scope inherit the mask, so the host's handlers never run on them.
class ScopedNoSignals {
 public:
  ScopedNoSignals() {
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &all, &saved_);
  }
  ScopedNoSignals(const ScopedNoSignals&) = delete;
  ScopedNoSignals& operator=(const ScopedNoSignals&) = delete;
  ~ScopedNoSignals() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

 private:
  sigset_t saved_{};
};

// Each fills in its own members.
void AddGrpcEndpoints(KEEN_ClusterPlugin& plugin);
void AddGrpcStreams(KEEN_ClusterPlugin& plugin);

}  // namespace keen::plugin

#endif  // KEEN_LIB_DISTRIBUTED_PLUGIN_SUPPORT_H_
