// Tensors whose rows differ in length, as split text is.
#include "lib/host_ops/data/ragged.h"

#include <array>
#include <cmath>

#include "lib/host_ops/families.h"
#include "lib/host_ops/sparse/moved_values.h"
#include "lib/ir/interpreter/arithmetic.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/support/elements.h"

namespace keen::host_ops {
namespace {

Dims SplitsFromRowIds(const Tensor& input, int64_t rows) {
  Require(input.type.rank() == 1, "row ids are ", input.type, "; expected a vector");
  const Dims ids = IntegersOf(Unwrap(input.Evaluate()));
  Require(std::ranges::is_sorted(ids) && (ids.empty() || (ids.front() >= 0 && ids.back() < rows)),
          "the ", ids.size(), " row ids do not rise from 0 to below ", rows);
  Dims splits = IntegersOf(Zeros(DType::kI64, {rows + 1}));
  for (int64_t row = 0; row <= rows; ++row)
    splits[row] = std::ranges::lower_bound(ids, row) - ids.begin();
  return splits;
}

Levels PartitionsOf(const HostCall& call, const HostTensor& values) {
  constexpr int kFirst = 3;
  const auto& kinds = call.signature.attr<std::vector<std::string>>("row_partition_types");
  Require(kinds.size() == call.inputs.size() - kFirst, "there are ", kinds.size(),
          " row_partition_types for ", call.inputs.size() - kFirst, " tensors");
  Levels levels;
  int64_t rows = -1;
  for (int i = 0; i < kinds.size(); ++i) {
    const Tensor& input = *call.inputs[kFirst + i];
    if (i == 0 && kinds[i] == "FIRST_DIM_SIZE") {
      Require(input.type.element_count() == 1, "the first size is ", input.type,
              "; expected a scalar");
      rows = Unwrap(input.Evaluate()).At<int64_t>(0);
      Require(rows >= 0 && rows < INT64_MAX, "the first size is ", rows);
      continue;
    }
    Require(kinds[i] == "ROW_SPLITS" || (kinds[i] == "VALUE_ROWIDS" && rows >= 0),
            "row_partition_types has ", kinds[i], " at ", i);
    levels.push_back(kinds[i] == "ROW_SPLITS" ? RowSplits(input, INT64_MAX)
                                              : SplitsFromRowIds(input, rows));
    Require(rows < std::ssize(levels.back()), "partition ", i, " has ", levels.back().size() - 1,
            " rows; expected ", rows);
    rows = levels.back().back();
  }
  Require(!levels.empty() && rows <= values.type.shape[0], "the partitions do not fit values of ",
          values.type);
  return levels;
}

// The natural shape, or what input 0 gives in its place.
Dims DenseShape(const HostCall& call, const Levels& levels, const HostTensor& values) {
  Dims shape = BoundingShape(levels, values);
  const HostTensor given = Unwrap(call.inputs[0]->Evaluate());
  if (given.type.rank() == 0) return shape;
  const Dims sizes = IntegersOf(given);
  Require(sizes.size() == shape.size(), "shape is ", sizes, "; expected rank ", shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    Require(axis <= levels.size() || sizes[axis] < 0 || sizes[axis] == shape[axis], "shape is ",
            sizes, ", but values are ", values.type);
    if (sizes[axis] >= 0) shape[axis] = sizes[axis];
  }
  return shape;
}

void ToDense(HostCall& call) {
  const HostTensor values = ValuesOf(call, 1);
  const Levels levels = PartitionsOf(call, values);
  const Dims shape = DenseShape(call, levels, values);
  const HostTensor dense = Allocate(values.type.dtype, shape);
  const Tensor row_shape = Tensor::FromHost(
      IntegerVector(DType::kI64, DimSpan(values.type.shape).subspan(1)), call.device);
  const HostTensor filler =
      Unwrap(Unwrap(call.Apply("BroadcastTo", {call.inputs[2], &row_shape})).Evaluate());
  const int64_t length = RowLength(values);
  for (int64_t at = 0; at < dense.type.element_count(); at += length)
    CopyElements(filler, 0, length, dense, at);

  // Where each row of a level goes, if it is not cut off.
  constexpr int64_t kNowhere = -1;
  Dims places = Sequence(std::ssize(levels[0]) - 1);
  std::ranges::replace_if(
      places, [&](int64_t row) { return row >= shape[0] || dense.type.element_count() == 0; },
      kNowhere);
  for (size_t level = 0; level < levels.size(); ++level) {
    const Dims& splits = levels[level];
    Dims inner(splits[places.size()], kNowhere);
    for (size_t row = 0; row < places.size(); ++row) {
      const int64_t count =
          places[row] == kNowhere ? 0 : std::min(splits[row + 1] - splits[row], shape[level + 1]);
      for (int64_t i = 0; i < count; ++i)
        inner[splits[row] + i] = places[row] * shape[level + 1] + i;
    }
    places = std::move(inner);
  }
  for (int64_t i = 0; i < std::ssize(places); ++i) {
    if (places[i] != kNowhere) CopyElements(values, i * length, length, dense, places[i] * length);
  }
  call.Return(dense);
}

// Consecutive rows of one level.
struct Run {
  int64_t begin;
  int64_t end;
};

// Fails unless it is below INT64_MAX.
int64_t RowCount(const std::vector<Run>& runs) {
  int64_t count = 0;
  for (const Run& run : runs) {
    Require(run.end - run.begin < INT64_MAX - count, "the result has too many rows");
    count += run.end - run.begin;
  }
  return count;
}

void Gather(HostCall& call) {
  const auto depth = call.signature.attr<int64_t>("PARAMS_RAGGED_RANK");
  const HostTensor values = ValuesOf(call, depth);
  const Levels levels = LevelsOf(call, depth, values);
  const HostTensor indices = Unwrap(call.inputs[depth + 1]->Evaluate());
  const int64_t expected = depth + indices.type.rank() - 1;
  Require(indices.type.rank() > 0 && call.signature.attr<int64_t>("OUTPUT_RAGGED_RANK") == expected,
          "indices are ", indices.type, ", which do not give OUTPUT_RAGGED_RANK");
  std::vector<Run> runs;
  for (const int64_t row : IntegersOf(indices)) {
    Require(row >= 0 && row < std::ssize(levels[0]) - 1, "index ", row, " is not in [0, ",
            levels[0].size() - 1, ")");
    runs.push_back({row, row + 1});
  }
  for (const Dims& splits : UniformLevels(indices.type.shape)) ReturnSplits(call, splits);
  int64_t rows = std::ssize(runs);
  for (const Dims& level : levels) {
    Dims splits = IntegersOf(Zeros(DType::kI64, {rows + 1}));
    const std::vector<Run> outer = runs;
    for (Run& run : runs) run = {level[run.begin], level[run.end]};
    rows = RowCount(runs);
    for (int64_t i = 0; const Run& run : outer) {
      for (int64_t row = run.begin; row < run.end; ++row, ++i)
        splits[i + 1] = splits[i] + (level[row + 1] - level[row]);
    }
    ReturnSplits(call, splits);
  }
  Dims shape = values.type.shape;
  shape[0] = rows;
  const HostTensor gathered = Allocate(values.type.dtype, shape);
  const int64_t length = RowLength(values);
  for (int64_t done = 0; const Run& run : runs) {
    const int64_t count = (run.end - run.begin) * length;
    CopyElements(values, run.begin * length, count, gathered, done);
    done += count;
  }
  call.Return(gathered);
}

template <typename T>
void RangesOf(HostCall& call) {
  const std::array inputs = {Input(call, 0, 0, 1), Input(call, 1, 0, 1), Input(call, 2, 0, 1)};
  Dims rows;
  for (const HostTensor& input : inputs) {
    if (rows.empty()) rows = input.type.shape;
    Require(input.type.rank() == 0 || input.type.shape == rows,
            "starts, limits and deltas differ in length");
  }
  const auto at = [&](int input, int64_t row) {
    return inputs[input].template data<T>()[inputs[input].type.rank() == 0 ? 0 : row];
  };
  // Wide enough for the difference of any two integers.
  using Wide = std::conditional_t<std::is_integral_v<T>, long double, T>;
  Dims splits = {0};
  for (int64_t row = 0; row < ElementCount(rows); ++row) {
    const Wide count = std::ceil((static_cast<Wide>(at(1, row)) - at(0, row)) / at(2, row));
    Require(at(2, row) != 0 && count + splits.back() < static_cast<Wide>(int64_t{1} << 60), "row ",
            row, " has a delta of 0, or is too long");
    splits.push_back(splits.back() + static_cast<int64_t>(std::max<Wide>(count, 0)));
  }
  const HostTensor values = Allocate(inputs[0].type.dtype, {splits.back()});
  for (int64_t row = 0; row < ElementCount(rows); ++row) {
    for (int64_t i = splits[row]; i < splits[row + 1]; ++i)
      values.data<T>()[i] = i == splits[row] ? at(0, row) : values.data<T>()[i - 1] + at(2, row);
  }
  ReturnSplits(call, splits);
  call.Return(values);
}

void Ranges(HostCall& call) {
  const DType dtype = call.inputs[0]->type.dtype;
  (dtype == DType::kI32   ? RangesOf<int32_t>
   : dtype == DType::kI64 ? RangesOf<int64_t>
   : dtype == DType::kF32 ? RangesOf<float>
                          : RangesOf<double>)(call);
}

void Bincount(HostCall& call) {
  const HostTensor values = Input(call, 1, 1, 1);
  const HostTensor weights = Input(call, 3);
  const Dims splits = RowSplits(*call.inputs[0], values.type.shape[0]);
  const int64_t size = Unwrap(call.IntegerInput(2));
  const bool is_binary = call.signature.attr<bool>("binary_output");
  const bool is_weighted = weights.type.element_count() != 0 && !is_binary;
  Require(!is_weighted || weights.type.shape == values.type.shape, "weights are ", weights.type,
          ", but values are ", values.type);
  const HostTensor counts = Zeros(weights.type.dtype, {std::ssize(splits) - 1, size});
  VisitMachineType(weights.type.dtype, [&]<typename T>(T) {
    if constexpr (std::is_arithmetic_v<T> && sizeof(T) >= 4) {
      for (int64_t row = 0; row < counts.type.shape[0]; ++row) {
        for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
          const auto bin = values.At<int64_t>(i);
          Require(bin >= 0, "values has ", bin, "; expected none below 0");
          if (bin >= size) continue;
          using Sum = interpreter::Wrapping<T>;
          T& count = counts.data<T>()[row * size + bin];
          count = static_cast<T>(Sum(is_binary ? 0 : count) +
                                 Sum(is_weighted ? weights.data<T>()[i] : 1));
        }
      }
    }
  });
  call.Return(counts);
}

void ToDenseShapes(ShapeContext& op) {
  const auto& kinds = op.attr<std::vector<std::string>>("row_partition_types");
  const int64_t depth = std::ssize(kinds) - std::ranges::count(kinds, "FIRST_DIM_SIZE");
  const PartialShape natural = Concatenated({OfRank(depth + 1), Subshape(op.shape(1), 1)});
  op.Return(op.rank(0).Is(1) ? Unwrap(Merge(natural, op.input(0).AsShape())) : natural);
}

void RangeShapes(ShapeContext& op) {
  Size rows = 1;
  for (int i = 0; i < 3; ++i) {
    if (op.size(i, 0).is_known()) {
      rows = op.size(i, 0);
      break;
    }
    if (!op.rank(i).Is(0)) rows = Size();
  }
  op.Return(OfSizes({rows + 1}));
}

}  // namespace

