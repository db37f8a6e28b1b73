// What a traced function takes from outside its body.
#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

using Capture = ContextTest;
KEEN_TEST_UNDER_BOTH_EXECUTORS(Capture);

constexpr int64_t kLarge = 1025;

std::vector<Parameter> OneVector() { return {{TF_FLOAT, {-1}}}; }

Function Times(const Variable& factor) {
  return {OneVector(), [&](const Tensors& x) { return Tensors{x[0] * factor}; }};
}

Tensor Choose(bool which, const Tensor& x, const Function& yes, const Function& no) {
  return Op("If", {Tensor(which)})
      .InputList({x})
      .Types("Tout", {TF_FLOAT})
      .Function("then_branch", yes.name())
      .Function("else_branch", no.name())
      .Result();
}

// x * factor ^ turns
Tensor Power(const Tensor& x, const Tensor& factor, const Variable& turns) {
  const std::vector<Parameter> state = {{TF_INT32, {}}, {TF_FLOAT, {-1}}};
  const Function goes_on(state, [&](const Tensors& s) { return Tensors{s[0] < turns}; });
  const Function step(state, [&](const Tensors& s) { return Tensors{s[0] + 1, s[1] * factor}; });
  const Tensors last = Op("While")
                           .InputList({Tensor(0), x})
                           .Function("cond", goes_on.name())
                           .Function("body", step.name())
                           .Results(2);
  return last.at(1);
}

TEST_P(Capture, VariableMayChangeOnlyTheSizesThatItLeftFree) {
  const Variable rows(Ones({1, 2}), {-1, 2});
  const Function count({}, [&](const Tensors&) { return Tensors{SizeOf(rows, 0)}; });
  EXPECT_EQ(count({})[0].item<int32_t>(), 1);
  rows.Assign(Ones({5, 2}));
  EXPECT_EQ(count({})[0].item<int32_t>(), 5);
  rows.Assign(Ones({5, 3}));
  EXPECT_THROW(count({})[0].item<int32_t>(), Error);
}

TEST_P(Capture, VariableIsReadAndWrittenByReference) {
  const Variable total(Floats({1, 2}));
  const Function add(OneVector(), [&](const Tensors& x) {
    EXPECT_THAT(total.shape(), ElementsAre(2));
    const Tensor before = total;
    total += x[0];
    return Tensors{before, total};
  });
  total.Assign(Floats({10, 20}));
  const Tensors results = add({Floats({1, 1})});
  EXPECT_THAT(results[0].values(), ElementsAre(10, 20));
  EXPECT_THAT(results[1].values(), ElementsAre(11, 21));
  EXPECT_THAT(total.Read().values(), ElementsAre(11, 21));
}

TEST_P(Capture, TapeGetsGradientsOfCaptures) {
  const Variable w(Floats({2, 3}));
  const Tensor large = Full({kLarge}, 2);
  const Function f(OneVector(), [&](const Tensors& x) { return Tensors{x[0] * w * Sum(large)}; });
  Tape tape({w, large});
  const Tensors gradients = tape.Gradients(f({Floats({1, 10})})[0], {w, large});
  EXPECT_THAT(gradients[0].values(), ElementsAre(2050, 20500));
  EXPECT_THAT(gradients[1].values(), testing::Each(32));
}

TEST_P(Capture, TapeInsideTheBodyWatchesACapture) {
  const Variable w(Floats({8, 16}));
  const Function times = Times(w);
  const Function step({}, [&](const Tensors&) {
    Tape tape({w});
    w -= 0.25 * tape.Gradient(Choose(true, w, times, times), w);
    return Tensors{};
  });
  step({});
  EXPECT_THAT(w.Read().values(), ElementsAre(4, 8));
}

