// Gradients through functions, and inside them.
#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

using Traced = ContextTest;
KEEN_TEST_UNDER_BOTH_EXECUTORS(Traced);

Parameter AnyFloats() { return {TF_FLOAT, {-1}}; }
Parameter Resource() { return {TF_RESOURCE, {}}; }

Function Cube() {
  return {"Cube", {AnyFloats()}, [](const Tensors& x) { return Tensors{x[0] * x[0] * x[0]}; }};
}

// The derivative of `body`, as a traced function.
Function Slope(const std::string& name, const std::function<Tensor(const Tensor&)>& body) {
  return {name, {AnyFloats()}, [&](const Tensors& x) {
            Tape tape({x[0]});
            return Tensors{tape.Gradient(body(x[0]), x[0])};
          }};
}

// Multiplies by x until there are five factors.
struct FifthPower {
  Tensor operator()(const Tensor& x) const {
    return Op("While")
        .InputList({Tensor(1), x, x})
        .Function("cond", goes_on.name())
        .Function("body", step.name())
        .Results(3)[2];
  }

  std::vector<Parameter> state = {{TF_INT32, {}}, AnyFloats(), AnyFloats()};
  Function goes_on{"GoesOn", state, [](const Tensors& s) { return Tensors{s[0] < 5}; }};
  Function step{"Step", state,
                [](const Tensors& s) { return Tensors{s[0] + 1, s[1], s[2] * s[1]}; }};
};

TEST_P(Traced, TapeSeesThroughCallsAndLoops) {
  const Function cube = Cube();
  const FifthPower fifth;
  const Tensor x = Floats({1, 2});
  Tape outer({x});
  Tape tape({x});
  const Tensor slope = tape.Gradient(cube({x})[0] + fifth(x), x);
  EXPECT_THAT(slope.values(), ElementsAre(8, 92));
  EXPECT_THAT(outer.Gradient(slope, x).values(), ElementsAre(26, 172));
}

TEST_P(Traced, FunctionsThatABodyMakesOutliveTheTrace) {
  const Function both("Both", {AnyFloats()},
                      [](const Tensors& x) { return Tensors{Cube()(x)[0] + FifthPower()(x[0])}; });
  EXPECT_THAT(both({Floats({1, 2})})[0].values(), ElementsAre(2, 40));
}

TEST_P(Traced, TapeFollowsAValueThatWasQueued) {
  const Tensor x = Cube()({Floats({2})})[0];
  Tape tape({x});
  EXPECT_THAT(tape.Gradient(Square(x), x).values(), ElementsAre(16));
}

TEST_P(Traced, TapeSeesThroughTensorLists) {
  const Tensor x = Floats({1, 2});
  Tape tape({x});
  const Tensor list = Op("TensorListFromTensor", {Square(x), Tensor(-1)}).Result();
  const Tensor item = Op("TensorListGetItem", {list, Tensor(1), Tensor(-1)})
                          .Type("element_dtype", TF_FLOAT)
                          .Result();
  EXPECT_THAT(tape.Gradient(item, x).values(), ElementsAre(0, 4));
}

TEST_P(Traced, GradientIsTracedForAnyShape) {
  const Function slope = Slope("Slope", [](const Tensor& x) { return Mean(Square(x)); });
  EXPECT_THAT(slope({Floats({1, 2})})[0].values(), ElementsAre(1, 2));
  EXPECT_THAT(slope({Floats({2, 4, 6, 8})})[0].values(), ElementsAre(1, 2, 3, 4));
}

TEST_P(Traced, TracedCallsAndLoopsAreDifferentiatedTwice) {
  const Function cube = Cube();
  const FifthPower fifth;
  const Function slope = Slope("Slope", [&](const Tensor& x) { return cube({x})[0] + fifth(x); });
  const Function curvature = Slope("Curvature", [&](const Tensor& x) { return slope({x})[0]; });
  EXPECT_THAT(slope({Floats({1, 2})})[0].values(), ElementsAre(8, 92));
  EXPECT_THAT(curvature({Floats({1, 2})})[0].values(), ElementsAre(26, 172));
}

TEST_P(Traced, TrainingStepKeepsTheOrderOfItsEffects) {
  const Function read("Read", {Resource()},
                      [](const Tensors& p) { return Tensors{Square(Variable(p[0], TF_FLOAT))}; });
  const Function step("Train", {Resource()}, [&](const Tensors& p) {
    Variable v(p[0], TF_FLOAT);
    Tape tape({v});
    v -= 0.125 * tape.Gradient(read(p)[0] + Square(v), v);
    return Tensors{v};
  });
  const Variable v(Floats({8, 16}));
  EXPECT_THAT(step({v.resource()})[0].values(), ElementsAre(4, 8));
  EXPECT_THAT(step({v.resource()})[0].values(), ElementsAre(2, 4));
}

TEST_P(Traced, CallIsNotRunAgainAfterItsVariableChanged) {
  const Function read("Read", {Resource()},
                      [](const Tensors& p) { return Tensors{Square(Variable(p[0], TF_FLOAT))}; });
  const auto late = [&](const Tensors& p) {
    Variable v(p[0], TF_FLOAT);
    Tape tape({v});
    const Tensor y = read(p)[0];
    v += y;
    return Tensors{tape.Gradient(y, v)};
  };
  EXPECT_THAT([&] { Function("Late", {Resource()}, late); }, Fails(TF_FAILED_PRECONDITION, "Read"));
}

TEST_P(Traced, CallWithEffectsIsNotRunAgain) {
  const Function noisy("Noisy", {AnyFloats()},
                       [](const Tensors& x) { return Tensors{x[0] * RandomUniform({1})}; });
  const Function slope = Slope("Slope", [&](const Tensor& x) { return noisy({x})[0]; });
  EXPECT_THAT([&] { slope({Floats({1})})[0].values(); },
              Fails(TF_FAILED_PRECONDITION, "RandomUniform"));
}

TEST(Tracing, RefusesTensorsOfAnotherTrace) {
  Tensor escaped;
  const Function leaks("Leaks", {AnyFloats()},
                       [&](const Tensors& x) { return Tensors{escaped = -x[0]}; });
  EXPECT_THAT(escaped.shape(), ElementsAre(-1));
  EXPECT_THAT([&] { escaped.values(); }, Fails(TF_INVALID_ARGUMENT, "traced"));
  EXPECT_THAT([&] { Square(escaped); }, Fails(TF_INVALID_ARGUMENT, "traced"));
  EXPECT_THAT([&] { Function("Other", {}, [&](const Tensors&) { return Tensors{-escaped}; }); },
              Fails(TF_INVALID_ARGUMENT, "another function"));
}

TEST(Tracing, IrNeedsTheMlirEngineAndStaticShapes) {
  const auto negate = [](const Tensors& x) { return Tensors{-x[0]}; };
  EXPECT_THAT([&] { Function("Plain", {{TF_FLOAT, {2}}}, negate).ir(); },
              Fails(TF_FAILED_PRECONDITION));
  Checked(TF_SetTracingImplementation, "mlir");
  const Function fixed("Fixed", {{TF_FLOAT, {2}}}, negate);
  const Function open("Open", {AnyFloats()}, negate);
  Checked(TF_SetTracingImplementation, "graphdef");
  EXPECT_THAT(fixed.ir(), HasSubstr("keen.neg"));
  EXPECT_THAT([&] { open.ir(); }, Fails(TF_UNIMPLEMENTED, "parameter 0"));
  EXPECT_THAT(open({Floats({1})})[0].values(), ElementsAre(-1));
}

}  // namespace
}  // namespace keen
