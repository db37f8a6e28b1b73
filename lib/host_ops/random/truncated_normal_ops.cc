// Normal distributions between any bounds, by rejection (Robert, "Simulation of truncated normal
// variables").
#include <atomic>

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

enum Parameter : uint8_t { kMean, kDeviation, kLow, kHigh, kParameterCount };

constexpr int kMaxRejections = 1000;
// The samples of a task follow each other in the stream.
constexpr int64_t kTaskSize = 1 << 14;

template <typename Float>
class TruncatedNormal {
 public:
  TruncatedNormal(const Batches& batches, int64_t batch, Reader& reader)
      : reader_(reader),
        is_half_(IsHalf(batches.result.type.dtype)),
        mean_(batches.Parameter(kMean, batch)),
        deviation_(batches.Parameter(kDeviation, batch)) {
    Float low = batches.Parameter(kLow, batch);
    Float high = batches.Parameter(kHigh, batch);
    // Mirrors a range that lies to the left, so that the lower bound is the one that matters.
    if (std::isinf(low) || high < mean_) {
      std::swap(low, high);
      deviation_ = -deviation_;
    }
    low_ = (low - mean_) / deviation_;
    high_ = (high - mean_) / deviation_;

    constexpr Float kWide = 1.3;
    const Float root = std::sqrt(low_ * low_ + 4);
    rate_ = (low_ + root) / 2;
    if ((low_ < -kWide && high_ >= 0) || (high_ > kWide && low_ <= 0)) {
      propose_ = &TruncatedNormal::ProposeNormal;
    } else if (high_ - low_ < std::exp(Float{0.5} + low_ * (low_ - root) / 4) / rate_) {
      propose_ = &TruncatedNormal::ProposeUniform;
    }
  }

  // Nothing if too many proposals in a row are rejected.
  std::optional<Float> Sample() {
    for (int round = 0; taken_ == accepted_count_; ++round) {
      if (round * kBlockSize >= kMaxRejections) return std::nullopt;
      taken_ = accepted_count_ = 0;
      (this->*propose_)();
    }
    return accepted_[taken_++] * deviation_ + mean_;
  }

 private:
  static constexpr int kBlockSize = 16 / sizeof(Float);

  Float Uniform() {
    constexpr uint64_t kHalfSteps = 1024;
    return is_half_ ? static_cast<Float>(reader_.Word() % kHalfSteps) / kHalfSteps
                    : reader_.Uniform<Float>();
  }

  void Offer(Float z, bool is_accepted) {
    accepted_[accepted_count_] = z;
    accepted_count_ += is_accepted;
  }

  // Each of these reads whole blocks.

  void ProposeNormal() {
    for (int i = 0; i < kBlockSize; i += 2) {
      for (const Float z : reader_.Normals<Float>()) Offer(z, z >= low_ && z <= high_);
    }
  }

  void ProposeUniform() {
    std::array<Float, kBlockSize> proposals;
    for (Float& z : proposals) z = Uniform() * (high_ - low_) + low_;
    const Float peak = std::max<Float>(low_, 0);
    for (const Float z : proposals) Offer(z, Uniform() <= std::exp((peak * peak - z * z) / 2));
  }

  void ProposeExponential() {
    for (int i = 0; i < kBlockSize; i += 2) {
      const Float z = low_ - std::log(Uniform()) / rate_;
      const Float distance = (low_ < rate_ ? z : low_) - rate_;
      Offer(z, Uniform() <= std::exp(-distance * distance / 2) && z < high_);
    }
  }

  Reader& reader_;
  const bool is_half_;
  const Float mean_;
  Float deviation_;
  Float low_;  // in deviations from the mean
  Float high_;
  Float rate_;  // of the best exponential proposal
  void (TruncatedNormal::*propose_)() = &TruncatedNormal::ProposeExponential;
  std::array<Float, kBlockSize> accepted_{};
  int accepted_count_ = 0;
  int taken_ = 0;
};

