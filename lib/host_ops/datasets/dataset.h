// The values behind tf.data's variants. A pipeline runs on the thread that asks for an element,
// and only as far as that element needs. Failures are thrown, as by Require.
#ifndef KEEN_LIB_HOST_OPS_DATASETS_DATASET_H_
#define KEEN_LIB_HOST_OPS_DATASETS_DATASET_H_

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lib/host_ops/checked_call.h"
#include "lib/runtime/context/function_library.h"

namespace keen::host_ops::datasets {

// One finished tensor for each component.
using Element = absl::InlinedVector<HostTensor, 2>;
using MaybeElement = std::optional<Element>;

// Gives the next element, or nothing at the end. It may be called again after it has failed.
using Producer = std::function<MaybeElement(const CallSite&)>;

// The cardinalities that are no counts.
inline constexpr int64_t kInfinite = -1;
inline constexpr int64_t kUnknown = -2;

// Never changes once it is shared.
struct Dataset : HostObject {
  Dataset(int64_t cardinality, Producer producer)
      : cardinality(cardinality), producer(std::move(producer)) {}
  Dataset(const Dataset&) = default;
  ~Dataset() override;

  int64_t cardinality;
  Producer producer;  // Never called: each pass over the dataset runs a copy.
  // As the op that made it has declared them.
  std::vector<DType> dtypes;
  std::vector<PartialShape> shapes;
};
using DatasetRef = std::shared_ptr<const Dataset>;

// `name` is what the message calls the tensor if it holds no dataset.
DatasetRef DatasetIn(const HostTensor& tensor, absl::string_view name);
HostTensor AsTensor(const Dataset& dataset);

// `element` gives each from its position.
Dataset Counted(int64_t count, std::function<Element(int64_t)> element);

// One pass over a dataset. It takes no work before its first element.
class Iterator {
 public:
  explicit Iterator(DatasetRef dataset) : unstarted_(std::move(dataset)) {}

  // Once it has given nothing it always does. Fails if the site's call is cancelled.
  MaybeElement Next(const CallSite& site);

 private:
  DatasetRef unstarted_;
  Producer producer_;
};

// A function with the values that it captured. It stays as it was defined when this was made.
class BoundFunction {
 public:
  BoundFunction(const CallSite& site, const NamedAttrs& function, Handles captures);

  Element operator()(const CallSite& site, Element arguments) const;
  // For a function whose one result is a scalar: of that dtype, of bool, or a dataset.
  HostTensor Scalar(const CallSite& site, Element arguments, DType dtype) const;
  bool Holds(const CallSite& site, Element arguments) const;
  DatasetRef MakeDataset(const CallSite& site, Element arguments) const;

 private:
  Ref<const FunctionTable> functions_;
  OpRef op_;
  AttrValues attrs_;
  Handles captures_;
};

// Rejects an element that does not fit the declaration.
void RequireElement(const Element& element, absl::Span<const DType> dtypes,
                    absl::Span<const PartialShape> shapes);

// The size of the first axis, which every component must have and agree on.
int64_t RowCount(const Element& element);
Element RowOf(const Element& element, int64_t row);

using Elements = absl::Span<const Element>;
// Makes one tensor of one component of each of some elements.
using Joiner = std::function<HostTensor(Elements, size_t)>;

Element Joined(Elements elements, const Joiner& join);
// A Joiner that adds a first axis.
HostTensor Stacked(Elements elements, size_t component);

// For counts: unknown if the result overflows.
int64_t AddCardinalities(int64_t a, int64_t b);
int64_t MultiplyCardinality(int64_t cardinality, int64_t factor);

}  // namespace keen::host_ops::datasets

#endif  // KEEN_LIB_HOST_OPS_DATASETS_DATASET_H_
