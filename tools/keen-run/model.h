// A SavedModel or a frozen graph, opened.
#ifndef KEEN_TOOLS_KEEN_RUN_MODEL_H_
#define KEEN_TOOLS_KEEN_RUN_MODEL_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lib/graph/session/saved_model.h"

namespace keen::tools {

struct Endpoint {
  std::string key;
  graph::Port port;
  DType dtype;
  PartialShape shape;
};

// Each list is in the order of its keys.
struct ModelSignature {
  std::vector<Endpoint> inputs;
  std::vector<Endpoint> outputs;
};

class Model {
 public:
  static bool IsAt(const std::string& path);
  // Reads the graph, but no variables. Without tags it takes "serve", or else the only graph.
  static absl::StatusOr<Model> Open(const std::string& path, const std::vector<std::string>& tags);

  // A frozen graph has one, from its placeholders to the nodes that nothing reads.
  const std::map<std::string, ModelSignature>& signatures() const { return signatures_; }
  absl::StatusOr<Endpoint> FindTensor(const std::string& name) const;
  // NOT_FOUND, with all that Keen lacks.
  absl::Status CheckOps(const ModelSignature& signature) const;

  absl::StatusOr<std::unique_ptr<session::Session>> StartSession(
      const ContextOptions& options) const;

 private:
  absl::Status ReadFrozenGraph(const std::string& path);
  absl::Status ReadSavedModel(const std::vector<std::string>& tags);

  std::shared_ptr<graph::Graph> graph_;
  std::string folder_;  // empty for a frozen graph
  proto::MetaGraphDef meta_graph_;
  std::map<std::string, ModelSignature> signatures_;
};

session::RunSignature RunOf(const ModelSignature& signature);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_KEEN_RUN_MODEL_H_