TEST_P(Capture, BranchesHaveCapturesOfTheirOwn) {
  const Variable a(Floats({2}));
  const Variable b(Floats({3}));
  const Function times_a = Times(a);
  const Function times_b = Times(b);
  Tape tape({b});
  const Tensor y = Choose(false, Floats({5}), times_a, times_b);
  EXPECT_THAT(y.values(), ElementsAre(15));
  EXPECT_THAT(tape.Gradient(y, b).values(), ElementsAre(5));
  const Function both(OneVector(), [&](const Tensors& x) {
    return Tensors{Choose(true, x[0], times_a, times_b) + Choose(false, x[0], times_a, Times(b))};
  });
  b.Assign(Floats({30}));
  EXPECT_THAT(both({Floats({1})})[0].values(), ElementsAre(32));
}

TEST_P(Capture, LoopCapturesVariablesAndTensorsOfTheTraceAroundIt) {
  const Variable turns(Tensor(3));
  EXPECT_THAT(Power(Floats({1}), Floats({2}), turns).values(), ElementsAre(8));
  const Function f(OneVector(),
                   [&](const Tensors& x) { return Tensors{Power(x[0], x[0] + 1, turns)}; });
  EXPECT_THAT(f({Floats({1, 2})})[0].values(), ElementsAre(8, 54));
  turns.Assign(Tensor(1));
  EXPECT_THAT(f({Floats({1, 2})})[0].values(), ElementsAre(2, 6));
}

TEST_P(Capture, CaseForAndPartitionedCallPassCaptures) {
  const Variable w(Floats({2}));
  const Function times = Times(w);
  const Function same(OneVector(), [](const Tensors& x) { return x; });
  const Function turn({{TF_INT32, {}}, {TF_FLOAT, {-1}}},
                      [&](const Tensors& s) { return times({s[1]}); });
  const auto body = [&](Tensors x) {
    x = Op("Case", {Tensor(1)})
            .InputList(x)
            .Types("Tout", {TF_FLOAT})
            .Functions("branches", {same.name(), times.name()})
            .Results(1);
    x = Op("For", {Tensor(0), Tensor(3), Tensor(1)})
            .InputList(x)
            .Function("body", turn.name())
            .Results(1);
    return Op("PartitionedCall")
        .InputList(x)
        .Types("Tout", {TF_FLOAT})
        .Function("f", times.name())
        .Results(1);
  };
  EXPECT_THAT(body({Floats({1})})[0].values(), ElementsAre(32));
  EXPECT_THAT(Function(OneVector(), body)({Floats({1})})[0].values(), ElementsAre(32));
}

TEST_P(Capture, CallByNamePassesCaptures) {
  const Variable w(Floats({2}));
  const Function inner = Times(w);
  const char* name = inner.name().c_str();
  const Function outer(OneVector(),
                       [&](const Tensors& x) { return Tensors{Op(name, {x[0]}).Result() * w}; });
  EXPECT_THAT(Op(outer.name().c_str(), {Floats({3})}).Result().values(), ElementsAre(12));
  EXPECT_THAT([&] { Op(name).Result(); }, Fails(TF_INVALID_ARGUMENT, "0 inputs; expected 1"));
  EXPECT_THAT([&] { inner({}); }, Fails(TF_INVALID_ARGUMENT, "0 arguments; expected 1"));
}

TEST_P(Capture, NameNeverRunsAnotherFunction) {
  const auto read = [](const Variable& v) {
    return Function("read", {}, [&](const Tensors&) { return Tensors{v}; });
  };
  const Variable a(Floats({1}));
  const Variable b(Floats({2}));
  {
    const Function first = read(a);
    EXPECT_THAT(read(a)({})[0].values(), ElementsAre(1));
    EXPECT_THAT([&] { read(b); }, Fails(TF_INVALID_ARGUMENT, "captured other values"));
    const std::unique_ptr<TFE_Context, void (*)(TFE_Context*)> other(NewContext(false),
                                                                     TFE_DeleteContext);
    const ContextScope elsewhere(other.get());
    const Function second("read", {}, [](const Tensors&) { return Tensors{Tensor(0.0F)}; });
    EXPECT_THAT([&] { first({}); }, Fails(TF_INVALID_ARGUMENT, "a different function"));
  }
  EXPECT_THAT(read(b)({})[0].values(), ElementsAre(2));
}

