// Scaled dot-product attention.
#ifndef KEEN_CPP_NN_ATTENTION_HPP_
#define KEEN_CPP_NN_ATTENTION_HPP_

#include <cmath>
#include <limits>
#include <string>

#include "keen/cpp/nn/dropout.hpp"
#include "keen/cpp/nn/inputs.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

namespace detail {

// The positions along `axis`, counted from `first`.
inline Tensor Positions(const Tensor& x, int axis, const Tensor& first = {}) {
  if (!first.is_null() && x.size(axis) == 1) return Reshape(first, {1});
  const Tensor steps = Op("Range", {Tensor(0), SizeOf(x, axis), Tensor(1)}).Result();
  return first.is_null() ? steps : steps + first;
}

// Which of `keys` are not later than the queries at `positions`.
inline Tensor CausalMask(const Tensor& positions, const Tensor& keys) {
  return ExpandDims(positions, 1) >= Positions(keys, -2);
}

inline void CheckHeads(const Tensor& queries, const Tensor& keys) {
  if (queries.rank() >= 3 && keys.rank() == queries.rank() && keys.size(-3) > 0 &&
      queries.size(-3) % keys.size(-3) == 0 && queries.size(-1) > 0)
    return;
  throw Error(
      TF_INVALID_ARGUMENT,
      "Attention: got queries " + ToString(queries.shape()) + " and keys " +
          ToString(keys.shape()) +
          "; expected [..., heads, length, size], where the keys' heads divide the queries'");
}

// `sees` is null, or a second bool mask that leaves each query at least one key.
inline Tensor Attend(const Tensor& queries, const Tensor& keys, const Tensor& values,
                     const Tensor& mask, Tensor sees, const Dropout* dropout) {
  const Shape groups = {keys.size(-3), queries.size(-3) / keys.size(-3)};
  const auto by_group = [&](const Tensor& x, const Tensor& shared, auto multiply) {
    if (groups[1] == 1) return multiply(x, shared);
    return Flatten(multiply(Unflatten(x, -3, groups), ExpandDims(shared, -3)), -4, -3);
  };
  Tensor scores = Widened(by_group(queries, keys, MatMulTransposed)) *
                  (1 / std::sqrt(static_cast<double>(queries.size(-1))));
  if (!mask.is_null()) {
    const bool is_added = mask.dtype() != TF_BOOL;
    if (is_added) scores += Cast(mask, scores.dtype());
    const Tensor allowed = is_added ? mask != -std::numeric_limits<double>::infinity() : mask;
    sees = sees.is_null() ? allowed : sees & allowed;
  }
  // Infinity would make NaNs of a row that is all masked, and of its gradient.
  if (!sees.is_null()) scores = Where(sees, scores, std::numeric_limits<float>::lowest());

  Tensor weights = Cast(Softmax(scores), values.dtype());
  if (dropout != nullptr) weights = (*dropout)(weights);
  const Tensor mixed = by_group(weights, values, MatMul);
  return mask.is_null() ? mixed : Where(Any(sees, -1, true), mixed, 0);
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
  detail::CheckHeads(queries, keys);
  if (!is_causal || queries.size(-2) == 1)
    return detail::Attend(queries, keys, values, mask, {}, dropout);
  const Tensor places = detail::Positions(queries, -2, SizeOf(keys, -2) - SizeOf(queries, -2));
  const Tensor earlier = detail::CausalMask(places, keys);
  const Tensor mixed = detail::Attend(queries, keys, values, mask, earlier, dropout);
  const bool each_sees_a_key = queries.size(-2) >= 0 && queries.size(-2) <= keys.size(-2);
  return each_sees_a_key ? mixed : Where(ExpandDims(places, 1) >= 0, mixed, 0);
}

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_ATTENTION_HPP_
