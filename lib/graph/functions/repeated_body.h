// A body that is run many times: a session's run, or a turn of a loop. Its calls are inlined, and
// what depends only on constants, on variables that it does not write, and on arguments that a loop
// hands on unchanged is computed once.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_REPEATED_BODY_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_REPEATED_BODY_H_

#include <memory>

#include "lib/graph/functions/body.h"
#include "lib/support/mutex.h"

namespace keen {

// Any number of threads may run it.
class RepeatedBody {
 public:
  // What has been computed once. It holds for one loop's arguments, until a variable changes.
  struct Invariants;
  using InvariantsRef = std::shared_ptr<const Invariants>;

  // The first results of a loop's body are the arguments of its next turn.
  RepeatedBody(std::shared_ptr<const Body> body, bool is_loop);
  ~RepeatedBody();

  const Body& body() const { return *body_; }
  bool IsCurrent(const FunctionTable& functions) const;

  // As Body::Run. Sets `invariants` if it is null or out of date.
  absl::Status Run(const CallSite& site, Handles arguments, InvariantsRef& invariants,
                   Handles& results);

 private:
  struct Hoisted;

  // Null if a variable cannot be read.
  const Hoisted* FindHoisted(const CallSite& site, HandleSpan arguments);

  const std::shared_ptr<const Body> body_;
  const bool is_loop_;
  Mutex mutex_;  // for setting the next two
  std::unique_ptr<const Hoisted> owned_;
  std::atomic<const Hoisted*> hoisted_ = nullptr;
};

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_REPEATED_BODY_H_
