// Tracing C++ code into a function of the current context, for If, While or a gradient of your own.
// Plain eager code is fused just as well, so there is no need to trace for speed.
#ifndef KEEN_CPP_FUNCTION_HPP_
#define KEEN_CPP_FUNCTION_HPP_

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "keen/cpp/op.hpp"
#include "keen/tracing.h"

namespace keen {
inline namespace v1 {

struct Parameter {
  TF_DataType dtype;
  Shape shape;  // -1 for a size that is not known
};

class Function {
 public:
  // Calls `body` once, on traced tensors. Functions that `body` makes go wherever this one does.
  Function(std::string name, std::vector<Parameter> parameters,
           const std::function<Tensors(const Tensors&)>& body)
      : name_(std::move(name)) {
    Owner<TF_ExecutionContext> trace(Checked(TF_CreateFunction, name_.c_str()),
                                     TF_DeleteExecutionContext);
    Tensors arguments;
    for (Parameter& parameter : parameters) {
      const TF_Shape shape{static_cast<int>(parameter.shape.size()), parameter.shape.data()};
      const Owner<TF_AbstractTensor> argument(
          Checked(TF_AddFunctionParameter, trace.get(), parameter.dtype, shape),
          TF_DeleteAbstractTensor);
      arguments.push_back(Tensor::Share(KEEN_AbstractTensorGetHandle(argument.get())));
    }
    Tensors results = [&] {
      const ContextScope scope(KEEN_ExecutionContextGetContext(trace.get()));
      const Tracing tracing(this);
      return body(arguments);
    }();

    const Owner<TF_OutputList> list(TF_NewOutputList(), TF_DeleteOutputList);
    std::vector<Owner<TF_AbstractTensor>> outputs;
    for (Tensor& result : results) {
      outputs.emplace_back(Checked(TF_CreateAbstractTensorFromEagerTensor, result.release()),
                           TF_DeleteAbstractTensor);
      Checked(TF_OutputListPushBack, list.get(), outputs.back().get());
    }
    result_count_ = static_cast<int>(outputs.size());
    function_.reset(Checked(TF_FinalizeFunction, trace.release(), list.get()),
                    TF_DeleteAbstractFunction);
    AddTo(CurrentContext());
    if (Function* outer = Tracing::Innermost()) outer->nested_.push_back(*this);
  }

  const std::string& name() const { return name_; }
  // See KEEN_AbstractFunctionGetIR.
  std::string ir() const { return Checked(KEEN_AbstractFunctionGetIR, function_.get()); }

  // Makes the name known to another context, such as that of a function that is being traced.
  void AddTo(TFE_Context* context) const {
    for (const Function& nested : nested_) nested.AddTo(context);
    Checked(TFE_ContextAddFunction, context, KEEN_AbstractFunctionGetFunction(function_.get()));
  }

  Tensors operator()(const Tensors& arguments) const {
    if (TFE_ContextHasFunction(CurrentContext(), name_.c_str()) == 0) AddTo(CurrentContext());
    Op call(name_.c_str());
    for (const Tensor& argument : arguments) call.Input(argument);
    return call.Results(result_count_);
  }

 private:
  template <typename T>
  using Owner = std::unique_ptr<T, void (*)(T*)>;

  // Marks the function whose body the calling thread is in, until the end of the scope.
  class Tracing {
   public:
    explicit Tracing(Function* function) : outer_(std::exchange(Innermost(), function)) {}
    Tracing(const Tracing&) = delete;
    Tracing& operator=(const Tracing&) = delete;
    ~Tracing() { Innermost() = outer_; }

    static Function*& Innermost() {
      thread_local Function* function = nullptr;
      return function;
    }

   private:
    Function* outer_;
  };

  std::string name_;
  int result_count_ = 0;
  std::shared_ptr<TF_AbstractFunction> function_;
  std::vector<Function> nested_;  // that its body made
};

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_FUNCTION_HPP_
