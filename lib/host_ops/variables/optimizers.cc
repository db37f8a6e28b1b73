#include "lib/host_ops/variables/optimizers.h"

namespace keen::ops {
namespace {

using Step = OptimizerStep;

Value MovingAverage(Value average, Value x, Value decay) {
  return average + (x - average) * (1 - decay);
}

NewValues GradientDescent(const Step& in) { return {in["var"] - in["delta"] * in["alpha"]}; }

NewValues Momentum(const Step& in) {
  const Value accum = in["accum"] * in["momentum"] + in["grad"];
  const Value change = in.Is("use_nesterov")
                           ? in["grad"] * in["lr"] + accum * in["momentum"] * in["lr"]
                           : accum * in["lr"];
  return {in["var"] - change, accum};
}

NewValues KerasMomentum(const Step& in) {
  const Value descent = in["grad"] * in["lr"];
  const Value accum = in["accum"] * in["momentum"] - descent;
  return {in["var"] + (in.Is("use_nesterov") ? accum * in["momentum"] - descent : accum), accum};
}

Value AdamVariable(const Step& in, Value mean, Value variance) {
  const Value rate = in["lr"] * Sqrt(1 - in["beta2_power"]) / (1 - in["beta1_power"]);
  return in["var"] - mean * rate / (Sqrt(variance) + in["epsilon"]);
}

Value AdamMean(const Step& in) { return MovingAverage(in["m"], in["grad"], in["beta1"]); }
Value AdamVariance(const Step& in) {
  return MovingAverage(in["v"], Square(in["grad"]), in["beta2"]);
}

NewValues Adam(const Step& in) {
  const Value m = AdamMean(in);
  const Value v = AdamVariance(in);
  const Value ahead = in.Is("use_nesterov") ? in["grad"] * (1 - in["beta1"]) + in["beta1"] * m : m;
  return {AdamVariable(in, ahead, v), m, v};
}

NewValues AdamWithAmsgrad(const Step& in) {
  const Value m = AdamMean(in);
  const Value v = AdamVariance(in);
  const Value vhat = Maximum(in["vhat"], v);
  return {AdamVariable(in, m, vhat), m, v, vhat};
}

NewValues AdaMax(const Step& in) {
  const Value m = AdamMean(in);
  const Value v = Maximum(in["v"] * in["beta2"], Abs(in["grad"]));
  return {in["var"] - in["lr"] / (1 - in["beta1_power"]) * (m / (v + in["epsilon"])), m, v};
}

NewValues Adagrad(const Step& in) {
  const Value accum = in.Is("update_slots") ? in["accum"] + Square(in["grad"]) : in["accum"];
  const Value scale = in.Has("epsilon") ? Sqrt(accum) + in["epsilon"] : Sqrt(accum);
  return {in["var"] - in["grad"] * in["lr"] / scale, accum};
}

NewValues Adadelta(const Step& in) {
  const auto decayed = [&](Value average, Value x) {
    return average * in["rho"] + Square(x) * (1 - in["rho"]);
  };
  const Value accum = decayed(in["accum"], in["grad"]);
  const Value update =
      Sqrt(in["accum_update"] + in["epsilon"]) / Sqrt(accum + in["epsilon"]) * in["grad"];
  return {in["var"] - update * in["lr"], accum, decayed(in["accum_update"], update)};
}

Value RmsMomentum(const Step& in, Value variance) {
  return in["mom"] * in["momentum"] + in["grad"] * in["lr"] / Sqrt(variance + in["epsilon"]);
}

NewValues RmsProp(const Step& in) {
  const Value ms = MovingAverage(in["ms"], Square(in["grad"]), in["rho"]);
  const Value mom = RmsMomentum(in, ms);
  return {in["var"] - mom, ms, mom};
}

NewValues CenteredRmsProp(const Step& in) {
  const Value mg = MovingAverage(in["mg"], in["grad"], in["rho"]);
  const Value ms = MovingAverage(in["ms"], Square(in["grad"]), in["rho"]);
  const Value mom = RmsMomentum(in, ms - Square(mg));
  return {in["var"] - mom, mg, ms, mom};
}

NewValues Ftrl(const Step& in) {
  const bool is_scaled = in.Is("multiply_linear_by_lr");
  // The linear term is held either as it is, or multiplied by the learning rate.
  const auto times_rate = [&](Value x) { return is_scaled ? x * in["lr"] : x; };
  const auto over_rate = [&](Value x) { return is_scaled ? x : x / in["lr"]; };
  const auto power = [&](Value x) {
    return Select(in["lr_power"] == -0.5, Sqrt(x), Pow(x, -in["lr_power"]));
  };

  const Value accum = in["accum"] + Square(in["grad"]);
  const Value grown = power(accum);
  const Value grad =
      in.Has("l2_shrinkage") ? in["grad"] + 2 * in["l2_shrinkage"] * in["var"] : in["grad"];
  const Value linear =
      in["linear"] + (times_rate(grad) - over_rate(grown - power(in["accum"])) * in["var"]);
  const Value l1 = times_rate(in["l1"]);
  const Value quadratic = over_rate(grown) + times_rate(2 * in["l2"]);
  return {Select(Abs(linear) > l1, (l1 * Sign(linear) - linear) / quadratic, 0), accum, linear};
}

Value Shrunk(Value x, Value amount) { return Sign(x) * Maximum(Abs(x) - amount, 0); }

// A step of gradient descent, and then the proximal operator of the two penalties.
Value Proximal(const Step& in, Value grad, Value rate) {
  const Value moved = in["var"] - grad * rate;
  return Select(in["l1"] > 0, Shrunk(moved, rate * in["l1"]), moved) / (1 + in["l2"] * rate);
}

NewValues ProximalGradientDescent(const Step& in) {
  return {Proximal(in, in[in.Has("delta") ? "delta" : "grad"], in["alpha"])};
}

NewValues ProximalAdagrad(const Step& in) {
  const Value accum = in["accum"] + Square(in["grad"]);
  return {Proximal(in, in["grad"], in["lr"] / Sqrt(accum)), accum};
}

NewValues AdagradDualAveraging(const Step& in) {
  const Value sum = in["gradient_accumulator"] + in["grad"];
  const Value squares = in["gradient_squared_accumulator"] + Square(in["grad"]);
  const Value steps = Convert(in["global_step"], sum.dtype());
  const Value shrunk = Select(in["l1"] > 0, Shrunk(sum, in["l1"] * steps), sum);
  return {-in["lr"] * shrunk / (in["l2"] * steps * in["lr"] + Sqrt(squares)), sum, squares};
}

}  // namespace

Value OptimizerStep::operator[](absl::string_view name) const {
  return Widen(Broadcast(values_[Find(name)], values_[0].shape()));
}

int OptimizerStep::Find(absl::string_view name) const {
  int argument = 0;
  while (argument < op_.argument_count() && op_.input_name(argument) != name) ++argument;
  return argument;
}

std::vector<Optimizer> Optimizers() {
  constexpr DTypeSet kWideTypes = kFloatTypes - kHalfTypes;
  return {
      {"GradientDescent", GradientDescent, kInexactTypes, {}, {"alpha", "delta"}},
      {"Momentum", Momentum, kInexactTypes, {"accum"}, {"lr", "grad", "momentum"}, "use_nesterov"},
      {"KerasMomentum",
       KerasMomentum,
       kInexactTypes,
       {"accum"},
       {"lr", "grad", "momentum"},
       "use_nesterov"},
      {"Adam",
       Adam,
       kInexactTypes,
       {"m", "v"},
       {"beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon", "grad"},
       "use_nesterov"},
      {"AdamWithAmsgrad",
       AdamWithAmsgrad,
       kFloatTypes,
       {"m", "v", "vhat"},
       {"beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon", "grad"}},
      {"AdaMax",
       AdaMax,
       kFloatTypes,
       {"m", "v"},
       {"beta1_power", "lr", "beta1", "beta2", "epsilon", "grad"}},
      {"Adagrad", Adagrad, kInexactTypes, {"accum"}, {"lr", "grad"}, "update_slots", true},
      {"AdagradV2",
       Adagrad,
       kInexactTypes,
       {"accum"},
       {"lr", "epsilon", "grad"},
       "update_slots",
       true},
      {"Adadelta",
       Adadelta,
       kInexactTypes,
       {"accum", "accum_update"},
       {"lr", "rho", "epsilon", "grad"}},
      {"RMSProp",
       RmsProp,
       kInexactTypes,
       {"ms", "mom"},
       {"lr", "rho", "momentum", "epsilon", "grad"}},
      {"CenteredRMSProp",
       CenteredRmsProp,
       kInexactTypes,
       {"mg", "ms", "mom"},
       {"lr", "rho", "momentum", "epsilon", "grad"}},
      {"Ftrl",
       Ftrl,
       kFloatTypes,
       {"accum", "linear"},
       {"grad", "lr", "l1", "l2", "lr_power"},
       "multiply_linear_by_lr"},
      {"FtrlV2",
       Ftrl,
       kFloatTypes,
       {"accum", "linear"},
       {"grad", "lr", "l1", "l2", "l2_shrinkage", "lr_power"},
       "multiply_linear_by_lr"},
      {"ProximalGradientDescent",
       ProximalGradientDescent,
       kWideTypes,
       {},
       {"alpha", "l1", "l2", "delta"}},
      {"ProximalAdagrad", ProximalAdagrad, kWideTypes, {"accum"}, {"lr", "l1", "l2", "grad"}},
      {"AdagradDA",
       AdagradDualAveraging,
       kWideTypes,
       {"gradient_accumulator", "gradient_squared_accumulator"},
       {"grad", "lr", "l1", "l2", "global_step"}},
  };
}

}  // namespace keen::ops
