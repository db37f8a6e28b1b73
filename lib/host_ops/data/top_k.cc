#include "lib/host_ops/data/top_k.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/data/flag_bits.h"
#include "lib/support/thread_pool.h"
#include "lib/support/widest_vectors.h"

namespace keen::host_ops {
namespace {

constexpr int64_t kVectorBytes = 64;
constexpr int64_t kMostToRank = 128;  // above which a radix sort is faster
constexpr int64_t kChunkSize = 512;

template <typename T>
using KeyOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

// Keys are in the order of their values.
template <typename T>
[[gnu::always_inline]] inline KeyOf<T> OrderKey(T stored) {
  using Key = KeyOf<T>;
  constexpr int kSignPlace = 8 * sizeof(Key) - 1;
  constexpr Key kSignBit = Key{1} << kSignPlace;
  if constexpr (std::is_floating_point_v<Arithmetic<T>>) {
    const auto value = static_cast<Arithmetic<T>>(stored) + 0;
    const auto bits = std::bit_cast<std::make_signed_t<Key>>(value);
    return std::isnan(value) ? 0 : bits ^ ((bits >> kSignPlace) | kSignBit);
  } else {
    return ConvertScalar<Key>(stored) ^ (std::is_signed_v<T> ? kSignBit : 0);
  }
}

// Elements of a row that may be among its best.
template <typename Key>
class Candidates {
 public:
  // Both arrays have room for twice `capacity`, which fills whole vectors.
  Candidates(Key* keys, int64_t* indices, int64_t capacity)
      : current_{keys, indices}, spare_{keys + capacity, indices + capacity} {}

  Key* keys() const { return current_.keys; }
  int64_t* indices() const { return current_.indices; }

  // Puts the greatest key first. Equal keys keep their order.
  [[gnu::always_inline]] void Sort(int64_t count) {
    if (count <= kMostToRank) return SortByRank(count);
    SortByDigits(count);
  }

 private:
  struct Arrays {
    Key* keys;
    int64_t* indices;
  };

  // Counts, for a vector of keys at a time, how many come before each. Nothing branches on a key.
  [[gnu::always_inline]] void SortByRank(int64_t count) {
    using Vector [[gnu::vector_size(kVectorBytes)]] = Key;
    constexpr int64_t kLanes = kVectorBytes / sizeof(Key);
    const Arrays from = current_;
    const Arrays to = spare_;
    for (int64_t first = 0; first < count; first += kLanes) {
      Vector own;
      Vector places;
      Vector ranks{};
      std::memcpy(&own, from.keys + first, sizeof own);
      for (int lane = 0; lane < kLanes; ++lane) places[lane] = lane;
      places += static_cast<Key>(first);
      for (Key i = 0; i < count; ++i)
        ranks -= (own < from.keys[i]) | ((own == from.keys[i]) & (places > i));
      std::array<Key, kLanes> stored;
      std::memcpy(stored.data(), &ranks, sizeof ranks);
      for (int64_t i = first; i < std::min(first + kLanes, count); ++i)
        Move(from, i, to, stored[i - first]);
    }
    std::swap(current_, spare_);
  }

  [[gnu::noinline]] void SortByDigits(int64_t count) {
    const auto digit = [](Key key, size_t place) {
      return static_cast<uint8_t>(~key >> 8 * place);
    };
    std::array<std::array<int64_t, 256>, sizeof(Key)> counts{};
    for (const Key key : absl::Span<const Key>(keys(), count)) {
#pragma unroll
      for (size_t place = 0; place < sizeof(Key); ++place) ++counts[place][digit(key, place)];
    }
    for (size_t place = 0; place < sizeof(Key); ++place) {
      const Arrays from = current_;
      const Arrays to = spare_;
      std::array<int64_t, 256>& next = counts[place];
      if (next[digit(from.keys[0], place)] == count) continue;
      std::exclusive_scan(next.begin(), next.end(), next.begin(), int64_t{0});
      for (int64_t i = 0; i < count; ++i) Move(from, i, to, next[digit(from.keys[i], place)]++);
      std::swap(current_, spare_);
    }
  }

  static void Move(Arrays from, int64_t i, Arrays to, int64_t place) {
    to.keys[place] = from.keys[i];
    to.indices[place] = from.indices[i];
  }

