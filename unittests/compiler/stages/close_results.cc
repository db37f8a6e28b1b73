#include "unittests/compiler/stages/close_results.h"

#include <cmath>

#include "lib/ir/interpreter/interpreter.h"

namespace keen::ops {
namespace {

void ExpectCloseElements(const HostTensor& got, const HostTensor& want, double tolerance) {
  const int64_t count = want.type.element_count();
  double largest = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (const auto x = want.At<double>(i); std::isfinite(x))
      largest = std::max(largest, std::abs(x));
  }
  for (int64_t i = 0; i < count; ++i) {
    const auto x = got.At<double>(i);
    const auto y = want.At<double>(i);
    ASSERT_TRUE(x == y || (std::isnan(x) && std::isnan(y)) ||
                std::abs(x - y) <= tolerance * largest)
        << "element " << i << " of " << ToString(want.type) << " is " << x << "; expected " << y;
  }
}

}  // namespace

Value StagesTest::Given(const TensorType& type, const std::function<double(int64_t)>& element) {
  std::vector<double> values(type.element_count());
  for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = element(i);
  operands_.push_back(HostTensor::FromValues<double>(type, values).value());
  const Value operand = builder_->Operand(static_cast<int>(ids_.size()), type);
  ids_.push_back(operand.id());
  return operand;
}

Value StagesTest::Normal(Dims shape, double deviation, DType dtype) {
  std::normal_distribution normal(0.0, deviation);
  return Given({dtype, std::move(shape)}, [&](int64_t) { return normal(random_); });
}

absl::Span<float> StagesTest::ElementsOf(Value operand) {
  return {operands_[std::ranges::find(ids_, operand.id()) - ids_.begin()].data<float>(),
          static_cast<size_t>(operand.element_count())};
}

void StagesTest::Sprinkle(Value operand, std::initializer_list<float> values) {
  for (const float value : values) ElementsOf(operand)[random_() % operand.element_count()] = value;
}

Executable StagesTest::ExpectClose(Values results, double tolerance) {
  const Expansion expansion = builder_->Finish(results);
  std::vector<HostTensor> inputs;
  std::vector<Buffer*> buffers;
  for (const Source& source : expansion.inputs) {
    inputs.push_back(
        (source.kind == Source::kLiteral ? expansion.literals : operands_)[source.index]);
    buffers.push_back(inputs.back().buffer.get());
  }
  const std::vector<HostTensor> expected = Interpret(expansion.program, buffers).value();
  const std::vector<HostTensor> actual = RunCompiled(expansion.program, inputs);
  EXPECT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    SCOPED_TRACE(testing::Message() << "result " << i);
    ExpectCloseElements(actual[i], expected[i], tolerance);
  }
  builder_ = std::make_unique<Builder>();
  operands_.clear();
  ids_.clear();
  return ToExecutable(PlanProgram(expansion.program, PlanTarget::kCpu).value()).value();
}

}  // namespace keen::ops
