#include "lib/host_ops/linalg/fft_axis.h"

#include <array>
#include <bit>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/linalg/fft_plan.h"
#include "lib/ops/builder/complex.h"
#include "lib/support/thread_pool.h"

namespace keen::host_ops {
namespace {

// Neighbouring lines of a tensor, one in each lane of `V`. Past the last line, lanes repeat it.
template <typename T, typename V>
class Lines {
 public:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): `V` may be `T` itself.
  static constexpr int kCount = sizeof(V) / sizeof(T);

  Lines(const HostTensor& tensor, int axis, int64_t first, int64_t total) {
    const int64_t parts = IsComplex(tensor.type.dtype) ? 2 : 1;
    const int64_t inner = ElementCount(DimSpan(tensor.type.shape).subspan(axis + 1));
    stride_ = inner * parts;
    for (int lane = 0; lane < kCount; ++lane) {
      const int64_t line = std::min(first + lane, total - 1);
      starts_[lane] = tensor.data<T>() + line / inner * tensor.type.shape[axis] * stride_ +
                      line % inner * parts;
    }
  }

  V Get(int64_t index, int part = 0) const {
    std::array<T, kCount> values;
    for (int lane = 0; lane < kCount; ++lane) values[lane] = starts_[lane][index * stride_ + part];
    return std::bit_cast<V>(values);
  }
  void Set(int64_t index, V value, int part = 0) const {
    const auto values = std::bit_cast<std::array<T, kCount>>(value);
    for (int lane = 0; lane < kCount; ++lane) starts_[lane][index * stride_ + part] = values[lane];
  }
  Phasor<V> GetComplex(int64_t index) const { return {Get(index), Get(index, 1)}; }
  void SetComplex(int64_t index, Phasor<V> value) const {
    Set(index, value.re);
    Set(index, value.im, 1);
  }

 private:
  std::array<T*, kCount> starts_;
  int64_t stride_;
};

// An inverse transform is the forward one between two conjugations.
template <typename T, typename V>
struct LineTransform {
  void Complex(bool is_inverse) const {
    for (int64_t k = 0; k < size; ++k)
      data[k] = is_inverse ? from.GetComplex(k).Conj() : from.GetComplex(k);
    const Phasor<V>* result = plan.Forward(data, spare);
    const T scale = T{1} / size;
    for (int64_t k = 0; k < size; ++k)
      to.SetComplex(k, is_inverse ? result[k].Conj().Scaled(scale) : result[k]);
  }

  void FromReal() const {
    const int64_t half = size / 2;
    if (size % 2 != 0) {
      for (int64_t k = 0; k < size; ++k) data[k] = {from.Get(k), V{}};
      const Phasor<V>* result = plan.Forward(data, spare);
      to.SetComplex(0, {result[0].re, V{}});
      for (int64_t k = 1; k <= half; ++k) to.SetComplex(k, result[k]);
      return;
    }
    for (int64_t k = 0; k < half; ++k) data[k] = {from.Get(2 * k), from.Get(2 * k + 1)};
    const Phasor<V>* result = plan.Forward(data, spare);
    to.SetComplex(0, {result[0].re + result[0].im, V{}});
    to.SetComplex(half, {result[0].re - result[0].im, V{}});
    for (int64_t k = 1; k < half; ++k)
      to.SetComplex(k, Untangle(result[k], result[half - k], k).Scaled(T{0.5}));
  }

  // Ignores the imaginary parts that the spectrum of a real sequence cannot have.
  void ToReal() const {
    const int64_t half = size / 2;
    const T scale = T{1} / size;
    if (size % 2 != 0) {
      data[0] = {from.Get(0), V{}};
      for (int64_t k = 1; k <= half; ++k) {
        data[size - k] = from.GetComplex(k);
        data[k] = data[size - k].Conj();
      }
      const Phasor<V>* result = plan.Forward(data, spare);
      for (int64_t k = 0; k < size; ++k) to.Set(k, result[k].re * scale);
      return;
    }
    data[0] = {from.Get(0) + from.Get(half), from.Get(half) - from.Get(0)};
    for (int64_t k = 1; k < half; ++k)
      data[k] = Untangle(from.GetComplex(k).Conj(), from.GetComplex(half - k).Conj(), k);
    const Phasor<V>* result = plan.Forward(data, spare);
    for (int64_t k = 0; k < half; ++k) {
      to.Set(2 * k, result[k].re * scale);
      to.Set(2 * k + 1, result[k].im * -scale);
    }
  }

  // Between the spectrum of a real sequence and that of its pairs, in either direction.
  Phasor<V> Untangle(Phasor<V> own, Phasor<V> mirror, int64_t k) const {
    return own + mirror.Conj() + (own - mirror.Conj()).TimesMinusI() * plan.half_roots()[k];
  }

  const FftPlan<T>& plan;
  int64_t size;
  Lines<T, V> from;
  Lines<T, V> to;
  Phasor<V>* data;
  Phasor<V>* spare;
};

template <typename T, typename V>
void TransformLines(const HostCall& call, const HostTensor& from, const HostTensor& to, int axis,
                    bool is_inverse) {
  constexpr int kLanes = Lines<T, V>::kCount;
  const bool is_real = from.type.dtype != to.type.dtype;
  const int64_t size = (is_inverse ? to : from).type.shape[axis];
  const int64_t lines = from.type.element_count() / from.type.shape[axis];
  const bool is_halved = is_real && size % 2 == 0;
  const int64_t plan_size = is_halved ? size / 2 : size;
  const int64_t work_size = FftPlan<T>::WorkSize(plan_size);
  const int64_t tasks = CeilDiv(lines, kLanes);
  const int64_t cost = 4 * work_size * std::bit_width<uint64_t>(work_size);
  const int threads = ThreadsFor(call, 1.0 * cost * tasks, tasks);
  const HostTensor scratch = Allocate(DType::kU8, {threads, 2, work_size, sizeof(Phasor<V>)});
  const auto plan = FftPlan<T>::For(plan_size, is_halved);
  ParallelFor(tasks, GrainFor(cost), threads, [&](int64_t begin, int64_t end, int thread) {
    Phasor<V>* data = scratch.data<Phasor<V>>() + 2 * work_size * thread;
    for (int64_t first = begin * kLanes; first < end * kLanes; first += kLanes) {
      const LineTransform<T, V> transform{
          *plan,           size, {from, axis, first, lines}, {to, axis, first, lines}, data,
          data + work_size};
      if (!is_real) {
        transform.Complex(is_inverse);
      } else if (is_inverse) {
        transform.ToReal();
      } else {
        transform.FromReal();
      }
    }
  });
}

}  // namespace

void TransformAxis(const HostCall& call, const HostTensor& from, const HostTensor& to, int axis,
                   bool is_inverse) {
  const bool is_one_line = from.type.element_count() == from.type.shape[axis];
  const auto transform =
      ops::PartType(from.type.dtype) == DType::kF32
          ? (is_one_line ? TransformLines<float, float> : TransformLines<float, Lanes<float>>)
          : (is_one_line ? TransformLines<double, double> : TransformLines<double, Lanes<double>>);
  transform(call, from, to, axis, is_inverse);
}

}  // namespace keen::host_ops
