// Saving the training's state after an epoch, and going on from there.
#ifndef KEEN_EXAMPLES_FASHION_MNIST_CHECKPOINT_H_
#define KEEN_EXAMPLES_FASHION_MNIST_CHECKPOINT_H_

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "adam.h"
#include "fail.h"
#include "keen/keen.hpp"

namespace fashion_mnist {

// With an empty prefix it does nothing.
class Checkpoint {
 public:
  Checkpoint(std::string prefix, const std::vector<keen::Variable>& weights, Adam& adam)
      : prefix_(std::move(prefix)), adam_(adam) {
    for (size_t i = 0; i < weights.size(); ++i) {
      const std::string name = "weight" + std::to_string(i);
      variables_.emplace(name, weights[i]);
      variables_.emplace(name + "/mean", adam.state(i)[0]);
      variables_.emplace(name + "/mean_square", adam.state(i)[1]);
    }
  }

  void Save(int epochs) const {
    if (prefix_.empty()) return;
    std::map<std::string, keen::Tensor> tensors(variables_.begin(), variables_.end());
    tensors["epochs"] = keen::Tensor(epochs);
    tensors["steps"] = keen::Tensor(adam_.steps());
    keen::Save(prefix_, tensors);
  }

  // Returns the number of epochs that are done.
  int Restore() {
    if (prefix_.empty() || !std::filesystem::exists(prefix_ + ".index")) return 0;
    for (auto& [name, variable] : variables_) {
      const keen::Tensor value = keen::Restore(prefix_, name);
      if (value.shape() != variable.Read().shape())
        Fail(prefix_, " is the checkpoint of another model");
      variable.Assign(value);
    }
    adam_.set_steps(keen::Restore(prefix_, "steps", TF_INT32).item<int>());
    return keen::Restore(prefix_, "epochs", TF_INT32).item<int>();
  }

 private:
  std::string prefix_;
  Adam& adam_;
  std::map<std::string, keen::Variable> variables_;
};

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_CHECKPOINT_H_