HostTensor ValuesOf(const HostCall& call, int64_t position) {
  const Tensor& input = *call.inputs[position];
  Require(input.type.rank() > 0 && ByteWidth(input.type.dtype) != 0, "values are ", input.type,
          "; expected an axis, of numbers or strings");
  return Unwrap(input.Evaluate());
}

Levels LevelsOf(const HostCall& call, int64_t count, const HostTensor& values) {
  Levels levels(count);
  int64_t below = values.type.shape[0];
  for (int64_t i = count; i-- > 0; below = std::ssize(levels[i]) - 1)
    levels[i] = RowSplits(*call.inputs[i], below);
  return levels;
}

Dims BoundingShape(const Levels& levels, const HostTensor& values) {
  Dims shape = {std::ssize(levels[0]) - 1};
  for (const Dims& splits : levels) {
    int64_t& widest = shape.emplace_back(0);
    for (size_t row = 1; row < splits.size(); ++row)
      widest = std::max(widest, splits[row] - splits[row - 1]);
  }
  shape.insert(shape.end(), values.type.shape.begin() + 1, values.type.shape.end());
  return shape;
}

Levels UniformLevels(DimSpan shape) {
  Levels levels;
  for (size_t axis = 1; axis < shape.size(); ++axis) {
    const int64_t rows = ops::ProductOfSizes(shape.first(axis));
    Dims& splits = levels.emplace_back(IntegersOf(Zeros(DType::kI64, {ops::AddSizes(rows, 1)})));
    for (int64_t i = 0; i <= rows; ++i) splits[i] = ops::MultiplySizes(i, shape[axis]);
  }
  return levels;
}

}  // namespace keen::host_ops

