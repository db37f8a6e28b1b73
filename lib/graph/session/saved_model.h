// Loading a model that TensorFlow has exported.
#ifndef KEEN_LIB_GRAPH_SESSION_SAVED_MODEL_H_
#define KEEN_LIB_GRAPH_SESSION_SAVED_MODEL_H_

#include <memory>
#include <string>
#include <vector>

#include "lib/formats/protos/saved_model.pb.h"
#include "lib/graph/session/session.h"

namespace keen::session {

// From saved_model.pb, or else from saved_model.pbtxt.
absl::StatusOr<proto::SavedModel> ReadSavedModel(const std::string& folder);
// The one with exactly these tags. NOT_FOUND, listing those that there are.
absl::StatusOr<proto::MetaGraphDef> TakeMetaGraph(proto::SavedModel model,
                                                  const std::vector<std::string>& tags);

// Restores the variables, and runs the init op. The session's `graph` has the meta graph's nodes.
// A table that cannot be filled is no failure here, but in each run that uses it.
absl::Status Initialize(const proto::MetaGraphDef& meta_graph, const std::string& folder,
                        const graph::Graph& graph, Session& session,
                        std::chrono::milliseconds timeout = {});

// Imports the nodes into `graph`, which must be empty and is so again after a failure, and
// initializes.
absl::Status LoadMetaGraph(proto::MetaGraphDef meta_graph, const std::string& folder,
                           graph::Graph& graph, Session& session,
                           std::chrono::milliseconds timeout = {});

// "node" or "node:1". NOT_FOUND if the graph has none.
absl::StatusOr<Port> FindOutput(const graph::Graph& graph, absl::string_view name);

}  // namespace keen::session

#endif  // KEEN_LIB_GRAPH_SESSION_SAVED_MODEL_H_
