// Multi-head attention.
#ifndef KEEN_CPP_NN_ATTENTION_HPP_
#define KEEN_CPP_NN_ATTENTION_HPP_

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "keen/cpp/nn/dropout.hpp"
#include "keen/cpp/nn/linear.hpp"
#include "keen/cpp/nn/rotary.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

namespace detail {

// The positions along `axis`, counted from `first`.
inline Tensor Positions(const Tensor& x, int axis, const Tensor& first = Tensor(0)) {
  return Op("Range", {Tensor(0), SizeOf(x, axis), Tensor(1)}).Result() + first;
}

}  // namespace detail

// Attention of queries [..., heads, length, size] to keys and values [..., kv_heads, count, size].
// Neighbouring query heads share a head of keys, if there are fewer of those.
//
// `mask` is null, or broadcasts to [..., heads, length, count]. A bool mask is true where a query
// may see a key, and a float mask is added to the scores. With `is_causal`, the queries are the
// last of the keys' positions and see no later key. A query that sees no key gives zeros.
inline Tensor ScaledDotProductAttention(const Tensor& queries, const Tensor& keys,
                                        const Tensor& values, const Tensor& mask = {},
                                        bool is_causal = false, const Dropout* dropout = nullptr) {
  if (queries.rank() < 3 || keys.rank() != queries.rank() || keys.size(-3) <= 0 ||
      queries.size(-3) % keys.size(-3) != 0 || queries.size(-1) <= 0) {
    throw Error(
        TF_INVALID_ARGUMENT,
        "Attention: got queries " + ToString(queries.shape()) + " and keys " +
            ToString(keys.shape()) +
            "; expected [..., heads, length, size], where the keys' heads divide the queries'");
  }
  const Shape groups = {keys.size(-3), queries.size(-3) / keys.size(-3)};
  const auto by_group = [&](const Tensor& x, const Tensor& shared, auto multiply) {
    if (groups[1] == 1) return multiply(x, shared);
    return Flatten(multiply(Unflatten(x, -3, groups), ExpandDims(shared, -3)), -4, -3);
  };
  Tensor scores = detail::Widened(by_group(queries, keys, MatMulTransposed)) *
                  (1 / std::sqrt(static_cast<double>(queries.size(-1))));

  Tensor sees = mask;
  if (!mask.is_null() && mask.dtype() != TF_BOOL) {
    scores += Cast(mask, scores.dtype());
    sees = mask != -std::numeric_limits<double>::infinity();
  }
  if (is_causal && queries.size(-2) != 1) {
    const Tensor places = detail::Positions(queries, -2, SizeOf(keys, -2) - SizeOf(queries, -2));
    const Tensor earlier = ExpandDims(places, 1) >= detail::Positions(keys, -2);
    sees = sees.is_null() ? earlier : sees & earlier;
  }
  // Infinity would make NaNs of a row that is all masked, and of its gradient.
  if (!sees.is_null()) scores = Where(sees, scores, std::numeric_limits<float>::lowest());

  Tensor weights = Cast(Softmax(scores), values.dtype());
  if (dropout != nullptr) weights = (*dropout)(weights);
  Tensor mixed = by_group(weights, values, MatMul);
  if (!sees.is_null() && (!mask.is_null() || queries.size(-2) > keys.size(-2)))
    mixed = Where(Any(sees, -1, true), mixed, 0);
  return mixed;
}

// The keys and values of the positions that one attention layer has seen. A copy is a snapshot.
class KvCache {
 public:
  int64_t length() const { return keys_.is_null() ? 0 : keys_.size(0); }

  // Takes [batch, heads, length, size], and gives the same for all positions so far.
  std::pair<Tensor, Tensor> Append(const Tensor& keys, const Tensor& values) {
    Tensor all_keys = Appended(keys_, keys);
    values_ = Appended(values_, values);
    keys_ = std::move(all_keys);
    return {Transpose(keys_, {1, 2, 0, 3}), Transpose(values_, {1, 2, 0, 3})};
  }

 private:
  static Tensor Appended(const Tensor& old, const Tensor& x) {
    const Tensor added = Transpose(x, {2, 0, 1, 3});
    return old.is_null() ? added : Concat({old, added}, 0);
  }

  // The positions are the first axis, along which Keen appends in place.
  Tensor keys_, values_;
};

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
                      std::to_string(heads) + " heads and " + std::to_string(options.kv_heads) +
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
    Tensor values = Heads(v_proj(memory));
    if (rotary_) {
      const Tensor past(static_cast<int32_t>(cache != nullptr ? cache->length() : 0));
      queries = (*rotary_)(queries, detail::Positions(x, 1, past));
      keys = (*rotary_)(keys, detail::Positions(memory, 1, past));
    }
    // The caller's cache changes only if nothing throws.
    KvCache grown = cache != nullptr ? *cache : KvCache();
    if (cache != nullptr) std::tie(keys, values) = grown.Append(keys, values);
    const Tensor mixed =
        ScaledDotProductAttention(queries, keys, values, mask, is_causal_, &dropout_);
    Tensor result = o_proj(Flatten(SwapAxes(mixed, 1, 2), 2, 3));
    if (cache != nullptr) *cache = std::move(grown);
    return result;
  }

  Dropout dropout_;
  std::optional<Rotary> rotary_;
  int64_t head_size_;
  bool is_causal_;
};

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_ATTENTION_HPP_
