// The gamma, Poisson and binomial distributions. Each sample has a part of the stream to itself,
// and is computed in f64.
#include <array>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/random/batches.h"
#include "lib/host_ops/random/random_ops.h"
#include "lib/host_ops/random/streams.h"
#include "lib/host_ops/unbroadcast.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

using namespace host_ops;
using namespace random;

// A block makes two values of a kind, of which the second is used first.
class Draws {
 public:
  explicit Draws(const HostStream& stream) : reader_(stream) {}

  double Uniform() {
    if (uniforms_.left == 0)
      uniforms_ = {{reader_.Uniform<double>(), reader_.Uniform<double>()}, 2};
    return uniforms_.values[--uniforms_.left];
  }

  double Normal() {
    if (normals_.left == 0) normals_ = {reader_.Normals<double>(), 2};
    return normals_.values[--normals_.left];
  }

 private:
  struct Pair {
    std::array<double, 2> values{};
    int left = 0;
  };

  Reader reader_;
  Pair uniforms_;
  Pair normals_;
};

double LogFactorial(double n) {
  int sign = 0;
  return lgamma_r(n + 1, &sign);
}

// Marsaglia and Tsang, "A simple method for generating gamma variables".
class Gamma {
 public:
  Gamma(const Batches& batches, int64_t batch)
      : alpha_(batches.Parameter(0, batch)),
        d_(alpha_ + (alpha_ < 1 ? 2.0 / 3 : -1.0 / 3)),
        c_(1.0 / 3 / std::sqrt(d_)) {}

  double Sample(const HostStream& stream, uint64_t index) const {
    Draws draws(stream.Skip(index * kBlocksPerValue));
    if (alpha_ == 1) return -std::log1p(-draws.Uniform());
    while (true) {
      const double x = draws.Normal();
      const double root = 1 + c_ * x;
      if (root <= 0) continue;
      const double v = root * root * root;
      const double u = draws.Uniform();
      if (u < 1 - 0.0331 * (x * x) * (x * x) ||
          std::log(u) < 0.5 * x * x + d_ * (1 - v + std::log(v)))
        return alpha_ < 1 ? d_ * v * std::pow(draws.Uniform(), 1 / alpha_) : d_ * v;
    }
  }

 private:
  const double alpha_;
  const double d_;
  const double c_;
};

// From this mean on, counts are drawn by Hörmann's transformed rejection.
constexpr double kLargeMean = 10;

// The curve that this method lays over a distribution.
struct Hat {
  struct Point {
    double count;
    double margin;  // from the uniform value to the nearer end of its range
    double height;  // uniform too
  };

  Point Draw(Draws& draws) const {
    const double u = draws.Uniform() - 0.5;
    const double margin = 0.5 - std::abs(u);
    return {std::floor((2 * a / margin + b) * u + centre), margin, draws.Uniform()};
  }
  bool IsSurelyUnder(const Point& point) const {
    return point.margin >= 0.07 && point.height <= safe_height;
  }
  double LogHeight(const Point& point) const {
    return std::log(point.height * scale / (a / (point.margin * point.margin) + b));
  }

  double a = 0;
  double b = 0;
  double centre = 0;
  double scale = 0;
  double safe_height = 0;
};

double HighestCount(DType dtype) {
  if (dtype == DType::kF16) return 65504;
  if (dtype == DType::kF32) return std::numeric_limits<float>::max();
  if (dtype == DType::kF64) return std::numeric_limits<double>::max();
  return static_cast<double>(HighestBits(dtype));
}

// Hörmann, "The transformed rejection method for generating Poisson random variables".
class Poisson {
 public:
  Poisson(const Batches& batches, int64_t batch)
      : rate_(batches.Parameter(0, batch)),
        highest_(HighestCount(batches.result.type.dtype)),
        chance_of_zero_(rate_ < kLargeMean ? std::exp(-rate_) : 0) {
    if (rate_ < kLargeMean) return;
    log_rate_ = std::log(rate_);
    const double b = 0.931 + 2.53 * std::sqrt(rate_);
    hat_ = {.a = -0.059 + 0.02483 * b,
            .b = b,
            .centre = rate_ + 0.43,
            .scale = 1.1239 + 1.1328 / (b - 3.4),
            .safe_height = 0.9277 - 3.6224 / (b - 2)};
  }

