// A session on a small graph, which tests may add to. The parameter is a value of KEEN_JIT.
#ifndef KEEN_UNITTESTS_GRAPH_FUNCTIONS_SESSION_FIXTURE_H_
#define KEEN_UNITTESTS_GRAPH_FUNCTIONS_SESSION_FIXTURE_H_

#include "unittests/graph/functions/support.h"

namespace keen::test {

using Feeds = std::vector<std::pair<std::string, Tensor>>;

inline Tensor Float(float value) { return Tensor::Of<float>({value}, {}); }

// The arrays of a run.
struct Request {
  std::vector<TF_Output> inputs;
  std::vector<TF_Tensor*> values;
  std::vector<TF_Output> outputs;
  std::vector<const TF_Operation*> targets;
};

struct Result {
  Status status;
  std::vector<Tensor> values;
};

class Sessions : public testing::TestWithParam<std::string> {
 protected:
  Sessions() {
    const std::string config = ConfigWithCpus(2);
    TF_SetConfig(options, config.data(), config.size(), ExpectOk());
    session = TF_NewSession(graph, options, ExpectOk());
    Attr any_shape;
    any_shape.value.mutable_shape()->set_unknown_rank(true);
    const Attrs floats = {{"dtype", TF_FLOAT}, {"shape", any_shape}};
    Import(Def("")
               .Node("x", "Placeholder", {}, floats)
               .Node("y", "Placeholder", {}, floats)
               .Const("two", TF_FLOAT, {2})
               .Node("scale", "PlaceholderWithDefault", {"two"}, floats)
               .Node("scaled", "Mul", {"x", "scale"})
               .Node("sum", "AddV2", {"scaled", "y"})
               .On("/device:CPU:1")
               .Node("v", "VarHandleOp", {}, floats)
               .Node("init", "AssignVariableOp", {"v", "two"}, {{"dtype", TF_FLOAT}})
               .Node("read", "ReadVariableOp", {"v"}, {{"dtype", TF_FLOAT}})
               .Node("bump", "AssignAddVariableOp", {"v", "x"}, {{"dtype", TF_FLOAT}})
               .Node("bumped", "ReadVariableOp", {"v", "^bump"}, {{"dtype", TF_FLOAT}}));
  }
  ~Sessions() override { TF_DeleteSession(session, ExpectOk()); }

  // Adds the nodes of `nodes`, whose inputs are written as in a graph.
  void Import(Def nodes, std::vector<Def> functions = {}) const {
    proto::GraphDef message;
    *message.mutable_node() = nodes.message().node_def();
    for (Def& function : functions) *message.mutable_library()->add_function() = function.message();
    const Owned<TF_ImportGraphDefOptions, TF_DeleteImportGraphDefOptions> import(
        TF_NewImportGraphDefOptions());
    TF_GraphImportGraphDef(graph, Buffer(message.SerializeAsString()), import, ExpectOk());
  }

  void ImportEndlessLoop() const {
    Import(Def("")
               .Const("start", TF_FLOAT, {0})
               .Node("loop", "While", {"start"},
                     {{"T", DTypes{TF_FLOAT}},
                      {"cond", Attr::Function("Always")},
                      {"body", Attr::Function("Same")}}),
           EndlessLoop());
  }

  TF_Operation* Find(const std::string& name) const {
    return TF_GraphOperationByName(graph, name.c_str());
  }

  Request Ask(const Feeds& feeds, const Names& fetches, const Names& targets) const {
    Request request;
    for (const auto& [name, value] : feeds) {
      request.inputs.push_back({Find(name), 0});
      request.values.push_back(value);
    }
    for (const std::string& name : fetches) request.outputs.push_back({Find(name), 0});
    for (const std::string& name : targets) request.targets.push_back(Find(name));
    return request;
  }

  // Continues `partial` if that is set.
  Result Try(const Feeds& feeds, const Names& fetches, const Names& targets = {}) const {
    const Request r = Ask(feeds, fetches, targets);
    std::vector<TF_Tensor*> fetched(fetches.size());
    const Status status;
    if (partial != nullptr) {
      TF_SessionPRun(session, partial, r.inputs.data(), r.values.data(), feeds.size(),
                     r.outputs.data(), fetched.data(), fetches.size(), r.targets.data(),
                     targets.size(), status);
    } else {
      TF_SessionRun(session, run_options, r.inputs.data(), r.values.data(), feeds.size(),
                    r.outputs.data(), fetched.data(), fetches.size(), r.targets.data(),
                    targets.size(), nullptr, status);
    }
    return {status, {fetched.begin(), fetched.end()}};
  }

  // The first element of each result.
  std::vector<float> Run(const Feeds& feeds, const Names& fetches,
                         const Names& targets = {}) const {
    const Result result = Try(feeds, fetches, targets);
    EXPECT_THAT(result.status, IsOk());
    std::vector<float> firsts;
    firsts.reserve(result.values.size());
    for (const Tensor& value : result.values) firsts.push_back(value.values().at(0));
    return firsts;
  }

  void StartPartialRun(const Feeds& feeds, const Names& fetches, const Names& targets = {}) {
    const Request r = Ask(feeds, fetches, targets);
    const char* handle = nullptr;
    TF_SessionPRunSetup(session, r.inputs.data(), feeds.size(), r.outputs.data(), fetches.size(),
                        r.targets.data(), targets.size(), &handle, ExpectOk());
    partial = Owned<const char, TF_DeletePRunHandle>(handle);
  }

  const ScopedOption tier{"KEEN_JIT", GetParam().c_str()};
  const Owned<TF_SessionOptions, TF_DeleteSessionOptions> options{TF_NewSessionOptions()};
  const Owned<TF_Graph, TF_DeleteGraph> graph{TF_NewGraph()};
  TF_Session* session = nullptr;
  Buffer run_options{nullptr};
  Owned<const char, TF_DeletePRunHandle> partial;
};

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_GRAPH_FUNCTIONS_SESSION_FIXTURE_H_
