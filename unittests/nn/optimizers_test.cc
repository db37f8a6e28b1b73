// Gradients by name, optimizers, schedules and clipping.
#include "keen/statistics.h"
#include "unittests/nn/support.h"

namespace keen::test {
namespace {

using optim::Adam;
using optim::AdamW;
using optim::SGD;

NamedGradients Dense(const std::string& name, const Tensor& values) {
  return {{name, {values, {}}}};
}

void Wait() { Checked(TFE_ContextAsyncWait, CurrentContext()); }

// The model of record_training. The parameter says whether the table's gradient stays sparse.
class AsPyTorch : public testing::TestWithParam<bool> {
 protected:
  using Clip = std::function<void(NamedGradients&)>;

  AsPyTorch() {
    for (const auto& [name, value] : first_) parameters_.emplace(name, value);
  }

  void Expect(const std::string& name, optim::Optimizer&& optimizer, const Clip& clip = {}) {
    SCOPED_TRACE(name);
    for (const auto& [key, value] : first_) parameters_.at(key).Assign(value);
    const Tensor ids = Answers("optimizers", "start/inputs").at("ids");
    for (int step = 0; step < ids.size(0); ++step) {
      auto [loss, gradients] = nn::ValueAndGradients(parameters_, [&] {
        const Tensor x =
            MatMul(Gather(parameters_.at("table"), ids[step]), parameters_.at("weight"));
        return Sum(Square(Tanh(step % 2 == 1 ? x + parameters_.at("bias") : x)));
      });
      Gradient& table = gradients.at("table");
      ASSERT_FALSE(table.rows.is_null());
      if (!GetParam()) table = {table.Dense(), {}};
      if (clip) clip(gradients);
      optimizer.Step(gradients);
    }
    EXPECT_EQ(optimizer.steps(), ids.size(0));
    ExpectNear(NamedTensors(parameters_.begin(), parameters_.end()),
               Answers("optimizers", name + "/last"), 3e-6);
  }