  double Sample(const HostStream& stream, uint64_t index) const {
    Draws draws(stream.Skip(index * kBlocksPerValue));
    if (rate_ < kLargeMean) {
      int count = 0;
      for (double product = draws.Uniform(); product > chance_of_zero_; ++count)
        product *= draws.Uniform();
      return count;
    }
    while (true) {
      const Hat::Point point = hat_.Draw(draws);
      const double k = point.count;
      if (k > highest_) continue;
      if (hat_.IsSurelyUnder(point)) return k;
      if (k < 0 || (point.margin < 0.013 && point.height > point.margin)) continue;
      if (hat_.LogHeight(point) <= -rate_ + k * log_rate_ - LogFactorial(k)) return k;
    }
  }

 private:
  const double rate_;
  const double highest_;
  const double chance_of_zero_;
  double log_rate_ = 0;
  Hat hat_;
};

// Hörmann, "The generation of binomial random variates". It counts the rarer outcome.
class Binomial {
 public:
  Binomial(const Batches& batches, int64_t batch)
      : trials_(batches.Parameter(0, batch)),
        chance_(batches.Parameter(1, batch)),
        p_(std::min(chance_, 1 - chance_)),
        log_of_miss_(std::log1p(-p_)) {
    if (trials_ * p_ < kLargeMean) return;
    log_odds_ = std::log(p_) - log_of_miss_;
    log_weight_of_mode_ = LogWeight(std::floor((trials_ + 1) * p_));
    const double deviation = std::sqrt(trials_ * p_ * (1 - p_));
    const double b = 1.15 + 2.53 * deviation;
    hat_ = {.a = -0.0873 + 0.0248 * b + 0.01 * p_,
            .b = b,
            .centre = trials_ * p_ + 0.5,
            .scale = (2.83 + 5.1 / b) * deviation,
            .safe_height = 0.92 - 4.2 / b};
  }

  double Sample(const HostStream& stream, uint64_t index) const {
    constexpr uint64_t kBlocksPerSmallCount = 42;
    if (trials_ <= 0 || chance_ <= 0) return 0;
    if (chance_ >= 1) return trials_;
    if (std::isnan(trials_ * p_)) return trials_ * p_;
    const double rare = trials_ * p_ < kLargeMean
                            ? ByWaiting(Draws(stream.Skip(index * kBlocksPerSmallCount)))
                            : ByRejection(Draws(stream.Skip(index * kBlocksPerValue)));
    return chance_ <= 0.5 ? rare : trials_ - rare;
  }

 private:
  // The gaps between outcomes are geometric.
  double ByWaiting(Draws draws) const {
    double used = 0;
    for (int count = 0;; ++count) {
      used += std::ceil(std::log(draws.Uniform()) / log_of_miss_);
      if (used > trials_) return count;
    }
  }

  double ByRejection(Draws draws) const {
    while (true) {
      const Hat::Point point = hat_.Draw(draws);
      const double k = point.count;
      if (hat_.IsSurelyUnder(point)) return k;
      if (k < 0 || k > trials_) continue;
      if (hat_.LogHeight(point) <= LogWeight(k) - log_weight_of_mode_) return k;
    }
  }

  // The logarithm of a count's probability, but for a constant.
  double LogWeight(double k) const {
    return k * log_odds_ - LogFactorial(k) - LogFactorial(trials_ - k);
  }

  const double trials_;
  const double chance_;
  const double p_;
  const double log_of_miss_;
  double log_odds_ = 0;
  double log_weight_of_mode_ = 0;
  Hat hat_;
};

template <typename Distribution>
absl::Status ReturnSamples(HostCall& call, const HostStream& stream, Batches batches) {
  constexpr double kCost = 128;
  const int64_t count = batches.result.type.element_count();
  const auto fill = [&](int64_t batch, int64_t first, int64_t end) {
    const Distribution distribution(batches, batch);
    for (int64_t i = first; i < end; ++i)
      batches.Set(batch, i, distribution.Sample(stream, batch * batches.samples + i));
  };
  ParallelFor(count, GrainFor(kCost), ThreadsFor(call, kCost * count),
              [&](int64_t begin, int64_t end, int) { batches.ForEachRun(begin, end, fill); });
  call.Return(std::move(batches.result));
  return absl::OkStatus();
}

absl::Status SampleGamma(HostCall& call, const HostStream& stream) {
  KEEN_ASSIGN_OR_RETURN(Batches batches, Batches::Read(call, 1));
  return ReturnSamples<Gamma>(call, stream, std::move(batches));
}

absl::Status SamplePoisson(HostCall& call, const HostStream& stream) {
  KEEN_ASSIGN_OR_RETURN(Batches batches, Batches::Read(call, 1));
  const DType dtype = batches.result.type.dtype;
  for (int64_t batch = 0; batch < batches.count; ++batch) {
    const double rate = batches.Parameter(0, batch);
    if (std::isnan(rate) || rate > HighestCount(dtype))
      return InvalidArgument("rate ", batch, " is ", rate, "; expected one that fits ",
                             Name(dtype));
  }
  return ReturnSamples<Poisson>(call, stream, std::move(batches));
}

