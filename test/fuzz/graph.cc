// A GraphDef that fails to import leaves no node, and one that imports can be exported and imported
// again.
#include "keen/options.h"
#include "keen/statistics.h"
#include "tensorflow/c/c_api.h"
#include "test/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace keen::fuzz;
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
  const auto exported = Own(TF_NewBuffer(), TF_DeleteBuffer);
  TF_GraphToGraphDef(graph.get(), exported.get(), status.get());
  Expect(TF_GetCode(status.get()) == TF_OK, TF_Message(status.get()));
  TF_ImportGraphDefOptionsSetUniquifyNames(options.get(), 1);
  TF_GraphImportGraphDef(graph.get(), exported.get(), options.get(), status.get());
  Expect(TF_GetCode(status.get()) == TF_OK, TF_Message(status.get()));
  return 0;
}
