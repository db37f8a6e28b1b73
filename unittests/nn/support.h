// Comparing tensors, errors and the answers that record.py took from PyTorch.
#ifndef KEEN_UNITTESTS_NN_SUPPORT_H_
#define KEEN_UNITTESTS_NN_SUPPORT_H_

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "keen/optim.hpp"

namespace keen::test {

using testing::ElementsAre;
using testing::Key;

inline auto Refuses(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

inline std::vector<double> ValuesOf(const Tensor& x) { return Cast(x, TF_DOUBLE).values<double>(); }

// The tolerance is relative to elements above 1.
inline void ExpectNear(const Tensor& actual, const Tensor& expected, double tolerance = 1e-5) {
  ASSERT_EQ(actual.shape(), expected.shape());
  const std::vector<double> ours = ValuesOf(actual);
  const std::vector<double> theirs = ValuesOf(expected);
  for (size_t i = 0; i < ours.size(); ++i)
    EXPECT_NEAR(ours[i], theirs[i], tolerance * std::max(1.0, std::abs(theirs[i]))) << "at " << i;
}

inline void ExpectNear(const NamedTensors& actual, const NamedTensors& expected,
                       double tolerance = 1e-5) {
  EXPECT_EQ(actual.size(), expected.size());
  for (const auto& [name, tensor] : expected) {
    SCOPED_TRACE(name);
    ASSERT_TRUE(actual.contains(name));
    ExpectNear(actual.at(name), tensor, tolerance);
  }
}

inline NamedTensors Densified(const NamedGradients& gradients) {
  NamedTensors dense;
  for (const auto& [name, gradient] : gradients) dense[name] = gradient.Dense();
  return dense;
}

// The tensors of answers/FILE.safetensors whose names start with "PART/", without that start.
inline NamedTensors Answers(const std::string& file, const std::string& part) {
  NamedTensors found;
  for (const auto& [name, tensor] : LoadTensors(KEEN_ANSWERS + file + ".safetensors")) {
    if (name.starts_with(part + "/")) found[name.substr(part.size() + 1)] = tensor;
  }
  return found;
}

// A context of its own, with four CPU devices.
class FourDevices : public testing::Test {
 protected:
  FourDevices() { SetCpuDevices(4); }

 private:
  std::unique_ptr<TFE_ContextOptions, void (*)(TFE_ContextOptions*)> options_{
      TFE_NewContextOptions(), TFE_DeleteContextOptions};
  std::unique_ptr<TFE_Context, void (*)(TFE_Context*)> context_{
      Checked(TFE_NewContext, options_.get()), TFE_DeleteContext};
  ContextScope scope_{context_.get()};
};

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_NN_SUPPORT_H_
