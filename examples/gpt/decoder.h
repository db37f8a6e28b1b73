// Feeding a language model one token at a time.
#ifndef KEEN_EXAMPLES_GPT_DECODER_H_
#define KEEN_EXAMPLES_GPT_DECODER_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "commands.h"
#include "keen/nn.hpp"
#include "keen/repeatable.h"

namespace gpt {

// Feeds a model one piece of a sequence after another. The caches keep what it has seen.
template <typename Model>
class Decoder {
 public:
  explicit Decoder(Model model) : model_(std::move(model)), caches_(model_.blocks.size()) {}

  int64_t length() const { return length_; }
  // Starts another sequence.
  void Clear() {
    for (keen::nn::KvCache& cache : caches_) cache.Clear();
    length_ = 0;
  }

  // The logits [vocabulary] of the token after `ids`.
  keen::Tensor Feed(const std::vector<int32_t>& ids) {
    const keen::Tensor piece({1, std::ssize(ids)}, ids);
    const bool is_first = length_ == 0;
    length_ += std::ssize(ids);
    if (length_ > capacity_) Grow();
    if (is_first || ids.size() > 1) return Logits(piece);
    // For one token, issuing the ops would take about as long as running them.
    if (!step_) {
      step_ = keen::Function({{TF_INT32, {1, 1}}},
                             [&](const keen::Tensors& x) { return keen::Tensors{Logits(x[0])}; });
    }
    return (*step_)({piece})[0];
  }

 private:
  keen::Tensor Logits(const keen::Tensor& ids) {
    return model_.Logits(model_.Features(ids, &caches_)[{0, -1}]);
  }

  void Grow() {
    for (keen::nn::KvCache& cache : caches_) cache.Reserve(length_);
    capacity_ = caches_.front().capacity();
    // Otherwise the copies would join the next step's trace, which would then need a new plan.
    keen::Checked(KEEN_StartStep);
  }

  Model model_;
  std::vector<keen::nn::KvCache> caches_;
  std::optional<keen::Function> step_;
  int64_t length_ = 0;
  int64_t capacity_ = 0;
};

inline int32_t Choose(const keen::Tensor& logits, const SampleOptions& options) {
  const keen::Tensor id = SampleLogits(logits, {options.temperature, options.top_k, options.top_p});
  return static_cast<int32_t>(id.item<int64_t>());
}

}  // namespace gpt

#endif  // KEEN_EXAMPLES_GPT_DECODER_H_
