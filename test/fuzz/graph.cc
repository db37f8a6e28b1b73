// A GraphDef that fails to import leaves no node, and one that imports can be exported and imported
// again. If it has only control flow and a little arithmetic, its last nodes also run.
#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "keen/options.h"
#include "keen/statistics.h"
#include "tensorflow/c/c_api.h"
#include "test/fuzz/fuzzer.h"

namespace {

using keen::fuzz::Expect;
using keen::fuzz::Own;

constexpr size_t kMaxRuns = 4;

// Neither its results nor its effects can be large.
bool IsHarmless(TF_Graph* graph, TF_Operation* node, TF_Status* status) {
  constexpr std::array kOps = {"AddV2",
                               "ControlTrigger",
                               "Enter",
                               "Exit",
                               "Identity",
                               "Less",
                               "LoopCond",
                               "Merge",
                               "NextIteration",
                               "NoOp",
                               "PlaceholderWithDefault",
                               "Switch"};
  const std::string_view op = TF_OperationOpType(node);
  if (op != "Const") return std::ranges::count(kOps, op) != 0;
  return TF_OperationOutputType({node, 0}) != TF_STRING &&
         TF_GraphGetTensorNumDims(graph, {node, 0}, status) == 0;
}

void RunLastNodes(TF_Graph* graph, TF_Status* status) {
  std::vector<TF_Operation*> nodes;
  size_t position = 0;
  while (TF_Operation* node = TF_GraphNextOperation(graph, &position)) {
    if (!IsHarmless(graph, node, status)) return;
    if (TF_OperationNumOutputs(node) > 0) nodes.push_back(node);
  }
  const auto options = Own(TF_NewSessionOptions(), TF_DeleteSessionOptions);
  TF_Session* session = TF_NewSession(graph, options.get(), status);
  if (session == nullptr) return;
  // A loop may well be endless, so these RunOptions have a timeout of 20 ms.
  constexpr std::array<char, 2> kTimeout = {0x10, 20};
  const TF_Buffer run_options{kTimeout.data(), kTimeout.size(), nullptr};
  for (size_t i = nodes.size() - std::min(nodes.size(), kMaxRuns); i < nodes.size(); ++i) {
    const TF_Output fetch{nodes[i], 0};
    TF_Tensor* result = nullptr;
    TF_SessionRun(session, &run_options, nullptr, nullptr, 0, &fetch, &result, 1, nullptr, 0,
                  nullptr, status);
    Expect(TF_GetCode(status) != TF_INTERNAL, TF_Message(status));
    TF_DeleteTensor(result);
  }
  TF_DeleteSession(session, status);
}

}  // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  KEEN_SetOption("KEEN_VERIFY", "1", nullptr);
  const auto status = Own(TF_NewStatus(), TF_DeleteStatus);
  const auto options = Own(TF_NewImportGraphDefOptions(), TF_DeleteImportGraphDefOptions);
  const auto graph = Own(TF_NewGraph(), TF_DeleteGraph);
  const TF_Buffer input{data, size, nullptr};
  TF_GraphImportGraphDef(graph.get(), &input, options.get(), status.get());
  Expect(KEEN_GetCounter(KEEN_COUNTER_FAILED_COMPILATIONS) == 0, "what is folded compiles");
  size_t position = 0;
  if (TF_GetCode(status.get()) != TF_OK) {
    Expect(TF_GraphNextOperation(graph.get(), &position) == nullptr, "a failure leaves no node");
    return 0;
  }
  RunLastNodes(graph.get(), status.get());
  const auto exported = Own(TF_NewBuffer(), TF_DeleteBuffer);
  TF_GraphToGraphDef(graph.get(), exported.get(), status.get());
  Expect(TF_GetCode(status.get()) == TF_OK, TF_Message(status.get()));
  TF_ImportGraphDefOptionsSetUniquifyNames(options.get(), 1);
  TF_GraphImportGraphDef(graph.get(), exported.get(), options.get(), status.get());
  Expect(TF_GetCode(status.get()) == TF_OK, TF_Message(status.get()));
  return 0;
}
