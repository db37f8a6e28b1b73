// Tracing C++ code into a function of the current context, for If, While or a gradient of your own.
// Plain eager code is fused just as well, so tracing saves only the host's time for each op.
#ifndef KEEN_CPP_FUNCTION_HPP_
#define KEEN_CPP_FUNCTION_HPP_

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "keen/cpp/op.hpp"
#include "keen/tracing.h"

namespace keen {
inline namespace v1 {

// What a function takes.
struct Parameter {
  TF_DataType dtype;
  Shape shape;  // -1 for a size that is not known
};

namespace detail {

struct Traced {
  std::shared_ptr<TF_AbstractFunction> function;
  int result_count = 0;
};

inline Traced Trace(const std::string& name, std::vector<Parameter> parameters,
                    const std::function<Tensors(const Tensors&)>& body) {
  using AbstractTensor = std::unique_ptr<TF_AbstractTensor, void (*)(TF_AbstractTensor*)>;
  std::unique_ptr<TF_ExecutionContext, void (*)(TF_ExecutionContext*)> trace(
      Checked(KEEN_CreateFunction, CurrentContext(), name.c_str()), TF_DeleteExecutionContext);
  Tensors arguments;
  for (Parameter& parameter : parameters) {
    const TF_Shape shape{static_cast<int>(parameter.shape.size()), parameter.shape.data()};
    const AbstractTensor argument(
        Checked(TF_AddFunctionParameter, trace.get(), parameter.dtype, shape),
        TF_DeleteAbstractTensor);
    arguments.push_back(Tensor::Share(KEEN_AbstractTensorGetHandle(argument.get())));
  }
  Tensors results = [&] {
    const ContextScope scope(KEEN_ExecutionContextGetContext(trace.get()));
    return body(arguments);
  }();

  const std::unique_ptr<TF_OutputList, void (*)(TF_OutputList*)> list(TF_NewOutputList(),
                                                                      TF_DeleteOutputList);
  std::vector<AbstractTensor> outputs;
  for (Tensor& result : results) {
    if (result.is_null()) {
      throw Error(TF_INVALID_ARGUMENT,
                  name + ": result " + std::to_string(outputs.size()) + " is a null tensor");
    }
    outputs.emplace_back(Checked(TF_CreateAbstractTensorFromEagerTensor, result.release()),
                         TF_DeleteAbstractTensor);
    Checked(TF_OutputListPushBack, list.get(), outputs.back().get());
  }
  return {{Checked(TF_FinalizeFunction, trace.release(), list.get()), TF_DeleteAbstractFunction},
          static_cast<int>(outputs.size())};
}

}  // namespace detail

// A body that has been traced once, and can be called any number of times. It captures the
// variables that the body uses by reference, and tensors of over 1,024 elements without copying
// them. Copies share the function. If it has captures, its name is known until the last one is
// gone.
class Function {
 public:
  using Body = std::function<Tensors(const Tensors&)>;

  // Calls `body` once, on traced tensors. Throws if a different function has the name.
  Function(std::string name, std::vector<Parameter> parameters, const Body& body)
      : name_(std::move(name)),
        parameter_count_(parameters.size()),
        traced_(detail::Trace(name_, std::move(parameters), body)) {
    AddTo(CurrentContext());
  }
  // The same, with a name that is new.
  Function(std::vector<Parameter> parameters, const Body& body)
      : Function(NewName(), std::move(parameters), body) {}

  const std::string& name() const { return name_; }
  // See KEEN_AbstractFunctionGetIR.
  std::string ir() const { return Checked(KEEN_AbstractFunctionGetIR, traced_.function.get()); }

  // Makes the name known to another context.
  void AddTo(TFE_Context* context) const {
    Checked(KEEN_AbstractFunctionAddTo, traced_.function.get(), context);
  }

  // Calls it on the current context.
  Tensors operator()(const Tensors& arguments) const {
    if (arguments.size() != parameter_count_) {
      throw Error(TF_INVALID_ARGUMENT, name_ + ": got " + std::to_string(arguments.size()) +
                                           " arguments; expected " +
                                           std::to_string(parameter_count_));
    }
    AddTo(CurrentContext());
    return Op(name_.c_str()).InputList(arguments).Results(traced_.result_count);
  }

 private:
  static std::string NewName() {
    static std::atomic<int64_t> count{0};
    return "keen_function_" + std::to_string(++count);
  }

  std::string name_;
  size_t parameter_count_;
  detail::Traced traced_;
};

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_FUNCTION_HPP_
