// Stockham's algorithm, which needs no reordering pass. A size with a large prime factor becomes a
// convolution of a size with none, by Bluestein's algorithm. A long sequence is transformed as the
// columns and then the rows of a matrix.
#include "lib/host_ops/linalg/fft_plan.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "lib/support/lru_cache.h"
#include "lib/support/tensor_type.h"
#include "lib/support/thread_pool.h"

namespace keen::host_ops {
namespace {

constexpr int kMaxRadix = 61;
constexpr int64_t kLeastLongSize = 4096;
constexpr size_t kCacheBytes = size_t{32} << 20;

// Their product is `size`, unless that has a prime factor above kMaxRadix.
std::vector<int> TakeRadices(int64_t& size) {
  std::vector<int> radices;
  for (; size % 4 == 0; size /= 4) radices.push_back(4);
  for (int radix = 2; radix <= kMaxRadix && size > 1; ++radix) {
    for (; size % radix == 0; size /= radix) radices.push_back(radix);
  }
  return radices;
}

// The least product of twos, threes and fives that is at least `size`.
int64_t NextSmoothSize(int64_t size) {
  auto best = static_cast<int64_t>(std::bit_ceil<uint64_t>(size));
  for (int64_t fives = 1; fives < best; fives *= 5) {
    for (int64_t odd = fives; odd < best; odd *= 3) {
      int64_t candidate = odd;
      while (candidate < size) candidate *= 2;
      best = std::min(best, candidate);
    }
  }
  return best;
}

int64_t WorkSize(int64_t size) {
  int64_t rest = size;
  TakeRadices(rest);
  return rest == 1 ? size : NextSmoothSize(2 * size - 1);
}

template <typename T>
Phasor<T> Root(int64_t k, int64_t n) {
  const Phasor<double> root = RootOfUnity(k, n);
  return {static_cast<T>(root.re), static_cast<T>(root.im)};
}

// Transforms `a` in place. `turns` holds the roots of the radix, which is 2, 4 or odd.
template <int kCapacity, typename V, typename T>
[[gnu::always_inline]] inline void Butterfly(std::array<Phasor<V>, kCapacity>& a, int radix,
                                             const std::array<Phasor<T>, kCapacity>& turns) {
  if constexpr (kCapacity == 2) {
    a = {a[0] + a[1], a[0] - a[1]};
  } else if constexpr (kCapacity == 4) {
    const Phasor<V> even = a[0] + a[2];
    const Phasor<V> odd = a[1] + a[3];
    const Phasor<V> across = a[0] - a[2];
    const Phasor<V> turned = (a[1] - a[3]).TimesMinusI();
    a = {even + odd, across + turned, even - odd, across - turned};
  } else {
    // Opposite elements share a cosine, and a sine but for its sign.
    std::array<Phasor<V>, kCapacity / 2 + 1> sums;
    std::array<Phasor<V>, kCapacity / 2 + 1> differences;
    const Phasor<V> first = a[0];
    for (int j = 1; j <= radix / 2; ++j) {
      sums[j] = a[j] + a[radix - j];
      differences[j] = (a[radix - j] - a[j]).TimesMinusI();
      a[0] = a[0] + sums[j];
    }
    for (int k = 1; k <= radix / 2; ++k) {
      Phasor<V> cosines = first + sums[1].Scaled(turns[k].re);
      Phasor<V> sines = differences[1].Scaled(turns[k].im);
      for (int j = 2, turn = k; j <= radix / 2; ++j) {
        turn += turn + k < radix ? k : k - radix;
        cosines = cosines + sums[j].Scaled(turns[turn].re);
        sines = sines + differences[j].Scaled(turns[turn].im);
      }
      a[k] = cosines + sines;
      a[radix - k] = cosines - sines;
    }
  }
}

// Splits each of `count` interleaved transforms into `radix` shorter ones. The radix is
// `kCapacity`, unless that is kMaxRadix.
template <int kCapacity, typename V, typename T>
[[gnu::always_inline]] inline void PassLoops(int any_radix, int64_t count,
                                             const std::vector<Phasor<T>>& roots,
                                             const Phasor<V>* from, Phasor<V>* to) {
  const int radix = kCapacity == kMaxRadix ? any_radix : kCapacity;
  const int64_t span = std::ssize(roots) / radix;
  std::array<Phasor<T>, kCapacity> turns;
  for (int k = 0; k < radix; ++k) turns[k] = roots[k * span];
  for (int64_t start = 0; start < span; start += count) {
    std::array<Phasor<T>, kCapacity> twiddles;
    for (int k = 0; k < radix; ++k) twiddles[k] = roots[k * start];
    for (int64_t i = 0; i < count; ++i) {
      std::array<Phasor<V>, kCapacity> a;
      for (int k = 0; k < radix; ++k) a[k] = from[start + i + k * span];
      Butterfly<kCapacity>(a, radix, turns);
      // Multiplying by one would turn an infinity into NaN.
      for (int k = 0; k < radix; ++k)
        to[start * radix + i + k * count] = k == 0 || start == 0 ? a[k] : a[k] * twiddles[k];
    }
  }
}

template <int kCapacity, typename V, typename T>
void Pass(int radix, int64_t count, const std::vector<Phasor<T>>& roots, const Phasor<V>* from,
          Phasor<V>* to) {
  const auto loops = [=, &roots] { PassLoops<kCapacity>(radix, count, roots, from, to); };
  if constexpr (std::is_same_v<V, T>) {
    loops();
  } else {
    WithWidestVectors(loops);
  }
}

template <typename V, typename T>
void RunPasses(const std::vector<int>& radices, const std::vector<Phasor<T>>& roots,
               Phasor<V>*& data, Phasor<V>*& spare) {
  int64_t count = 1;
  for (int radix : radices) {
    const auto pass = radix == 4   ? Pass<4, V, T>
                      : radix == 2 ? Pass<2, V, T>
                      : radix == 3 ? Pass<3, V, T>
                      : radix == 5 ? Pass<5, V, T>
                                   : Pass<kMaxRadix, V, T>;
    pass(radix, count, roots, data, spare);
    std::swap(data, spare);
    count *= radix;
  }
}

}  // namespace

Phasor<double> RootOfUnity(int64_t k, int64_t n) {
  // Whole quarter turns are taken out in integers, which leaves a small and accurate angle.
  const int64_t quarters = (4 * k + n / 2) / n;
  const double angle = std::numbers::pi / 2 * (static_cast<double>(4 * k - quarters * n) / n);
  Phasor<double> root{std::cos(angle), -std::sin(angle)};
  for (int64_t i = 0; i < quarters; ++i) root = root.TimesMinusI();
  return root;
}

template <typename T>
std::shared_ptr<const FftPlan<T>> FftPlan<T>::For(int64_t size, bool is_half_of_real) {
  static auto& cache = *new LruCache<std::pair<int64_t, bool>, const FftPlan>(kCacheBytes);
  if (auto plan = cache.Find({size, is_half_of_real})) return plan;
  auto plan = std::make_shared<const FftPlan>(size, is_half_of_real);
  const size_t bytes = plan->byte_size();
  return bytes > kCacheBytes ? plan : cache.Insert({size, is_half_of_real}, plan, bytes);
}

template <typename T>
FftPlan<T>::FftPlan(int64_t size, bool is_half_of_real)
    : size_(size), roots_(WorkSize(size)), half_roots_(is_half_of_real ? size + 1 : 0) {
  const int64_t work_size = std::ssize(roots_);
  int64_t rest = work_size;
  radices_ = TakeRadices(rest);
  for (int64_t k = 0; k < work_size; ++k)
    roots_[k] = 2 * k <= work_size ? Root<T>(k, work_size) : roots_[work_size - k].Conj();
  for (int64_t k = 0; k < std::ssize(half_roots_); ++k) half_roots_[k] = Root<T>(k, 2 * size);
  if (work_size >= kLeastLongSize) PlanTwoSteps();
  if (work_size == size) return;

  chirp_.resize(size);
  std::vector<Phasor<T>> filter(2 * work_size);
  for (int64_t k = 0, square = 0; k < size; square = (square + 2 * k + 1) % (2 * size), ++k) {
    chirp_[k] = Root<T>(square, 2 * size);
    filter[k] = filter[(work_size - k) % work_size] = chirp_[k].Conj().Scaled(T{1} / work_size);
  }
  Phasor<T>* data = filter.data();
  Phasor<T>* spare = data + work_size;
  Run(data, spare, 1);
  filter_spectrum_.assign(data, data + work_size);
}

template <typename T>
void FftPlan<T>::PlanTwoSteps() {
  const int64_t size = std::ssize(roots_);
  int64_t rows = 1;
  for (const int radix : radices_) {
    if (rows * radix <= size / rows) rows *= radix;
  }
  first_step_ = For(rows, false);
  second_step_ = For(size / rows, false);
  lane_roots_.resize(rows);
  for (int64_t row = 0; row < rows; ++row) {
    for (int lane = 0; lane < Lines<T, Lanes<T>>::kCount; ++lane) {
      lane_roots_[row].re[lane] = roots_[row * lane % size].re;
      lane_roots_[row].im[lane] = roots_[row * lane % size].im;
    }
  }
}

// The first step writes its columns as rows, so that the second one reads and writes columns too.
template <typename T>
void FftPlan<T>::RunInTwoSteps(Phasor<T>* data, Phasor<T>* spare, int threads) const {
  using V = Lanes<T>;
  constexpr int kLanes = Lines<T, V>::kCount;
  const auto step = [&](const FftPlan& plan, const LineLayout<T>& from, const LineLayout<T>& to,
                        bool turns) {
    const int64_t length = from.length;
    const auto scratch = std::make_unique_for_overwrite<Phasor<V>[]>(2 * length * threads);
    ParallelFor(
        CeilDiv(from.lines, kLanes), 2, threads, [&](int64_t begin, int64_t end, int thread) {
          Phasor<V>* own = scratch.get() + 2 * length * thread;
          for (int64_t first = begin * kLanes; first < end * kLanes; first += kLanes) {
            Lines<T, V>(from, first).Load(own);
            Phasor<V>* result = plan.Forward(own, own + length);
            if (turns) {
              WithWidestVectors([=, lane_roots = lane_roots_.data(), roots = roots_.data()] {
                for (int64_t k = 1; k < length; ++k)
                  result[k] = result[k] * (lane_roots[k] * roots[k * first]);
              });
            }
            Lines<T, V>(to, first).Store(result);
          }
        });
  };
  const int64_t rows = first_step_->size_;
  const int64_t columns = second_step_->size_;
  T* const outer = reinterpret_cast<T*>(data);
  T* const middle = reinterpret_cast<T*>(spare);
  step(*first_step_, {outer, columns, rows, columns, 2}, {middle, columns, rows, 1, 2},
       /*turns=*/true);
  step(*second_step_, {middle, rows, columns, rows, 2}, {outer, rows, columns, rows, 2},
       /*turns=*/false);
}

template <typename T>
template <typename V>
void FftPlan<T>::Run(Phasor<V>*& data, Phasor<V>*& spare, int threads) const {
  if constexpr (std::is_same_v<V, T>) {
    if (is_long()) return RunInTwoSteps(data, spare, threads);
  }
  RunPasses(radices_, roots_, data, spare);
}

template <typename T>
size_t FftPlan<T>::byte_size() const {
  return sizeof(*this) + sizeof(Phasor<Lanes<T>>) * lane_roots_.size() +
         sizeof(Phasor<T>) *
             (roots_.size() + chirp_.size() + filter_spectrum_.size() + half_roots_.size());
}

template <typename T>
template <typename V>
Phasor<V>* FftPlan<T>::Forward(Phasor<V>* data, Phasor<V>* spare, int threads) const {
  if (chirp_.empty()) {
    Run(data, spare, threads);
    return data;
  }
  for (int64_t k = 0; k < size_; ++k) data[k] = data[k] * chirp_[k];
  std::fill(data + size_, data + roots_.size(), Phasor<V>{});
  Run(data, spare, threads);
  // The way back is the same transform between two conjugations.
  for (size_t k = 0; k < roots_.size(); ++k) data[k] = (data[k] * filter_spectrum_[k]).Conj();
  Run(data, spare, threads);
  for (int64_t k = 0; k < size_; ++k) data[k] = data[k].Conj() * chirp_[k];
  return data;
}

template class FftPlan<float>;
template class FftPlan<double>;
template Phasor<float>* FftPlan<float>::Forward(Phasor<float>*, Phasor<float>*, int) const;
template Phasor<double>* FftPlan<double>::Forward(Phasor<double>*, Phasor<double>*, int) const;
template Phasor<Lanes<float>>* FftPlan<float>::Forward(Phasor<Lanes<float>>*, Phasor<Lanes<float>>*,
                                                       int) const;
template Phasor<Lanes<double>>* FftPlan<double>::Forward(Phasor<Lanes<double>>*,
                                                         Phasor<Lanes<double>>*, int) const;

}  // namespace keen::host_ops