  Arrays current_;
  Arrays spare_;
};

// A long row is dealt into groups. At least k elements reach the kth greatest of the groups'
// maxima, and usually few more do, so only those are sorted.
struct RowSearch {
  RowSearch(int64_t size, int64_t k)
      : size(size),
        k(k),
        groups(RoundUp(2 * k, size >= 2 * kChunkSize ? 64 : 16)),
        capacity(RoundUp(std::min(size, 2 * groups + kFlagsPerWord), kVectorBytes)) {}

  // Leaves the best k at the front.
  template <typename T>
  [[gnu::always_inline]] void Run(const T* row, Candidates<KeyOf<T>>& best) const {
    int64_t count = size;
    if (size > 2 * groups + kFlagsPerWord / 2) {
      count = Collect(row, Threshold(row, best), best);
    } else {
      for (int64_t i = 0; i < count; ++i) best.keys()[i] = OrderKey(row[i]);
      std::iota(best.indices(), best.indices() + count, int64_t{0});
    }
    best.Sort(count);
  }

  template <typename T, typename Key>
  [[gnu::always_inline]] Key Threshold(const T* row, Candidates<Key>& best) const {
    Key* __restrict maxima = best.keys();
    std::fill_n(maxima, groups, 0);
    for (int64_t first = 0; first < size; first += groups) {
      for (int64_t i = 0, count = std::min(groups, size - first); i < count; ++i)
        maxima[i] = std::max(maxima[i], OrderKey(row[first + i]));
    }
    best.Sort(groups);
    return best.keys()[k - 1];
  }

  // Whenever the candidates are too many, it keeps the best k, and asks later ones to beat those.
  template <typename T, typename Key>
  [[gnu::always_inline]] int64_t Collect(const T* row, Key threshold, Candidates<Key>& best) const {
    int64_t count = 0;
    const auto add = [&](int64_t index) {
      best.keys()[count] = OrderKey(row[index]);
      best.indices()[count++] = index;
    };
    std::array<uint8_t, kChunkSize> flags;
    for (int64_t first = 0; first < size; first += kChunkSize) {
      const int64_t length = std::min(kChunkSize, size - first);
      for (int64_t i = 0; i < length; ++i) flags[i] = OrderKey(row[first + i]) >= threshold;
      for (int64_t i = 0; i < length; i += kFlagsPerWord) {
        uint64_t bits = FlagBits(&flags[i], length - i);
        if (bits == 0) continue;
        if (count + std::popcount(bits) > capacity) {
          best.Sort(std::exchange(count, k));
          threshold = best.keys()[k - 1] + 1;
          if (threshold == 0) return count;
        }
        for (; bits != 0; bits &= bits - 1) add(first + i + std::countr_zero(bits));
      }
    }
    // A client may be writing to the row, so a second pass need not find as many.
    while (count < k) add(count);
    return count;
  }

  int64_t size;
  int64_t k;
  int64_t groups;
  int64_t capacity;
};

template <typename T>
void FindInRows(const HostCall& call, const HostTensor& input, const HostTensor& values,
                const HostTensor& indices) {
  using Key = KeyOf<T>;
  const RowSearch search(input.type.shape.back(), values.type.shape.back());
  const int64_t rows = input.type.element_count() / search.size;
  const double cost = search.size + 16.0 * search.capacity;
  const int threads = ThreadsFor(call, cost * rows, rows);
  const HostTensor keys = Allocate(DType::kU8, {threads, 2, search.capacity, sizeof(Key)});
  const HostTensor places = Allocate(DType::kI64, {threads, 2, search.capacity});
  ParallelFor(rows, GrainFor(cost), threads, [&](int64_t begin, int64_t end, int thread) {
    WithWidestVectors([&, search] {
      const int64_t own = 2 * search.capacity * thread;
      Candidates<Key> best(keys.data<Key>() + own, places.data<int64_t>() + own, search.capacity);
      for (int64_t row = begin; row < end; ++row) {
        const T* elements = input.data<T>() + row * search.size;
        search.Run(elements, best);
        for (int64_t i = 0; i < search.k; ++i) {
          values.data<T>()[row * search.k + i] = elements[best.indices()[i]];
          SetIndex(indices, row * search.k + i, best.indices()[i]);
        }
      }
    });
  });
}

}  // namespace

void FindTopK(const HostCall& call, const HostTensor& input, const HostTensor& values,
              const HostTensor& indices) {
  VisitMachineType(input.type.dtype, [&]<typename T>(T) {
    if constexpr (!std::is_same_v<T, Bool>) FindInRows<T>(call, input, values, indices);
  });
}

}  // namespace keen::host_ops
