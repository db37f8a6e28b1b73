// Attention as a layer, with its projections.
#ifndef KEEN_CPP_NN_MULTIHEAD_ATTENTION_HPP_
#define KEEN_CPP_NN_MULTIHEAD_ATTENTION_HPP_

#include <optional>
#include <string>

#include "keen/cpp/nn/kv_cache.hpp"
#include "keen/cpp/nn/linear.hpp"
#include "keen/cpp/nn/rotary.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

struct AttentionOptions {
  // The heads of keys and values, which divide the queries' heads. 0 means as many as those.
  int64_t kv_heads = 0;
  // 0 means the width over the heads.
  int64_t head_size = 0;
  bool has_bias = true;
  // Whether a position sees only itself and earlier ones.
  bool is_causal = false;
  // The rate of dropout on the attention weights.
  double dropout = 0;
  // Turns the queries and keys by their positions.
  std::optional<Rotary> rotary = std::nullopt;
};

// Takes and gives [batch, length, width]. Masks are those of ScaledDotProductAttention.
class MultiheadAttention : public Module {
 public:
  MultiheadAttention(int64_t width, int64_t heads, const AttentionOptions& options = {})
      : MultiheadAttention(width, heads, options.kv_heads != 0 ? options.kv_heads : heads,
                           HeadSize(width, heads, options), options) {}

  // Attention of `x` to itself. With a cache, `x` follows the positions in it, and joins them.
  Tensor operator()(const Tensor& x, KvCache* cache = nullptr, const Tensor& mask = {}) const {
    return Attend(x, x, cache, mask);
  }
  // Attention of `x` to another sequence.
  Tensor Cross(const Tensor& x, const Tensor& memory, const Tensor& mask = {}) const {
    return Attend(x, memory, nullptr, mask);
  }

  Linear q_proj, k_proj, v_proj, o_proj;

 private:
  MultiheadAttention(int64_t width, int64_t heads, int64_t kv_heads, int64_t size,
                     const AttentionOptions& options)
      : q_proj(Add("q_proj", Linear(width, heads * size, options.has_bias))),
        k_proj(Add("k_proj", Linear(width, kv_heads * size, options.has_bias))),
        v_proj(Add("v_proj", Linear(width, kv_heads * size, options.has_bias))),
        o_proj(Add("o_proj", Linear(heads * size, width, options.has_bias))),
        dropout_(Add("dropout", Dropout(options.dropout))),
        rotary_(options.rotary),
        head_size_(size),
        is_causal_(options.is_causal) {}

  static int64_t HeadSize(int64_t width, int64_t heads, const AttentionOptions& options) {
    if (width <= 0 || heads <= 0 || options.head_size < 0 || options.kv_heads < 0 ||
        (options.head_size == 0 && width % heads != 0) ||
        (options.kv_heads != 0 && heads % options.kv_heads != 0)) {
      throw Error(TF_INVALID_ARGUMENT,
                  "MultiheadAttention: got a width of " + std::to_string(width) + ", " +
                      std::to_string(heads) + " heads and " +
                      std::to_string(options.kv_heads != 0 ? options.kv_heads : heads) +
                      " kv_heads; expected each to be a positive multiple of the next");
    }
    return options.head_size != 0 ? options.head_size : width / heads;
  }

  Tensor Heads(const Tensor& x) const {
    return SwapAxes(Unflatten(x, 2, {x.size(2) / head_size_, head_size_}), 1, 2);
  }

  Tensor Attend(const Tensor& x, const Tensor& memory, KvCache* cache, const Tensor& mask) const {
    for (const Tensor* input : {&x, &memory}) {
      if (input->rank() == 3) continue;
      throw Error(TF_INVALID_ARGUMENT, "MultiheadAttention: the input is " +
                                           ToString(input->shape()) +
                                           "; expected [batch, length, width]");
    }
    Tensor queries = Heads(q_proj(x));
    Tensor keys = Heads(k_proj(memory));
    const Tensor values = Heads(v_proj(memory));
    if (rotary_ && &x == &memory) {
      const Tensor past = cache != nullptr ? cache->position() : Tensor();
      const Tensors turned = rotary_->Turn({queries, keys}, detail::Positions(x, 1, past));
      queries = turned[0];
      keys = turned[1];
    } else if (rotary_) {
      queries = (*rotary_)(queries, detail::Positions(x, 1));
      keys = (*rotary_)(keys, detail::Positions(memory, 1));
    }
    const Tensor mixed =
        cache != nullptr
            ? cache->Attend(queries, keys, values, mask, is_causal_, &dropout_)
            : ScaledDotProductAttention(queries, keys, values, mask, is_causal_, &dropout_);
    return o_proj(Flatten(SwapAxes(mixed, 1, 2), 2, 3));
  }

  Dropout dropout_;
  std::optional<Rotary> rotary_;
  int64_t head_size_;
  bool is_causal_;
};

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_MULTIHEAD_ATTENTION_HPP_
