// Runs one part of a graph, by walking it or by replaying an earlier walk.
#ifndef KEEN_LIB_GRAPH_SESSION_RUNNER_H_
#define KEEN_LIB_GRAPH_SESSION_RUNNER_H_

#include <atomic>
#include <memory>

#include "lib/graph/functions/body.h"
#include "lib/graph/session/replay.h"
#include "lib/support/lru_cache.h"

namespace keen::session {

// Any thread may use it.
class Runner {
 public:
  explicit Runner(std::shared_ptr<const Body> body) : body_(std::move(body)) {}

  // The results may be pending.
  absl::StatusOr<Handles> Run(const CallSite& site, Handles feeds);
  // The same, without recording or replaying.
  absl::StatusOr<Handles> Walk(const CallSite& site, Handles feeds) const;

 private:
  // What is known of the feeds' shapes.
  struct Entry {
    std::shared_ptr<const Replay> replay;  // null if they have only been seen
  };

  absl::StatusOr<Handles> WalkAndRecord(const CallSite& site, const Handles& feeds,
                                        const Dims& shapes);

  static constexpr size_t kMaxBytes = size_t{256} << 20;
  static constexpr size_t kBytesOfAnEntry = kMaxBytes / 64;
  static constexpr int kMaxCredit = 8;

  const std::shared_ptr<const Body> body_;
  LruCache<Dims, const Entry> entries_{kMaxBytes};
  std::atomic<bool> is_first_run_ = true;
  // Falls with each recording or replay that comes to nothing. Without any, the graph is walked.
  std::atomic<int> credit_ = kMaxCredit;
};

}  // namespace keen::session

#endif  // KEEN_LIB_GRAPH_SESSION_RUNNER_H_
