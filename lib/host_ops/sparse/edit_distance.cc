// The Levenshtein distance between the sequences along the last axis of two sparse tensors.
#include <array>
#include <numeric>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/host_ops/sparse/families.h"
#include "lib/host_ops/sparse/sparse_tensor.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/support/elements.h"
#include "lib/support/thread_pool.h"

namespace keen::host_ops {
namespace {

// Equal values have equal numbers.
using Tokens = std::vector<int64_t>;

int64_t Distance(const Tokens& a, const Tokens& b) {
  // From the part of `a` so far to each start of `b`.
  std::vector<int64_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const int64_t token : a) {
    int64_t diagonal = costs[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const int64_t replaced = diagonal + (token == b[j] ? 0 : 1);
      diagonal = costs[j + 1];
      costs[j + 1] = std::min(std::min(replaced, diagonal + 1), costs[j] + 1);
    }
  }
  return costs.back();
}

void EditDistance(HostCall& call) {
  const std::array inputs = {SparseTensor(call, 0), SparseTensor(call, 3)};
  inputs[0].RequireRank(2);
  Require(inputs[0].rank() == inputs[1].rank(), "the hypothesis has shape ", inputs[0].shape(),
          " and the truth ", inputs[1].shape(), "; expected the same rank");
  Dims shape(inputs[0].rank() - 1);
  for (size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] = std::max(inputs[0].shape()[axis], inputs[1].shape()[axis]);
  const HostTensor distances = Zeros(DType::kF32, shape);

  const std::array values = {inputs[0].Values(), inputs[1].Values()};
  absl::flat_hash_map<absl::string_view, int64_t> tokens;
  absl::flat_hash_map<int64_t, std::array<Tokens, 2>> by_place;
  for (int side = 0; side < 2; ++side) {
    for (int64_t i = 0; i < inputs[side].count(); ++i) {
      const DimSpan at = inputs[side].indices()[i].first(shape.size());
      Require(std::ranges::equal(at, shape, std::less<uint64_t>()), "a sequence is at ", at,
              ", which is not within ", shape);
      by_place[FlatIndex(at, shape)][side].push_back(
          tokens.try_emplace(ElementAt(values[side], i), tokens.size()).first->second);
    }
  }
  std::vector<const decltype(by_place)::value_type*> pairs;
  double work = 0;
  for (const auto& pair : by_place) {
    pairs.push_back(&pair);
    work += static_cast<double>(pair.second[0].size()) * static_cast<double>(pair.second[1].size());
  }
  const bool normalizes = call.signature.attr<bool>("normalize");
  const int64_t count = std::ssize(pairs);
  ParallelFor(count, 1, ThreadsFor(call, work, count), [&](int64_t begin, int64_t end, int) {
    for (int64_t i = begin; i < end; ++i) {
      const auto& [hypothesis, truth] = pairs[i]->second;
      distances.data<float>()[pairs[i]->first] = static_cast<float>(Distance(hypothesis, truth)) /
                                                 static_cast<float>(normalizes ? truth.size() : 1);
    }
  });
  call.Return(distances);
}

void DistanceShapes(ShapeContext& op) {
  PartialShape shape = Subshape(op.input(2).AsShape(), 0, -1);
  for (int64_t axis = 0; axis < std::ssize(shape.sizes); ++axis)
    shape.sizes[axis] = Greatest(SizeAt(shape, axis), op.input(5).Element(axis)).stored();
  op.Return(shape);
}

}  // namespace

void DefineEditDistanceOp(OpRegistry& registry) {
  registry.Define("EditDistance")
      .Attr("normalize", true)
      .Type("T")
      .Input("hypothesis_indices: i64 [n, r]")
      .Input("hypothesis_values: T [n]")
      .Input("hypothesis_shape: i64 [r]")
      .Input("truth_indices: i64 [m, r]")
      .Input("truth_values: T [m]")
      .Input("truth_shape: i64 [r]")
      .Output("output: f32")
      .Shapes(DistanceShapes)
      .NoGradient()
      .RunOnHost(Checked(EditDistance));
}

}  // namespace keen::host_ops
