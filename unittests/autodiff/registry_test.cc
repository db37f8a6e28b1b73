#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

// The gradient of Square(x) at 3, with the registry.
Tensor SlopeOfSquare(const GradientRegistry& registry) {
  const Tensor x(3.0F);
  Tape tape({x});
  tape.Use(registry);
  return tape.Gradient(10 * Square(x), x);
}

Tensor SlopeOfSquare(const GradientRegistry::Rule& rule) {
  GradientRegistry registry;
  registry.Register("Square", rule);
  return SlopeOfSquare(registry);
}

TEST(GradientRegistry, RuleSeesTheForwardCall) {
  const auto rule = [](const Tensors& x, const Tensors& y, const Tensors& g) {
    return Tensors{100 * g[0] + 10 * y[0] + x[0]};
  };
  EXPECT_EQ(SlopeOfSquare(rule).item(), 1093);
}

TEST(GradientRegistry, HasOneEntryAName) {
  GradientRegistry registry;
  EXPECT_THAT([&] { Checked(KEEN_LookUpGradient, registry.get(), "Square"); },
              Fails(TF_NOT_FOUND, "Square"));
  EXPECT_EQ(SlopeOfSquare(registry).item(), 60);
  registry.RegisterNotDifferentiable("Square");
  Checked(KEEN_LookUpGradient, registry.get(), "Square");
  EXPECT_THAT([&] { registry.RegisterNotDifferentiable("Square"); },
              Fails(TF_ALREADY_EXISTS, "Square"));
  EXPECT_TRUE(SlopeOfSquare(registry).is_null());
}

TEST(GradientRegistry, NullFunctionForbidsDifferentiating) {
  const GradientRegistry registry;
  Checked(KEEN_RegisterGradient, registry.get(), "Square", nullptr, nullptr);
  EXPECT_THAT([&] { SlopeOfSquare(registry); }, Fails(TF_INVALID_ARGUMENT, "Square"));
}

TEST(GradientRegistry, RulesFaultsAreReported) {
  EXPECT_THAT([] { SlopeOfSquare([](auto&, auto&, auto&) { return Tensors{Floats({1, 2})}; }); },
              Fails(TF_INVALID_ARGUMENT, "Square: input 0: the gradient is f32[2]"));
  EXPECT_THAT([] { SlopeOfSquare([](auto&, auto&, auto&) { return Tensors(); }); },
              Fails(TF_INVALID_ARGUMENT, "0 gradients"));
  EXPECT_THAT(
      [] { SlopeOfSquare([](auto&, auto&, auto&) -> Tensors { throw Error(TF_ABORTED, "no"); }); },
      Fails(TF_ABORTED, "no"));
}

TEST(GradientRegistry, GivesAGradientToAnOpWithoutOne) {
  GradientRegistry registry;
  registry.Register("Floor", [](auto&, auto&, const Tensors& gradients) { return gradients; });
  const Tensor x(2.5F);
  Tape outer({x});
  Tape tape({x});
  tape.Use(registry);
  const Tensor slope = tape.Gradient(Floor(x) * x, x);
  EXPECT_EQ(slope.item(), 4.5);
  EXPECT_EQ(outer.Gradient(slope, x).item(), 1);
}

TEST(GradientRegistry, RefusesNull) {
  const auto invalid = Fails(TF_INVALID_ARGUMENT);
  EXPECT_THAT([] { Checked(KEEN_RegisterNotDifferentiable, nullptr, "Neg"); }, invalid);
  EXPECT_THAT([] { GradientRegistry().RegisterNotDifferentiable(nullptr); }, invalid);
  EXPECT_THAT([] { Checked(KEEN_LookUpGradient, nullptr, "Neg"); }, invalid);
  KEEN_DeleteGradientRegistry(nullptr);
}

}  // namespace
}  // namespace keen