  NamedTensors first_ = Answers("optimizers", "start/state");
  NamedVariables parameters_;
};

INSTANTIATE_TEST_SUITE_P(DenseAndSparse, AsPyTorch, testing::Bool());

TEST_P(AsPyTorch, SGD) {
  Expect("sgd", SGD(parameters_));
  Expect("sgd_decay", SGD(parameters_, {.learning_rate = 0.1, .weight_decay = 0.2}));
  Expect("momentum", SGD(parameters_, {.learning_rate = 0.1, .momentum = 0.9}));
  Expect("nesterov",
         SGD(parameters_,
             {.learning_rate = 0.1, .momentum = 0.9, .nesterov = true, .weight_decay = 0.2}));
}

TEST_P(AsPyTorch, Adam) {
  Expect("adam", Adam(parameters_));
  Expect("adamw", AdamW(parameters_));
  optim::AdamOptions options{.learning_rate = 0.1, .beta1 = 0.8, .beta2 = 0.95, .epsilon = 0.01};
  options.sparse = true;
  if (GetParam()) Expect("sparse_adam", Adam(parameters_, options));
  options.sparse = false;
  options.weight_decay = 0.2;
  Expect("adam_options", Adam(parameters_, options));
  options.decays = [](const std::string&, const Variable& each) { return each.rank() == 2; };
  Expect("adamw_matrices", AdamW(parameters_, options));
}

TEST_P(AsPyTorch, Clipping) {
  Tensors norms;
  Expect("clip_norm", SGD(parameters_, {.learning_rate = 0.1}),
         [&](NamedGradients& all) { norms.push_back(optim::ClipGradientNorm(all, 2)); });
  ExpectNear(Stack(norms), Answers("optimizers", "clip_norm/norms").at("value"));
  Expect("clip_value", SGD(parameters_, {.learning_rate = 0.1}),
         [](NamedGradients& all) { optim::ClipGradientValue(all, 0.3); });
}

TEST(Schedules, AgreeWithPyTorch) {
  const std::map<std::string, optim::Schedule> schedules = {
      {"linear", optim::LinearDecay(0.5, 5, 0.1)},
      {"cosine", optim::CosineDecay(0.5, 7, 0.1)},
      {"exponential", optim::ExponentialDecay(0.5, 0.9)},
      {"step", optim::StepDecay(0.5, 3)},
      {"warmup", optim::Warmup(4, optim::ExponentialDecay(0.5, 0.9))}};
  for (const auto& [name, schedule] : schedules) {
    const Variable w(Tensor(0.0));
    SGD optimizer({{"w", w}}, {.learning_rate = schedule});
    double sum = 0;
    for (const double rate : ValuesOf(Answers("optimizers", "schedules/rates").at(name))) {
      EXPECT_NEAR(optimizer.learning_rate(), rate, 1e-12) << name;
      optimizer.Step(Dense("w", Tensor(-1.0)));
      EXPECT_NEAR(w.Read().item<double>(), sum += rate, 1e-12) << name;
    }
  }
  EXPECT_EQ(optim::CosineDecay(0.5, 7, 0.1)(100), 0.1);
  EXPECT_EQ(optim::Warmup(0, 0.5)(0), 0.5);
}

TEST(Gradients, LeaveOutUnusedParametersAndNeedAScalar) {
  const Variable w(Tensor({2}, {1.F, 2.F}));
  const NamedVariables parameters = {{"w", w}, {"unused", Variable(Tensor(1.F))}};
  const auto [loss, gradients] = nn::ValueAndGradients(parameters, [&] { return Sum(Square(w)); });
  EXPECT_EQ(loss.item(), 5);
  ExpectNear(Densified(gradients), {{"w", Tensor({2}, {2.F, 4.F})}});
  EXPECT_THAT([&] { nn::ValueAndGradients(parameters, [&] { return Square(w); }); },
              Refuses("has the shape [2]; expected a scalar"));
  EXPECT_THAT([&] { nn::ValueAndGradients(parameters, [] { return Tensor(); }); }, Refuses("null"));
  const Tensor outside = Sum(w);
  EXPECT_THAT([&] { nn::ValueAndGradients(parameters, [&] { return Sqrt(outside); }); },
              Refuses("depends on none of the 2 parameters"));
}

TEST(Gradients, AreClippedInATracedFunctionWithAFreeBatchSize) {
  const nn::Embedding table(3, 1);
  const Function traced("gradients", {{TF_INT64, {-1}}}, [&](const Tensors& ids) {
    auto [loss, gradients] = nn::ValueAndGradients(table, [&] { return Sum(table(ids[0])); });
    optim::ClipGradientValue(gradients, 4);
    const Tensor norm = optim::ClipGradientNorm(gradients, 1);
    return Tensors{norm, gradients.at("weight").Dense()};
  });
  const Tensors results = traced({IntList({2, 0, 2, 0, 2, 0, 2, 2})});
  ExpectNear(results[0], Tensor(5.F));
  ExpectNear(results[1], Tensor({3, 1}, {0.6F, 0.F, 0.8F}));
}

TEST(Gradients, AddUpOverMicroBatches) {
  const Gradient rows{Tensor({2}, {1.F, 2.F}), IntList({2, 2}), 3};
  NamedGradients total;
  nn::Accumulate(total, {{"table", rows}, {"half", {Full({}, 256, TF_BFLOAT16), {}}}});
  nn::Accumulate(total, {{"table", rows}, {"half", {Full({}, 1, TF_BFLOAT16), {}}}});
  EXPECT_EQ(total.at("table").rows.size(0), 4);
  nn::Accumulate(total, Dense("table", Full({3}, 1)));
  ExpectNear(Densified(total), {{"table", Tensor({3}, {1.F, 1.F, 7.F})}, {"half", Tensor(257.F)}});
}

TEST(Optimizer, KeepsUpdatesThatAreTooSmallForHalves) {
  for (const TF_DataType dtype : {TF_HALF, TF_BFLOAT16}) {
    const Variable w(Full({2}, 1, dtype));
    Adam optimizer({{"w", w}}, {.learning_rate = 1.0 / 8192});
    for (int step = 0; step < 128; ++step) {
      optimizer.Step({{"w", {Full({1}, 1, dtype), IntList({1}), 2}}});
      Wait();
    }
    EXPECT_THAT(ValuesOf(w), ElementsAre(1, 1 - 1.0 / 64));
    for (const auto& [name, variable] : optimizer.Variables())
      EXPECT_EQ(variable.dtype(), TF_FLOAT);
    w.Assign(Full({2}, 4, dtype));
    optimizer.Step(Dense("w", Full({2}, 1)));
    EXPECT_THAT(ValuesOf(w), ElementsAre(4, 4));
  }
}

TEST(Optimizer, ReadsNothingAndPlansNothingForANewRate) {
  const Variable w(Full({64, 64}, 1));
  AdamW optimizer({{"w", w}}, {.learning_rate = optim::LinearDecay(1, 70)});
  int64_t fusions = 0;
  for (int step = 0; step < 80; ++step) {
    if (step == 60) fusions = KEEN_GetCounter(KEEN_COUNTER_FUSIONS);
    const int64_t flushes = KEEN_GetCounter(KEEN_COUNTER_FLUSHES);
    const int64_t launches = KEEN_GetCounter(KEEN_COUNTER_LAUNCHES);
    optimizer.Step(Dense("w", w));
    EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_FLUSHES), flushes);
    Wait();
    if (step >= 60) EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_LAUNCHES), launches + 1);
  }
  EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_FUSIONS), fusions);
}