// Returns whether every sample was found.
template <typename Float>
bool FillTask(const Batches& batches, const HostStream& stream, int64_t begin, int64_t end) {
  Reader reader(stream.Skip(begin * kBlocksPerValue));
  bool is_found = true;
  batches.ForEachRun(begin, end, [&](int64_t batch, int64_t first, int64_t last) {
    TruncatedNormal<Float> distribution(batches, batch, reader);
    for (int64_t i = first; i < last && is_found; ++i) {
      const std::optional<Float> sample = distribution.Sample();
      is_found = sample.has_value();
      batches.Set(batch, i, sample.value_or(0));
    }
  });
  return is_found;
}

absl::Status CheckParameters(const Batches& batches) {
  for (int64_t batch = 0; batch < batches.count; ++batch) {
    const double deviation = batches.Parameter(kDeviation, batch);
    const double low = batches.Parameter(kLow, batch);
    const double high = batches.Parameter(kHigh, batch);
    if (deviation > 0 && low < high && (std::isfinite(low) || std::isfinite(high))) continue;
    return InvalidArgument("distribution ", batch, " has a standard deviation of ", deviation,
                           " and the bounds ", low, " and ", high,
                           "; expected a positive deviation, and rising bounds of which one is "
                           "finite");
  }
  return absl::OkStatus();
}

absl::Status ReturnSamples(HostCall& call, const HostStream& stream, Batches batches) {
  KEEN_RETURN_IF_ERROR(CheckParameters(batches));
  constexpr double kCost = 64;
  const int64_t count = batches.result.type.element_count();
  const auto fill = batches.result.type.dtype == DType::kF64 ? FillTask<double> : FillTask<float>;
  std::atomic<bool> has_failed = false;
  ParallelFor(CeilDiv(count, kTaskSize), 1, ThreadsFor(call, kCost * count),
              [&](int64_t begin, int64_t end, int /*thread*/) {
                for (int64_t i = begin * kTaskSize; i < end * kTaskSize; i += kTaskSize) {
                  if (!fill(batches, stream, i, std::min(i + kTaskSize, count))) has_failed = true;
                }
              });
  if (has_failed) {
    return Error(absl::StatusCode::kInternal,
                 "no sample was accepted in many attempts: a mean is not finite, or the bounds are "
                 "too far from it");
  }
  call.Return(std::move(batches.result));
  return absl::OkStatus();
}

absl::Status SampleLastAxes(HostCall& call, const HostStream& stream) {
  KEEN_ASSIGN_OR_RETURN(Batches batches, Batches::Read(call, kParameterCount));
  return ReturnSamples(call, stream, std::move(batches));
}

// The number of batches of the stateful op, and the samples in each. Its batches lie along the
// first axis, unless all have the same parameters.
std::pair<int64_t, int64_t> RowsOf(const HostCall& call, const TensorType& result) {
  constexpr int64_t kUniformBatchSize = 100;
  const auto type = [&](int parameter) -> auto& { return call.inputs[1 + parameter]->type; };
  if (type(kMean).element_count() == 1 && type(kDeviation).element_count() == 1 &&
      type(kLow).rank() == 0 && type(kHigh).rank() == 0)
    return {CeilDiv(result.element_count(), kUniformBatchSize), kUniformBatchSize};
  return {result.shape[0], result.element_count() / std::max<int64_t>(result.shape[0], 1)};
}

absl::Status SampleRows(HostCall& call, const HostStream& stream) {
  KEEN_ASSIGN_OR_RETURN(const Dims shape, ReadShape(call));
  if (shape.empty()) return InvalidArgument("shape is []; expected at least one axis");
  Batches batches;
  KEEN_ASSIGN_OR_RETURN(batches.result,
                        HostTensor::Allocate({call.signature.output_dtypes[0], shape}));
  for (int i = 1; i <= kParameterCount; ++i) {
    const TensorType& type = call.inputs[i]->type;
    if (type.rank() > 1 || (type.element_count() != 1 && type.element_count() != shape[0])) {
      return InvalidArgument(call.signature.op->inputs[i].name, " has shape ", ToString(type.shape),
                             "; expected [], [1] or [", shape[0], "]");
    }
    KEEN_ASSIGN_OR_RETURN(batches.parameters.emplace_back(), call.inputs[i]->Evaluate());
  }
  if (batches.result.type.element_count() > 0)
    std::tie(batches.count, batches.samples) = RowsOf(call, batches.result.type);
  batches.batch_stride = batches.samples;
  return ReturnSamples(call, stream, std::move(batches));
}

