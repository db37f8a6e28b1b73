// The gradients of a loss, by the names of the parameters.
#ifndef KEEN_CPP_NN_GRADIENTS_HPP_
#define KEEN_CPP_NN_GRADIENTS_HPP_

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "keen/cpp/nn/inputs.hpp"
#include "keen/cpp/nn/module.hpp"
#include "keen/cpp/tape.hpp"
#include "keen/repeatable.h"

namespace keen {
inline namespace v1 {

using NamedGradients = std::map<std::string, Gradient>;

namespace nn {

// What ValueAndGradients returns.
struct LossAndGradients {
  Tensor loss;
  NamedGradients gradients;
};

// Calls `loss`, which gives a scalar, and differentiates it. A parameter that it does not depend on
// gets no entry, so optimizers leave that parameter and its state alone.
inline LossAndGradients ValueAndGradients(const NamedVariables& parameters,
                                          const std::function<Tensor()>& loss) {
  Checked(KEEN_StartStep);
  std::vector<Source> sources;
  sources.reserve(parameters.size());
  for (const auto& [name, parameter] : parameters) sources.emplace_back(parameter);
  Tape tape(sources);
  LossAndGradients result{loss(), {}};
  if (result.loss.is_null() || result.loss.rank() > 0) {
    throw Error(
        TF_INVALID_ARGUMENT,
        "ValueAndGradients: the loss " +
            (result.loss.is_null() ? "is null" : "has the shape " + ToString(result.loss.shape())) +
            "; expected a scalar");
  }
  std::vector<Gradient> gradients = tape.SparseGradients(result.loss, sources);
  auto gradient = gradients.begin();
  for (const auto& [name, parameter] : parameters) {
    if (!gradient->values.is_null()) result.gradients.emplace(name, std::move(*gradient));
    ++gradient;
  }
  if (result.gradients.empty()) {
    throw Error(TF_INVALID_ARGUMENT,
                "ValueAndGradients: the loss depends on none of the " +
                    std::to_string(parameters.size()) +
                    " parameters; compute it inside the function that you pass");
  }
  return result;
}
// The same for a model's Parameters().
inline LossAndGradients ValueAndGradients(const Module& model,
                                          const std::function<Tensor()>& loss) {
  return ValueAndGradients(model.Parameters(), loss);
}

// Adds the gradients of one micro-batch to `total`, which may start empty. Those in f16 or bf16
// are added up in f32.
inline void Accumulate(NamedGradients& total, const NamedGradients& gradients) {
  for (const auto& [name, gradient] : gradients) {
    if (gradient.values.is_null()) continue;
    const Gradient term{detail::Widened(gradient.values), gradient.rows, gradient.row_count};
    Gradient& sum = total[name];
    if (sum.values.is_null()) {
      sum = term;
    } else if (sum.rows.is_null() || term.rows.is_null()) {
      sum = {detail::Widened(sum.Dense()) + term.Dense(), {}};
    } else {
      sum.values = Concat({detail::Widened(sum.values), term.values}, 0);
      sum.rows = Concat({sum.rows, term.rows}, 0);
    }
  }
}

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_GRADIENTS_HPP_