TEST(Captures, LargeTensorIsNeitherCopiedNorKept) {
  const auto live_bytes = [] { return KEEN_GetCounter(KEEN_COUNTER_LIVE_BYTES); };
  const int64_t before = live_bytes();
  {
    const Tensor large({1 << 20}, std::vector<float>(1 << 20, 1));
    const Function sum("sum", {}, [&](const Tensors&) { return Tensors{Sum(large + large)}; });
    EXPECT_LT(live_bytes() - before, 5 << 20);
    const std::unique_ptr<TF_Buffer, void (*)(TF_Buffer*)> def(TF_NewBuffer(), TF_DeleteBuffer);
    Checked(TFE_ContextGetFunctionDef, CurrentContext(), "sum", def.get());
    EXPECT_LT(def->length, 4096);
    EXPECT_EQ(sum({})[0].item(), 2 << 20);
  }
  EXPECT_LT(live_bytes() - before, 1 << 20);
}

TEST(Captures, GoWithTheFunctionOfTheCApi) {
  const Variable w(Floats({1, 2}));
  detail::Traced traced = detail::Trace("ByName", {}, [&](const Tensors&) { return Tensors{-w}; });
  TF_AbstractFunction* function = traced.function.get();
  EXPECT_EQ(KEEN_AbstractFunctionNumCaptures(function), 1);
  EXPECT_EQ(KEEN_AbstractFunctionGetCapture(function, 0), w.resource().handle());
  EXPECT_EQ(KEEN_AbstractFunctionGetCapture(function, 1), nullptr);
  EXPECT_THAT([&] { Checked(KEEN_AbstractFunctionAddTo, function, nullptr); },
              Fails(TF_INVALID_ARGUMENT, "context is null"));
  Checked(TFE_ContextAddFunction, CurrentContext(), KEEN_AbstractFunctionGetFunction(function));
  traced.function.reset();
  EXPECT_THAT(Op("ByName").Result().values(), ElementsAre(-1, -2));
  Checked(TFE_ContextRemoveFunction, CurrentContext(), "ByName");
}

TEST(Captures, FollowTheParametersInIr) {
  const Variable w(Floats({1, 2}));
  const Tensor large = Full({kLarge}, 1);
  Checked(TF_SetTracingImplementation, "mlir");
  const Function f("f", {{TF_FLOAT, {}}}, [&](const Tensors& x) {
    const Tensor scaled = x[0] * w + Floats({3, 4});
    return Tensors{scaled + Sum(large) * w};
  });
  Checked(TF_SetTracingImplementation, "graphdef");
  EXPECT_THAT(f.ir(),
              HasSubstr("(%arg0: tensor<f32>, %arg1: tensor<2xf32>, %arg2: tensor<1025xf32>)"));
}

TEST(Captures, MistakesAreNamed) {
  const auto makes_variable = [](const Tensors&) { return Tensors{Variable(Floats({1}))}; };
  EXPECT_THAT([&] { Function({}, makes_variable); },
              Fails(TF_FAILED_PRECONDITION, "variable cannot be made"));
  EXPECT_THAT([] { Function({}, [](const Tensors&) { return Tensors(1); }); },
              Fails(TF_INVALID_ARGUMENT, "result 0 is a null"));
  const Variable w(Floats({1, 2}));
  const Function times = Times(w);
  w.Assign(Floats({1}));
  EXPECT_THAT([&] { times({Floats({1})}); }, Fails(TF_FAILED_PRECONDITION, "now holds f32[1]"));
}

}  // namespace
}  // namespace keen
