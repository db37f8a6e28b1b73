#include "lib/distributed/collectives/shared_work.h"

#include <algorithm>

#include "lib/ir/interpreter/arithmetic.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

// Stays in the L2 cache while value after value is merged into it, and takes about as long as
// waking a thread.
constexpr size_t kTaskBytes = size_t{128} << 10;

// `target` may be `a`.
template <typename T, typename Function>
void Combine(const T* a, const T* b, size_t count, T* target, Function function) {
  const auto combine = [&](T x, T y) {
    return static_cast<T>(function(static_cast<Arithmetic<T>>(x), static_cast<Arithmetic<T>>(y)));
  };
  // Apart, because the vectorised loop is only taken if the arrays cannot overlap.
  if (a == target) {
    for (size_t i = 0; i < count; ++i) target[i] = combine(target[i], b[i]);
  } else {
    for (size_t i = 0; i < count; ++i) target[i] = combine(a[i], b[i]);
  }
}

template <typename T>
void Merge(Reduction::Merge merge, const T* a, const T* b, size_t count, T* target) {
  using Number = Arithmetic<T>;
  using Wrapping = interpreter::Wrapping<Number>;
  switch (merge) {
    case Reduction::Merge::kAdd:
      return Combine(a, b, count, target, std::plus<Wrapping>());
    case Reduction::Merge::kMul:
      return Combine(a, b, count, target, std::multiplies<Wrapping>());
    case Reduction::Merge::kMax:
      return Combine(a, b, count, target,
                     [](Number x, Number y) { return interpreter::Maximum(x, y); });
    case Reduction::Merge::kMin:
      return Combine(a, b, count, target,
                     [](Number x, Number y) { return interpreter::Minimum(x, y); });
  }
}

template <typename T>
void ReduceAs(Reduction reduction, absl::Span<const char* const> values, size_t offset, size_t size,
              char* bytes) {
  const auto part_of = [&](size_t i) { return reinterpret_cast<const T*>(values[i] + offset); };
  T* target = reinterpret_cast<T*>(bytes);
  const size_t count = size / sizeof(T);
  if (values.size() == 1) std::copy_n(part_of(0), count, target);
  for (size_t i = 1; i < values.size(); ++i)
    Merge(reduction.merge, i == 1 ? part_of(0) : target, part_of(i), count, target);
}

// Calls `visit` with a value of the dtype, which is a float or index type.
template <typename Visitor>
void VisitReducedType(DType dtype, Visitor visit) {
  if (dtype == DType::kF32) return visit(float{});
  if (dtype == DType::kF64) return visit(double{});
  if (dtype == DType::kI32) return visit(int32_t{});
  if (dtype == DType::kI64) return visit(int64_t{});
  if (dtype == DType::kF16) return visit(Float16{});
  visit(BFloat16{});
}

}  // namespace

absl::Status SharedWork::Allocate(const TensorType& type, size_t count) {
  while (results.size() < count) {
    KEEN_ASSIGN_OR_RETURN(results.emplace_back(), HostTensor::Allocate(type));
  }
  return absl::OkStatus();
}

size_t SharedWork::task_count() const {
  if (!fill) return 0;
  return (results.size() * results[0].type.byte_size() + kTaskBytes - 1) / kTaskBytes;
}

void SharedWork::Help(int max_threads) {
  const size_t result_bytes = results[0].type.byte_size();
  const size_t piece_bytes = result_bytes / pieces;
  const size_t tasks = task_count();
  const auto work = [&](int64_t /*begin*/, int64_t /*end*/, int /*thread*/) {
    for (size_t task = next_task++; task < tasks; task = next_task++) {
      const size_t end = std::min((task + 1) * kTaskBytes, results.size() * result_bytes);
      for (size_t at = task * kTaskBytes; at < end;) {
        const size_t result = at / result_bytes;
        const size_t offset = at % piece_bytes;
        const size_t size = std::min(piece_bytes - offset, end - at);
        fill(result, at / piece_bytes % pieces, offset, size,
             results[result].data() + at % result_bytes);
        at += size;
      }
    }
  };
  const auto threads = static_cast<int>(std::min<size_t>(max_threads, tasks));
  ParallelFor(threads, 1, threads, work);
}

void Reduce(DType dtype, Reduction reduction, absl::Span<const char* const> values, size_t offset,
            size_t size, char* target) {
  VisitReducedType(dtype,
                   [&]<typename T>(T) { ReduceAs<T>(reduction, values, offset, size, target); });
  if (reduction.divides) Divide(dtype, std::ssize(values), size, target);
}

void Divide(DType dtype, int64_t divisor, size_t size, char* elements) {
  VisitReducedType(dtype, [&]<typename T>(T) {
    for (T& element : absl::Span<T>(reinterpret_cast<T*>(elements), size / sizeof(T)))
      element =
          static_cast<T>(static_cast<Arithmetic<T>>(element) / static_cast<Arithmetic<T>>(divisor));
  });
}

}  // namespace keen
