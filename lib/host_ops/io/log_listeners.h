// The client's functions that take what PrintV2 would print.
#ifndef KEEN_LIB_HOST_OPS_IO_LOG_LISTENERS_H_
#define KEEN_LIB_HOST_OPS_IO_LOG_LISTENERS_H_

#include <string>

namespace keen::host_ops {

using LogListener = void (*)(const char* message);

// For the rest of the process.
void AddLogListener(LogListener listener);

// Calls each listener, on this thread and in the order of their adding. False if there is none.
bool TellLogListeners(const std::string& message);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_IO_LOG_LISTENERS_H_
