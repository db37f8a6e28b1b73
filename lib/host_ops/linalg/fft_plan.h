// Discrete Fourier transforms of one length, in O(n log n) whatever its factors are.
#ifndef KEEN_LIB_HOST_OPS_LINALG_FFT_PLAN_H_
#define KEEN_LIB_HOST_OPS_LINALG_FFT_PLAN_H_

#include <cstdint>
#include <memory>
#include <vector>

namespace keen::host_ops {

// Sixteen bytes of `T`. Each lane belongs to another sequence, so no transform needs a shuffle.
template <typename T>
using Lanes [[gnu::vector_size(16)]] = T;

// `V` is a float type, or Lanes of one.
template <typename V>
struct Phasor {
  Phasor operator+(const Phasor& other) const { return {re + other.re, im + other.im}; }
  Phasor operator-(const Phasor& other) const { return {re - other.re, im - other.im}; }
  template <typename T>
  Phasor operator*(const Phasor<T>& other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
  template <typename T>
  Phasor Scaled(T factor) const {
    return {re * factor, im * factor};
  }
  Phasor Conj() const { return {re, -im}; }
  Phasor TimesMinusI() const { return {im, -re}; }

  V re;
  V im;
};

// exp(-2 pi i k / n), for k in [0, n). Exact on the axes.
Phasor<double> RootOfUnity(int64_t k, int64_t n);

// For float and double.
template <typename T>
class FftPlan {
 public:
  // From a bounded cache. `size` is positive.
  static std::shared_ptr<const FftPlan> For(int64_t size, bool is_half_of_real);
  // How many elements each of the two arrays of a transform needs.
  static int64_t WorkSize(int64_t size);

  FftPlan(int64_t size, bool is_half_of_real);

  // Both arrays are overwritten. Returns the one that holds the result.
  template <typename V>
  Phasor<V>* Forward(Phasor<V>* data, Phasor<V>* spare) const;

  // The first half of the roots of twice the size, if `is_half_of_real`. A real sequence of that
  // size is transformed as complex pairs, and these untangle the result.
  const std::vector<Phasor<T>>& half_roots() const { return half_roots_; }

 private:
  size_t byte_size() const;

  int64_t size_;
  // Of the size, or for Bluestein's algorithm, of the size of its convolution.
  std::vector<int> radices_;
  std::vector<Phasor<T>> roots_;
  // Empty unless the size has a large prime factor.
  std::vector<Phasor<T>> chirp_;
  std::vector<Phasor<T>> filter_spectrum_;
  std::vector<Phasor<T>> half_roots_;
};

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_FFT_PLAN_H_
