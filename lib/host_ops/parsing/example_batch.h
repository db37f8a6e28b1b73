// Turns the features of a batch of serialized examples into dense, sparse and ragged tensors.
#ifndef KEEN_LIB_HOST_OPS_PARSING_EXAMPLE_BATCH_H_
#define KEEN_LIB_HOST_OPS_PARSING_EXAMPLE_BATCH_H_

#include <array>
#include <vector>

#include "lib/formats/records/example.h"
#include "lib/host_ops/checked_call.h"

namespace keen::host_ops {

// One key's features in all the examples.
struct Column {
  absl::string_view key;
  DType dtype = DType::kInvalid;

  // One for each example, or for each step of the examples' feature lists.
  std::vector<records::Feature> features;
  // Of feature lists: where each example's steps start, and then their number.
  Dims step_splits;
  std::vector<bool> has_list;
};

// The methods that give tensors only allocate the values, and Finish fills them in. Each column is
// for one such call.
class ExampleBatch {
 public:
  // `serialized` is a vector, or a scalar, whose results lack the batch's axis. `names`, if there
  // are any, are what messages call the examples.
  ExampleBatch(const HostCall& call, HostTensor serialized, std::optional<HostTensor> names);

  // Fills in the columns, which have their keys and dtypes, and must last until the next Finish.
  void Read(records::FeatureMap map, absl::Span<Column> columns) const;

  // Indices, values and the dense shape.
  std::array<HostTensor, 3> Sparse(const Column& column);
  // The values of all features, one after another.
  HostTensor Values(const Column& column);
  // Empty for a plain feature of a single example, which is not ragged.
  HostTensor ValueSplits(const Column& column, DType dtype) const;
  // `fallback` is for examples that lack the feature, unless it is empty.
  HostTensor Dense(const Column& column, DimSpan shape, const HostTensor& fallback);
  // Each example has any number of rows of the shape, and is padded to the most.
  HostTensor Padded(const Column& column, DimSpan row_shape, const HostTensor& padding);
  // The same for feature lists, with a row for each step, and zeros.
  HostTensor DenseSteps(const Column& column, DimSpan row_shape, bool may_be_missing);
  HostTensor StepCounts(const Column& column) const;

  void Finish();

 private:
  struct Copy {
    const records::Feature* feature;
    void* target;
  };

  Dims Batched(Dims first, DimSpan rest = {}) const;
  void Plan(const records::Feature& feature, const HostTensor& tensor, int64_t position);
  template <typename... Parts>
  [[noreturn]] void Reject(const Column& column, int64_t example, const Parts&... parts) const;
  std::string NameOf(int64_t example) const;
  void ReadSteps(Column& column, absl::Span<const absl::string_view> lists) const;
  void CheckDType(const Column& column, int64_t example, const records::Feature& feature) const;

  const HostTensor serialized_;
  const std::optional<HostTensor> names_;
  const int64_t size_;
  int threads_;
  std::vector<Copy> copies_;
};

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_PARSING_EXAMPLE_BATCH_H_
