// What a context remembers of its random ops, in a form that another process can take over.
#ifndef KEEN_LIB_HOST_OPS_RANDOM_GENERATORS_H_
#define KEEN_LIB_HOST_OPS_RANDOM_GENERATORS_H_

#include <atomic>
#include <map>
#include <memory>

#include "lib/host_ops/random/reader.h"
#include "lib/runtime/context/context.h"

namespace keen::random {

// How far the calls of one node have come in the stream of its seeds.
struct Generator {
  Mutex mutex;  // Held for a whole draw, and taken before any trace's lock.
  std::atomic<uint64_t> position = 0;
};

// A stream that nobody can predict, whatever seed has been set.
HostStream UnpredictableStream();

class Generators : public ContextState {
 public:
  // `node` is a NodeKey.
  std::shared_ptr<Generator> OfNode(absl::string_view node);
  // A new stream, for a call that has no seeds.
  HostStream NextStream(const CallSite& site, const Device& device);

  void SetSeed(int64_t seed);
  absl::StatusOr<HostTensor> State();
  absl::Status SetState(const HostTensor& state);

  void OnClearCaches() override;

 private:
  Mutex mutex_;
  uint64_t key_ = StreamOfSeeds(UnpredictableStream().key, UnpredictableStream().high).key;
  // Replicas run in any order, so each counts its own calls. They are known by a hash, as nodes
  // are, and 0 stands for the calls of no replica.
  std::map<uint64_t, uint64_t> unseeded_calls_;
  std::map<uint64_t, std::shared_ptr<Generator>> nodes_;
};

}  // namespace keen::random

#endif  // KEEN_LIB_HOST_OPS_RANDOM_GENERATORS_H_
