#include "lib/host_ops/random/samplers.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "lib/compiler/interpreter/host_value.h"
#include "lib/compiler/kernel/formulas.h"
#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/random/batches.h"
#include "lib/support/thread_pool.h"
#include "lib/support/widest_vectors.h"

namespace keen::random {
namespace {

using host_ops::GrainFor;
using host_ops::ThreadsFor;

// Values come in groups of a block's size, and each group has a part of the stream to itself. In
// each round, every group that is not yet full draws one more block. Each step is a loop over all
// those groups, so that no call of libm waits for another.
template <typename Stored>
class TruncatedNormals {
 public:
  using Float = std::conditional_t<std::is_same_v<Stored, double>, double, float>;
  static constexpr int64_t kGroupSize = 16 / sizeof(Float);
  static constexpr int64_t kGroups = 128;
  static constexpr int64_t kCapacity = kGroups * kGroupSize;

  // Values [first, first + count) of the stream. `first` starts a group.
  void Fill(const HostStream& stream, int64_t first, int64_t count, Stored* out) {
    constexpr int64_t kBlocksPerValue = 64;
    int64_t open = CeilDiv(count, kGroupSize);
    std::iota(groups_.begin(), groups_.end(), 0);
    filled_ = {};
    for (int64_t round = 0; open > 0; ++round) {
      Draw(stream.Skip(first * kBlocksPerValue + round), kGroupSize * kBlocksPerValue, open);
      open = Accept(open);
    }
    for (int64_t i = 0; i < count; ++i)
      out[i] = ConvertScalar<Stored>(values_[i / kGroupSize][i % kGroupSize]);
  }

 private:
  static constexpr int64_t kPairs = kGroupSize / 2;

  // Box and Muller's transform.
  void Draw(const HostStream& stream, uint64_t blocks_per_group, int64_t open) {
    WithWidestVectors([this, stream, blocks_per_group, open] {
      for (int64_t i = 0; i < open; ++i) {
        Block<uint64_t> block;
        [[clang::always_inline]] block = stream.Skip(groups_[i] * blocks_per_group).FirstBlock();
        auto next_word = [&block, word = 0]() mutable { return block[word++]; };
        for (int64_t pair = i * kPairs; pair < (i + 1) * kPairs; ++pair) {
          radii_[pair] = std::max<Float>(UniformOfWords<Float>(std::ref(next_word)), kLeastUniform);
          angles_[pair] = 2 * std::numbers::pi * UniformOfWords<Float>(std::ref(next_word));
        }
      }
    });
    for (int64_t pair = 0; pair < open * kPairs; ++pair)
      radii_[pair] = std::sqrt(-2 * std::log(radii_[pair]));
    for (int64_t pair = 0; pair < open * kPairs; ++pair) SinCos(angles_[pair], &sides_[2 * pair]);
  }

  // Returns how many groups are still open, having moved those to the front.
  int64_t Accept(int64_t open) {
    int64_t still_open = 0;
    for (int64_t i = 0; i < open; ++i) {
      const uint32_t group = groups_[i];
      int filled = filled_[group];
      for (int64_t j = i * kGroupSize; j < (i + 1) * kGroupSize; ++j) {
        const Float value = sides_[j] * radii_[j / 2];
        values_[group][filled] = value;
        filled += std::abs(value) < 2;
      }
      filled_[group] = filled;
      groups_[still_open] = group;
      still_open += filled < kGroupSize;
    }
    return still_open;
  }

