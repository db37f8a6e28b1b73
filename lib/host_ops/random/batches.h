// Samples of many distributions of one family, whose parameters are an op's last inputs.
#ifndef KEEN_LIB_HOST_OPS_RANDOM_BATCHES_H_
#define KEEN_LIB_HOST_OPS_RANDOM_BATCHES_H_

#include <vector>

#include "lib/runtime/eager/dispatch.h"

namespace keen::random {

// The value of the input `shape`.
absl::StatusOr<Dims> ReadShape(const HostCall& call);

// Each distribution is a batch. Samples are numbered batch after batch.
struct Batches {
  // The parameters broadcast to the last axes of the result. A stateful op that takes no variable
  // appends those axes to its input `shape`, and for the others `shape` must end with them.
  static absl::StatusOr<Batches> Read(const HostCall& call, int parameter_count);

  // A parameter of one element holds for every batch.
  double Parameter(int index, int64_t batch) const {
    return parameters[index].At<double>(parameters[index].type.element_count() == 1 ? 0 : batch);
  }
  void Set(int64_t batch, int64_t sample, double value) const {
    VisitMachineType(result.type.dtype, [&]<typename T>(T) {
      result.data<T>()[batch * batch_stride + sample * sample_stride] = ConvertScalar<T>(value);
    });
  }

  // Calls `run(batch, first, end)` for the parts of batches that make up samples [begin, end).
  // `first` and `end` count within the batch.
  template <typename Run>
  void ForEachRun(int64_t begin, int64_t end, Run run) const {
    for (int64_t batch = begin / samples; batch * samples < end; ++batch) {
      const int64_t start = batch * samples;
      run(batch, std::max<int64_t>(begin - start, 0), std::min(end - start, samples));
    }
  }

  HostTensor result;
  std::vector<HostTensor> parameters;
  int64_t count = 0;    // 0 if the result is empty
  int64_t samples = 1;  // in each batch, or fewer in the last
  int64_t batch_stride = 1;
  int64_t sample_stride = 1;
};

}  // namespace keen::random

#endif  // KEEN_LIB_HOST_OPS_RANDOM_BATCHES_H_