namespace keen {

void DefineRaggedOps(OpRegistry& registry) {
  using namespace host_ops;
  constexpr DTypeSet kWideTypes = kIndexTypes | DType::kF32 | DType::kF64;
  registry.Define("RaggedTensorToTensor")
      .Type("T")
      .Type("Tindex", kIndexTypes)
      .Type("Tshape", kIndexTypes)
      .Count("num_row_partition_tensors", 1)
      .Attr({.name = "row_partition_types", .kind = AttrKind::kString, .is_list = true})
      .Input("shape: Tshape")
      .Input("values: T")
      .Input("default_value: T")
      .Input("row_partition_tensors: num_row_partition_tensors * Tindex")
      .Output("result: T")
      .Shapes(ToDenseShapes)
      .HostGradient(MovedValuesGradient())
      .RunOnHost(Checked(ToDense));
  registry.Define("RaggedGather")
      .Type("Tvalues")
      .Type("Tindices", kIndexTypes)
      .Type("Tsplits", kIndexTypes, DType::kI64)
      .Count("PARAMS_RAGGED_RANK", 1)
      .Count("OUTPUT_RAGGED_RANK", 0)
      .Input("params_nested_splits: PARAMS_RAGGED_RANK * Tsplits [?]")
      .Input("params_dense_values: Tvalues [?, ...row]")
      .Input("indices: Tindices")
      .Output("output_nested_splits: OUTPUT_RAGGED_RANK * Tsplits [?]")
      .Output("output_dense_values: Tvalues [?, ...row]")
      .HostGradient(MovedValuesGradient("Tvalues"))
      .RunOnHost(Checked(Gather));
  WithSplitsType(registry.Define("RaggedRange"))
      .Type("T", kWideTypes, DType::kI32)
      .Input("starts: T")
      .Input("limits: T")
      .Input("deltas: T")
      .Output("rt_nested_splits: Tsplits [?]")
      .Output("rt_dense_values: T [?]")
      .Shapes(RangeShapes)
      .RunOnHost(Checked(Ranges));
  registry.Define("RaggedBincount")
      .Type("Tidx", kIndexTypes)
      .Type("T", kWideTypes)
      .Attr("binary_output", false)
      .Input("splits: i64")
      .Input("values: Tidx")
      .Input("size: Tidx")
      .Input("weights: T")
      .Output("output: T [?, size]")
      .NoGradient()
      .RunOnHost(Checked(Bincount));
}

}  // namespace keen
