// The backward half of Recompute: computing again the values that tapes have let go of.
#ifndef KEEN_LIB_AUTODIFF_REPLAY_H_
#define KEEN_LIB_AUTODIFF_REPLAY_H_

#include <map>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/autodiff/recorded_call.h"

namespace keen {

class Tape;

// The calls without effects that one outermost Recompute has seen. Each Recompute is a block.
struct ReplayLog {
  static constexpr int kNone = -1;

  struct Step {
    OpRef op;
    AttrValues attrs;
    const Device* device;
    std::vector<int> inputs;  // values
    int first_output;         // likewise; the others follow
  };

  struct Value {
    Ref<Handle> handle;  // null once it is dropped
    int step = kNone;    // kNone for a value that no step makes, which is never dropped
    int block = kNone;   // the one that dropped it, outside of which no call uses it
  };

  // A tape whose calls refer to the log.
  struct Reader {
    std::weak_ptr<Tape> tape;
    size_t next_call;                               // the first that does not yet
    absl::flat_hash_map<int, ValueNumber> numbers;  // of dropped values
  };

  Mutex mutex;  // Taken before a tape's lock.
  std::vector<Step> steps;
  std::vector<Value> values;
  std::vector<int> outer_blocks;  // for each block, the one around it or kNone
  std::vector<Reader> readers;
};

// Runs the traces in which any of `values` is pending. A null is skipped.
absl::Status FlushFor(HandleSpan values);

// Serves one backward pass, and holds the values of one block and of those around it at a time.
class Replay {
 public:
  // A copy of `call`, which is `logged`, with all its values. `gradients` are those of its outputs.
  absl::StatusOr<RecordedCall> Restore(const CallSite& site, const RecordedCall& call,
                                       HandleSpan gradients);
  void Clear() { *this = {}; }

 private:
  // These need the log's lock.
  Ref<Handle> Find(int value) const;
  std::vector<int> StepsFor(std::vector<int> values) const;
  absl::Status Run(const CallSite& site, const ReplayLog::Step& step);
  void KeepOnlyThoseOf(int block);

  std::shared_ptr<ReplayLog> log_;
  int block_ = ReplayLog::kNone;  // the last for which steps have run
  std::map<int, Ref<Handle>> values_;
};

}  // namespace keen

#endif  // KEEN_LIB_AUTODIFF_REPLAY_H_
