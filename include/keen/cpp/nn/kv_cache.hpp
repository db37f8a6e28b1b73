// The cache that lets a model decode one position at a time.
#ifndef KEEN_CPP_NN_KV_CACHE_HPP_
#define KEEN_CPP_NN_KV_CACHE_HPP_

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "keen/cpp/nn/attention.hpp"
#include "keen/tracing.h"

namespace keen {
inline namespace v1 {
namespace nn {

// The keys and values of the positions that one attention layer has seen. A copy is a snapshot.
//
// They lie in variables with room to spare, so that most steps of decoding have the same shapes as
// the one before, and a step can be traced as a Function. Such a function cannot make room, so call
// Reserve before it.
class KvCache {
 public:
  KvCache() = default;
  KvCache(const KvCache& other) : least_capacity_(other.least_capacity_) {
    if (other.state_)
      state_ = State::Of(other.state_->keys, other.state_->values, other.state_->next_rows);
  }
  KvCache(KvCache&&) = default;
  KvCache& operator=(KvCache other) noexcept {
    std::swap(least_capacity_, other.least_capacity_);
    std::swap(state_, other.state_);
    return *this;
  }
  ~KvCache() = default;

  // How many positions it holds.
  int64_t length() const { return state_ ? state_->next_rows.Read().values<int32_t>()[0] : 0; }
  // The same as an i32 scalar, which is also right while tracing.
  Tensor position() const { return state_ ? state_->position() : Tensor(0); }
  // How many it has room for.
  int64_t capacity() const { return state_ ? state_->keys.size(2) : least_capacity_; }

  // Forgets the positions. The batch size and the room stay, and traced functions go on working.
  void Clear() {
    if (!state_) return;
    // A NaN that stayed would get through its mask.
    for (const Variable* all : {&state_->keys, &state_->values}) all->Assign(ZerosLike(*all));
    state_->next_rows.Assign(FirstRows(state_->keys));
  }

  // Makes room for at least `count` positions in all. Attention reads the whole room.
  void Reserve(int64_t count) {
    constexpr int64_t kStep = 64;
    if (count > kMaxLength) Fail("cannot hold " + std::to_string(count) + " positions");
    const int64_t old = capacity();
    if (count <= old) return;
    least_capacity_ = (std::max(count, old + old / 4) + kStep - 1) / kStep * kStep;
    if (!state_) return;
    for (const Variable* all : {&state_->keys, &state_->values})
      all->Assign(Pad(*all, {{0, 0}, {0, 0}, {0, least_capacity_ - old}, {0, 0}}));
    state_->next_rows.Assign(FirstRows(state_->keys) + position());
  }

  // Appends keys and values [batch, kv_heads, length, size], and gives ScaledDotProductAttention
  // over all positions so far. To a tape, those of earlier calls are constants.
  Tensor Attend(const Tensor& queries, const Tensor& keys, const Tensor& values,
                const Tensor& mask = {}, bool is_causal = false, const Dropout* dropout = nullptr) {
    detail::CheckHeads(queries, keys);
    if (keys.rank() != 4) Fail("the keys are " + ToString(keys.shape()) + "; expected 4 axes");
    if (KEEN_ContextIsTracing(CurrentContext()) == 0) {
      const int64_t count = length() + keys.size(2);
      if (!mask.is_null() && mask.size(-1) != 1 && mask.size(-1) != count)
        Fail("the mask is " + ToString(mask.shape()) + "; expected " + std::to_string(count) +
             " keys");
      Reserve(std::max<int64_t>(count, 1));
    } else if (!state_) {
      Fail("it is empty; give it its first positions before you trace");
    }
    const State state =
        state_ ? *state_ : State::Of(Room(keys), Room(values), FirstRows(Room(keys)));

    const Tensor length = SizeOf(keys, 2);
    const Tensor end = state.position() + length;
    Tensor rows = state.next_rows;
    if (keys.size(2) != 1) rows += ExpandDims(detail::Positions(keys, 2), 1);
    const Tensor all_keys = Written(state.keys, rows, keys);
    const Tensor all_values = Written(state.values, rows, values);
    const Tensor sees =
        is_causal && queries.size(2) != 1
            ? detail::CausalMask(detail::Positions(queries, 2, end - SizeOf(queries, 2)), all_keys)
            : detail::Positions(all_keys, 2) < end;
    Tensor mixed =
        detail::Attend(queries, all_keys, all_values, Padded(mask, all_keys), sees, dropout);

    state.keys.Assign(all_keys);
    state.values.Assign(all_values);
    state.next_rows.Assign(state.next_rows + length);
    state_ = state;
    return mixed;
  }

 private:
  static constexpr int64_t kMaxLength = int64_t{1} << 30;

  struct State {
    static State Of(const Tensor& keys, const Tensor& values, const Tensor& next_rows) {
      const auto growing = [](const Tensor& x) {
        return Variable(x, {x.size(0), x.size(1), -1, x.size(3)});
      };
      return {growing(keys), growing(values), Variable(next_rows)};
    }
    Tensor position() const { return Reshape(Slice(next_rows, {0, 0, 0, 0}, {1, 1, 1, 1}), {}); }

    // [batch, kv_heads, capacity, size], since attention reads adjacent positions fastest.
    Variable keys, values;
    // As FirstRows, plus the length. A scatter has to wait for indices that are still to be
    // computed.
    Variable next_rows;
  };

  [[noreturn]] static void Fail(const std::string& reason) {
    keen::detail::Refuse("KvCache", reason);
  }

  Tensor Room(const Tensor& x) const {
    return Zeros({x.size(0), x.size(1), least_capacity_, x.size(3)}, x.dtype());
  }

  // Where each head starts, counted in positions, as [batch, kv_heads, 1, 1].
  static Tensor FirstRows(const Tensor& all) {
    const int64_t room = all.size(2);
    const Tensor starts = Arange(0, all.size(0) * all.size(1) * room, room);
    return Reshape(starts, {all.size(0), all.size(1), 1, 1});
  }

  static Tensor Written(const Tensor& all, const Tensor& rows, const Tensor& x) {
    const Shape shape = all.shape();
    const Shape added = x.shape();
    const auto fits = [&](int axis) { return added[axis] == shape[axis] || added[axis] < 0; };
    if (x.dtype() != all.dtype() || added.size() != 4 || !fits(0) || !fits(1) || !fits(3)) {
      Fail("got " + DTypeName(x.dtype()) + ToString(added) + ", but holds " +
           DTypeName(all.dtype()) + ToString(shape) + "; expected only the length to differ");
    }
    return Reshape(Op("TensorScatterUpdate", {Reshape(all, {-1, shape[3]}), rows, x}).Result(),
                   ShapeOf(all));
  }

  static Tensor Padded(const Tensor& mask, const Tensor& keys) {
    if (mask.is_null() || mask.size(-1) == 1) return mask;
    std::vector<std::pair<DynamicInt, DynamicInt>> widths(mask.rank(), {0, 0});
    widths.back().second = SizeOf(keys, 2) - SizeOf(mask, -1);
    return Pad(mask, widths);
  }

  int64_t least_capacity_ = 0;
  std::optional<State> state_;
};

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_KV_CACHE_HPP_
