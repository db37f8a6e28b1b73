// The short way of the commonest call: a built-in op that the thread has seen with the same types,
// on the default device, with nobody watching. It allocates nothing that is not recycled.
#ifndef KEEN_LIB_RUNTIME_EAGER_QUICK_CALL_H_
#define KEEN_LIB_RUNTIME_EAGER_QUICK_CALL_H_

#include "lib/runtime/eager/call.h"

namespace keen {

// Returns false, having done nothing, if the call needs the long way. Else it is Call.
bool TryQuickCall(const CallSite& site, const OpCall& call, Handles& outputs, absl::Status& status);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_QUICK_CALL_H_
