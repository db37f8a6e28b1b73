// A graph of floats.
#ifndef KEEN_UNITTESTS_GRAPH_API_GRAPH_BUILDER_H_
#define KEEN_UNITTESTS_GRAPH_API_GRAPH_BUILDER_H_

#include "unittests/c_api/support/client.h"

namespace keen::test {

struct GraphBuilder : Owned<TF_Graph, TF_DeleteGraph> {
  using Outputs = std::vector<TF_Output>;

  GraphBuilder() : Owned(TF_NewGraph()) {}

  TF_Output Placeholder(const char* name) const {
    TF_OperationDescription* node = TF_NewOperation(*this, "Placeholder", name);
    TF_SetAttrType(node, "dtype", TF_FLOAT);
    return {TF_FinishOperation(node, ExpectOk()), 0};
  }

  TF_Output Node(const char* op, const char* name, const Outputs& inputs) const {
    TF_OperationDescription* node = TF_NewOperation(*this, op, name);
    for (const TF_Output input : inputs) TF_AddInput(node, input);
    return {TF_FinishOperation(node, ExpectOk()), 0};
  }

  TF_Function* ToFunction(const char* name, const Outputs& inputs, const Outputs& outputs,
                          TF_Status* status) const {
    return TF_GraphToFunction(*this, name, 0, -1, nullptr, inputs.size(), inputs.data(),
                              outputs.size(), outputs.data(), nullptr, nullptr, nullptr, status);
  }
};

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_GRAPH_API_GRAPH_BUILDER_H_
