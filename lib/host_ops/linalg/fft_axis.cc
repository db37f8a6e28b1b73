#include "lib/host_ops/linalg/fft_axis.h"

#include <bit>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/linalg/fft_plan.h"
#include "lib/ops/builder/complex.h"
#include "lib/support/thread_pool.h"

namespace keen::host_ops {
namespace {

template <typename T>
LineLayout<T> LinesAlong(const HostTensor& tensor, int axis) {
  const int64_t length = tensor.type.shape[axis];
  return {tensor.data<T>(), tensor.type.element_count() / length, length,
          ElementCount(DimSpan(tensor.type.shape).subspan(axis + 1)),
          IsComplex(tensor.type.dtype) ? 2 : 1};
}

// Each function takes its lines in `data`, as Lines loads them, and returns the array that holds
// the result. An inverse transform is the forward one between two conjugations.
template <typename T, typename V>
struct LineTransform {
  Phasor<V>* Complex(bool is_inverse) const {
    if (!is_inverse) return Forward(data, spare);
    ForEach(0, size, [*this](int64_t k) { data[k] = data[k].Conj(); });
    return ConjugateAndScale(Forward(data, spare), size);
  }

  Phasor<V>* FromReal() const {
    if (size % 2 != 0) {
      ForEach(0, size, [*this](int64_t k) {
        spare[k] = {k % 2 == 0 ? data[k / 2].re : data[k / 2].im, V{}};
      });
      Phasor<V>* result = Forward(spare, data);
      result[0].im = V{};
      return result;
    }
    const int64_t half = size / 2;
    const Phasor<V>* pairs = Forward(data, spare);
    Phasor<V>* result = pairs == data ? spare : data;
    result[0] = {pairs[0].re + pairs[0].im, V{}};
    result[half] = {pairs[0].re - pairs[0].im, V{}};
    ForEach(1, half, [=, *this](int64_t k) {
      result[k] = Untangle(pairs[k], pairs[half - k], k).Scaled(T{0.5});
    });
    return result;
  }

  // Ignores the imaginary parts that the spectrum of a real sequence cannot have.
  Phasor<V>* ToReal() const {
    const int64_t half = size / 2;
    if (size % 2 != 0) {
      data[0].im = V{};
      ForEach(1, half + 1, [*this](int64_t k) {
        data[size - k] = data[k];
        data[k] = data[k].Conj();
      });
      Phasor<V>* result = Forward(data, spare);
      result[size] = {};
      ForEach(0, half + 1, [result, scale = T{1} / size](int64_t k) {
        result[k] = Phasor<V>{result[2 * k].re, result[2 * k + 1].re}.Scaled(scale);
      });
      return result;
    }
    spare[0] = {data[0].re + data[half].re, data[half].re - data[0].re};
    ForEach(1, half, [half, *this](int64_t k) {
      spare[k] = Untangle(data[k].Conj(), data[half - k].Conj(), k);
    });
    return ConjugateAndScale(Forward(spare, data), half);
  }

  template <typename Step>
  static void ForEach(int64_t begin, int64_t end, const Step& step) {
    WithWidestVectors([=] {
      for (int64_t k = begin; k < end; ++k) [[clang::always_inline]]
        step(k);
    });
  }

  Phasor<V>* Forward(Phasor<V>* from, Phasor<V>* other) const {
    return plan.Forward(from, other, threads);
  }

  Phasor<V>* ConjugateAndScale(Phasor<V>* result, int64_t count) const {
    ForEach(0, count, [result, scale = T{1} / size](int64_t k) {
      result[k] = result[k].Conj().Scaled(scale);
    });
    return result;
  }

  // Between the spectrum of a real sequence and that of its pairs, in either direction.
  [[gnu::always_inline]] Phasor<V> Untangle(const Phasor<V>& own, const Phasor<V>& mirror,
                                            int64_t k) const {
    return own + mirror.Conj() + (own - mirror.Conj()).TimesMinusI() * plan.half_roots()[k];
  }

  const FftPlan<T>& plan;
  int64_t size;
  int threads;
  // Each has room for one more element than the plan needs.
  Phasor<V>* data;
  Phasor<V>* spare;
};

template <typename T, typename V>
void TransformLines(const HostCall& call, const FftPlan<T>& plan, const LineLayout<T>& from,
                    const LineLayout<T>& to, bool is_inverse) {
  constexpr int kLanes = Lines<T, V>::kCount;
  const int64_t room = plan.work_size() + 1;
  const int64_t tasks = CeilDiv(from.lines, kLanes);
  const int64_t cost = 4 * room * std::bit_width<uint64_t>(room);
  const int threads = ThreadsFor(call, 1.0 * cost * tasks, tasks);
  const int inner_threads =
      threads == 1 ? ThreadsFor(call, 1.0 * cost / Lines<T, Lanes<T>>::kCount) : 1;
  const HostTensor scratch = Allocate(DType::kU8, {threads, 2, room, sizeof(Phasor<V>)});
  ParallelFor(tasks, GrainFor(cost), threads, [&](int64_t begin, int64_t end, int thread) {
    Phasor<V>* data = scratch.data<Phasor<V>>() + 2 * room * thread;
    const LineTransform<T, V> transform{plan, (is_inverse ? to : from).length, inner_threads, data,
                                        data + room};
    for (int64_t first = begin * kLanes; first < end * kLanes; first += kLanes) {
      Lines<T, V>(from, first).Load(data);
      Lines<T, V>(to, first).Store(from.parts == to.parts ? transform.Complex(is_inverse)
                                   : is_inverse           ? transform.ToReal()
                                                          : transform.FromReal());
    }
  });
}

template <typename T>
void Transform(const HostCall& call, const HostTensor& from, const HostTensor& to, int axis,
               bool is_inverse) {
  const int64_t size = (is_inverse ? to : from).type.shape[axis];
  const bool is_halved = from.type.dtype != to.type.dtype && size % 2 == 0;
  const auto plan = FftPlan<T>::For(is_halved ? size / 2 : size, is_halved);
  const LineLayout<T> source = LinesAlong<T>(from, axis);
  const bool goes_singly = source.lines == 1 || (plan->is_long() && source.inner == 1);
  (goes_singly ? TransformLines<T, T> : TransformLines<T, Lanes<T>>)(call, *plan, source,
                                                                     LinesAlong<T>(to, axis),
                                                                     is_inverse);
}

}  // namespace

void TransformAxis(const HostCall& call, const HostTensor& from, const HostTensor& to, int axis,
                   bool is_inverse) {
  const bool is_single = ops::PartType(from.type.dtype) == DType::kF32;
  (is_single ? Transform<float> : Transform<double>)(call, from, to, axis, is_inverse);
}

}  // namespace keen::host_ops
