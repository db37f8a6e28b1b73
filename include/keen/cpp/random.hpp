// Random numbers, and the state of keen/random.h that makes them repeatable.
//
// With a `seed` of 0, a function draws from the context's stream, which SetSeed fixes. Calls with
// one other seed continue a stream of their own, which is the same in every run. In a traced
// function, each such call has its own.
#ifndef KEEN_CPP_RANDOM_HPP_
#define KEEN_CPP_RANDOM_HPP_

#include <algorithm>
#include <limits>
#include <string>

#include "keen/cpp/ops.hpp"
#include "keen/random.h"
#include "keen/repeatable.h"

namespace keen {
inline namespace v1 {

// Makes all later draws repeatable. Without it, those that have no seed differ in every run.
inline void SetSeed(int64_t seed) { Checked(KEEN_SetSeed, CurrentContext(), seed); }
// The position of every stream, as a short int64 vector that a weight file can hold.
inline Tensor RandomState() {
  return Tensor::Adopt(Checked(KEEN_GetRandomState, CurrentContext()));
}
// Repeats the draws that followed RandomState, in this or any other process.
inline void SetRandomState(const Tensor& state) {
  Checked(KEEN_SetRandomState, CurrentContext(), state.handle());
}

namespace detail {

inline Tensor Draw(const char* op, const Tensor& shape, int64_t seed, TF_DataType dtype) {
  return Op(op, {shape}).Int("seed", seed).Type("dtype", dtype).Result();
}

inline void CheckLogits(const char* function, const Tensor& logits) {
  if (logits.size(AxisOf(function, logits, -1)) == 0)
    Refuse(function, "the logits " + ToString(logits.shape()) + " have no classes");
}

}  // namespace detail

// In [0, 1).
inline Tensor RandomUniform(const DynamicShape& shape, int64_t seed = 0,
                            TF_DataType dtype = TF_FLOAT) {
  return detail::Draw("RandomUniform", shape.ToTensor(), seed, dtype);
}
// In [0, 1), in the shape of `x`, which need not be known while tracing.
inline Tensor RandomUniformLike(const Tensor& x, int64_t seed = 0, TF_DataType dtype = TF_FLOAT) {
  return detail::Draw("RandomUniform", Op("Shape", {x}).Result(), seed, dtype);
}

// With mean 0 and variance 1.
inline Tensor RandomNormal(const DynamicShape& shape, int64_t seed = 0,
                           TF_DataType dtype = TF_FLOAT) {
  return detail::Draw("RandomStandardNormal", shape.ToTensor(), seed, dtype);
}
// Like RandomNormal, but values outside (-2, 2) are drawn again, so the deviation is about 0.88.
inline Tensor TruncatedNormal(const DynamicShape& shape, int64_t seed = 0,
                              TF_DataType dtype = TF_FLOAT) {
  return detail::Draw("TruncatedNormal", shape.ToTensor(), seed, dtype);
}

// In [low, high).
inline Tensor RandomInteger(const DynamicShape& shape, int64_t low, int64_t high, int64_t seed = 0,
                            TF_DataType dtype = TF_INT64) {
  if (low >= high) {
    detail::Refuse("RandomInteger", "low is " + std::to_string(low) + " and high is " +
                                        std::to_string(high) + "; expected low < high");
  }
  for (const int64_t end : {low, high - 1}) ExactScalar(end, dtype);  // throws unless it fits
  // With 32 bits, the low end of a wide range would come up more often than the high end.
  Op draw("RandomUniformInt", {shape.ToTensor(), Tensor(low), Tensor(high)});
  return Cast(draw.Int("seed", seed).Result(), dtype);
}

// Bools, each of which is true with its probability.
inline Tensor Bernoulli(const Tensor& probabilities, int64_t seed = 0) {
  const TF_DataType dtype = probabilities.dtype() == TF_DOUBLE ? TF_DOUBLE : TF_FLOAT;
  return RandomUniformLike(probabilities, seed, dtype) < Cast(probabilities, dtype);
}
// Bools that are true with one probability.
inline Tensor Bernoulli(const DynamicShape& shape, double probability, int64_t seed = 0) {
  if (probability >= 0 && probability <= 1) return RandomUniform(shape, seed) < probability;
  detail::Refuse("Bernoulli",
                 "the probability is " + std::to_string(probability) + "; expected 0 to 1");
}

// The int64 numbers from 0 to `count` - 1, in a random order.
inline Tensor RandomPermutation(int64_t count, int64_t seed = 0) {
  if (count < 0)
    detail::Refuse("RandomPermutation",
                   "count is " + std::to_string(count) + "; expected at least 0");
  return Op("RandomShuffle", {Arange(count, TF_INT64)}).Int("seed", seed).Result();
}

// For each row of `logits` [..., classes], an int64 class, drawn with the probabilities that the
// row's softmax gives. A class whose logit is minus infinity is never drawn.
inline Tensor Categorical(const Tensor& logits, int64_t seed = 0) {
  detail::CheckLogits("Categorical", logits);
  // The Gumbel-max trick. The noise must be finite, and is lost beside large logits.
  const Tensor x = Cast(StopGradient(logits), logits.dtype() == TF_DOUBLE ? TF_DOUBLE : TF_FLOAT);
  const Tensor uniform = Maximum(RandomUniformLike(x, seed, x.dtype()), 1e-30);
  return ArgMax(x - Max(x, {-1}, true) - Log(-Log(uniform)), -1);
}

// How SampleLogits chooses. The three apply in this order.
struct SamplingOptions {
  double temperature = 1;  // divides the logits; 0 takes the most likely token
  int64_t top_k = 0;       // keeps this many of the most likely tokens; 0 keeps all
  double top_p = 1;        // of those, keeps the fewest that have this share of the probability
};

// For each row of a language model's `logits` [..., vocabulary], the next token as an int64.
inline Tensor SampleLogits(const Tensor& logits, const SamplingOptions& options = {},
                           int64_t seed = 0) {
  const auto require = [](bool is_valid, const char* name, auto value, const char* expected) {
    if (is_valid) return;
    detail::Refuse("SampleLogits",
                   name + (" is " + std::to_string(value)) + "; expected " + expected);
  };
  using Limits = std::numeric_limits<float>;
  const auto [temperature, top_k, top_p] = options;
  detail::CheckLogits("SampleLogits", logits);
  require(temperature >= 0 && temperature <= Limits::max(), "temperature", temperature,
          "a finite number of at least 0");
  require(top_k >= 0, "top_k", top_k, "at least 0");
  require(top_p > 0 && top_p <= 1, "top_p", top_p, "more than 0, and at most 1");
  if (temperature < Limits::min()) return ArgMax(logits, -1);

  const Tensor x = Cast(StopGradient(logits), TF_FLOAT);
  const auto scale = [&](const Tensor& y) {
    return (y - Max(y, {-1}, true)) / options.temperature;
  };
  if (top_k == 0 && top_p == 1) return Categorical(scale(x), seed);

  // TopK would run only the ops that lead to the logits. Such a run updates no variable in
  // place, so it would copy a model's KV cache.
  Checked(KEEN_StartStep);
  const int64_t classes = x.size(-1);
  DynamicInt count = SizeOf(x, -1);
  if (top_k > 0)
    count = classes < 0 ? DynamicInt(Minimum(count.ToTensor(), top_k)) : std::min(classes, top_k);
  const auto [values, tokens] = TopK(x, count);
  Tensor scaled = scale(values);
  if (top_p < 1) {
    const Tensor before =
        Op("Cumsum", {Softmax(scaled), Tensor(-1)}).Bool("exclusive", true).Result();
    const double share = std::max<double>(top_p, Limits::min());
    scaled = Where(before < share, scaled, -Limits::infinity());
  }
  return Squeeze(TakeAlongAxis(tokens, ExpandDims(Categorical(scaled, seed), -1)), -1);
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_RANDOM_HPP_