absl::Status SampleBinomial(HostCall& call, const HostStream& stream) {
  KEEN_ASSIGN_OR_RETURN(Batches batches, Batches::Read(call, 2));
  return ReturnSamples<Binomial>(call, stream, std::move(batches));
}

uint64_t PerBinomialBatch(const HostCall& call) {
  const int64_t count = call.outputs[0].type.element_count();
  const int rank = std::max(call.inputs[3]->type.rank(), call.inputs[4]->type.rank());
  uint64_t batches = 1;
  for (const int64_t size : DimSpan(call.outputs[0].type.shape).last(rank)) batches *= size;
  return kBlocksPerValue * 50 * (count + 3 * batches);
}

void GammaGradient(BackwardCall& call) {
  const GradientOps op(call);
  const Ref<Handle>& alpha = call.inputs.back();
  const Ref<Handle> slope = op("RandomGammaGrad", {alpha, call.outputs[0]});
  call.input_gradients.back() =
      Unbroadcast(call, op("Mul", {call.output_gradients[0], slope}), alpha);
}

constexpr DTypeSet kGammaTypes = {DType::kF16, DType::kF32, DType::kF64};
constexpr DTypeSet kCountTypes = kGammaTypes | kIndexTypes;

void DefineGammaOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name).HostGradient(CheckedGradient(GammaGradient));
  };
  TakingSeedAttrs(define("RandomGamma").Stateful())
      .Type("S", kIndexTypes)
      .Type("T", kGammaTypes)
      .ConstantInput("shape: S [?]")
      .Input("alpha: T [...batch]")
      .Output("output: T [...shape, ...batch]")
      .RunOnHost(WithGenerator(SampleGamma, PerElement));
  TakingSeeds(define("StatelessRandomGammaV2")
                  .Type("dtype", kGammaTypes)
                  .Type("T", kIndexTypes)
                  .ConstantInput("shape: T [?]"))
      .Input("alpha: dtype")
      .Output("output: dtype [...shape]")
      .RunOnHost(Seeded(SampleGamma));
  TakingKey(define("StatelessRandomGammaV3")
                .Type("dtype", kGammaTypes)
                .Type("shape_dtype", kIndexTypes, DType::kI32)
                .ConstantInput("shape: shape_dtype [?]"))
      .Input("alpha: dtype")
      .Output("output: dtype [...shape]")
      .RunOnHost(Keyed(SampleGamma));
}

void DefinePoissonOps(OpRegistry& registry) {
  TakingSeedAttrs(registry.Define("RandomPoissonV2").Stateful())
      .Type("S", kIndexTypes)
      .Type("R", kCountTypes, DType::kF64)
      .Type("dtype", kCountTypes, DType::kI64)
      .ConstantInput("shape: S [?]")
      .Input("rate: R [...batch]")
      .Output("output: dtype [...shape, ...batch]")
      .NoGradient()
      .RunOnHost(WithGenerator(SamplePoisson, PerElement));
  TakingSeeds(registry.Define("StatelessRandomPoisson")
                  .Type("Rtype", kCountTypes)
                  .Type("dtype", kCountTypes)
                  .Type("T", kIndexTypes)
                  .ConstantInput("shape: T [?]"))
      .Input("lam: Rtype")
      .Output("output: dtype [...shape]")
      .NoGradient()
      .RunOnHost(Seeded(SamplePoisson));
}

void DefineBinomialOps(OpRegistry& registry) {
  const auto with_shape = [](OpDefBuilder op) {
    return op.Type("S", kIndexTypes).ConstantInput("shape: S [?]");
  };
  const auto with_parameters = [](OpDefBuilder op) {
    return op.Type("T", kCountTypes, DType::kF64)
        .Type("dtype", kCountTypes, DType::kI64)
        .Lacks("T", kIndexTypes)
        .Input("counts: T")
        .Input("probs: T")
        .Output("output: dtype [...shape]")
        .NoGradient();
  };
  with_parameters(TakingSeeds(with_shape(registry.Define("StatelessRandomBinomial"))))
      .RunOnHost(Seeded(SampleBinomial));
  with_parameters(with_shape(TakingStateVariable(registry.Define("StatefulRandomBinomial"))))
      .RunOnHost(WithStateVariable(SampleBinomial, PerBinomialBatch));
}

}  // namespace

void DefineParametricRandomOps(OpRegistry& registry) {
  DefineGammaOps(registry);
  DefinePoissonOps(registry);
  DefineBinomialOps(registry);
}

}  // namespace keen
