// The example's reading of the checkpoints that it wrote before it used keen::nn.
#include "examples/fashion_mnist/models.h"
#include "examples/fashion_mnist/resume.h"
#include "unittests/common/files.h"
#include "unittests/nn/support.h"

namespace keen::test {
namespace {

// Resumes from random weights of these shapes, and returns them.
Tensors ResumeFrom(const std::vector<Shape>& shapes, const nn::Module& model) {
  NamedTensors saved = {{"epochs", Tensor(3)}, {"steps", Tensor(900)}};
  Tensors weights;
  for (const Shape& shape : shapes) {
    const std::string name = "weight" + std::to_string(weights.size());
    saved[name] = weights.emplace_back(RandomNormal(shape) / 16);
    saved[name + "/mean"] = 2 * weights.back();
    saved[name + "/mean_square"] = Square(weights.back());
  }
  const ScratchFolder folder;
  Save(folder.path + "/old", saved);

  optim::Adam adam(model);
  EXPECT_EQ(fashion_mnist::Resume(folder.path + "/old", model, adam), 3);
  EXPECT_EQ(adam.steps(), 900);
  const NamedTensors state = adam.State();
  for (const auto& [name, weight] : model.State()) {
    EXPECT_EQ(state.at(name + ".steps").item<int64_t>(), 900);
    EXPECT_EQ(state.at(name + ".exp_avg").values(), (2 * weight).values());
    EXPECT_EQ(state.at(name + ".exp_avg_sq").values(), Square(weight).values());
  }
  return weights;
}

Tensor Dense(const Tensor& x, const Tensors& w, int i) { return MatMul(x, w[i]) + w[i + 1]; }

TEST(FashionMnist, ResumesAnOldPerceptron) {
  const nn::Sequential model = fashion_mnist::Mlp({784, 256, 128, 10});
  const Tensors w = ResumeFrom({{784, 256}, {256}, {256, 128}, {128}, {128, 10}, {10}}, model);
  const Tensor x = RandomUniform({2, 784});
  ExpectNear(model(x), Dense(Relu(Dense(Relu(Dense(x, w, 0)), w, 2)), w, 4));
}

TEST(FashionMnist, ResumesAnOldCnn) {
  const nn::Sequential model = fashion_mnist::Cnn();
  const Tensors w = ResumeFrom(
      {{1568, 128}, {128}, {128, 10}, {10}, {3, 3, 1, 16}, {16}, {3, 3, 16, 32}, {32}}, model);
  const Tensor pixels = RandomUniform({2, 784});
  Tensor x = Reshape(pixels, {2, 28, 28, 1});
  for (const int i : {4, 6}) x = MaxPool(Relu(Conv2D(x, w[i]) + w[i + 1]), 2);
  ExpectNear(model(pixels), Dense(Relu(Dense(Reshape(x, {2, -1}), w, 0)), w, 2));
}

}  // namespace
}  // namespace keen::test
