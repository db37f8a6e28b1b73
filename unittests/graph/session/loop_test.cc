// A recurrent layer at changing lengths: loops, lists, hoisting and plans together.
#include <cmath>

#include "unittests/graph/functions/session_fixture.h"

namespace keen::test {
namespace {

constexpr int64_t kInputs = 24;
constexpr int64_t kUnits = 40;

class Recurrence : public Sessions {
 protected:
  // h = tanh(inputs[i] * w + h * exp(v)) for each row of the inputs, from h = start.
  Recurrence() {
    const Attrs ints = {{"T", TF_INT32}};
    const auto with_state = [](const char* name) {
      return Def(name)
          .In("i", TF_INT32)
          .In("n", TF_INT32)
          .In("list", TF_VARIANT)
          .In("w")
          .In("v", TF_RESOURCE)
          .In("h");
    };
    Def goes_on = with_state("GoesOn");
    goes_on.Node("less", "Less", {"i", "n"}, ints).Out("less:z:0", TF_BOOL);
    Def turn = with_state("Turn");
    turn.Const("one", TF_INT32, {1})
        .Const("any", TF_INT32, {-1})
        .Node("next", "AddV2", {"i", "one:output:0"}, ints)
        .Node("item", "TensorListGetItem", {"list", "i", "any:output:0"},
              {{"element_dtype", TF_FLOAT}})
        .Node("input", "MatMul", {"item:item:0", "w"})
        .Node("value", "ReadVariableOp", {"v"}, {{"dtype", TF_FLOAT}})
        .Node("gain", "Exp", {"value:value:0"})
        .Node("kept", "Mul", {"h", "gain:y:0"})
        .Node("sum", "AddV2", {"input:product:0", "kept:z:0"})
        .Node("out", "Tanh", {"sum:z:0"})
        .Out("next:z:0", TF_INT32)
        .Out("n", TF_INT32)
        .Out("list", TF_VARIANT)
        .Out("w")
        .Out("v", TF_RESOURCE)
        .Out("out:y:0");
    const Attrs floats = {{"dtype", TF_FLOAT}};
    Attr scalar;
    scalar.value.mutable_shape();
    Import(
        Def("")
            .Node("inputs", "Placeholder", {}, floats)
            .Node("weights", "Placeholder", {}, floats)
            .Node("start", "Placeholder", {}, floats)
            .Node("length", "Placeholder", {}, {{"dtype", TF_INT32}})
            .Node("decay", "VarHandleOp", {}, {{"dtype", TF_FLOAT}, {"shape", scalar}})
            .Node("set_decay", "AssignVariableOp", {"decay", "start"}, floats)
            .Const("zero", TF_INT32, {0})
            .Const("any", TF_INT32, {-1})
            .Node("list", "TensorListFromTensor", {"inputs", "any"},
                  {{"element_dtype", TF_FLOAT}, {"shape_type", TF_INT32}})
            .Node("loop", "While", {"zero", "length", "list", "weights", "decay", "start"},
                  {{"T", DTypes{TF_INT32, TF_INT32, TF_VARIANT, TF_FLOAT, TF_RESOURCE, TF_FLOAT}},
                   {"cond", Attr::Function("GoesOn")},
                   {"body", Attr::Function("Turn")}})
            .Node("last", "Identity", {"loop:5"}),
        {goes_on, turn});
    SetDecay(-1);
  }

  void SetDecay(float value) const { Run({{"start", Float(value)}}, {}, {"set_decay"}); }

  static std::vector<float> Wave(int64_t count) {
    std::vector<float> values(count);
    for (int64_t i = 0; i < count; ++i) values[i] = std::sin(static_cast<float>(i * i % 97)) / 3;
    return values;
  }

  Result TryLayer(const Dims& inputs, int length) const {
    int64_t count = 1;
    for (const int64_t size : inputs) count *= size;
    return Try({{"inputs", Tensor::Of(Wave(count), inputs)},
                {"weights", Tensor::Of(Wave(kInputs * kUnits), {kInputs, kUnits})},
                {"start", Tensor::Of(Wave(inputs[1] * kUnits), {inputs[1], kUnits})},
                {"length", Tensor::Of<int>({length}, {})}},
               {"last"});
  }

