// Watching the calls that a thread makes, as a gradient tape does.
#ifndef KEEN_LIB_RUNTIME_EAGER_CALL_OBSERVER_H_
#define KEEN_LIB_RUNTIME_EAGER_CALL_OBSERVER_H_

#include <memory>

#include "absl/container/inlined_vector.h"
#include "lib/runtime/eager/call.h"

namespace keen {

class CallObserver {
 public:
  enum class Interest : uint8_t {
    kNone,
    kWhole,   // in the call as one op
    kInside,  // in the calls that a composite makes, where they can be seen; else kWhole
  };

  virtual ~CallObserver() = default;

  virtual Interest InterestIn(const CallSite& site, const OpCall& call) = 0;
  // Follows a call of interest that has succeeded.
  virtual void Observe(const OpCall& call, HandleSpan outputs) = 0;
  // True for good once it wants no more, and the thread may drop it.
  virtual bool is_finished() const = 0;

  // Only the observed thread touches this. While it is above 0 the observer is shown nothing.
  int hidden_count = 0;
};

using Observers = absl::InlinedVector<std::shared_ptr<CallObserver>, 2>;

void ObserveThisThread(std::shared_ptr<CallObserver> observer);

// Hides the calling thread's calls until the end of the scope.
class ScopedUnobserved {
 public:
  // From all its observers, or from some.
  ScopedUnobserved();
  explicit ScopedUnobserved(Observers observers);
  ScopedUnobserved(const ScopedUnobserved&) = delete;
  ScopedUnobserved& operator=(const ScopedUnobserved&) = delete;
  ~ScopedUnobserved();

  void Add(std::shared_ptr<CallObserver> observer);

 private:
  Observers hidden_;
};

// Spans one call. An observer sees the call or the calls inside it, never both.
class ObservedCall {
 public:
  ObservedCall(const CallSite& site, const OpCall& call, bool has_inner_calls);

  bool is_observed_inside() const { return is_observed_inside_; }
  void Finish(HandleSpan outputs);

 private:
  const OpCall& call_;
  ScopedUnobserved hidden_{Observers()};
  absl::InlinedVector<CallObserver*, 2> of_whole_;  // kept alive by `hidden_`
  bool is_observed_inside_ = false;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_CALL_OBSERVER_H_
