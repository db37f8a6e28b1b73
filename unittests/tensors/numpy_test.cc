// The functions on tensors, against answers recorded from NumPy and PyTorch.
#include <cmath>
#include <fstream>
#include <map>
#include <sstream>

#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

struct Case {
  const char* expression;
  Tensor (*run)(const Tensors& inputs);
};

void PrintTo(const Case& test, std::ostream* stream) { *stream << test.expression; }

std::vector<Case> Cases() {
  std::vector<Case> cases;
#define CASE(expression, ...)                                                             \
  cases.push_back({expression, [](const Tensors& inputs) {                                \
                     [[maybe_unused]] const auto [x, m, v, images, filter] =              \
                         std::tie(inputs[0], inputs[1], inputs[2], inputs[3], inputs[4]); \
                     return Tensor(__VA_ARGS__);                                          \
                   }});
#include "unittests/tensors/numpy_cases.inc"
#undef CASE
  return cases;
}

Tensor Wave(const Shape& shape, double phase) {
  std::vector<double> values(Zeros(shape).numel());
  for (size_t i = 0; i < values.size(); ++i) values[i] = 2 * std::sin(1.7 * i + phase);
  return {shape, values};
}

class NumpyTest : public testing::TestWithParam<Case> {
 protected:
  static void ExpectAnswer(const Tensor& result) {
    std::ifstream file(KEEN_NUMPY_ANSWERS);
    std::string line;
    while (std::getline(file, line) && line != GetParam().expression) continue;
    ASSERT_TRUE(std::getline(file, line)) << "run record.py";
    std::istringstream words(line);
    std::string word;
    words >> word;
    ASSERT_EQ(DTypeName(result.dtype()) + ToString(result.shape()), word);
    for (const double value : Cast(result, TF_DOUBLE).values<double>()) {
      words >> word;
      const double expected = std::stod(word);
      if (value != expected) ASSERT_NEAR(value, expected, 1e-5 * std::abs(expected)) << result;
    }
  }

  // Traces the case with the first `count` sizes of each input unknown, and runs that.
  Tensor RunTraced(size_t count) const {
    std::vector<Parameter> parameters;
    for (const Tensor& input : inputs) {
      Shape shape = input.shape();
      std::fill_n(shape.begin(), std::min(count, shape.size()), -1);
      parameters.push_back({input.dtype(), shape});
    }
    static int traces = 0;
    const Function function("case" + std::to_string(traces++), parameters,
                            [](const Tensors& traced) { return Tensors{GetParam().run(traced)}; });
    return function(inputs)[0];
  }

  const Tensors inputs = {Wave({2, 3, 4}, 1), Wave({3, 4}, 2), Wave({4}, 3), Wave({2, 5, 4, 2}, 4),
                          Wave({3, 2, 2, 2}, 5)};
};

TEST_P(NumpyTest, Eager) { ExpectAnswer(GetParam().run(inputs)); }

TEST_P(NumpyTest, TracedWithUnknownSizes) {
  for (const size_t count : {0, 1, 4}) ExpectAnswer(RunTraced(count));
}

TEST_P(NumpyTest, GradientAgreesWithFiniteDifferences) {
  const Tensor result = GetParam().run(inputs);
  if (result.dtype() != TF_DOUBLE) return;
  const auto loss = [&](const Tensors& at) {
    const Tensor y = GetParam().run(at);
    return Sum(Where(IsFinite(y), y, 0) * Wave(y.shape(), 6));
  };
  Tape tape;
  for (const Tensor& input : inputs) tape.Watch(input);
  const Tensors gradients = tape.Gradients(loss(inputs), {inputs.begin(), inputs.end()});
  constexpr double kStep = 1e-7;
  Tensors above;
  Tensors below;
  double slope = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Tensor direction = Square(Wave(inputs[i].shape(), 7));
    above.push_back(inputs[i] + kStep * direction);
    below.push_back(inputs[i] - kStep * direction);
    if (!gradients[i].is_null()) slope += Sum(gradients[i] * direction).item<double>();
  }
  EXPECT_NEAR(slope, (loss(above) - loss(below)).item<double>() / (2 * kStep),
              1e-5 * (1 + std::abs(slope)));
}

INSTANTIATE_TEST_SUITE_P(, NumpyTest, testing::ValuesIn(Cases()));

}  // namespace
}  // namespace keen
