// A SavedModel that is run by the names in its signatures: KEEN_SavedModel.
#ifndef KEEN_LIB_GRAPH_SESSION_SERVED_MODEL_H_
#define KEEN_LIB_GRAPH_SESSION_SERVED_MODEL_H_

#include <map>
#include <memory>
#include <string>

#include "lib/graph/session/saved_model.h"

namespace keen::session {

// Once it is loaded, any thread may use it.
class ServedModel {
 public:
  // `context` is as a Session needs it.
  explicit ServedModel(Ref<Context> context)
      : graph_(std::make_shared<graph::Graph>(context->ops())),
        session_(graph_, std::move(context)) {}

  // The graph with the tag "serve".
  absl::Status Load(const std::string& folder);

  absl::StatusOr<const proto::SignatureDef*> FindSignature(const std::string& name) const;
  // The results are in the order of the signature's outputs.
  absl::StatusOr<Session::Values> Run(const proto::SignatureDef& signature,
                                      const std::map<std::string, HostTensor>& inputs);

 private:
  const std::shared_ptr<graph::Graph> graph_;
  Session session_;
  std::map<std::string, proto::SignatureDef> signatures_;
};

}  // namespace keen::session

#endif  // KEEN_LIB_GRAPH_SESSION_SERVED_MODEL_H_
