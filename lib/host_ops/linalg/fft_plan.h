// Discrete Fourier transforms of one length, in O(n log n) whatever its factors are.
#ifndef KEEN_LIB_HOST_OPS_LINALG_FFT_PLAN_H_
#define KEEN_LIB_HOST_OPS_LINALG_FFT_PLAN_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "lib/host_ops/linalg/fft_lines.h"

namespace keen::host_ops {

// exp(-2 pi i k / n), for k in [0, n). Exact on the axes.
Phasor<double> RootOfUnity(int64_t k, int64_t n);

// For float and double.
template <typename T>
class FftPlan {
 public:
  // From a bounded cache. `size` is positive.
  static std::shared_ptr<const FftPlan> For(int64_t size, bool is_half_of_real);

  FftPlan(int64_t size, bool is_half_of_real);

  // How many elements each of the two arrays of a transform needs.
  int64_t work_size() const { return std::ssize(roots_); }
  // Both arrays are overwritten. Returns the one that holds the result, which does not depend on
  // `threads`.
  template <typename V>
  Phasor<V>* Forward(Phasor<V>* data, Phasor<V>* spare, int threads = 1) const;
  // Whether one sequence alone fills vectors, and can use threads.
  bool is_long() const { return first_step_ != nullptr; }

  // The first half of the roots of twice the size, if `is_half_of_real`. A real sequence of that
  // size is transformed as complex pairs, and these untangle the result.
  const std::vector<Phasor<T>>& half_roots() const { return half_roots_; }

 private:
  size_t byte_size() const;
  void PlanTwoSteps();
  // These transform as many elements as there are roots. The first leaves the result in `data`,
  // which may have changed places with `spare`.
  template <typename V>
  void Run(Phasor<V>*& data, Phasor<V>*& spare, int threads) const;
  void RunInTwoSteps(Phasor<T>* data, Phasor<T>* spare, int threads) const;

  int64_t size_;
  // Of the size, or for Bluestein's algorithm, of the size of its convolution.
  std::vector<int> radices_;
  std::vector<Phasor<T>> roots_;
  // Of a long sequence, which is folded into a matrix: the plans of its columns and of its rows,
  // and for each row the roots of its first columns.
  std::shared_ptr<const FftPlan> first_step_;
  std::shared_ptr<const FftPlan> second_step_;
  std::vector<Phasor<Lanes<T>>> lane_roots_;
  // Empty unless the size has a large prime factor.
  std::vector<Phasor<T>> chirp_;
  std::vector<Phasor<T>> filter_spectrum_;
  std::vector<Phasor<T>> half_roots_;
};

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_FFT_PLAN_H_
