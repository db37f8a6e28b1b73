// Records calls on watched values, and differentiates them: KEEN_Tape.
#ifndef KEEN_LIB_AUTODIFF_TAPE_H_
#define KEEN_LIB_AUTODIFF_TAPE_H_

#include <atomic>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "lib/autodiff/backward_pass.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/call_observer.h"
#include "lib/support/mutex.h"

namespace keen {

// ObserveThisThread starts it. Calls that were made before, as in a graph, go to Observe directly.
class Tape : public CallObserver {
 public:
  Tape(Context& context, bool is_persistent)
      : context_(Ref<Context>::Share(&context)), is_persistent_(is_persistent) {}

  Context& context() const { return *context_; }
  bool is_recording() const { return is_recording_ && !is_finished_; }
  void set_recording(bool is_recording) { is_recording_ = is_recording; }
  void UseRegistry(std::shared_ptr<const GradientRegistry> registry);
  void Watch(const Ref<Handle>& value);

  // For each source a gradient, or null. `seeds` is empty, or has a gradient or null for each
  // target. The ops are called at `site`, and this tape does not record them.
  absl::StatusOr<Handles> Gradient(const CallSite& site, HandleSpan targets, HandleSpan seeds,
                                   HandleSpan sources);
  // The same, but the gradient of a source that was only gathered from stays a list of rows.
  absl::StatusOr<std::vector<SparseGradient>> SparseGradients(const CallSite& site,
                                                              HandleSpan targets, HandleSpan seeds,
                                                              HandleSpan sources);
  // Lets go of everything that it has recorded, and records no more.
  void Finish();

  // For Recompute, which takes values from the recorded calls and later makes them again.
  size_t call_count();
  // Edits the calls from `next` on, and moves `next` past them, unless a backward pass is running.
  void EditCalls(size_t& next, absl::FunctionRef<void(RecordedCall&)> edit);
  // Comes before `value` is destroyed. Returns the number that it had.
  ValueNumber Forget(const Handle& value);
  // Gives `value` that number, if the tape may record calls on it.
  void Alias(const Ref<Handle>& value, ValueNumber number);

  Interest InterestIn(const CallSite& site, const OpCall& call) override;
  void Observe(const OpCall& call, HandleSpan outputs) override;
  bool is_finished() const override { return is_finished_; }

 private:
  // Everything that keeps handles alive, to be destroyed without the lock: a handle's deallocator
  // may be a client's, and run ops.
  struct Contents {
    absl::flat_hash_map<const void*, ValueNumber> numbers;  // by handle, or by variable
    int value_count = 0;
    std::vector<Ref<Handle>> watched;  // so that no address is used again
    RecordedCalls calls;
    // For each variable, the calls on it whose gradients run them again.
    absl::flat_hash_map<const void*, std::vector<RecordedCall*>> readers;
  };

  // Runs a backward pass, and gives `take` the gradient of each source in turn.
  absl::Status RunBackward(const CallSite& site, HandleSpan targets, HandleSpan seeds,
                           HandleSpan sources, absl::FunctionRef<absl::Status(GradientSum&)> take);

  // These need the lock.
  ValueNumber NumberOf(const Handle& value) const;
  ValueNumbers NumbersOf(HandleSpan values) const;
  // kUnwatched if the value is not trainable, or has a number already.
  ValueNumber AddValue(const Handle& value);
  void NoteWrites(HandleSpan inputs);
  void FollowAliases(const OpCall& call, HandleSpan outputs);

  const Ref<Context> context_;
  const bool is_persistent_;
  std::atomic<bool> is_recording_ = true;
  std::atomic<bool> is_finished_ = false;

  Mutex mutex_;
  std::shared_ptr<const GradientRegistry> registry_;
  Contents contents_;
  int backward_passes_ = 0;  // that are running
};

}  // namespace keen

#endif  // KEEN_LIB_AUTODIFF_TAPE_H_