  std::vector<float> Layer(int length, int64_t batch) const {
    const Result result = TryLayer({length, batch, kInputs}, length);
    EXPECT_THAT(result.status, IsOk());
    return result.values.at(0).values();
  }

  static std::vector<float> Expected(int length, int64_t batch, float decay) {
    const std::vector<float> x = Wave(length * batch * kInputs);
    const std::vector<float> w = Wave(kInputs * kUnits);
    std::vector<float> h = Wave(batch * kUnits);
    for (int64_t row = 0; row < length * batch; ++row) {
      for (int64_t unit = 0; unit < kUnits; ++unit) {
        float& state = h[row % batch * kUnits + unit];
        double sum = state * std::exp(decay);
        for (int64_t k = 0; k < kInputs; ++k) sum += x[row * kInputs + k] * w[k * kUnits + unit];
        state = static_cast<float>(std::tanh(sum));
      }
    }
    return h;
  }

  static auto IsNear(const std::vector<float>& expected) {
    return testing::Pointwise(testing::FloatNear(1e-5F), expected);
  }
};
INSTANTIATE_TEST_SUITE_P(, Recurrence, testing::Values("never", "auto", "always"),
                         [](const auto& test) { return test.param; });

TEST_P(Recurrence, FollowsItsLengthItsBatchAndItsVariable) {
  for (const float decay : {-1.0F, -0.5F}) {
    SetDecay(decay);
    for (const int length : {3, 0, 1, 20}) {
      for (const int64_t batch : {2, 1, 0, 7})
        EXPECT_THAT(Layer(length, batch), IsNear(Expected(length, batch, decay)));
    }
  }
}

TEST_P(Recurrence, NeedsNoPlanForANewLength) {
  for (const int length : {5, 6, 7}) Layer(length, 3);
  const Counters counters;
  for (int length = 8; length < 60; ++length) Layer(length, 3);
  EXPECT_EQ(counters[KEEN_COUNTER_PLANS], 0);
  EXPECT_EQ(counters[KEEN_COUNTER_FUSIONS], 0);
}

TEST_P(Recurrence, RunsOnlyWhatVariesInEachTurn) {
  const auto ops_of = [&](int length) {
    const Counters counters;
    Layer(length, 3);
    return counters[KEEN_COUNTER_OPS];
  };
  ops_of(2);
  // The turn counts as one. Of its nine ops, the read, its Exp and the MatMul have left the loop.
  EXPECT_EQ(ops_of(11) - ops_of(10), 7);
}

TEST_P(Recurrence, FailsWhereTheLoopWouldHave) {
  const Status past_the_end = TryLayer({4, 2, kInputs}, 5).status;
  EXPECT_THAT(past_the_end,
              Fails(TF_INVALID_ARGUMENT, "node \"item\": TensorListGetItem: index is 4"));
  for (const Dims& inputs : {Dims{4, 2, kInputs + 1}, Dims{4, 2, 2, kInputs}})
    EXPECT_THAT(TryLayer(inputs, 4).status, Fails(TF_INVALID_ARGUMENT, "node \"input\": MatMul"));
  EXPECT_THAT(TryLayer({4, 2, kInputs + 1}, 0).status, IsOk());
}

TEST_P(Recurrence, GivesEightThreadsTheSameBitsFromTheFirstRunToTheLast) {
  constexpr int kShapes = 24;
  const auto layer = [&](int shape) { return Layer(5 + 3 * shape, 1 + shape % 9); };
  std::vector<std::vector<std::vector<float>>> seen(8, std::vector<std::vector<float>>(kShapes));
  InThreads(8, [&](int thread) {
    for (int run = 0; run < 3 * kShapes; ++run) {
      const int shape = (run + 5 * thread) % kShapes;
      const std::vector<float> result = layer(shape);
      if (run < kShapes) seen[thread][shape] = result;
      ASSERT_EQ(result, seen[thread][shape]);
    }
  });
  WaitForBackgroundCompiler();
  for (int shape = 0; shape < kShapes; ++shape) {
    const std::vector<float> last = layer(shape);
    for (const auto& of_thread : seen) EXPECT_EQ(of_thread[shape], last);
  }
}

}  // namespace
}  // namespace keen::test
