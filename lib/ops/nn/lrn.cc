// Local response normalisation: each channel is divided by a power of its neighbours' energy.
#include <algorithm>
#include <cmath>
#include <limits>

#include "lib/ops/builder/windows.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

class Neighborhood {
 public:
  explicit Neighborhood(OpContext& op)
      : radius_(op.attr<int64_t>("depth_radius")),
        bias_(Number(op, "bias")),
        alpha_(Number(op, "alpha")),
        beta_(Number(op, "beta")),
        known_beta_(op.attr<float>("beta")) {
    RequireRank(op.input_name(0), op.input(0).shape(), 4, 4);
    constexpr int kLimit = std::numeric_limits<int>::max();
    Require(radius_ >= 0 && radius_ < kLimit, "depth_radius is ", radius_, "; expected 0 to ",
            kLimit - 1);
  }

  Value Normalize(Value x) const { return x * Scale(Energy(x)); }

  Value Gradient(Value g, Value x, Value y) const {
    const Value energy = Energy(x);
    return g * Scale(energy) - 2 * alpha_ * beta_ * x * Total(g * y / energy);
  }

 private:
  static Value Number(OpContext& op, absl::string_view name) {
    return op.builder().Literal(DType::kF32, op.attr<float>(name));
  }

  Value Energy(Value x) const { return bias_ + alpha_ * Total(Square(x)); }

  // The energy to the power of -beta. Pow costs several times as much as the rest of the op, and is
  // needed only for a whole exponent, which a negative base may have.
  Value Scale(Value energy) const {
    if (known_beta_ == 0.5F) return 1 / Sqrt(energy);
    if (known_beta_ == 1) return 1 / energy;
    return known_beta_ == std::floor(known_beta_) ? Pow(energy, -beta_) : Exp(-beta_ * Log(energy));
  }

  Value Total(Value x) const {
    if (x.is_empty()) return x;
    const int64_t depth = x.size(3);
    const int64_t radius = std::min(radius_, depth - 1);
    const WindowAxes axes = {
        {.input = depth, .count = depth, .taps = 2 * radius + 1, .before = radius}};
    const Value pixels = Reshape(x, {x.element_count() / depth, depth, 1});
    return Reshape(Sum(Windows(pixels, axes), TapAxes(axes)), x.shape());
  }

  int64_t radius_;
  Value bias_;
  Value alpha_;
  Value beta_;
  float known_beta_;
};

void LrnGrad(OpContext& op) {
  const Neighborhood neighborhood(op);
  RequireSameShape(op, 0, 1);
  RequireSameShape(op, 0, 2);
  op.Return(neighborhood.Gradient(Widen(op.input(0)), Widen(op.input(1)), Widen(op.input(2))));
}

}  // namespace

void DefineLrnOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Attr("depth_radius", int64_t{5})
        .Attr("bias", 1.0F)
        .Attr("alpha", 1.0F)
        .Attr("beta", 0.5F)
        .Type("T", kHalfTypes | DType::kF32, DType::kF32)
        .Output("output: T [n, h, w, c]");
  };
  define("LRN")
      .Input("input: T [n, h, w, c]")
      .Gradient([](GradientContext& op) {
        op.SetGradient(0, Neighborhood(op).Gradient(op.gradient(0), op.input(0), op.output(0)));
      })
      .Expand([](OpContext& op) { op.Return(Neighborhood(op).Normalize(Widen(op.input(0)))); });
  define("LRNGrad")
      .Input("input_grads: T [n, h, w, c]")
      .Input("input_image: T [n, h, w, c]")
      .Input("output_image: T [n, h, w, c]")
      .Expand(LrnGrad);
}

}  // namespace keen::ops
