// Layers in a row.
#ifndef KEEN_CPP_NN_SEQUENTIAL_HPP_
#define KEEN_CPP_NN_SEQUENTIAL_HPP_

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "keen/cpp/nn/module.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

// Applies modules and plain functions in turn. Each module is named by its place, from "0".
//
//   nn::Sequential mlp{nn::Linear(784, 128), Relu, nn::Linear(128, 10)};
class Sequential : public Module {
 public:
  class Layer {
   public:
    Layer(Tensor (*function)(const Tensor&)) : apply_(function) {}
    template <typename Callable,
              typename = std::enable_if_t<std::is_invocable_r_v<Tensor, Callable, const Tensor&>>>
    Layer(const Callable& callable) : apply_(callable) {
      if constexpr (std::is_base_of_v<Module, Callable>) module_ = callable;
    }

   private:
    friend Sequential;

    std::function<Tensor(const Tensor&)> apply_;
    std::optional<Module> module_;
  };

  Sequential(std::initializer_list<Layer> layers) : Sequential(std::vector<Layer>(layers)) {}
  explicit Sequential(std::vector<Layer> layers) : layers_(std::move(layers)) {
    for (size_t i = 0; i < layers_.size(); ++i) {
      if (const auto& module = layers_[i].module_) Add(std::to_string(i), *module);
    }
  }

  Tensor operator()(Tensor x) const {
    for (const Layer& layer : layers_) x = layer.apply_(x);
    return x;
  }

 private:
  std::vector<Layer> layers_;
};

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_SEQUENTIAL_HPP_
