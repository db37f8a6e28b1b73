// The gradient tape of keen/tape.h.
#ifndef KEEN_CPP_TAPE_HPP_
#define KEEN_CPP_TAPE_HPP_

#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "keen/cpp/variable.hpp"
#include "keen/tape.h"

namespace keen {
inline namespace v1 {

// What a gradient is taken with respect to: a tensor, or a variable itself and not one reading.
struct Source {
  Source(Tensor tensor) : handle(std::move(tensor)) {}
  Source(const Variable& variable) : handle(variable.resource()) {}

  Tensor handle;
};

// A gradient that may be sparse. That of a table which was only gathered from has one slice of
// `values` for each entry of `rows`. A row can be listed several times, and its slices then add up.
struct Gradient {
  Tensor values;          // null for a source that has no gradient
  Tensor rows;            // an int64 vector, or null if `values` is the whole gradient
  int64_t row_count = 0;  // of the table, if there are `rows`

  // The gradient in the shape of its source.
  Tensor Dense() const {
    if (rows.is_null()) return values;
    return Op("UnsortedSegmentSum", {values, rows, Tensor(row_count)}).Result();
  }
};

// Gradients that replace Keen's own. Copies share their entries.
class GradientRegistry {
 public:
  // Returns a gradient, or a null tensor, for each input.
  using Rule = std::function<Tensors(const Tensors& inputs, const Tensors& outputs,
                                     const Tensors& output_gradients)>;

  void Register(const char* op_name, Rule rule) {
    Checked(KEEN_RegisterGradient, get(), op_name, Apply,
            &state_->rules.emplace_back(std::move(rule)));
  }
  void RegisterNotDifferentiable(const char* op_name) {
    Checked(KEEN_RegisterNotDifferentiable, get(), op_name);
  }

  KEEN_GradientRegistry* get() const { return state_->registry.get(); }

 private:
  struct State {
    std::unique_ptr<KEEN_GradientRegistry, void (*)(KEEN_GradientRegistry*)> registry{
        KEEN_NewGradientRegistry(), KEEN_DeleteGradientRegistry};
    std::list<Rule> rules;
  };

  static void Apply(const KEEN_GradientCall* call, TFE_TensorHandle** input_gradients, void* rule,
                    TF_Status* status) try {
    const ContextScope scope(Checked(TFE_OpGetContext, call->op));
    Tensors inputs;
    Tensors outputs;
    Tensors gradients;
    for (int i = 0; i < call->num_inputs; ++i)
      inputs.push_back(Tensor::Share(Checked(TFE_OpGetFlatInput, call->op, i)));
    for (int i = 0; i < call->num_outputs; ++i) {
      outputs.push_back(Tensor::Share(call->outputs[i]));
      gradients.push_back(Tensor::Share(call->output_gradients[i]));
    }
    Tensors results = (*static_cast<Rule*>(rule))(inputs, outputs, gradients);
    if (results.size() != inputs.size()) {
      throw Error(TF_INVALID_ARGUMENT, "gave " + std::to_string(results.size()) +
                                           " gradients for " + std::to_string(inputs.size()) +
                                           " inputs");
    }
    for (size_t i = 0; i < results.size(); ++i) input_gradients[i] = results[i].release();
  } catch (const Error& error) {
    TF_SetStatus(status, error.code(), error.what());
  } catch (const std::exception& error) {
    TF_SetStatus(status, TF_UNKNOWN, error.what());
  } catch (...) {
    TF_SetStatus(status, TF_UNKNOWN, "the gradient threw an exception");
  }

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

// Records the calling thread's ops on the current context, from its construction.
class Tape {
 public:
  enum Lifetime : bool { kAnswersOnce = false, kPersistent = true };

  explicit Tape(std::initializer_list<Source> watched = {}, Lifetime lifetime = kAnswersOnce)
      : tape_(Checked(KEEN_NewTape, CurrentContext(), lifetime), KEEN_DeleteTape) {
    for (const Source& source : watched) Watch(source);
  }
  // Watches a vector of variables or of tensors.
  template <typename T>
  explicit Tape(const std::vector<T>& watched, Lifetime lifetime = kAnswersOnce)
      : Tape({}, lifetime) {
    for (const T& source : watched) Watch(source);
  }

  KEEN_Tape* get() const { return tape_.get(); }

  void Watch(const Source& source) { Checked(KEEN_TapeWatch, get(), source.handle.handle()); }
  void SetRecording(bool is_recording) { KEEN_TapeSetRecording(get(), is_recording); }
  void Use(const GradientRegistry& registry) {
    KEEN_TapeUseRegistry(get(), registries_.emplace_back(registry).get());
  }

  // The gradient of the sum of `target`, weighed by `output_gradient` if that is given. Null for a
  // source that it does not depend on.
  Tensor Gradient(const Tensor& target, const Source& source, const Tensor& output_gradient = {}) {
    return Gradients(target, {source}, output_gradient)[0];
  }
  // The same for several sources: a list in braces, or a vector of variables or of tensors.
  template <typename T = Source>
  Tensors Gradients(const Tensor& target, const std::vector<T>& sources,
                    const Tensor& output_gradient = {}) {
    return AdoptAll(Answer<TFE_TensorHandle*>(KEEN_TapeGradient, target, sources, output_gradient));
  }
  // Like Gradients, but the gradient of a table that was only gathered from stays sparse.
  template <typename T = Source>
  std::vector<v1::Gradient> SparseGradients(const Tensor& target, const std::vector<T>& sources,
                                            const Tensor& output_gradient = {}) {
    std::vector<v1::Gradient> gradients;
    for (const auto& [values, rows, row_count] :
         Answer<KEEN_SparseGradient>(KEEN_TapeSparseGradient, target, sources, output_gradient))
      gradients.push_back({Tensor::Adopt(values), Tensor::Adopt(rows), row_count});
    return gradients;
  }

 private:
  template <typename Result, typename Call, typename T>
  std::vector<Result> Answer(Call call, const Tensor& target, const std::vector<T>& sources,
                             const Tensor& output_gradient) {
    std::vector<TFE_TensorHandle*> handles;
    handles.reserve(sources.size());
    for (const T& source : sources) handles.push_back(Source(source).handle.handle());
    TFE_TensorHandle* const of = target.handle();
    TFE_TensorHandle* const seed = output_gradient.handle();
    std::vector<Result> gradients(sources.size());
    Checked(call, get(), &of, 1, &seed, handles.data(), static_cast<int>(handles.size()),
            gradients.data());
    return gradients;
  }

  std::vector<GradientRegistry> registries_;  // own the rules that recorded ops refer to
  std::unique_ptr<KEEN_Tape, void (*)(KEEN_Tape*)> tape_;
};

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_TAPE_HPP_
