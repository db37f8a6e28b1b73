// The unified API, on floats.
#ifndef KEEN_TEST_API_CHECKS_UNIFIED_H_
#define KEEN_TEST_API_CHECKS_UNIFIED_H_

#include "tensorflow/c/eager/c_api_unified_experimental.h"
#include "unittests/c_api/support/client.h"

namespace keen::test {

inline TF_ExecutionContext* StartTrace(const char* name) {
  TF_SetTracingImplementation("graphdef", ExpectOk());
  return TF_CreateFunction(name, ExpectOk());
}

// An eager context, and the owner of the tensors that its methods give.
class Unified {
 public:
  using Tensors = std::vector<TF_AbstractTensor*>;

  const Owned<TF_ExecutionContext, TF_DeleteExecutionContext> eager{TF_NewEagerExecutionContext(
      Owned<TFE_ContextOptions, TFE_DeleteContextOptions>(TFE_NewContextOptions()), ExpectOk())};

  TF_AbstractTensor* Wrap(const Handle& handle) {
    return Keep(TF_CreateAbstractTensorFromEagerTensor(Share(handle), ExpectOk()));
  }

  TF_AbstractTensor* Parameter(TF_ExecutionContext* trace) {
    return Keep(TF_AddFunctionParameter(trace, TF_FLOAT, {-1, nullptr}, ExpectOk()));
  }

  // `name` is null in an eager context.
  Tensors Apply(TF_ExecutionContext* context, const char* type, const char* name,
                const Tensors& inputs, int output_count = 1) {
    const Owned<TF_AbstractOp, TF_DeleteAbstractOp> op(TF_NewAbstractOp(context));
    TF_AbstractOpSetOpType(op, type, ExpectOk());
    if (name != nullptr) TF_AbstractOpSetOpName(op, name, ExpectOk());
    const OutputList list(TF_NewOutputList());
    TF_OutputListSetNumOutputs(list, output_count, ExpectOk());
    TF_ExecuteOperation(op, inputs.size(), inputs.data(), list, ExpectOk());
    Tensors outputs(TF_OutputListNumOutputs(list));
    for (int i = 0; i < outputs.size(); ++i) outputs[i] = Keep(TF_OutputListGet(list, i));
    return outputs;
  }

  // Ends the trace, and registers its function with the eager context.
  void Finish(TF_ExecutionContext* trace, const Tensors& results) const {
    const OutputList list(TF_NewOutputList());
    for (TF_AbstractTensor* result : results) TF_OutputListPushBack(list, result, ExpectOk());
    const Owned<TF_AbstractFunction, TF_DeleteAbstractFunction> function(
        TF_FinalizeFunction(trace, list, ExpectOk()));
    TF_ExecutionContextRegisterFunction(eager, function, ExpectOk());
  }

  static std::vector<float> Values(TF_AbstractTensor* tensor) {
    return Handle(Share(TF_AbstractTensorGetEagerTensor(tensor, ExpectOk()))).values();
  }

 private:
  using OutputList = Owned<TF_OutputList, TF_DeleteOutputList>;

  static TFE_TensorHandle* Share(TFE_TensorHandle* handle) {
    return TFE_TensorHandleCopySharingTensor(handle, ExpectOk());
  }
  TF_AbstractTensor* Keep(TF_AbstractTensor* tensor) { return tensors_.emplace_back(tensor); }

  std::vector<Owned<TF_AbstractTensor, TF_DeleteAbstractTensor>> tensors_;
};

}  // namespace keen::test

#endif  // KEEN_TEST_API_CHECKS_UNIFIED_H_
