#include "unittests/ops/gradients/finite_differences.h"

namespace keen::ops {
namespace {

// On each side of each kink.
HostTensor Features() { return Exactly({4}, {-1.5, -0.25, 0.75, 7}); }
// The gradient of the loss is its derivative only for labels that sum to 1.
HostTensor Labels() { return Exactly({2, 3}, {0.25, 0.25, 0.5, 0, 1, 0}); }

GradientCases Cases() {
  return {
      {"BiasAddV1", {Floats({2, 3}), Floats({3})}},
      {"BiasAdd", {Floats({2, 3}), Floats({3})}},
      {"BiasAdd", {Floats({2, 3, 2}), Floats({3})}, {{"data_format", std::string("NCHW")}}},
      {"BiasAddGrad", {Floats({2, 3})}},
      {"Elu", {Features()}},
      {"EluGrad", {Floats({4}), Features()}},
      {"GRUBlockCell",
       {Floats({2, 1}), Floats({2, 2}), Floats({3, 4}), Floats({3, 2}), Floats({4}), Floats({2})}},
      {"LSTMBlockCell",
       {Floats({2, 1}), Floats({2, 2}, -1, 1), Floats({2, 2}), Floats({3, 8}), Floats({2}),
        Floats({2}), Floats({2}), Floats({8})},
       {{"use_peephole", true}}},
      {"LeakyRelu", {Features()}, {{"alpha", 0.25F}}},
      {"LeakyReluGrad", {Floats({4}), Features()}},
      {"LogSoftmax", {Floats({2, 3})}},
      {"Relu", {Features()}},
      {"Relu6", {Features()}},
      {"Relu6Grad", {Floats({4}), Features()}},
      {"ReluGrad", {Floats({4}), Features()}},
      {"Selu", {Features()}},
      {"SeluGrad", {Floats({4}), Features()}},
      {"Softmax", {Floats({2, 3})}},
      {"SoftmaxCrossEntropyWithLogits", {Floats({2, 3}), Labels()}},
      {"SoftmaxCrossEntropyWithLogits", {Floats({1, 3}), Labels()}},
      {"Softplus", {Features()}},
      {"SoftplusGrad", {Floats({4}), Features()}},
      {"SparseSoftmaxCrossEntropyWithLogits", {Floats({2, 3}), Ints({2, 0})}},
  };
}

const GradientTable kTable(Cases);

}  // namespace
}  // namespace keen::ops
