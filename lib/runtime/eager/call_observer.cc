#include "lib/runtime/eager/call_observer.h"

#include "lib/runtime/trace/thread_state.h"

namespace keen {

void ObserveThisThread(std::shared_ptr<CallObserver> observer) {
  ThreadState::Current().observers.push_back(std::move(observer));
}

ScopedUnobserved::ScopedUnobserved() {
  for (const auto& observer : ThreadState::Current().observers) Add(observer);
}

ScopedUnobserved::ScopedUnobserved(Observers observers) : hidden_(std::move(observers)) {
  for (const auto& observer : hidden_) ++observer->hidden_count;
}

ScopedUnobserved::~ScopedUnobserved() {
  for (const auto& observer : hidden_) --observer->hidden_count;
}

void ScopedUnobserved::Add(std::shared_ptr<CallObserver> observer) {
  ++hidden_.emplace_back(std::move(observer))->hidden_count;
}

ObservedCall::ObservedCall(const CallSite& site, const OpCall& call, bool has_inner_calls)
    : call_(call) {
  auto& observers = ThreadState::Current().observers;
  if (observers.empty()) return;
  std::erase_if(observers, [](const auto& observer) { return observer->is_finished(); });
  for (const auto& observer : observers) {
    if (observer->hidden_count > 0) continue;
    using enum CallObserver::Interest;
    const CallObserver::Interest interest = observer->InterestIn(site, call);
    if (has_inner_calls && interest != kWhole) {
      is_observed_inside_ = is_observed_inside_ || interest == kInside;
      continue;
    }
    hidden_.Add(observer);
    if (interest != kNone) of_whole_.push_back(observer.get());
  }
}

void ObservedCall::Finish(HandleSpan outputs) {
  for (CallObserver* observer : of_whole_) observer->Observe(call_, outputs);
}

}  // namespace keen
