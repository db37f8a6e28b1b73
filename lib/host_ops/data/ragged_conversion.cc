// Ragged tensors as sparse ones, and as variants, which is how map_fn and datasets pass their rows.
#include "lib/host_ops/data/ragged.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/lists/variant_array.h"
#include "lib/host_ops/sparse/moved_values.h"
#include "lib/host_ops/sparse/sparse_tensor.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/support/elements.h"

namespace keen::host_ops {
namespace {

void ToSparse(HostCall& call) {
  const int64_t depth = std::ssize(call.inputs) - 1;
  const HostTensor values = ValuesOf(call, depth);
  const Levels levels = LevelsOf(call, depth, values);
  for (int64_t i = 0; i < depth; ++i) {
    const int64_t below = i + 1 < depth ? std::ssize(levels[i + 1]) - 1 : values.type.shape[0];
    Require(levels[i].back() == below, "row splits ", i, " end at ", levels[i].back(),
            "; expected ", below);
  }
  const Dims shape = BoundingShape(levels, values);
  const Coordinates indices(values.type.element_count(), std::ssize(shape));
  const int64_t length = RowLength(values);
  Dims rows(depth, 0);  // those that hold the current value
  Dims outer(depth + 1);
  for (int64_t i = 0; i < indices.count(); ++i) {
    int64_t position = i / length;
    for (int64_t level = depth; level-- > 0; position = rows[level]) {
      while (levels[level][rows[level] + 1] <= position) ++rows[level];
      outer[level + 1] = position - levels[level][rows[level]];
    }
    outer[0] = position;
    indices.Set(i, outer);
    Unflatten(i % length, DimSpan(shape).subspan(depth + 1), indices.row(i) + depth + 1);
  }
  ReturnSparse(call, indices, {{values.type.dtype, {indices.count()}}, values.buffer}, shape);
}

// One row, which has one level less.
std::shared_ptr<HeldTensor> RowOf(const Levels& levels, const HostTensor& values, int64_t row) {
  Levels inner;
  int64_t begin = row;
  int64_t end = row + 1;
  for (const Dims& splits : levels) {
    if (&splits != levels.data()) {
      for (int64_t& split : inner.emplace_back(splits.begin() + begin, splits.begin() + end + 1))
        split -= splits[begin];
    }
    begin = splits[begin];
    end = splits[end];
  }
  Dims shape = values.type.shape;
  shape[0] = end - begin;
  if (levels.empty()) shape.erase(shape.begin());
  const HostTensor part = Allocate(values.type.dtype, shape);
  CopyElements(values, begin * RowLength(values), part.type.element_count(), part, 0);
  return std::make_shared<HeldTensor>(part, std::move(inner));
}

void ToVariant(HostCall& call) {
  const int64_t depth = std::ssize(call.inputs) - 1;
  const bool is_batched = call.signature.attr<bool>("batched_input");
  const HostTensor values =
      depth > 0 || is_batched ? ValuesOf(call, depth) : Unwrap(call.inputs[0]->Evaluate());
  const Levels levels = depth > 0 ? LevelsOf(call, depth, values) : Levels();
  if (!is_batched) {
    call.Return(VariantArray({}, {std::make_shared<HeldTensor>(Unwrap(values.Clone()), levels)}));
    return;
  }
  const int64_t count = depth > 0 ? std::ssize(levels[0]) - 1 : values.type.shape[0];
  RequireOk(CheckVariantCount(count));
  Variants rows(count);
  for (int64_t row = 0; row < count; ++row) rows[row] = RowOf(levels, values, row);
  call.Return(VariantArray({count}, std::move(rows)));
}

// Joins the values along their first axis, or with `adds_axis` along a new one.
HostTensor JoinedValues(const Variants& parts, DType dtype, bool adds_axis) {
  if (parts.empty()) return Allocate(dtype, {0});
  const int skipped = adds_axis ? 0 : 1;
  const Dims& first = parts[0]->values.type.shape;
  int64_t rows = 0;
  for (const auto& part : parts) {
    const DimSpan shape = part->values.type.shape;
    Require(std::ssize(shape) >= skipped && shape.size() == first.size() &&
                shape.subspan(skipped) == DimSpan(first).subspan(skipped),
            "the variants have values of shapes ", first, " and ", shape,
            ", which cannot be joined");
    rows = ops::AddSizes(rows, adds_axis ? 1 : shape[0]);
  }
  HostTensor joined = Allocate(dtype, ops::Join({{rows}, DimSpan(first).subspan(skipped)}));
  for (int64_t done = 0; const auto& part : parts) {
    const int64_t count = part->values.type.element_count();
    CopyElements(part->values, 0, count, joined, done);
    done += count;
  }
  return joined;
}

// The levels of the tensor whose rows are the parts, each of which has `depth` levels.
Levels JoinedLevels(const Variants& parts, int64_t depth) {
  Levels levels(depth + 1, {0});
  for (const auto& part : parts) {
    const int64_t rows = depth > 0 ? std::ssize(part->levels[0]) - 1 : part->values.type.shape[0];
    levels[0].push_back(levels[0].back() + rows);
    for (int64_t level = 0; level < depth; ++level) {
      const int64_t start = levels[level + 1].back();
      for (const int64_t split : DimSpan(part->levels[level]).subspan(1))
        levels[level + 1].push_back(start + split);
    }
  }
  return levels;
}

void FromVariant(HostCall& call) {
  const Dims& shape = call.inputs[0]->type.shape;
  const auto total = call.signature.attr<int64_t>("output_ragged_rank");
  const auto given = call.signature.attr<int64_t>("input_ragged_rank");
  const int64_t depth = total == 0 ? 0 : total - std::ssize(shape);
  Require(depth >= 0 && (given == -1 || given == depth), "output_ragged_rank is ", total,
          "; expected input_ragged_rank, ", given, ", plus the rank of ", shape);
  const DType dtype = call.signature.output_dtypes.back();
  const Variants parts = Unwrap(VariantsIn(*call.inputs[0]));
  for (const auto& part : parts) {
    Require(part != nullptr, "a variant holds nothing; expected a ragged tensor");
    Require(part->values.type.dtype == dtype && std::ssize(part->levels) == depth,
            "a variant has values of ", part->values.type, " and ragged rank ", part->levels.size(),
            "; expected ", dtype, " and ", depth);
  }
  if (shape.empty()) {
    for (const Dims& splits : parts[0]->levels) ReturnSplits(call, splits);
    call.Return(Unwrap(parts[0]->values.Clone()));
    return;
  }
  const HostTensor values = JoinedValues(parts, dtype, total == 0);
  if (total > 0) {
    for (const Dims& splits : UniformLevels(shape)) ReturnSplits(call, splits);
    for (const Dims& splits : JoinedLevels(parts, depth)) ReturnSplits(call, splits);
  }
  call.Return(values);
}

// A row that nothing used has a variant that holds nothing, and its gradient is 0.
void ToVariantGradient(HostCall& call) {
  const Variants parts = Unwrap(VariantsIn(*call.inputs[0]));
  const Dims splits = IntegersOf(Input(call, 1, 0, 1));
  const Dims shape = IntegerList("dense_values_shape", *call.inputs[2]);
  const HostTensor result = Zeros(call.signature.output_dtypes[0], shape);
  const int64_t total = result.type.element_count();
  int64_t done = 0;
  for (size_t i = 0; i < parts.size() && total > 0; ++i) {
    int64_t count = total / std::ssize(parts);
    if (parts[i]) {
      count = parts[i]->values.type.element_count();
    } else if (call.inputs[0]->type.rank() > 0 && splits.size() > parts.size()) {
      Require(splits[i] >= 0 && splits[i] <= splits[i + 1], "row_splits do not rise at ", i);
      count = ops::MultiplySizes(splits[i + 1] - splits[i], shape.empty() ? 1 : RowLength(result));
    }
    Require(
        count <= total - done && (!parts[i] || parts[i]->values.type.dtype == result.type.dtype),
        "the gradient of row ", i, " does not fit ", result.type);
    if (parts[i]) CopyElements(parts[i]->values, 0, count, result, done);
    done += count;
  }
  call.Return(result);
}

void GradientOfToVariant(BackwardCall& call) {
  const GradientOps op(call);
  const Ref<Handle>& values = call.inputs.back();
  call.input_gradients.back() =
      op("RaggedTensorToVariantGradient",
         {call.output_gradients[0], call.inputs.size() > 1 ? call.inputs[0] : op.Int(0),
          op("Shape", {values})},
         {{"Tvalues", values->dtype()}});
}

void GradientOfFromVariant(BackwardCall& call) {
  const GradientOps op(call);
  Handles inputs(call.outputs.begin(), call.outputs.end());
  inputs.back() = op.OutputGradient(inputs.size() - 1);
  const PartialShape shape = Unwrap(call.inputs[0]->Shape());
  if (shape.sizes.size() > 1)
    ops::Fail(absl::StatusCode::kUnimplemented, "the variants have shape ", shape.sizes,
              "; expected a scalar or a vector");
  const bool is_batched = shape.has_rank ? !shape.sizes.empty() : inputs.size() > 1;
  call.input_gradients[0] = op("RaggedTensorToVariant", inputs, {{"batched_input", is_batched}});
}

void ToVariantShapes(ShapeContext& op) {
  if (!op.attr<bool>("batched_input")) {
    op.Return(OfSizes({}));
  } else {
    op.Return(OfSizes({op.input_list(0).empty() ? op.size(1, 0) : op.size(0, 0) - 1}));
  }
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineRaggedConversionOps(OpRegistry& registry) {
  using namespace host_ops;
  constexpr DTypeSet kObjectTypes = {DType::kResource, DType::kVariant};
  registry.Define("RaggedTensorToSparse")
      .Count("RAGGED_RANK", 1)
      .Type("T")
      .Type("Tsplits", kIndexTypes, DType::kI64)
      .Input("rt_nested_splits: RAGGED_RANK * Tsplits [?]")
      .Input("rt_dense_values: T [?, ...]")
      .Output("sparse_indices: i64 [?, RAGGED_RANK + rank(rt_dense_values)]")
      .Output("sparse_values: T [?]")
      .Output("sparse_dense_shape: i64 [RAGGED_RANK + rank(rt_dense_values)]")
      .Shapes([](ShapeContext& op) {
        const Size count = ElementCountOf(op.shape(1));
        op.Return(OfSizes({count, Size()}));
        op.Return(OfSizes({count}));
      })
      .HostGradient(MovedValuesGradient())
      .RunOnHost(Checked(ToSparse));
  registry.Define("RaggedTensorToVariant")
      .Count("RAGGED_RANK", 0)
      .Type("Tvalues")
      .Lacks("Tvalues", kObjectTypes)
      .Type("Tsplits", kIndexTypes, DType::kI64)
      .Attr({.name = "batched_input", .kind = AttrKind::kBool})
      .Input("rt_nested_splits: RAGGED_RANK * Tsplits [?]")
      .Input("rt_dense_values: Tvalues")
      .Output("encoded_ragged: variant")
      .Shapes(ToVariantShapes)
      .HostGradient(CheckedGradient(GradientOfToVariant))
      .RunOnHost(Checked(ToVariant));
  registry.Define("RaggedTensorFromVariant")
      .Attr({.name = "input_ragged_rank", .minimum = -1})
      .Count("output_ragged_rank", 0)
      .Type("Tvalues")
      .Lacks("Tvalues", kObjectTypes)
      .Type("Tsplits", kIndexTypes, DType::kI64)
      .Input("encoded_ragged: variant")
      .Output("output_nested_splits: output_ragged_rank * Tsplits [?]")
      .Output("output_dense_values: Tvalues")
      .HostGradient(CheckedGradient(GradientOfFromVariant))
      .RunOnHost(Checked(FromVariant));
  registry.Define("RaggedTensorToVariantGradient")
      .Type("Tvalues")
      .Lacks("Tvalues", kObjectTypes | DType::kString)
      .Type("Tsplits", kIndexTypes, DType::kI64)
      .Input("encoded_ragged_grad: variant")
      .Input("row_splits: Tsplits")
      .Input("dense_values_shape: i32 [?]")
      .Output("dense_values_grad: Tvalues [...dense_values_shape]")
      .RunOnHost(Checked(ToVariantGradient));
}

}  // namespace keen
