// Going on from a checkpoint, which may be from before this example used keen::nn.
#ifndef KEEN_EXAMPLES_FASHION_MNIST_RESUME_H_
#define KEEN_EXAMPLES_FASHION_MNIST_RESUME_H_

#include <string>

#include "fail.h"
#include "keen/optim.hpp"

namespace fashion_mnist {

// Those checkpoints number each layer's weight and then its bias, with the convolutions last, and
// hold matrices as [inputs, outputs].
inline void LoadNumberedWeights(const std::string& prefix, const keen::NamedTensors& saved,
                                const keen::nn::Module& model, keen::optim::Adam& adam) {
  const keen::NamedVariables parameters = model.Parameters();
  const size_t count = parameters.size();
  if (saved.size() != 3 * count + 2) Fail(prefix, " is the checkpoint of another model");
  const keen::Tensor steps = Cast(saved.at("steps"), TF_INT64);
  keen::NamedTensors weights;
  keen::NamedTensors state = {{"steps", steps}};
  size_t place = parameters.contains("1.weight") ? count / 2 : 0;  // Only the CNN has a layer 1.
  for (const auto& [name, parameter] : parameters) {
    // By name, the bias comes first.
    const std::string old_name = "weight" + std::to_string((place++ ^ 1) % count);
    const auto read = [&](const char* suffix) {
      const keen::Tensor& value = saved.at(old_name + suffix);
      return value.rank() == 2 ? Transpose(value) : value;
    };
    weights[name] = read("");
    state[name + ".exp_avg"] = read("/mean");
    state[name + ".exp_avg_sq"] = read("/mean_square");
    state[name + ".steps"] = steps;
  }
  model.LoadState(weights);
  adam.LoadState(state);
}

// Returns the number of epochs that are done.
inline int Resume(const std::string& prefix, const keen::nn::Module& model,
                  keen::optim::Adam& adam) {
  if (prefix.empty() || !keen::optim::CheckpointExists(prefix)) return 0;
  const keen::NamedTensors saved = keen::Restore(prefix);
  if (!saved.contains("weight0"))
    return keen::optim::LoadCheckpoint(prefix, model, adam).at("epochs").item<int>();
  LoadNumberedWeights(prefix, saved, model, adam);
  return saved.at("epochs").item<int>();
}

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_RESUME_H_
