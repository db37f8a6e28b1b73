// Random mixtures of ops, reads, writes and deletions, against a model that computes at once.
#include <random>

#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

struct Value {
  Handle handle;
  std::vector<int> expected;
  Tensor writable;  // null unless the client holds the memory
};

class RandomProgram : public TierTest {
 protected:
  void Step() {
    Value& target = Pick();
    switch (random() % 10) {
      case 0:
        return Create(target);
      case 1:
        return Overwrite(target);
      case 2:
        return Verify(target);
      case 3:
        return Rotate(target);
      case 4:
        return Reverse(target);
      case 5:
        return Divide(target);
      case 6:
        return InThreads(1, [&](int) { Subtract(target); });
      default:
        return Subtract(target);
    }
  }

  void Create(Value& target) {
    std::vector<int> numbers(count);
    for (int& number : numbers) number = static_cast<int>(random() % 1000);
    const Tensor tensor = Tensor::Of(numbers, {count});
    target = {Handle(tensor), numbers, random() % 2 == 0 ? tensor : Tensor()};
  }

  // No step makes an alias, so a write must change this value alone.
  void Overwrite(Value& target) {
    if (target.writable == nullptr) target.writable = target.handle.Resolve();
    std::ranges::fill(target.expected, static_cast<int>(random() % 1000));
    std::ranges::copy(target.expected, target.writable.data<int>());
    if (random() % 2 == 0) target.writable.reset();
  }

  static void Verify(const Value& value) {
    EXPECT_TRUE(value.handle.values<int>() == value.expected);
  }

  void Subtract(Value& target) {
    const Value& a = Pick();
    const Value& b = Pick();
    std::vector<int> difference(count);
    std::ranges::transform(a.expected, b.expected, difference.begin(), std::minus<unsigned>());
    target = {context.Run("Sub", {a.handle, b.handle}), difference};
  }

  // The check of the divisor evaluates a part of the trace.
  void Divide(Value& target) {
    const Value& a = Pick();
    const Value& b = Pick();
    std::vector<int> quotient(count);
    std::ranges::transform(a.expected, b.expected, quotient.begin(),
                           [](int x, int y) { return x / std::max(y, 1); });
    const Handle divisor = context.Run("Maximum", {b.handle, Scalar(1)});
    target = {context.Run("Div", {a.handle, divisor}), quotient};
  }

  // This and Reverse go wrong if they are done in place.
  void Rotate(Value& target) {
    const Handles halves =
        Op(context, "Split", {Scalar(0), target.handle}).Int("num_split", 2).RunAll(2);
    std::ranges::rotate(target.expected, target.expected.begin() + count / 2);
    Op join = Op(context, "ConcatV2").InputList({halves[1], halves[0]}).Input(Scalar(0));
    target = {join.Run(), target.expected};
  }

  void Reverse(Value& target) {
    const Handle back = Vector<int>({-1});
    std::ranges::reverse(target.expected);
    Op slice = Op(context, "StridedSlice", {target.handle, back, back, back}).Int("end_mask", 1);
    target = {slice.Run(), target.expected};
  }

  Value& Pick() { return values[random() % values.size()]; }

  const int64_t count = size + size % 2;
  // --gtest_shuffle varies the seed, and prints it.
  std::mt19937 random{static_cast<unsigned>(
      GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1)};
  std::array<Value, 4> values;
};
KEEN_TEST_IN_BOTH_TIERS(RandomProgram, kSmall, kLarge);

TEST_P(RandomProgram, AgreesWithEagerEvaluation) {
  for (Value& value : values) Create(value);
  for (int step = 0; step < 200; ++step) {
    Step();
    ASSERT_FALSE(HasFailure()) << "step " << step;
  }
  for (const Value& value : values) Verify(value);
}

}  // namespace
}  // namespace keen::test
