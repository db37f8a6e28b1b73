// Datasets that group elements into batches, or take batches apart.
#include <algorithm>

#include "lib/host_ops/datasets/definition.h"
#include "lib/ops/shapes/partial_shape.h"
#include "lib/support/elements.h"

namespace keen::host_ops::datasets {
namespace {

Dataset Batched(const DatasetCall& call, const DatasetRef& input, Joiner join) {
  const int64_t size = call.Int("batch_size", 1);
  const int64_t least = call.Flag("drop_remainder") ? size : 1;
  const int64_t count = input->cardinality;
  return {count < 0 ? count : count / size + (count % size >= least ? 1 : 0),
          [size, least, elements = Iterator(input),
           join = std::move(join)](const CallSite& site) mutable -> MaybeElement {
            std::vector<Element> batch;
            while (std::ssize(batch) < size) {
              MaybeElement element = elements.Next(site);
              if (!element) break;
              batch.push_back(*std::move(element));
            }
            if (std::ssize(batch) < least) return std::nullopt;
            return Joined(batch, join);
          }};
}

Dataset Batch(const DatasetCall& call) { return Batched(call, call.Input(), Stacked); }

Dataset MapAndBatch(const DatasetCall& call) {
  return Batched(call, std::make_shared<Dataset>(Mapped(call)), Stacked);
}

// Copies `from` into the corner of a box of `shape`, which starts at `position` of `to`.
void CopyIntoCorner(const HostTensor& from, DimSpan shape, const HostTensor& to, int64_t position) {
  const DimSpan sizes = from.type.shape;
  const int64_t length = sizes.empty() ? 1 : sizes.back();
  const Dims strides = RowMajorStrides(shape);
  for (int64_t first = 0, count = from.type.element_count(); first < count; first += length) {
    int64_t offset = 0;
    int64_t rest = first;
    for (size_t axis = sizes.size(); axis-- > 0; rest /= sizes[axis])
      offset += rest % sizes[axis] * strides[axis];
    CopyElements(from, first, length, to, position + offset);
  }
}

// A size of -1 in `limits` is that of the largest element.
HostTensor PaddedAndStacked(Elements elements, size_t component, const Dims& limits,
                            const HostTensor& fill) {
  Dims shape = limits;
  for (const Element& element : elements) {
    const TensorType& type = element[component].type;
    const auto fits = [](int64_t size, int64_t limit) { return limit < 0 || size <= limit; };
    Require(type.dtype == fill.type.dtype && type.shape.size() == limits.size(), "component ",
            component, " is ", type, "; expected ", fill.type.dtype, " of rank ", limits.size());
    if (!std::ranges::equal(type.shape, limits, fits)) {
      ops::Fail(absl::StatusCode::kDataLoss, "component ", component, " is ", type,
                ", which is larger than its padded shape ", limits);
    }
    for (size_t axis = 0; axis < shape.size(); ++axis)
      shape[axis] = std::max(shape[axis], type.shape[axis]);
  }
  if (IsObjectType(fill.type.dtype)) return Stacked(elements, component);
  HostTensor batch = Allocate(fill.type.dtype, ops::Join({{std::ssize(elements)}, shape}));
  const int64_t count = batch.type.element_count();
  if (count > 0) CopyElements(fill, 0, 1, batch, 0);
  for (int64_t filled = 1; filled < count; filled *= 2)
    CopyElements(batch, 0, std::min(filled, count - filled), batch, filled);
  for (int64_t i = 0; i < std::ssize(elements); ++i)
    CopyIntoCorner(elements[i][component], shape, batch, i * ElementCount(shape));
  return batch;
}

Dataset PaddedBatch(const DatasetCall& call) {
  const Element fills = call.Values("padding_values");
  for (const HostTensor& fill : fills) ops::RequireRank("a padding value", fill.type.shape, 0, 0);
  std::vector<Dims> shapes;
  for (const HostTensor& shape : call.Values("padded_shapes")) {
    ops::RequireRank("a padded shape", shape.type.shape, 1, 1);
    const DimSpan sizes(shape.data<int64_t>(), shape.type.element_count());
    Require(std::ranges::all_of(sizes, [](int64_t size) { return size >= -1; }),
            "a padded shape is ", sizes, "; expected sizes of at least -1");
    shapes.emplace_back(sizes.begin(), sizes.end());
  }
  const DatasetRef input = call.Input();
  Require(shapes.size() == fills.size() && fills.size() == input->dtypes.size(), "has ",
          shapes.size(), " padded shapes and ", fills.size(), " padding values; expected ",
          input->dtypes.size(), " of each");
  return Batched(call, input, [=](Elements elements, size_t component) {
    Require(component < fills.size(), "an element has over ", fills.size(), " components");
    return PaddedAndStacked(elements, component, shapes[component], fills[component]);
  });
}

Dataset Unbatch(const DatasetCall& call) {
  const DatasetRef input = call.Input();
  int64_t size = -1;
  for (const PartialShape& shape : input->shapes) size = std::max(size, SizeAt(shape, 0).stored());
  return {
      size > 0 || input->cardinality < 0 ? MultiplyCardinality(input->cardinality, size) : kUnknown,
      [batches = Iterator(input), batch = Element(), row = int64_t{0},
       count = int64_t{0}](const CallSite& site) mutable -> MaybeElement {
        while (row == count) {
          MaybeElement next = batches.Next(site);
          if (!next) return std::nullopt;
          count = RowCount(*next);
          row = 0;
          batch = *std::move(next);
        }
        return RowOf(batch, row++);
      }};
}

}  // namespace

void DefineBatchingOps(OpRegistry& registry) {
  constexpr const char* kSize = "batch_size: i64 []";
  constexpr const char* kDrop = "drop_remainder: bool []";
  constexpr const char* kCalls = "num_parallel_calls: i64 []";
  Definition(registry, "BatchDataset", {kInputDataset, kSize}).Elements().Metadata().Makes(Batch);
  Definition(registry, "BatchDatasetV2", {kInputDataset, kSize, kDrop})
      .Attr("parallel_copy", false)
      .Elements()
      .Metadata()
      .Makes(Batch);
  Definition(registry, "ParallelBatchDataset", {kInputDataset, kSize, kCalls, kDrop})
      .Attr("parallel_copy", false)
      .Elements()
      .Attr("deterministic", std::string("default"))
      .Metadata()
      .Makes(Batch);
  Definition(registry, "MapAndBatchDataset", {kInputDataset, kCaptures, kSize, kCalls, kDrop})
      .Function()
      .Captures()
      .Elements()
      .Attr("preserve_cardinality", false)
      .Metadata()
      .Makes(MapAndBatch);
  constexpr const char* kShapes = "padded_shapes: N * i64";
  constexpr const char* kFills = "padding_values: Toutput_types";
  for (Definition op :
       {Definition(registry, "PaddedBatchDataset", {kInputDataset, kSize, kShapes, kFills}),
        Definition(registry, "PaddedBatchDatasetV2", {kInputDataset, kSize, kShapes, kFills, kDrop})
            .Attr("parallel_copy", false)})
    op.Elements("Toutput_types").Attr({.name = "N", .minimum = 1}).Metadata().Makes(PaddedBatch);
  Definition(registry, "UnbatchDataset", {kInputDataset}).Elements().Metadata().Makes(Unbatch);
}

}  // namespace keen::host_ops::datasets
