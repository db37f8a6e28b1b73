#include "lib/host_ops/sequences/ctc_logits.h"

#include <algorithm>

#include "lib/support/thread_pool.h"

namespace keen::host_ops {

CtcLogits::CtcLogits(const HostCall& call, absl::StatusCode misfit)
    : call_(call),
      logits_(Input(call, 0, 3, 3)),
      lengths_(Input(call, static_cast<int>(call.inputs.size()) - 1, 1, 1)) {
  Require(type().element_count() > 0 && classes() <= INT32_MAX, "inputs has shape ", type().shape,
          "; expected at least one step and one sequence, and 1 to ", INT32_MAX, " classes");
  if (lengths_.type.shape[0] != batch())
    ops::Fail(misfit, "sequence_length has shape ", lengths_.type.shape, "; expected [", batch(),
              "]");
  for (int64_t i = 0; i < batch(); ++i) {
    if (length(i) > type().shape[0])
      ops::Fail(misfit, "sequence_length[", i, "] is ", length(i), "; expected at most ",
                type().shape[0]);
  }
}

void CtcLogits::Read(int64_t sequence, int64_t step, absl::Span<double> row) const {
  if (type().dtype == DType::kF32) {
    std::copy_n(logits_.data<float>() + Offset(sequence, step), classes(), row.begin());
  } else {
    std::copy_n(logits_.data<double>() + Offset(sequence, step), classes(), row.begin());
  }
}

double CtcLogits::ReadSoftmax(int64_t sequence, int64_t step, absl::Span<double> row) const {
  Read(sequence, step, row);
  const double peak = std::ranges::max(row);
  const bool is_narrow = type().dtype == DType::kF32;
  double sum = 0;
  for (double& x : row) {
    x = is_narrow ? std::exp(static_cast<float>(x - peak)) : std::exp(x - peak);
    sum += x;
  }
  const double scale = 1 / sum;
  for (double& x : row) x *= scale;
  return peak + std::log(sum);
}

void CtcLogits::ForEachSequence(double cost, absl::FunctionRef<void(int64_t)> visit) const {
  const int threads = ThreadsFor(call_, cost * type().element_count(), batch());
  ParallelFor(batch(), 1, threads, [&](int64_t begin, int64_t end, int /*thread*/) {
    for (int64_t sequence = begin; sequence < end; ++sequence) visit(sequence);
  });
}

}  // namespace keen::host_ops
