// What makes a context record its calls instead of running them.
#ifndef KEEN_LIB_RUNTIME_EAGER_TRACER_H_
#define KEEN_LIB_RUNTIME_EAGER_TRACER_H_

#include "lib/runtime/eager/call.h"

namespace keen {

class Tracer {
 public:
  virtual ~Tracer() = default;

  // Gives a handle with a value of the tracer's own kind for each result.
  virtual absl::Status Record(const CallSite& site, const OpCall& call, Handles& outputs) = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_TRACER_H_
