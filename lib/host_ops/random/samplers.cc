#include "lib/host_ops/random/samplers.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "lib/runtime/context/context.h"
#include "lib/support/thread_pool.h"

namespace keen::random {
namespace {

// A stream, word by word.
class Reader {
 public:
  explicit Reader(const HostStream& stream) : stream_(stream) {}

  uint64_t Word() {
    if (position_ % block_.size() == 0)
      block_ = stream_.Skip(position_ / block_.size()).FirstBlock();
    return block_[position_++ % block_.size()];
  }

  // In [0, 1).
  template <typename Float>
  Float Uniform() {
    constexpr uint64_t kSteps = uint64_t{1} << (std::numeric_limits<Float>::digits - 1);
    uint64_t bits = Word();
    if constexpr (std::is_same_v<Float, double>) bits = JoinWords(Word(), bits);
    return static_cast<Float>(bits % kSteps) / kSteps;
  }

 private:
  const HostStream stream_;
  Block<uint64_t> block_{};
  uint64_t position_ = 0;
};

// Values come in groups of a block's size, and each has a part of the stream to itself.
template <typename Stored>
void FillTruncatedNormal(const HostStream& stream, const HostTensor& result, int threads) {
  using Float = std::conditional_t<std::is_same_v<Stored, double>, double, float>;
  constexpr int64_t kGroupSize = 16 / sizeof(Float);
  constexpr int64_t kBlocksPerValue = 64;
  constexpr int64_t kGroupsPerTask = 1024;
  const int64_t count = result.type.element_count();
  const auto fill_group = [&](int64_t index) {
    Reader reader(stream.Skip(index * kBlocksPerValue));
    for (const int64_t end = std::min(index + kGroupSize, count); index < end;) {
      const Float radius =
          std::sqrt(-2 * std::log(std::max<Float>(reader.Uniform<Float>(), kLeastUniform)));
      const auto angle = static_cast<Float>(2 * std::numbers::pi * reader.Uniform<Float>());
      for (const Float value : {std::sin(angle) * radius, std::cos(angle) * radius}) {
        if (std::abs(value) < 2 && index < end)
          result.data<Stored>()[index++] = ConvertScalar<Stored>(value);
      }
    }
  };
  ParallelFor(CeilDiv(count, kGroupSize), kGroupsPerTask, threads,
              [&](int64_t begin, int64_t end, int /*thread*/) {
                for (int64_t group = begin; group < end; ++group) fill_group(group * kGroupSize);
              });
}

absl::StatusOr<Dims> ReadShape(const Tensor& input) {
  if (input.type.rank() != 1 || input.type.shape[0] > kMaxRank) {
    return InvalidArgument("shape has shape ", ToString(input.type.shape),
                           "; expected a vector of at most ", kMaxRank, " sizes");
  }
  KEEN_ASSIGN_OR_RETURN(const HostTensor sizes, input.Evaluate());
  Dims shape(sizes.type.shape[0]);
  for (int axis = 0; axis < shape.size(); ++axis) shape[axis] = sizes.At<int64_t>(axis);
  return shape;
}

// The running total of a row's weights. A logit that is not finite has none.
void Accumulate(const HostTensor& logits, int64_t row, absl::Span<double> totals) {
  double highest = -std::numeric_limits<double>::infinity();
  for (int64_t i = 0; i < totals.size(); ++i) {
    totals[i] = logits.At<double>(row * std::ssize(totals) + i);
    if (std::isfinite(totals[i])) highest = std::max(highest, totals[i]);
  }
  double total = 0;
  for (double& value : totals) {
    if (std::isfinite(value)) total += std::exp(value - highest);
    value = total;
  }
}

}  // namespace

absl::Status SampleTruncatedNormal(HostCall& call, const HostStream& stream) {
  KEEN_ASSIGN_OR_RETURN(Dims shape, ReadShape(*call.inputs[0]));
  KEEN_ASSIGN_OR_RETURN(HostTensor result,
                        HostTensor::Allocate({call.signature.output_dtypes[0], std::move(shape)}));
  const DType dtype = result.type.dtype;
  const auto fill = dtype == DType::kF64   ? FillTruncatedNormal<double>
                    : dtype == DType::kF32 ? FillTruncatedNormal<float>
                    : dtype == DType::kF16 ? FillTruncatedNormal<Float16>
                                           : FillTruncatedNormal<BFloat16>;
  fill(stream, result, call.context().max_threads());
  call.Return(std::move(result));
  return absl::OkStatus();
}

absl::Status SampleMultinomial(HostCall& call, const HostStream& stream) {
  const Dims& shape = call.inputs[0]->type.shape;
  if (shape.size() != 2 || shape[1] == 0) {
    return InvalidArgument("logits has shape ", ToString(shape),
                           "; expected [batch, classes] with at least one class");
  }
  KEEN_ASSIGN_OR_RETURN(const int64_t samples, call.IntegerInput(1));
  if (samples < 0) return InvalidArgument("num_samples is ", samples, "; expected at least 0");
  KEEN_ASSIGN_OR_RETURN(HostTensor result, HostTensor::Allocate({call.signature.output_dtypes[0],
                                                                 {shape[0], samples}}));
  KEEN_ASSIGN_OR_RETURN(const HostTensor logits, call.inputs[0]->Evaluate());
  Reader reader(stream);
  std::vector<double> totals;
  for (int64_t i = 0; i < result.type.element_count(); ++i) {
    if (i % samples == 0) {
      totals.resize(shape[1]);
      Accumulate(logits, i / samples, absl::MakeSpan(totals));
    }
    const int64_t choice =
        std::ranges::upper_bound(totals, reader.Uniform<double>() * totals.back()) - totals.begin();
    if (result.type.dtype == DType::kI64) {
      result.data<int64_t>()[i] = choice;
    } else {
      result.data<int32_t>()[i] = static_cast<int32_t>(choice);
    }
  }
  call.Return(std::move(result));
  return absl::OkStatus();
}

OpDefBuilder WithMultinomialSignature(OpDefBuilder op) {
  return op.Type("T", kRealTypes)
      .Lacks("T", kIntegerTypes)
      .Type("output_dtype", kIndexTypes, DType::kI64)
      .Input("logits: T")
      .Input("num_samples: i32")
      .Output("output: output_dtype");
}

absl::Status SampleShuffle(HostCall& call, const HostStream& stream) {
  const Tensor& value = *call.inputs[0];
  if (value.type.element_count() <= 1) return call.Return(call.Apply("Identity", {&value}));
  const int64_t size = value.type.shape[0];
  KEEN_ASSIGN_OR_RETURN(HostTensor order, HostTensor::Allocate({DType::kI64, {size}}));
  auto* rows = order.data<int64_t>();
  std::iota(rows, rows + size, int64_t{0});
  Reader reader(stream);
  for (int64_t i = 0; i + 1 < size; ++i) std::swap(rows[i], rows[i + reader.Word() % (size - i)]);

  KEEN_ASSIGN_OR_RETURN(HostTensor zero, HostTensor::FromValues<int>({DType::kI32, {}}, {0}));
  const Tensor indices = Tensor::FromHost(std::move(order), call.device);
  const Tensor axis = Tensor::FromHost(std::move(zero), call.device);
  return call.Return(call.Apply("GatherV2", {&value, &indices, &axis}));
}

}  // namespace keen::random
