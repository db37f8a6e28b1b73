// Giving each row of a sparse or ragged tensor at least one element, as an embedding lookup needs.
#include "lib/host_ops/sparse/families.h"
#include "lib/host_ops/sparse/moved_values.h"
#include "lib/host_ops/sparse/sparse_tensor.h"
#include "lib/support/elements.h"

namespace keen::host_ops {
namespace {

// The result is sorted by row, and keeps the order within each.
void FillEmptyRows(HostCall& call, const Coordinates& indices, int64_t rows) {
  const HostTensor values = Input(call, 1, 1, 1);
  const HostTensor filler = Input(call, 3, 0, 0);
  Require(values.type.shape[0] == indices.count() && !IsObjectType(values.type.dtype),
          "values are ", values.type, "; expected ", indices.count(), " numbers or strings");
  const HostTensor scratch = Zeros(DType::kI64, {rows});
  auto* const next = scratch.data<int64_t>();  // each row's length, and then its next free place
  for (int64_t i = 0; i < indices.count(); ++i) {
    const int64_t row = indices[i][0];
    Require(row >= 0 && row < rows, "element ", i, " is in row ", row, "; expected [0, ", rows,
            ")");
    ++next[row];
  }
  const int64_t count = indices.count() + std::count(next, next + rows, 0);
  Dims shape = call.inputs[0]->type.shape;
  shape[0] = count;
  const HostTensor is_empty = Allocate(DType::kBool, {rows});
  for (int64_t row = 0, place = 0; row < rows; ++row) {
    const int64_t length = std::exchange(next[row], place);
    is_empty.data<bool>()[row] = length == 0;
    place += std::max<int64_t>(length, 1);
  }
  const Coordinates filled(count, indices.rank());
  const HostTensor places = Allocate(DType::kI64, {indices.count()});
  auto* const place_of = places.data<int64_t>();
  Dims sources(count, -1);
  for (int64_t i = 0; i < indices.count(); ++i) {
    place_of[i] = next[indices[i][0]]++;
    sources[place_of[i]] = i;
    filled.Set(place_of[i], indices[i]);
  }
  const HostTensor filled_values = TakeElements(values, sources);
  for (int64_t row = 0; row < rows; ++row) {
    if (!is_empty.data<bool>()[row]) continue;
    std::fill_n(filled.row(next[row]), filled.rank(), 0);
    *filled.row(next[row]) = row;
    SetElement(filled_values, next[row], ElementAt(filler, 0));
  }
  call.Return(HostTensor{{DType::kI64, shape}, filled.matrix().buffer});
  for (const HostTensor& result : {filled_values, is_empty, places}) call.Return(result);
}

void FillSparse(HostCall& call) {
  const Coordinates indices(*call.inputs[0]);
  const Dims shape = IntegerList("dense_shape", *call.inputs[2]);
  Require(!shape.empty() && indices.rank() > 0, "dense_shape is ", shape, " and indices are ",
          indices.matrix().type, "; expected at least one axis");
  FillEmptyRows(call, indices, shape[0]);
}

void FillRagged(HostCall& call) {
  Tensor column = *call.inputs[0];
  ops::RequireRank("value_rowids", column.type.shape, 1, 1);
  column.type.shape.push_back(1);
  FillEmptyRows(call, Coordinates(column), Unwrap(call.IntegerInput(2)));
}

}  // namespace

void DefineEmptyRowOps(OpRegistry& registry) {
  registry.Define("SparseFillEmptyRows")
      .Type("T")
      .Input("indices: i64 [n, r]")
      .Input("values: T [n]")
      .Input("dense_shape: i64 [r]")
      .Input("default_value: T []")
      .Output("output_indices: i64 [?, r]")
      .Output("output_values: T [?]")
      .Output("empty_row_indicator: bool [dense_shape[0]]")
      .Output("reverse_index_map: i64 [n]")
      .HostGradient(MovedValuesGradient())
      .RunOnHost(Checked(FillSparse));
  registry.Define("RaggedFillEmptyRows")
      .Type("T")
      .Input("value_rowids: i64 [n]")
      .Input("values: T [n]")
      .Input("nrows: i64 []")
      .Input("default_value: T []")
      .Output("output_value_rowids: i64 [?]")
      .Output("output_values: T [?]")
      .Output("empty_row_indicator: bool [nrows]")
      .Output("reverse_index_map: i64 [n]")
      .HostGradient(MovedValuesGradient())
      .RunOnHost(Checked(FillRagged));
}

}  // namespace keen::host_ops
