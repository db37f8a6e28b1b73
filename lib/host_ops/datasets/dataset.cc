#include "lib/host_ops/datasets/dataset.h"

#include "lib/host_ops/lists/variant_array.h"
#include "lib/ops/named_attrs.h"
#include "lib/ops/shapes/partial_shape.h"
#include "lib/runtime/eager/call_depth.h"
#include "lib/runtime/trace/trace.h"
#include "lib/support/elements.h"

namespace keen::host_ops::datasets {
namespace {

HostTensor AllocateValues(DType dtype, DimSpan shape) {
  if (dtype == DType::kResource)
    ops::Fail(absl::StatusCode::kUnimplemented, "cannot slice or batch resources");
  return Allocate(dtype, shape);
}

}  // namespace

// A chain of datasets may be of any length, so the outermost destructor frees them one by one.
Dataset::~Dataset() {
  thread_local std::vector<Producer>* unfreed = nullptr;
  if (unfreed != nullptr) {
    unfreed->push_back(std::move(producer));
    return;
  }
  std::vector<Producer> producers;
  unfreed = &producers;
  producer = nullptr;
  while (!producers.empty()) {
    const Producer last = std::move(producers.back());
    producers.pop_back();
  }
  unfreed = nullptr;
}

DatasetRef DatasetIn(const HostTensor& tensor, absl::string_view name) {
  DatasetRef dataset = std::dynamic_pointer_cast<const Dataset>(tensor.buffer->object());
  Require(dataset != nullptr, name, " is not a dataset");
  return dataset;
}

HostTensor AsTensor(const Dataset& dataset) {
  return {{DType::kVariant, {}}, Buffer::Hold(std::make_shared<Dataset>(dataset))};
}

Dataset Counted(int64_t count, std::function<Element(int64_t)> element) {
  return {count,
          [count, element = std::move(element),
           position = int64_t{0}](const CallSite&) mutable -> MaybeElement {
            if (position == count) return std::nullopt;
            return element(position++);
          }};
}

MaybeElement Iterator::Next(const CallSite& site) {
  if (unstarted_) producer_ = std::exchange(unstarted_, nullptr)->producer;
  if (!producer_) return std::nullopt;
  if (site.cancellation != nullptr) RequireOk(site.cancellation->Check());
  RequireOk(CheckCallDepth(site.depth));
  CallSite inner = site;
  ++inner.depth;
  MaybeElement element = producer_(inner);
  if (!element) producer_ = nullptr;
  return element;
}

BoundFunction::BoundFunction(const CallSite& site, const NamedAttrs& function, Handles captures)
    : functions_(Ref<const FunctionTable>::Share(site.functions)),
      op_(Unwrap(FindOp(site, function.name))),
      attrs_(PositionAttrs(*op_, function)),
      captures_(std::move(captures)) {}

Element BoundFunction::operator()(const CallSite& site, Element arguments) const {
  CallSite inner = site;
  inner.functions = functions_.get();
  Handles inputs;
  for (HostTensor& argument : arguments) inputs.push_back(HandleFromHost(std::move(argument)));
  inputs.insert(inputs.end(), captures_.begin(), captures_.end());
  Handles outputs;
  RequireOk(Call(inner, {op_, attrs_, inputs}, outputs));
  inputs.clear();
  // Together, so that the results share their work. What cannot run fails whoever needs it.
  TraceOf(site).Flush().IgnoreError();
  Element results;
  for (const Ref<Handle>& output : outputs) results.push_back(Unwrap(output->Evaluate()));
  return results;
}

HostTensor BoundFunction::Scalar(const CallSite& site, Element arguments, DType dtype) const {
  const Element results = (*this)(site, std::move(arguments));
  Require(results.size() == 1, op_->name, " has ", results.size(), " results; expected 1");
  Require(results[0].type == TensorType{dtype, {}}, op_->name, " gives ", results[0].type,
          "; expected a scalar of ", dtype);
  return results[0];
}

bool BoundFunction::Holds(const CallSite& site, Element arguments) const {
  return Scalar(site, std::move(arguments), DType::kBool).At<bool>(0);
}

DatasetRef BoundFunction::MakeDataset(const CallSite& site, Element arguments) const {
  return DatasetIn(Scalar(site, std::move(arguments), DType::kVariant), "the function's result");
}

void RequireElement(const Element& element, absl::Span<const DType> dtypes,
                    absl::Span<const PartialShape> shapes) {
  Require(element.size() == dtypes.size(), "the element has ", element.size(),
          " components; expected ", dtypes.size());
  Require(shapes.size() == dtypes.size(), "output_shapes has ", shapes.size(), " shapes; expected ",
          dtypes.size());
  for (size_t i = 0; i < element.size(); ++i) {
    const TensorType& type = element[i].type;
    Require(type.dtype == dtypes[i], "component ", i, " is ", type, "; expected ", dtypes[i]);
    if (Merge(shapes[i], {true, type.shape}).ok()) continue;
    ops::Fail(absl::StatusCode::kInvalidArgument, "component ", i, " is ", type,
              "; expected the shape ", ToString(shapes[i]));
  }
}

int64_t RowCount(const Element& element) {
  Require(!element.empty(), "the element has no components");
  for (size_t i = 0; i < element.size(); ++i) {
    const TensorType& type = element[i].type;
    Require(type.rank() > 0, "component ", i, " is ", type, "; expected at least one axis");
    Require(type.shape[0] == element[0].type.shape[0], "component ", i, " is ", type,
            ", but component 0 is ", element[0].type, "; expected the same first size");
  }
  return element[0].type.shape[0];
}

Element RowOf(const Element& element, int64_t row) {
  Element result;
  for (const HostTensor& whole : element) {
    const Dims shape(whole.type.shape.begin() + 1, whole.type.shape.end());
    const int64_t count = ElementCount(shape);
    if (whole.type.dtype == DType::kVariant) {
      result.push_back(
          ObjectArray(shape, Unwrap(ObjectsIn(whole, row * count, (row + 1) * count))));
    } else {
      result.push_back(AllocateValues(whole.type.dtype, shape));
      CopyElements(whole, row * count, count, result.back(), 0);
    }
  }
  return result;
}

Element Joined(Elements elements, const Joiner& join) {
  const size_t count = elements[0].size();
  for (const Element& element : elements) {
    Require(element.size() == count, "cannot join elements of ", count, " and ", element.size(),
            " components");
  }
  Element joined;
  for (size_t component = 0; component < count; ++component)
    joined.push_back(join(elements, component));
  return joined;
}

HostTensor Stacked(Elements elements, size_t component) {
  const TensorType& type = elements[0][component].type;
  for (size_t i = 0; i < elements.size(); ++i) {
    Require(elements[i][component].type == type, "cannot batch component ", component,
            ": element 0 is ", type, " and element ", i, " is ", elements[i][component].type);
  }
  const Dims shape = ops::Join({{std::ssize(elements)}, type.shape});
  if (type.dtype == DType::kVariant) {
    RequireOk(CheckVariantCount(ops::ProductOfSizes(shape)));
    Objects objects;
    for (const Element& element : elements)
      std::ranges::move(Unwrap(ObjectsIn(element[component])), std::back_inserter(objects));
    return ObjectArray(shape, std::move(objects));
  }
  HostTensor batch = AllocateValues(type.dtype, shape);
  const int64_t count = type.element_count();
  for (int64_t i = 0; i < std::ssize(elements); ++i)
    CopyElements(elements[i][component], 0, count, batch, i * count);
  return batch;
}

int64_t AddCardinalities(int64_t a, int64_t b) {
  if (a == kInfinite || b == kInfinite) return kInfinite;
  int64_t sum = 0;
  return a == kUnknown || b == kUnknown || __builtin_add_overflow(a, b, &sum) ? kUnknown : sum;
}

int64_t MultiplyCardinality(int64_t cardinality, int64_t factor) {
  if (cardinality < 0) return cardinality;
  int64_t product = 0;
  return __builtin_mul_overflow(cardinality, factor, &product) ? kUnknown : product;
}

}  // namespace keen::host_ops::datasets