  std::array<uint32_t, kGroups> groups_;
  std::array<int, kGroups> filled_;
  std::array<std::array<Float, 2 * kGroupSize>, kGroups> values_;  // with room for a spare block
  std::array<Float, kCapacity / 2> radii_;
  std::array<Float, kCapacity / 2> angles_;
  std::array<Float, kCapacity> sides_;
};

template <typename Stored>
void FillTruncatedNormal(const HostCall& call, const HostStream& stream, const HostTensor& result) {
  constexpr int64_t kTaskSize = TruncatedNormals<Stored>::kCapacity;
  constexpr double kCost = 16;
  const int64_t count = result.type.element_count();
  ParallelFor(CeilDiv(count, kTaskSize), GrainFor(kCost * kTaskSize),
              ThreadsFor(call, kCost * count), [&](int64_t begin, int64_t end, int /*thread*/) {
                TruncatedNormals<Stored> normals;
                for (int64_t first = begin * kTaskSize; first < end * kTaskSize; first += kTaskSize)
                  normals.Fill(stream, first, std::min(kTaskSize, count - first),
                               result.data<Stored>() + first);
              });
}

// The running total of a row's weights. A logit that is not finite has none.
template <typename T>
void Accumulate(const T* logits, absl::Span<double> totals) {
  WithWidestVectors([=] {
    constexpr double kNone = -std::numeric_limits<double>::infinity();
    constexpr size_t kLanes = 32;
    for (size_t i = 0; i < totals.size(); ++i) {
      const auto logit = ConvertScalar<double>(logits[i]);
      totals.data()[i] = std::isfinite(logit) ? logit : kNone;
    }
    std::array<double, kLanes> maxima;
    maxima.fill(std::numeric_limits<double>::lowest());
    for (size_t first = 0; first < totals.size(); first += kLanes) {
      for (size_t i = 0; i < std::min(kLanes, totals.size() - first); ++i)
        maxima[i] = std::max(maxima[i], totals[first + i]);
    }
    const double highest =
        *std::max_element(maxima.begin(), maxima.begin() + std::min(kLanes, totals.size()));
    for (double& value : totals)
      value = compiler::formulas::Exp(compiler::HostValue<double, false>{value - highest}).value;
  });
  std::partial_sum(totals.begin(), totals.end(), totals.begin());
}

// The draws follow each other in the stream, row after row, and take half a block each.
template <typename T>
absl::Status FillMultinomial(const HostCall& call, const HostStream& stream,
                             const HostTensor& logits, const HostTensor& result) {
  const int64_t rows = logits.type.shape[0];
  const int64_t classes = logits.type.shape[1];
  const int64_t samples = result.type.shape[1];
  const double cost = 8.0 * classes + 64.0 * samples;
  const int threads = ThreadsFor(call, cost * rows, rows);
  KEEN_ASSIGN_OR_RETURN(const HostTensor scratch,
                        HostTensor::Allocate({DType::kF64, {threads, classes}}));
  ParallelFor(rows, GrainFor(cost), threads, [&](int64_t begin, int64_t end, int thread) {
    const absl::Span<double> totals(scratch.data<double>() + thread * classes, classes);
    Reader reader(stream.Skip(begin * samples / 2));
    if (begin * samples % 2 != 0) reader.Uniform<double>();
    for (int64_t row = begin; row < end; ++row) {
      Accumulate(logits.data<T>() + row * classes, totals);
      for (int64_t i = row * samples; i < (row + 1) * samples; ++i) {
        const double target = reader.Uniform<double>() * totals.back();
        host_ops::SetIndex(result, i, std::ranges::upper_bound(totals, target) - totals.begin());
      }
    }
  });
  return absl::OkStatus();
}

}  // namespace

absl::Status SampleTruncatedNormal(HostCall& call, const HostStream& stream) {
  KEEN_ASSIGN_OR_RETURN(Dims shape, ReadShape(call));
  KEEN_ASSIGN_OR_RETURN(HostTensor result,
                        HostTensor::Allocate({call.signature.output_dtypes[0], std::move(shape)}));
  const DType dtype = result.type.dtype;
  const auto fill = dtype == DType::kF64   ? FillTruncatedNormal<double>
                    : dtype == DType::kF32 ? FillTruncatedNormal<float>
                    : dtype == DType::kF16 ? FillTruncatedNormal<Float16>
                                           : FillTruncatedNormal<BFloat16>;
  fill(call, stream, result);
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
  if (result.type.element_count() > 0) {
    const DType dtype = logits.type.dtype;
    const auto fill = dtype == DType::kF64   ? FillMultinomial<double>
                      : dtype == DType::kF32 ? FillMultinomial<float>
                      : dtype == DType::kF16 ? FillMultinomial<Float16>
                                             : FillMultinomial<BFloat16>;
    KEEN_RETURN_IF_ERROR(fill(call, stream, logits, result));
  }
  call.Return(std::move(result));
  return absl::OkStatus();
}

OpDefBuilder WithMultinomialSignature(OpDefBuilder op) {
  return op.Type("T", kRealTypes)
      .Lacks("T", kIntegerTypes)
      .Type("output_dtype", kIndexTypes, DType::kI64)
      .Input("logits: T [batch, ?]")
      .Input("num_samples: i32 []")
      .Output("output: output_dtype [batch, num_samples]");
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