uint64_t PerRow(const HostCall& call) {
  const auto [rows, samples] = RowsOf(call, call.outputs[0].type);
  return uint64_t{kMaxRejections / 2} * rows * (samples + 3);
}

// A bound moves a sample as far as keeps its quantile. As in TensorFlow, the mean and the deviation
// are taken to move the bounds with them.
void Gradient(BackwardCall& call) {
  const GradientOps op(call);
  const HandleSpan parameters = call.inputs.last(kParameterCount);
  const DType dtype = call.outputs[0]->dtype();
  const auto number = [&](int value) { return op.Cast(op.Int(value), dtype); };
  const auto standard = [&](const Ref<Handle>& x) {
    return op("RealDiv", {op("Sub", {x, parameters[kMean]}), parameters[kDeviation]});
  };
  const Ref<Handle> z = standard(call.outputs[0]);
  const Ref<Handle> low = standard(parameters[kLow]);
  const Ref<Handle> high = standard(parameters[kHigh]);

  // Twice the mass below `x`, or above it where that keeps more digits.
  const Ref<Handle> side = op("SelectV2", {op("Greater", {low, number(0)}), number(1), number(-1)});
  const Ref<Handle> scale = op("Mul", {side, op("Rsqrt", {number(2)})});
  const auto mass = [&](const Ref<Handle>& x) { return op("Erfc", {op("Mul", {x, scale})}); };
  const Ref<Handle> total = op("Sub", {mass(high), mass(low)});
  const auto slope = [&](const Ref<Handle>& bound, const Ref<Handle>& other_side) {
    const Ref<Handle> squares = op("Sub", {op("Square", {z}), op("Square", {bound})});
    return op("Mul", {op("Exp", {op("RealDiv", {squares, number(2)})}),
                      op("RealDiv", {other_side, total})});
  };
  const std::array slopes = {number(1), z, slope(low, op("Sub", {mass(high), mass(z)})),
                             slope(high, op("Sub", {mass(z), mass(low)}))};
  for (int i = 0; i < kParameterCount; ++i) {
    call.input_gradients[2 + i] =
        Unbroadcast(call, op("Mul", {call.output_gradients[0], slopes[i]}), parameters[i]);
  }
}

}  // namespace

void DefineTruncatedNormalOps(OpRegistry& registry) {
  TakingSeedAttrs(registry.Define("ParameterizedTruncatedNormal").Stateful())
      .Type("dtype", kFloatTypes)
      .Type("T", kIndexTypes)
      .Lacks("dtype", DType::kBF16)
      .ConstantInput("shape: T [?]")
      .Input("means: dtype")
      .Input("stdevs: dtype")
      .Input("minvals: dtype")
      .Input("maxvals: dtype")
      .Output("output: dtype [...shape]")
      .NoGradient()
      .RunOnHost(WithGenerator(SampleRows, PerRow));
  TakingSeeds(registry.Define("StatelessParameterizedTruncatedNormal")
                  .Type("S", kIndexTypes)
                  .ConstantInput("shape: S [?]"))
      .Type("dtype", {DType::kF16, DType::kF32, DType::kF64})
      .Input("means: dtype")
      .Input("stddevs: dtype")
      .Input("minvals: dtype")
      .Input("maxvals: dtype")
      .Output("output: dtype [...shape]")
      .HostGradient(CheckedGradient(Gradient))
      .RunOnHost(Seeded(SampleLastAxes));
}

}  // namespace keen