TEST(Optimizer, TakesAGradientWithoutRows) {
  const Variable w(Full({3, 2}, 1));
  NamedGradients gradients = {{"w", {Full({0, 2}, 0), IntList({}), 3}}};
  EXPECT_EQ(optim::ClipGradientNorm(gradients, 1).item(), 0);
  optim::ClipGradientValue(gradients, 1);
  AdamW({{"w", w}}, {.learning_rate = 1, .weight_decay = 0.5}).Step(gradients);
  ExpectNear(w, Full({3, 2}, 0.5));
}

TEST(Optimizer, RefusesABadStepAndChangesNothing) {
  const Variable a(Tensor(1.F));
  const Variable b(Full({3, 2}, 1));
  Adam optimizer({{"a", a}, {"b", b}});
  const NamedTensors before = optimizer.State();
  const auto with = [&](const std::string& name, const Gradient& gradient) {
    return [=, &optimizer] { optimizer.Step({{"a", {Tensor(1.F), {}}}, {name, gradient}}); };
  };
  EXPECT_THAT(with("c", {Tensor(1.F), {}}), Refuses("\"c\", which it does not train"));
  EXPECT_THAT(with("b", {Full({2}, 1), {}}), Refuses("\"b\" is f32[2]; expected f32[3,2]"));
  EXPECT_THAT(with("b", {Full({3, 2}, 1, TF_DOUBLE), {}}), Refuses("is f64[3,2]"));
  EXPECT_THAT(with("b", {Full({2, 2}, 1), IntList({0}), 3}), Refuses("one slice for each row"));
  EXPECT_THAT(with("b", {Full({1, 2}, 1), IntList({3}), 3}), Refuses("3"));
  const auto traced = [&] {
    Function("step", {}, [&](const Tensors&) {
      optimizer.Step({});
      return Tensors();
    });
  };
  EXPECT_THAT(traced, Refuses("a traced function cannot take a step"));
  optimizer.set_learning_rate([](int64_t) { return NAN; });
  EXPECT_THAT(with("b", {}), Refuses("the learning rate is nan"));
  EXPECT_EQ(a.Read().item(), 1);
  ExpectNear(optimizer.State(), before, 0);
}

TEST(Optimizer, RefusesBadOptions) {
  const nn::Linear model(2, 2);
  EXPECT_THAT([&] { SGD(model, {.learning_rate = -1}); }, Refuses("SGD: the learning rate is -1"));
  EXPECT_THAT([&] { SGD(model, {.momentum = -1}); }, Refuses("momentum is -1"));
  EXPECT_THAT([&] { SGD(model, {.nesterov = true}); }, Refuses("momentum is 0"));
  EXPECT_THAT([&] { Adam(model, {.beta1 = 1}); }, Refuses("Adam: beta1 is 1; expected at least 0"));
  EXPECT_THAT([&] { AdamW(model, {.weight_decay = -1}); }, Refuses("AdamW: weight_decay is -1"));
  EXPECT_THAT([] { SGD{nn::Dropout()}; }, Refuses("no parameters"));
  EXPECT_THAT([] { SGD({{"n", Variable(Tensor(1))}}); }, Refuses("\"n\" is i32; expected floats"));
  EXPECT_THAT([] { optim::CosineDecay(1, 0); }, Refuses("CosineDecay: steps is 0"));
  EXPECT_THAT([] { optim::StepDecay(1, 0); }, Refuses("StepDecay: period is 0"));
  NamedGradients gradients = Dense("bias", Full({2}, 1));
  EXPECT_THAT([&] { optim::ClipGradientNorm(gradients, -1); }, Refuses("bound is -1"));
  SGD optimizer(model);
  model.To(TF_HALF);
  EXPECT_THAT([&] { optimizer.Step(gradients); }, Refuses("make the optimizer after To"));
}

}  // namespace
}  // namespace keen::test
