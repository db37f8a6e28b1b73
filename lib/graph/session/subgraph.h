// The part of a graph that a run needs. Callers hold the graph's lock.
#ifndef KEEN_LIB_GRAPH_SESSION_SUBGRAPH_H_
#define KEEN_LIB_GRAPH_SESSION_SUBGRAPH_H_

#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/graph/functions/body.h"
#include "lib/graph/graph.h"

namespace keen::session {

using graph::Node;
using graph::Port;
using PortSet = absl::flat_hash_set<Port>;
using NodeSet = absl::flat_hash_set<const Node*>;

struct RunSignature {
  friend bool operator==(const RunSignature&, const RunSignature&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const RunSignature& run) {
    return Hash::combine(std::move(hash), run.feeds, run.fetches, run.targets);
  }

  std::vector<Port> feeds;
  std::vector<Port> fetches;
  std::vector<const Node*> targets;
};

// "node:0"
std::string ToString(Port output);

// What the fetches and targets depend on, short of what is fed or `done`, in the graph's order.
std::vector<const Node*> NeededNodes(const RunSignature& run, const NodeSet& done = {});

// NOT_FOUND, with every op that Keen lacks among `nodes` and in the functions that they call. A
// branch of If or Case does not count, since it may never be taken.
absl::Status CheckOpsExist(const graph::Graph& graph, absl::Span<const Node* const> nodes);

// Bodies made by one of these share their constants.
class BodyMaker {
 public:
  // The body runs all `nodes`. Its arguments are the run's feeds, and its results the fetches.
  absl::StatusOr<std::shared_ptr<const Body>> Make(const CallSite& site,
                                                   absl::Span<const Node* const> nodes,
                                                   const RunSignature& run,
                                                   std::vector<DType> feed_dtypes);

 private:
  absl::StatusOr<BodyGraph::Node> Convert(const CallSite& site, const Node& node);

  absl::flat_hash_map<const Node*, AttrValues> constants_;
};

}  // namespace keen::session

#endif  // KEEN_LIB_GRAPH_SESSION_SUBGRAPH_H_
