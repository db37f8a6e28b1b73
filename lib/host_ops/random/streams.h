// Where a random op's stream comes from. Each way makes a host function of a sampler.
#ifndef KEEN_LIB_HOST_OPS_RANDOM_STREAMS_H_
#define KEEN_LIB_HOST_OPS_RANDOM_STREAMS_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "lib/host_ops/random/reader.h"
#include "lib/ops/registry.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/support/mutex.h"

namespace keen::random {

using HostFunction = std::function<absl::Status(HostCall&)>;
// Gives the call's results.
using Sampler = std::function<absl::Status(HostCall&, const HostStream&)>;

// How far a call that has given its results moves its stream, in blocks. These amounts are
// TensorFlow's, and far above what is read.
using Advance = uint64_t (*)(const HostCall&);
inline constexpr uint64_t kBlocksPerValue = 256;
uint64_t PerElement(const HostCall& call);

// From the attributes `seed` and `seed2`, and further along it at each call. If both are 0, each
// call has a new stream of the context's Generators.
HostFunction WithGenerator(Sampler sampler, Advance advance);
OpDefBuilder TakingSeedAttrs(OpDefBuilder op);

// From the input `seed`.
HostFunction Seeded(Sampler sampler);
OpDefBuilder TakingSeeds(OpDefBuilder op, DTypeSet dtypes = kIndexTypes);
absl::Status CheckSeeds(DimSpan shape);

// From inputs 1 to 3: a key, a counter and the choice of an algorithm.
HostFunction Keyed(Sampler sampler);
OpDefBuilder TakingKey(OpDefBuilder op);
absl::Status CheckKeyAndCounter(DimSpan key, DimSpan counter, int64_t algorithm);

// From inputs 0 and 1: a variable that holds a counter and a key, and the choice of an algorithm.
// The call moves the counter.
HostFunction WithStateVariable(Sampler sampler, Advance advance);
OpDefBuilder TakingStateVariable(OpDefBuilder op,
                                 absl::string_view algorithm = "algorithm: i64 []");

// The position of an input of an op without lists.
int InputNamed(const HostCall& call, absl::string_view name);

// Equal for the calls of one node of a graph or a function, and for eager calls that have the same
// op, device and attributes. It is the same in every process.
std::string NodeKey(const HostCall& call);

// The `State` that the calls with this one's NodeKey share.
template <typename State>
std::shared_ptr<State> StateOfNode(const HostCall& call) {
  struct States : ContextState {
    void OnClearCaches() override {
      const std::scoped_lock lock(mutex);
      by_key.clear();
    }

    Mutex mutex;
    absl::flat_hash_map<std::string, std::shared_ptr<State>> by_key;
  };
  std::string key = NodeKey(call);
  auto& states = call.context().state<States>();
  const std::scoped_lock lock(states.mutex);
  std::shared_ptr<State>& state = states.by_key[std::move(key)];
  if (!state) state = std::make_shared<State>();
  return state;
}

}  // namespace keen::random

#endif  // KEEN_LIB_HOST_OPS_RANDOM_STREAMS_H_
