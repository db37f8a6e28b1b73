// A SavedModel whose one input is called x, on the library that has been loaded.
#ifndef KEEN_TOOLS_KEEN_BENCH_MODEL_H_
#define KEEN_TOOLS_KEEN_BENCH_MODEL_H_

#include <memory>
#include <string>

#include "tools/keen-bench/library.h"

namespace keen::bench {

using HostTensor = std::shared_ptr<TF_Tensor>;

inline HostTensor OwnTensor(TF_Tensor* tensor) {
  return {tensor, [](TF_Tensor* owned) { CALL(TF_DeleteTensor, owned); }};
}

// With elements of 4 bytes, which `next` gives one by one.
template <typename Generator>
HostTensor Generate(TF_DataType dtype, const std::vector<int64_t>& shape, Generator next) {
  size_t count = 1;
  for (const int64_t size : shape) count *= size;
  TF_Tensor* tensor = CALL(TF_AllocateTensor, dtype, shape.data(), shape.size(), count * 4);
  std::generate_n(static_cast<decltype(next())*>(CALL(TF_TensorData, tensor)), count, next);
  return OwnTensor(tensor);
}

struct Model {
  explicit Model(const std::string& folder) {
    const char* tag = "serve";
    session = CALL(TF_LoadSessionFromSavedModel, CALL(TF_NewSessionOptions), nullptr,
                   folder.c_str(), &tag, 1, graph, nullptr, status);
    CheckStatus();
    input.oper = CALL(TF_GraphOperationByName, graph, "serve_x");
    // The first is the call of a model that reads no variable.
    for (const char* name : {"PartitionedCall", "StatefulPartitionedCall"}) {
      if (output.oper == nullptr) output.oper = CALL(TF_GraphOperationByName, graph, name);
    }
    if (input.oper == nullptr || output.oper == nullptr)
      Die(folder + " is not one of keen-bench's");
  }

  // Any thread may call it.
  HostTensor Run(const HostTensor& x) const {
    thread_local TF_Status* const outcome = CALL(TF_NewStatus);
    TF_Tensor* feed = x.get();
    TF_Tensor* result = nullptr;
    CALL(TF_SessionRun, session, nullptr, &input, &feed, 1, &output, &result, 1, nullptr, 0,
         nullptr, outcome);
    if (CALL(TF_GetCode, outcome) != TF_OK) Die(CALL(TF_Message, outcome));
    return OwnTensor(result);
  }

  TF_Graph* const graph = CALL(TF_NewGraph);
  TF_Session* session = nullptr;
  TF_Output input{};
  TF_Output output{};
};

}  // namespace keen::bench

#endif  // KEEN_TOOLS_KEEN_BENCH_MODEL_H_
