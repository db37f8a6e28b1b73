// Compares a formula on the CPU's stages, which may round differently, with the interpreter.
#ifndef KEEN_UNITTESTS_COMPILER_STAGES_CLOSE_RESULTS_H_
#define KEEN_UNITTESTS_COMPILER_STAGES_CLOSE_RESULTS_H_

#include <functional>
#include <random>

#include "lib/ops/builder/builder.h"
#include "unittests/compiler/both_tiers.h"

namespace keen::ops {

class StagesTest : public EveryBackEndTest {
 protected:
  int64_t Pick(std::initializer_list<int64_t> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  // An operand of the formula, with normally distributed elements.
  Value Normal(Dims shape, double deviation = 1, DType dtype = DType::kF32);
  // One with `element(i)` as its element i.
  Value Given(const TensorType& type, const std::function<double(int64_t)>& element);
  // The elements of an f32 operand, which may be changed until the check.
  absl::Span<float> ElementsOf(Value operand);
  // Sets some of them.
  void Sprinkle(Value operand, std::initializer_list<float> values);

  // An element may be off by `tolerance` times the largest that is finite. The others must be
  // equal. Returns what ran, and forgets the operands.
  Executable ExpectClose(Values results, double tolerance = 2e-5);

  std::mt19937 random_{static_cast<uint32_t>(GetParam())};
  std::unique_ptr<Builder> builder_ = std::make_unique<Builder>();

 private:
  std::vector<HostTensor> operands_;
  std::vector<ValueId> ids_;
};

#define KEEN_INSTANTIATE_FOR_EVERY_CPU(Suite)                                                 \
  INSTANTIATE_TEST_SUITE_P(, Suite,                                                           \
                           testing::Values(BackEnd::kSse2, BackEnd::kAvx2, BackEnd::kAvx512), \
                           [](const auto& info) { return Name(info.param); })

}  // namespace keen::ops

#endif  // KEEN_UNITTESTS_COMPILER_STAGES_CLOSE_RESULTS_H_
