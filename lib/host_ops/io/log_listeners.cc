#include "lib/host_ops/io/log_listeners.h"

#include <vector>

#include "lib/support/mutex.h"

namespace keen::host_ops {
namespace {

struct Listeners {
  static Listeners& OfProcess() {
    static auto& listeners = *new Listeners;
    return listeners;
  }

  // A listener may call Keen, so it is not called under the lock.
  std::vector<LogListener> Copy() {
    const std::scoped_lock lock(mutex);
    return functions;
  }

  Mutex mutex;
  std::vector<LogListener> functions;
};

}  // namespace

void AddLogListener(LogListener listener) {
  Listeners& listeners = Listeners::OfProcess();
  const std::scoped_lock lock(listeners.mutex);
  listeners.functions.push_back(listener);
}

bool TellLogListeners(const std::string& message) {
  const std::vector<LogListener> listeners = Listeners::OfProcess().Copy();
  for (const LogListener listener : listeners) listener(message.c_str());
  return !listeners.empty();
}

}  // namespace keen::host_ops
